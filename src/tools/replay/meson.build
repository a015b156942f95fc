# SPDX-License-Identifier: MIT

commands += executable(
  'valk-replay',
  ['chain.c', 'main.c', 'memory.c', 'reader.c'],
  link_with : [
    mesa.get_variable('libpanfrost_decode'),
    mesa.get_variable('libpanfrost_bifrost_disasm'),
    mesa.get_variable('libpanfrost_midgard_disasm'),
    mesa.get_variable('libpanfrost_valhall_disasm'),
  ],
  dependencies : dep_model,
  install : true,
)
