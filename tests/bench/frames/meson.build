# SPDX-License-Identifier: MIT

test_programs += shared_module(
  'count_frames',
  ['count_frames.c', '../../clients/layer.c'],
  include_directories : inc_valk,
  c_args : '-D_GNU_SOURCE',
  dependencies : dependency('vulkan').partial_dependency(includes : true, compile_args : true),
)
configure_file(
  input : '../../clients/layer.json.in',
  output : 'count_frames.json',
  configuration : {'name' : 'count_frames'},
)

x11 = dependency('x11', required : false)
if not x11.found()
  subdir_done()
endif

# What the second library does not define is found in the peer's.
peers_egl = shared_library(
  'peers_egl',
  'peers_egl.c',
  link_args : '-Wl,-soname,libEGL.so.1.0.0',
)
test_programs += shared_library(
  'EGL',
  'offscreen_egl.c',
  soversion : '1',
  include_directories : [inc_valk, inc_mesa],
  c_args : ['-D_GNU_SOURCE', '-fvisibility=default'],
  link_args : ['-Wl,--no-as-needed', peers_egl.full_path()],
  link_depends : peers_egl,
  dependencies : x11,
)
