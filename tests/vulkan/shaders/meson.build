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

# Debian 12's glslang is too old for it, so test_matrices.py runs it with a newer one.
test_programs += executable('matrices', 'matrices.c', dependencies : dep_gpu_fixture)
