# SPDX-License-Identifier: MIT

# The dynamic linker already looks in /usr, where distributions want no run path.
libdir = prefix_from['bindir'] / get_option('libdir')
commands += executable(
  'valkc',
  ['main.c', 'request.c'],
  dependencies : dep_valk,
  install : true,
  install_rpath : get_option('prefix') == '/usr' ? '' : '$ORIGIN' / libdir,
)
