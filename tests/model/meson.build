# SPDX-License-Identifier: MIT

dep_model_fixture = declare_dependency(
  link_with : static_library(
    'model_fixture',
    'fixture.c',
    model_headers,
    dependencies : [dep_check, dep_model_base],
  ),
  dependencies : [dep_check, dep_model],
)

