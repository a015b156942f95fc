# SPDX-License-Identifier: MIT

valk_run = executable(
  'valk-run',
  'main.c',
  model_option_files,
  dependencies : dep_tools,
  install : true,
)
commands += valk_run
