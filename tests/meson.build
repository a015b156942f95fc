# SPDX-License-Identifier: MIT

dep_check = declare_dependency(
  include_directories : inc_valk,
  link_with : static_library('check', 'harness/check.c', include_directories : inc_valk),
)

# Each folder adds its C tests to `unit_tests`, and what they or pytest need to `test_programs`.
# C tests that need a GPU go in `model_tests` instead, and run under `valk-run --model`.
unit_tests = []
model_tests = []
test_programs = []

# qemu-user cannot start a second foreign program, so it is told what valk-run would have set.
emulated = meson.is_cross_build()
emulator_env = {
  'QEMU_SET_ENV' : 'LD_PRELOAD=@0@,VK_DRIVER_FILES=@1@,MESA_VK_WSI_DEBUG=sw'.format(
    libvalk_model.full_path(),
    meson.project_build_root() / 'src/vulkan/valk_icd.json',
  ),
}

subdir('backend')
subdir('bench/frames')
subdir('clients')
subdir('compiler')
subdir('harness')
subdir('lower')
subdir('model')
subdir('spirv')
subdir('vulkan')

# It needs the fixture.
subdir('bench/rays')

foreach program : unit_tests
  test(program.name(), program, protocol : 'tap', timeout : 300)
endforeach

foreach program : model_tests
  test(
    program.name(),
    emulated ? program : valk_run,
    args : emulated ? [] : ['--model', program],
    env : emulator_env,
    protocol : 'tap',
    timeout : 300,
  )
endforeach

alias_target('valk-tests', products, unit_tests, model_tests, test_programs)
