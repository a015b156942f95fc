# SPDX-License-Identifier: MIT

unit_tests += executable(
  'test_lower',
  files(
    'describe.c',
    'fixture.c',
    'test_accesses.c',
    'test_algebra.c',
    'test_arithmetic.c',
    'test_buffers.c',
    'test_checks.c',
    'test_descriptors.c',
    'test_fragments.c',
    'test_pilots.c',
    'test_subgroups.c',
    'test_termination.c',
    'test_uniforms.c',
    'test_variables.c',
    'test_varyings.c',
    'test_vertices.c',
    'test_workload.c',
  ),
  dependencies : [dep_check, dep_lower, dep_backend],
)
