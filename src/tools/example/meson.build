# SPDX-License-Identifier: MIT

glslang = find_program('glslangValidator', native : true)
compile_glsl = [glslang, '--quiet', '--target-env', 'vulkan1.2', '-o', '@OUTPUT@', '@INPUT@']

window_spv_h = custom_target(
  input : 'window.comp',
  output : 'window_spv.h',
  command : [compile_glsl, '--vn', 'window_spv'],
)

rings_spv_h = custom_target(
  input : 'rings/rings.comp',
  output : 'rings_spv.h',
  command : [compile_glsl, '--vn', 'rings_spv'],
)

knot_shaders = []
foreach stage : ['vert', 'frag']
  knot_shaders += custom_target(
    input : 'knot/knot.' + stage,
    output : 'knot_@0@.h'.format(stage),
    command : [compile_glsl, '--vn', 'knot_' + stage],
  )
endforeach

dep_example = declare_dependency(
  sources : files('command.c', 'gpu.c', 'kernel.c', 'png.c'),
  include_directories : inc_valk,
  dependencies : [dependency('vulkan'), dependency('zlib'), dep_m],
)

commands += executable(
  'valk-example',
  ['main.c', 'paint.c', 'window.c', window_spv_h],
  dependencies : dep_example,
  install : true,
)

commands += executable(
  'valk-example-knot',
  ['knot/design.c', 'knot/draw.c', 'knot/main.c', 'knot/pipeline.c', 'knot/reference.c'],
  knot_shaders,
  dependencies : dep_example,
  install : true,
)

commands += executable(
  'valk-example-rings',
  ['rings/design.c', 'rings/main.c', 'rings/reference.c', 'rings/structures.c', 'rings/trace.c'],
  rings_spv_h,
  dependencies : dep_example,
  install : true,
)

# The module by itself, for readers who want to follow it through `valkc --dump`.
products += custom_target(input : 'window.comp', output : 'window.spv', command : compile_glsl)
