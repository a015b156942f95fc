# SPDX-License-Identifier: MIT

model_files += files(
  'assembly.c',
  'attribute.c',
  'blend.c',
  'depth_stencil.c',
  'draw.c',
  'fragment.c',
  'framebuffer.c',
  'messages.c',
  'outline.c',
  'polygon_list.c',
  'primitive.c',
  'registers.c',
  'scan.c',
  'shading.c',
  'tile.c',
  'tiler.c',
  'varyings.c',
  'vertex.c',
)
