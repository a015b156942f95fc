# SPDX-License-Identifier: MIT

decode_tables = custom_target(
  'decode_tables',
  input : 'report/decode_tables.py',
  output : 'decode_tables.c',
  command : [python, '@INPUT@', isa_xml, '@OUTPUT@'],
  depend_files : [isa_xml, '../backend/isa_tables.py'],
)

compiler_files = files(
  'api.c',
  'binary.c',
  'binary_file.c',
  'capabilities.c',
  'compile.c',
  'debug.c',
  'diagnostic.c',
  'frontend.c',
  'layout.c',
  'link.c',
  'pair.c',
  'parts.c',
  'ray_pipeline.c',
  'report/decode.c',
  'report/module_summary.c',
  'report/paths.c',
  'report/report.c',
  'report/trace.c',
  'source.c',
  'specialization.c',
  'summary.c',
)

compiler_deps = [dep_spirv, dep_lower, dep_backend, dep_allocation_scope]

if get_option('oracles')
  compiler_files += files('mesa_frontend.c')
  compiler_deps += mesa.get_variable('idep_vtn')
endif

libcompiler = static_library('compiler', compiler_files, decode_tables, dependencies : compiler_deps)
dep_compiler = declare_dependency(link_with : libcompiler, dependencies : compiler_deps)

# Only libvalk follows source lines, so the driver's calls of these go straight to NIR.
trace_hooks = []
foreach name : [
  'cf_list_clone',
  'def_rewrite_uses',
  'instr_clone',
  'instr_clone_deep',
  'instr_insert',
  'instr_remove_v',
  'shader_clone',
]
  trace_hooks += '-Wl,--wrap=nir_' + name
endforeach

# Mesa's libraries export a few symbols of their own, which the version script hides.
libvalk = shared_library(
  'valk',
  'report/trace_hooks.c',
  link_whole : libcompiler,
  dependencies : compiler_deps,
  link_args : ['-Wl,--gc-sections,--version-script=' + meson.current_source_dir() / 'libvalk.map'] + trace_hooks,
  link_depends : 'libvalk.map',
  version : meson.project_version(),
  install : true,
)
dep_valk = declare_dependency(
  link_with : libvalk,
  include_directories : include_directories('../../include'),
)
install_headers('../../include/valk/valk.h', subdir : 'valk')
import('pkgconfig').generate(
  name : 'valk',
  description : 'SPIR-V validator and compiler for the Mali-G57',
  libraries : ['-L${libdir}', '-lvalk'],
)
products += libvalk
