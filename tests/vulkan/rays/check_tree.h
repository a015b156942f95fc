/* SPDX-License-Identifier: MIT */
/* Reads a structure back, and checks all that a traversal counts on. */

#pragma once

#include "src/abi/bvh.h"
#include "tests/vulkan/rays/scene.h"

struct tree_quality {
   uint32_t depth;

   /* How many branches a random line through the root's box meets. */
   double visits;
};

/*
 * Each leaf must be reached once, each link must be answered, and each box must hold its child with
 * little to spare. Instances must be of the `bottoms`.
 */
struct tree_quality check_tree(const struct scene_structure *structure, uint32_t leaf_count,
                               const struct scene_structure *const *bottoms, uint32_t bottom_count);

/* Leaves are in the order of the input. */
const void *tree_leaf(const struct scene_structure *structure, uint32_t index);
