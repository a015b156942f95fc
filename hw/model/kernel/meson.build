# SPDX-License-Identifier: MIT

libvalk_model = shared_library(
  'valk_model',
  files(
    'buffers.c',
    'descriptors.c',
    'discovery.c',
    'file.c',
    'handles.c',
    'parameters.c',
    'preload.c',
    'scheduler.c',
    'sync.c',
  ),
  dependencies : [dep_model, dep_libdrm, dependency('dl')],

  # Nothing here calls libdrm by name, but what the model passes on must find it loaded.
  link_args : '-Wl,--no-as-needed',
  install : true,
  install_dir : preload_dir,
)
products += libvalk_model
