# SPDX-License-Identifier: MIT

foreach name : [
  'algebra',
  'atomics',
  'doubles',
  'large_workgroups',
  'precision',
  'raw_chains',
  'reconvergence',
  'robustness',
  'shaders',
  'subgroups',
  'texel_buffers',
  'texel_offsets',
]
  vulkan_tests += {name : files('test_@0@.c'.format(name))}
endforeach
