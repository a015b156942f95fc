# SPDX-License-Identifier: MIT

jobs_files = files(
  'arena.c',
  'array.c',
  'chain.c',
  'checksums.c',
  'cutter.c',
  'draw_cursor.c',
  'estimate.c',
  'gather_indices.c',
  'geometry/capture.c',
  'geometry/line.c',
  'geometry/plan_geometry.c',
  'geometry/primitives.c',
  'geometry/tessellate.c',
  'geometry/trace.c',
  'geometry/vertices.c',
  'geometry/weigh.c',
  'heap.c',
  'launch.c',
  'pilots.c',
  'plan_compute.c',
  'plan_render.c',
  'planner.c',
  'program.c',
  'status.c',
  'storage.c',
  'survey.c',
  'write_compute.c',
  'write_draw.c',
)

jobs_deps = [
  dep_abi,
  dep_nir,
  dep_valk_kernel,
  mesa.get_variable('idep_pan_packers'),
  mesa.get_variable('idep_vulkan_util_headers'),
]

dep_jobs = declare_dependency(
  compile_args : '-DPAN_ARCH=9',
  include_directories : inc_panfrost,
  link_with : [
    static_library(
      'jobs',
      jobs_files,
      c_args : '-DPAN_ARCH=9',
      include_directories : inc_panfrost,
      dependencies : jobs_deps,
    ),
    mesa.get_variable('libpanfrost_lib'),
    mesa.get_variable('libpanfrost_util'),
  ],
  dependencies : jobs_deps,
)
