/* SPDX-License-Identifier: MIT */
/* Mesa's builder of binary trees, and the kernels that a device has compiled so far. */

#pragma once

#include "src/vulkan/rays/kernel.h"
#include "vk_acceleration_structure.h"

struct valk_device;

enum valk_ray_kernel {
   VALK_KERNEL_COPY_STRUCTURE,
   VALK_KERNEL_ENCODE_BRANCHES,
   VALK_KERNEL_MORTON,
   VALK_KERNEL_QUERY_STRUCTURES,
   VALK_KERNEL_REFIT,
   VALK_KERNEL_SORT_COUNT,
   VALK_KERNEL_SORT_FEW,
   VALK_KERNEL_SORT_SCATTER,
   VALK_KERNEL_SORT_SUM,
   VALK_KERNEL_WRITE_AABBS,
   VALK_KERNEL_WRITE_INSTANCES,
   VALK_KERNEL_WRITE_TRIANGLES,
   VALK_KERNEL_COUNT,
};

/* Compiles it on first use, and leaves an error in `cmd` if it cannot. */
void valk_cmd_run_kernel(struct valk_cmd_buffer *cmd, enum valk_ray_kernel kernel, uint32_t count,
                         const void *arguments, size_t arguments_B);

#define VALK_RUN_KERNEL(cmd, kernel, count, arguments) \
   valk_cmd_run_kernel(cmd, kernel, count, &(arguments), sizeof(arguments))

/* A tree to build over `count` boxes. */
struct valk_tree {
   uint32_t boxes, count;
   uint32_t scratch;

   /* The arguments of VALK_KERNEL_ENCODE_BRANCHES that describe the structure. */
   uint32_t structure, leaf_kind;
};

/* The most trees in one call. Their jobs run side by side, between the same barriers. */
#define VALK_MOST_TREES 32

uint64_t valk_tree_scratch_B(uint32_t count);

/* Waits for the jobs before it. It writes all of each structure but its leaves. */
void valk_cmd_build_trees(struct valk_cmd_buffer *cmd, const struct valk_tree *trees,
                          uint32_t count);

void valk_free_builder(struct valk_device *device);

static inline uint32_t
valk_structure_address(VkAccelerationStructureKHR handle)
{
   return vk_acceleration_structure_get_va(vk_acceleration_structure_from_handle(handle));
}
