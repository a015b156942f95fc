# SPDX-License-Identifier: MIT

dep_g57 = declare_dependency(
  include_directories : inc_valk,
  link_with : static_library('g57', 'spaces.c', include_directories : inc_valk),
)
