# SPDX-License-Identifier: MIT

valhall_dir = mesa_root / 'src/panfrost/compiler/valhall'

model_isa_tables = custom_target(
  'isa_tables',
  input : ['isa_tables.py', valhall_dir / 'ISA.xml'],
  output : ['isa_tables.h', 'isa_tables.c'],
  command : [python, '@INPUT@', '@OUTPUT@'],
)

model_files += model_isa_tables
