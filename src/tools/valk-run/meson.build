# SPDX-License-Identifier: MIT

valk_run = executable(
  'valk-run',
  'main.c',
  model_option_files,
  c_args : [
    '-DMODEL_LIBRARY="../../../hw/model/kernel/libvalk_model.so"',
    '-DDRIVER_MANIFEST="../../vulkan/valk_icd.json"',
  ],
  dependencies : dep_valk_kernel,
)
commands += valk_run
