# SPDX-License-Identifier: MIT

backend_isa_tables = custom_target(
  'backend_isa_tables',
  input : 'isa_tables.py',
  output : ['isa_tables.h', 'isa_tables.c'],
  command : [python, '@INPUT@', mesa_root / 'src/panfrost/compiler/valhall/ISA.xml', '@OUTPUT@'],
)

backend_files = files(
  'allocate.c',
  'allocate_copies.c',
  'allocate_hints.c',
  'allocate_instr.c',
  'allocate_spills.c',
  'backend.c',
  'check_allocation.c',
  'check_flow.c',
  'check_hazards.c',
  'check_ir.c',
  'check_operands.c',
  'constants.c',
  'dead_code.c',
  'encode.c',
  'helpers.c',
  'intervals.c',
  'ir.c',
  'last_uses.c',
  'lay_out.c',
  'legalize.c',
  'nir_options.c',
  'print.c',
  'schedule.c',
  'select.c',
  'select_boolean.c',
  'select_conversion.c',
  'select_float.c',
  'select_image.c',
  'select_input.c',
  'select_integer.c',
  'select_lanes.c',
  'select_memory.c',
  'select_move.c',
  'select_operands.c',
  'select_output.c',
  'select_texture.c',
  'waits.c',
)
backend_libraries = [mesa.get_variable('libpanfrost_valhall_disasm')]

if get_option('oracles')
  backend_files += files('mesa_oracle.c')
  backend_libraries += mesa.get_variable('libpanfrost_bifrost')
endif

dep_backend = declare_dependency(
  link_with : [
    static_library('backend', backend_files, backend_isa_tables, dependencies : dep_nir),
    backend_libraries,
  ],
  sources : backend_isa_tables[0],
  dependencies : dep_nir,
)
