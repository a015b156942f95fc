/* SPDX-License-Identifier: MIT */
/* The sizes that the host and the kernels agree on, for C and for GLSL. */

#ifndef VALK_TREE_H
#define VALK_TREE_H

#ifdef __STDC__
#include <stdbool.h>
#endif

#include "src/abi/bvh.h"

#define VALK_TREE_WORKGROUP 64

/* The most push constants that a kernel has of its own. */
#define VALK_KERNEL_ARGUMENTS_B 96

/* Scratch memory starts with each leaf's box, as a VkAabbPositionsKHR. */
#define VALK_BOX_B 24u

/* Two UUIDs, two sizes and a count (Vulkan 1.4, vkCmdCopyAccelerationStructureToMemoryKHR). */
#define VALK_SERIAL_HEADER_B 56u

#define VALK_COPY_CLONE       0u
#define VALK_COPY_SERIALIZE   1u
#define VALK_COPY_DESERIALIZE 2u

/* What is sorted is an id and a key. A warp takes a block of them. */
#define VALK_SORT_PAIR_B     8u
#define VALK_SORT_KEY_BITS   32u
#define VALK_SORT_DIGIT_BITS 8u
#define VALK_SORT_DIGITS     256u
#define VALK_SORT_LANES      16u
#define VALK_SORT_BLOCK      512u

/* Few keys are sorted in one job, from one array to another. More go there and back twice. */
VALK_BVH_FUNCTION bool
valk_sorts_in_place(uint32_t count)
{
   return count > 128u;
}

VALK_BVH_FUNCTION uint32_t
valk_branch_count(uint32_t leaf_count)
{
   return leaf_count > 1u ? leaf_count - 1u : 1u;
}

VALK_BVH_FUNCTION uint32_t
valk_leaf_offset_B(uint32_t leaf_count)
{
   return VALK_BVH_ROOT + valk_branch_count(leaf_count) * VALK_BVH_BRANCH_B;
}

VALK_BVH_FUNCTION uint32_t
valk_leaf_size_B(uint32_t kind)
{
   return kind == VALK_BVH_INSTANCE ? VALK_BVH_INSTANCE_B : VALK_BVH_PRIMITIVE_B;
}

#endif
