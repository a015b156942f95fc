# SPDX-License-Identifier: MIT

scene_files = files('scene.c')
tree_files = files('check_tree.c', 'shapes.c')

vulkan_tests += {'structures' : files('test_structures.c') + scene_files + tree_files}
vulkan_tests += {'ray_pipelines' : files('test_ray_pipelines.c', 'tracer.c') + scene_files}
extras += {'structures' : dep_mesa_util}
vulkan_tests += {'structure_descriptors' : files('test_structure_descriptors.c') + scene_files}

world_files = files('world.c', 'world_search.c') + scene_files
vulkan_tests += {'ray_queries' : files('test_queries.c') + world_files}
extras += {'ray_queries' : dep_mesa_util}
extra_env += {'ray_queries' : {'VALK_MODEL' : 'graded,soc=a523'}}
