# SPDX-License-Identifier: MIT

driver_files += files(
  'blend.c',
  'cmd_draw.c',
  'cmd_draw_state.c',
  'cmd_fragment_state.c',
  'cmd_inputs.c',
  'cmd_programs.c',
  'cmd_uniforms.c',
  'cmd_vertex_input.c',
  'cmd_viewport.c',
)
