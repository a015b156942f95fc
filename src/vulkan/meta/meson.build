# SPDX-License-Identifier: MIT

driver_files += files(
  'cmd_blit_image.c',
  'cmd_clear_image.c',
  'cmd_copy_buffer.c',
  'cmd_copy_image.c',
  'cmd_decode.c',
  'cmd_meta.c',
  'cmd_texels.c',
  'host_copy_image.c',
  'host_decode.c',
  'host_texels.c',
  'meta.c',
  'texels.c',
)

foreach name : [
  'copy_bytes',
  'copy_queries',
  'copy_regions',
  'copy_squares',
  'copy_texels',
  'decode_bc6h',
  'decode_bc7',
  'decode_rgtc',
  'fill',
  'push_ubos',
  'patch_dispatch',
  'find_restart',
  'gather_indices',
]
  driver_files += custom_target(
    input : name + '.comp',
    output : name + '.spv.h',
    depends : g57_fields,
    depend_files : ['bptc.glsl', 'decode.glsl', 'indices.glsl', 'memory.glsl', 'surface.glsl'],
    command : [compile_glsl, '--vn', name, '-o', '@OUTPUT@', '@INPUT@'],
  )
endforeach

subdir('afbc')
