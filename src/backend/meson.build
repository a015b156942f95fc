# SPDX-License-Identifier: MIT

dep_backend = declare_dependency(
  link_with : [
    static_library('backend', 'mesa_backend.c', dependencies : dep_nir),
    mesa.get_variable('libpanfrost_bifrost'),
  ],
  dependencies : dep_nir,
)
