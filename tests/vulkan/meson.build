# SPDX-License-Identifier: MIT

dep_vulkan_loader = dependency('vulkan')

dep_gpu_fixture = declare_dependency(
  link_with : static_library(
    'gpu_fixture',
    files(
      'fixture.c',
      'fixture_canvas.c',
      'fixture_descriptors.c',
      'fixture_kernel.c',
      'fixture_memory.c',
      'fixture_painter.c',
    ),
    dependencies : [dep_check, dep_vulkan_loader],
  ),
  dependencies : [dep_check, dep_vulkan_loader],
)

foreach name : [
  'blits',
  'clears',
  'commands',
  'descriptors',
  'device',
  'drawing',
  'modifiers',
  'input_attachments',
  'pilots',
  'pipelines',
  'robustness',
  'scale',
  'shaders',
  'sharing',
  'stages',
  'swapchain',
  'transfers',
  'views',
]
  program = executable('test_' + name, 'test_@0@.c'.format(name), dependencies : dep_gpu_fixture)
  test_programs += program
  test(
    'vulkan_' + name,
    emulated ? program : valk_run,
    args : emulated ? [] : ['--model', program],
    env : emulator_env + {'VALK_MODEL' : 'graded,timeout=20'},
    protocol : 'tap',
    timeout : 300,
  )
endforeach

subdir('programs')
