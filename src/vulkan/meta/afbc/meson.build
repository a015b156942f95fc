# SPDX-License-Identifier: MIT

driver_files += files('cmd_copies.c', 'cmd_headers.c')

foreach name : ['reset_headers', 'unpack']
  driver_files += custom_target(
    input : name + '.comp',
    output : name + '.spv.h',
    depend_files : ['../memory.glsl', '../surface.glsl'],
    command : [compile_glsl, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach
