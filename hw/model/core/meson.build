# SPDX-License-Identifier: MIT

valhall_dir = mesa_root / 'src/panfrost/compiler/valhall'

model_isa_tables = custom_target(
  'isa_tables',
  input : 'isa_tables.py',
  output : ['isa_tables.h', 'isa_tables.c'],
  command : [python, '@INPUT@', valhall_dir / 'ISA.xml', '@OUTPUT@'],
)

model_files += model_isa_tables
