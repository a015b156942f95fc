# SPDX-License-Identifier: MIT

# The headers are Mesa's, since the system's may be older than the extensions under test.
dep_vulkan_loader = declare_dependency(
  include_directories : inc_mesa[0],
  dependencies : dependency('vulkan'),
)

dep_gpu_fixture = declare_dependency(
  link_with : static_library(
    'gpu_fixture',
    files(
      'fixture.c',
      'fixture_canvas.c',
      'fixture_descriptors.c',
      'fixture_disk_cache.c',
      'fixture_kernel.c',
      'fixture_libraries.c',
      'fixture_memory.c',
      'fixture_objects.c',
      'fixture_painter.c',
      'workload.c',
      'workload_pieces.c',
    ),
    dependencies : [dep_check, dep_vulkan_loader],
  ),
  dependencies : [dep_check, dep_m, dep_vulkan_loader, dep_threads],
)

# What only one test links.
extras = {
  'block_decoding' : dep_mesa_util,
  'endurance' : declare_dependency(
    sources : files('holdings.c'),
    include_directories : inc_mesa,
    dependencies : dependency('dl'),
  ),
}

# mallinfo2 counts the blocks in glibc's thread caches as in use, and those fill slowly.
extra_env = {'endurance' : {'GLIBC_TUNABLES' : 'glibc.malloc.tcache_count=0'}}

# These run against the kernel's own timeout, on the slowest chip.
foreach name : ['amplification', 'cut_draws', 'dispatches', 'long_work', 'scale', 'structures']
  extra_env += {name : {'VALK_MODEL' : 'graded,soc=a523'}}
endforeach

vulkan_tests = {}
subdir('apart')
subdir('drawing')
subdir('geometry')
subdir('rays')
subdir('resources')
subdir('shaders')
foreach name : [
  'commands',
  'cut_draws',
  'device',
  'disk_cache',
  'dispatches',
  'endurance',
  'exhaustion',
  'kernels',
  'long_work',
  'loss',
  'pilots',
  'pipelines',
  'scale',
  'stages',
  'swapchain',
  'threads',
]
  vulkan_tests += {name : files('test_@0@.c'.format(name))}
endforeach

foreach name, source : vulkan_tests
  program = executable(
    'test_' + name,
    source,
    dependencies : [dep_gpu_fixture, extras.get(name, [])],
  )
  test_programs += program
  test(
    'vulkan_' + name,
    emulated ? program : valk_run,
    args : emulated ? [] : ['--model', program],
    env : emulator_env + {'VALK_MODEL' : 'graded,timeout=20'} + extra_env.get(name, {}),
    protocol : 'tap',
    timeout : 300,
  )
endforeach

subdir('faults')
subdir('programs')
