# SPDX-License-Identifier: MIT

driver_files += files(
  'cmd_clear_attachments.c',
  'cmd_guards.c',
  'cmd_preload.c',
  'cmd_rendering.c',
  'cmd_renders.c',
  'cmd_resolve.c',
  'cmd_subpasses.c',
  'layer_framebuffer.c',
  'preload_shader.c',
  'superblocks.c',
  'target_checksums.c',
  'tile_format.c',
)
