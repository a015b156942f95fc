# SPDX-License-Identifier: MIT

dep_check = declare_dependency(
  include_directories : inc_valk,
  link_with : static_library('check', 'harness/check.c', include_directories : inc_valk),
)

# Each folder adds its C tests to `unit_tests`, and what they or pytest need to `test_programs`.
# C tests that need a GPU go in `model_tests` instead, and run under `valk-run --model`.
unit_tests = []
model_tests = []
test_programs = []

subdir('clients')
subdir('compiler')
subdir('harness')
subdir('lower')
subdir('model')
subdir('spirv')
subdir('vulkan')

foreach program : unit_tests
  test(program.name(), program, protocol : 'tap', timeout : 300)
endforeach

foreach program : model_tests
  test(program.name(), valk_run, args : ['--model', program], protocol : 'tap', timeout : 300)
endforeach

alias_target('valk-tests', products, unit_tests, model_tests, test_programs)
