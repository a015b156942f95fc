# SPDX-License-Identifier: MIT

dep_vulkan_loader = dependency('vulkan')

dep_gpu_fixture = declare_dependency(
  link_with : static_library(
    'gpu_fixture',
    files('fixture.c', 'fixture_kernel.c', 'fixture_memory.c'),
    dependencies : [dep_check, dep_vulkan_loader],
  ),
  dependencies : [dep_check, dep_vulkan_loader],
)

subdir('programs')
