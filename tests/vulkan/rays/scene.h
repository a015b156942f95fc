/* SPDX-License-Identifier: MIT */

/*
 * Acceleration structures from arrays, which the fixture destroys with its other objects.
 *
 *    struct gpu *gpu = scene_open(NULL);
 *    struct scene_structure *mesh = scene_triangles(gpu, corners, 2, VK_GEOMETRY_OPAQUE_BIT_KHR);
 *    VkAccelerationStructureInstanceKHR instance = scene_instance(mesh, 0, 0, 5);
 *    struct scene_structure *top = scene_instances(gpu, &instance, 1);
 */

#pragma once

#include "tests/vulkan/fixture.h"

/* As gpu_open(), with acceleration structures too. It takes two of the places for extensions. */
struct gpu *scene_open(const struct gpu_options *options);

/* Fit for a build's input, a structure, scratch memory or a shader binding table. */
struct gpu_buffer *scene_buffer(struct gpu *gpu, const void *data, VkDeviceSize size_B);

struct scene_structure {
   VkAccelerationStructureKHR handle;
   VkDeviceAddress address;
   struct gpu_buffer *buffer;
};

/* One that nothing has been built in. */
struct scene_structure *scene_allocate(struct gpu *gpu, VkAccelerationStructureTypeKHR type,
                                       VkDeviceSize size_B);

/* These copy their arrays to the GPU. A triangle is nine floats. */
VkAccelerationStructureGeometryKHR scene_triangle_geometry(struct gpu *gpu, const void *corners,
                                                           uint32_t count,
                                                           VkGeometryFlagsKHR flags);
VkAccelerationStructureGeometryKHR scene_aabb_geometry(struct gpu *gpu,
                                                       const VkAabbPositionsKHR *boxes,
                                                       uint32_t count, VkGeometryFlagsKHR flags);
VkAccelerationStructureGeometryKHR
scene_instance_geometry(struct gpu *gpu, const VkAccelerationStructureInstanceKHR *instances,
                        uint32_t count);

/* The arguments of one build, with a new structure and scratch memory. It allows updates. */
struct scene_build {
   VkAccelerationStructureBuildGeometryInfoKHR info;
   const VkAccelerationStructureBuildRangeInfoKHR *ranges;
   struct scene_structure *structure;
};

/* The arrays must outlast the result. */
struct scene_build scene_prepare(struct gpu *gpu, uint32_t geometry_count,
                                 const VkAccelerationStructureGeometryKHR *geometries,
                                 const VkAccelerationStructureBuildRangeInfoKHR *ranges);

/* Builds in one command, and waits. Returns the first's structure. */
struct scene_structure *scene_run(struct gpu *gpu, uint32_t count,
                                  const struct scene_build *builds);

/* Each of these builds a structure of one geometry, and waits. */
struct scene_structure *scene_triangles(struct gpu *gpu, const void *corners, uint32_t count,
                                        VkGeometryFlagsKHR flags);
struct scene_structure *scene_aabbs(struct gpu *gpu, const VkAabbPositionsKHR *boxes,
                                    uint32_t count, VkGeometryFlagsKHR flags);
struct scene_structure *scene_instances(struct gpu *gpu,
                                        const VkAccelerationStructureInstanceKHR *instances,
                                        uint32_t count);

/* Moved by (x, y, z), with every bit of its mask set. */
VkAccelerationStructureInstanceKHR scene_instance(const struct scene_structure *bottom, float x,
                                                  float y, float z);

/* As gpu_set() and gpu_write(), for sets of structures and storage buffers. `top` may be NULL. */
VkDescriptorSet scene_set(struct gpu *gpu, VkDescriptorSetLayout layout);
void scene_write(struct gpu *gpu, struct gpu_slot slot, const struct scene_structure *top);
