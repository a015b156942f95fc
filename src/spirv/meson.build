# SPDX-License-Identifier: MIT

spirv_grammar_tables = custom_target(
  'spirv_grammar_tables',
  input : 'grammar_tables.py',
  output : 'grammar_tables.c',
  command : [python, '@INPUT@', mesa_root / 'src/compiler/spirv/spirv.core.grammar.json', '@OUTPUT@'],
)

spirv_files = files(
  'diagnostic.c',
  'grammar.c',
  'image_ops.c',
  'module.c',
  'read/binary.c',
  'read/calls.c',
  'read/constants.c',
  'read/decorations.c',
  'read/dominance.c',
  'read/entry_points.c',
  'read/folding.c',
  'read/functions.c',
  'read/operands.c',
  'read/requirements.c',
  'read/sections.c',
  'read/shapes.c',
  'read/structure.c',
  'read/types.c',
  'rules/arithmetic.c',
  'rules/atomics.c',
  'rules/builtins.c',
  'rules/composites.c',
  'rules/cooperative.c',
  'rules/flow.c',
  'rules/glsl.c',
  'rules/images.c',
  'rules/memory.c',
  'rules/patterns.c',
  'rules/pointers.c',
  'rules/rays.c',
  'rules/subgroups.c',
  'rules/variables.c',
  'storage_class.c',
)

dep_spirv = declare_dependency(
  link_with : static_library('spirv', spirv_files, spirv_grammar_tables, dependencies : dep_nir),
  dependencies : dep_nir,
)
