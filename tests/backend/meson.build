# SPDX-License-Identifier: MIT

unit_tests += executable(
  'test_backend',
  files(
    'fixture.c',
    'parse.c',
    'test_allocate.c',
    'test_checkers.c',
    'test_final_code.c',
    'test_legalize.c',
    'test_schedule.c',
    'test_selection.c',
  ),
  dependencies : [dep_check, dep_backend],
)
