# SPDX-License-Identifier: MIT

# The dynamic linker already looks in /usr, where distributions want no run path.
libdir = prefix_from['bindir'] / get_option('libdir')
commands += executable(
  'valkc',
  ['main.c', 'print_code.c', 'print_json.c', 'print_report.c', 'request.c', 'shaders.c', 'text.c'],
  include_directories : inc_mesa,
  dependencies : [dep_valk, mesa.get_variable('idep_parson')],
  install : true,
  install_rpath : get_option('prefix') == '/usr' ? '' : '$ORIGIN' / libdir,
)
