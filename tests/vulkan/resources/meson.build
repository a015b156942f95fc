# SPDX-License-Identifier: MIT

foreach name : [
  'blits',
  'block_decoding',
  'clears',
  'descriptor_buffers',
  'descriptor_pools',
  'descriptors',
  'host_copies',
  'limits',
  'maintenance',
  'memory',
  'modifiers',
  'sharing',
  'transfers',
  'views',
  'ycbcr',
]
  vulkan_tests += {name : files('test_@0@.c'.format(name))}
endforeach

vulkan_tests += {'compression' : files('test_compression.c', '../drawing/passes.c')}
