# SPDX-License-Identifier: MIT

compiler_files = files(
  'api.c',
  'binary.c',
  'compile.c',
  'debug.c',
  'diagnostic.c',
  'frontend.c',
  'layout.c',
  'mesa_frontend.c',
  'uniforms.c',
)
compiler_deps = [dep_lower, dep_backend, mesa.get_variable('idep_vtn')]

libcompiler = static_library('compiler', compiler_files, dependencies : compiler_deps)
dep_compiler = declare_dependency(link_with : libcompiler, dependencies : compiler_deps)
