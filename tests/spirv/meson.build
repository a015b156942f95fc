# SPDX-License-Identifier: MIT

if get_option('fuzz')
  executable('fuzzer', 'fuzzer.c', dependencies : dep_compiler, link_args : '-fsanitize=fuzzer')
else
  # Nothing links this. It keeps the target compiling, and gives the linter its flags.
  test_programs += static_library('fuzzer', 'fuzzer.c', dependencies : dep_compiler)
endif

# The benchmark is taken from the release build, whose compiler has no oracle.
oracle_files = get_option('oracles') ? [] : files('../../src/compiler/mesa_frontend.c')

foreach name, folder : {'compare_oracle' : 'translate', 'time_frontends' : '../bench/frontend'}
  test_programs += executable(
    name,
    [folder / name + '.c', 'translate/frontends.c', oracle_files],
    dependencies : [dep_compiler, mesa.get_variable('idep_vtn'), dependency('dl')],
  )
endforeach
