# SPDX-License-Identifier: MIT

driver_files += files(
  'builder.c',
  'cmd_build.c',
  'cmd_copy.c',
  'cmd_trace.c',
  'kernel.c',
  'pipeline.c',
  'pipeline_kernel.c',
  'shader_groups.c',
  'sort.c',
)

foreach name : [
  'copy_structure',
  'encode_branches',
  'morton',
  'query_structures',
  'refit',
  'sort_count',
  'sort_few',
  'sort_scatter',
  'sort_sum',
  'write_aabbs',
  'write_instances',
  'write_triangles',
]
  driver_files += custom_target(
    input : name + '.comp',
    output : name + '.spv.h',
    depend_files : ['leaves.glsl', 'sort.glsl', 'tree.glsl', 'tree.h', '../meta/memory.glsl', '../../abi/bvh.h'],
    command : [
      compile_glsl,
      '-I' + meson.project_source_root(),
      '-I' + mesa.get_variable('vk_bvh_include_dir'),
      '--vn', name, '-o', '@OUTPUT@', '@INPUT@',
    ],
  )
endforeach
