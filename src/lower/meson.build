# SPDX-License-Identifier: MIT

lower_files = files(
  'access.c',
  'bindings.c',
  'check_interface.c',
  'check_lowered.c',
  'fold_immediates.c',
  'interface.c',
  'lower_arithmetic.c',
  'lower_buffers.c',
  'lower_coherence.c',
  'lower_derefs.c',
  'lower_descriptors.c',
  'lower_image_bounds.c',
  'lower_image_queries.c',
  'lower_push_constants.c',
  'lower_segments.c',
  'lower_subgroups.c',
  'lower_system_values.c',
  'lower_variables.c',
  'merge_accesses.c',
  'optimize.c',
  'pack_uniforms.c',
  'passes.c',
  'split_accesses.c',
)

dep_lower = declare_dependency(
  link_with : static_library('lower', lower_files, dependencies : [dep_nir, dep_g57]),
  dependencies : [dep_nir, dep_g57],
)
