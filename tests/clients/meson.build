# SPDX-License-Identifier: MIT

test_programs += shared_module(
  'hold_frame',
  'hold_frame.c',
  dependencies : dependency('vulkan').partial_dependency(includes : true, compile_args : true),
)

configure_file(input : 'hold_frame.json', output : 'hold_frame.json', copy : true)
