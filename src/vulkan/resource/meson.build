# SPDX-License-Identifier: MIT

driver_files += files(
  'afbc.c',
  'buffer.c',
  'descriptor_buffer.c',
  'descriptor_layout.c',
  'descriptor_memory.c',
  'descriptor_pool.c',
  'descriptor_set.c',
  'device_memory.c',
  'external_memory.c',
  'format.c',
  'image.c',
  'image_support.c',
  'memory_report.c',
  'modifier.c',
  'sampler.c',
  'view.c',
)
