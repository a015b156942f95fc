# SPDX-License-Identifier: MIT

products += shared_module(
  'valk_capture',
  ['preload.c', 'writer.c'],
  dependencies : [dep_mesa_util, dep_threads, dependency('dl')],
  link_args : '-Wl,--gc-sections,--exclude-libs=ALL',
  install : true,
  install_dir : preload_dir,
)
