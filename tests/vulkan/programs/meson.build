# SPDX-License-Identifier: MIT

test_programs += executable(
  'gpu_server',
  ['server.c', 'measure.c'],
  dependencies : dep_gpu_fixture,
)
