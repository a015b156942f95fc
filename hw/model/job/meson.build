# SPDX-License-Identifier: MIT

model_files += files(
  'access_log.c',
  'chain.c',
  'compute.c',
  'hazards.c',
  'order.c',
  'patterns.c',
  'simple.c',
)
