# SPDX-License-Identifier: MIT

test_programs += executable(
  'build_shape',
  files('build_shape.c') + scene_files + tree_files,
  dependencies : [dep_gpu_fixture, dep_mesa_util],
)

test_programs += executable(
  'trace_shape',
  files('trace_shape.c') + world_files + tree_files,
  dependencies : [dep_gpu_fixture, dep_mesa_util],
)
