# SPDX-License-Identifier: MIT

dep_tools = declare_dependency(
  link_with : static_library(
    'tools',
    ['find_gpu.c', 'parts.c'],
    c_args : [
      '-DINSTALLED_MANIFEST="@0@"'.format(prefix_from['bindir'] / manifest_dir / manifest_name),
      '-DINSTALLED_PRELOADS="@0@"'.format(prefix_from['bindir'] / preload_dir),
    ],
    dependencies : dep_valk_kernel,
  ),
  dependencies : dep_valk_kernel,
)
