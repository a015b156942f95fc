# SPDX-License-Identifier: MIT

scene_files = files('scene.c')

vulkan_tests += {'structures' : files('test_structures.c', 'check_tree.c') + scene_files}
extras += {'structures' : dep_mesa_util}
