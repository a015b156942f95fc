# SPDX-License-Identifier: MIT

scene_files = files('scene.c')
tree_files = files('check_tree.c', 'shapes.c')

vulkan_tests += {'structures' : files('test_structures.c') + scene_files + tree_files}
extras += {'structures' : dep_mesa_util}
