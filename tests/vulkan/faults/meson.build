# SPDX-License-Identifier: MIT

program = executable(
  'test_faults',
  files(
    'compute_workload.c',
    'drawing_workload.c',
    'injection.c',
    'program.c',
    'rays_workload.c',
    'structures_workload.c',
    'test_faults.c',
    'variants_workload.c',
  ),
  c_args : [
    '-DDRIVER_PATH="@0@"'.format(driver.full_path()),
    '-DREGISTRY_PATH="@0@"'.format(mesa_root / 'src/vulkan/registry/vk.xml'),
  ],
  include_directories : inc_mesa,
  dependencies : [dep_gpu_fixture, dep_mesa_util, dependency('dl')],
)
test_programs += program

# Thousands of runs would take too long under an emulator.
if not emulated
  test(
    'vulkan_faults',
    valk_run,
    args : ['--model', program],
    env : {'VALK_MODEL' : 'graded,threads=1'},
    protocol : 'tap',
    timeout : 600,
  )
endif
