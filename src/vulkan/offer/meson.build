# SPDX-License-Identifier: MIT

driver_files += files(
  'drawing.c',
  'features.c',
  'geometry.c',
  'matrices.c',
  'properties.c',
  'ray_pipelines.c',
  'rays.c',
  'resources.c',
  'shaders.c',
)
