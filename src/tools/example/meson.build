# SPDX-License-Identifier: MIT

glslang = find_program('glslangValidator', native : true)
compile_window = [glslang, '--quiet', '--target-env', 'vulkan1.2', '-o', '@OUTPUT@', '@INPUT@']

window_spv_h = custom_target(
  input : 'window.comp',
  output : 'window_spv.h',
  command : [compile_window, '--vn', 'window_spv'],
)

example = executable(
  'valk-example',
  ['main.c', 'paint.c', 'png.c', 'window.c', window_spv_h],
  include_directories : inc_valk,
  dependencies : [dependency('vulkan'), dependency('zlib'), dep_m],
  install : true,
)

# The module by itself, for readers who want to follow it through `valkc --dump`.
window_spv = custom_target(input : 'window.comp', output : 'window.spv', command : compile_window)

commands += example
products += window_spv
