# SPDX-License-Identifier: MIT

foreach name : ['fragment_parts', 'libraries', 'vertex_variants']
  vulkan_tests += {name : files('test_@0@.c'.format(name))}
endforeach
