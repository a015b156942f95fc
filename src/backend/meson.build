# SPDX-License-Identifier: MIT

isa_xml = mesa_root / 'src/panfrost/compiler/valhall/ISA.xml'

backend_isa_tables = custom_target(
  'backend_isa_tables',
  input : 'isa_tables.py',
  output : ['isa_tables.h', 'isa_tables.c'],
  command : [python, '@INPUT@', isa_xml, '@OUTPUT@'],
  depend_files : isa_xml,
)

backend_files = files(
  'backend.c',
  'constants.c',
  'dead_code.c',
  'hoist.c',
  'ir.c',
  'legalize.c',
  'nir_options.c',
  'print.c',
  'schedule.c',
  'schedule_eagerly.c',
  'shorten_intervals.c',
  'allocate/allocate.c',
  'allocate/allocate_copies.c',
  'allocate/allocate_hints.c',
  'allocate/allocate_instr.c',
  'allocate/allocate_spills.c',
  'allocate/demote_phis.c',
  'allocate/intervals.c',
  'allocate/spill_rows.c',
  'check/check_allocation.c',
  'check/check_flow.c',
  'check/check_hazards.c',
  'check/check_ir.c',
  'check/check_operands.c',
  'emit/encode.c',
  'emit/helpers.c',
  'emit/last_uses.c',
  'emit/lay_out.c',
  'emit/waits.c',
  'select/select.c',
  'select/select_boolean.c',
  'select/select_conversion.c',
  'select/select_float.c',
  'select/select_image.c',
  'select/select_input.c',
  'select/select_integer.c',
  'select/select_lanes.c',
  'select/select_memory.c',
  'select/select_move.c',
  'select/select_operands.c',
  'select/select_output.c',
  'select/select_packed.c',
  'select/select_parts.c',
  'select/select_texture.c',
)

dep_backend = declare_dependency(
  link_with : [
    static_library('backend', backend_files, backend_isa_tables, dependencies : [dep_nir, dep_abi]),
    mesa.get_variable('libpanfrost_valhall_disasm'),
  ],
  sources : backend_isa_tables[0],
  dependencies : [dep_nir, dep_abi],
)
