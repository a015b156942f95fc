/* SPDX-License-Identifier: MIT */
/*
 * Builds and updates. Both first write each leaf to its place in the structure, which is the order
 * of the input, and its box to scratch memory. A build then makes a tree over the boxes, and an
 * update refits the tree that is there.
 */

#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/rays/builder.h"
#include "src/vulkan/rays/tree.h"
#include "valk_entrypoints.h"

typedef VkAccelerationStructureBuildGeometryInfoKHR build_info;
typedef VkAccelerationStructureBuildRangeInfoKHR range_info;

/* See leaves.glsl. */
struct leaf_arguments {
   uint32_t leaves, boxes;
   uint32_t data, stride_B, indices, transform;
   uint32_t geometry, vertex_format, index_type;
};

static uint32_t
leaf_kind_of(const build_info *info)
{
   if (info->type == VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR)
      return VALK_BVH_INSTANCE;
   return vk_get_as_geometry_type(info) == VK_GEOMETRY_TYPE_AABBS_KHR ? VALK_BVH_AABB
                                                                      : VALK_BVH_TRIANGLE;
}

static uint64_t
structure_size_B(uint32_t leaf_kind, uint32_t count)
{
   return valk_leaf_offset_B(count) + (uint64_t)count * valk_leaf_size_B(leaf_kind);
}

/* Programs make a buffer of each size without looking, and no buffer can be empty. */
static uint64_t
boxes_size_B(uint32_t count)
{
   return align64((uint64_t)MAX2(count, 1) * VALK_BOX_B, VALK_CACHE_LINE_B);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetAccelerationStructureBuildSizesKHR(VkDevice device,
                                           VkAccelerationStructureBuildTypeKHR type,
                                           const build_info *info, const uint32_t *most_counts,
                                           VkAccelerationStructureBuildSizesInfoKHR *sizes)
{
   uint32_t count = 0;
   for (uint32_t i = 0; i < info->geometryCount; i++)
      count += most_counts[i];

   sizes->accelerationStructureSize = structure_size_B(leaf_kind_of(info), count);
   sizes->updateScratchSize = boxes_size_B(count);
   sizes->buildScratchSize = boxes_size_B(count) + valk_tree_scratch_B(count);
}

static struct valk_tree
tree_of(const build_info *info, const range_info *ranges)
{
   struct valk_tree tree = {
      .boxes = info->scratchData.deviceAddress,
      .structure = valk_structure_address(info->dstAccelerationStructure),
      .leaf_kind = leaf_kind_of(info),
   };
   for (uint32_t i = 0; i < info->geometryCount; i++)
      tree.count += ranges[i].primitiveCount;
   tree.scratch = tree.boxes + boxes_size_B(tree.count);
   return tree;
}

static void
write_leaves(struct valk_cmd_buffer *cmd, const build_info *info, const range_info *ranges,
             const struct valk_tree *tree)
{
   static const enum valk_ray_kernel kernels[] = {
      [VALK_BVH_TRIANGLE] = VALK_KERNEL_WRITE_TRIANGLES,
      [VALK_BVH_AABB] = VALK_KERNEL_WRITE_AABBS,
      [VALK_BVH_INSTANCE] = VALK_KERNEL_WRITE_INSTANCES,
   };

   for (uint32_t i = 0, first = 0; i < info->geometryCount; first += ranges[i++].primitiveCount) {
      const struct vk_bvh_geometry_data source = vk_fill_geometry_data(
         info->type, first, i,
         info->pGeometries != NULL ? &info->pGeometries[i] : info->ppGeometries[i], &ranges[i]);
      const struct leaf_arguments arguments = {
         .leaves = tree->structure + valk_leaf_offset_B(tree->count) +
                   first * valk_leaf_size_B(tree->leaf_kind),
         .boxes = tree->boxes + first * VALK_BOX_B,
         .data = source.data,
         .stride_B = source.stride,
         .indices = source.indices,
         .transform = source.transform,
         .geometry = source.geometry_id,
         .vertex_format = source.vertex_format,
         .index_type = source.index_format,
      };
      VALK_RUN_KERNEL(cmd, kernels[tree->leaf_kind], ranges[i].primitiveCount, arguments);
   }
}

static void
build_all(struct valk_cmd_buffer *cmd, uint32_t count, const build_info *infos,
          const range_info *const *ranges)
{
   struct valk_tree trees[VALK_MOST_TREES];
   uint32_t tree_count = 0;
   for (uint32_t i = 0; i < count; i++) {
      if (infos[i].mode != VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR)
         continue;

      trees[tree_count] = tree_of(&infos[i], ranges[i]);
      write_leaves(cmd, &infos[i], ranges[i], &trees[tree_count++]);
      if (tree_count == VALK_MOST_TREES) {
         valk_cmd_build_trees(cmd, trees, tree_count);
         tree_count = 0;
      }
   }
   valk_cmd_build_trees(cmd, trees, tree_count);
}

enum update_step {
   UPDATE_COPY,
   UPDATE_LEAVES,
   UPDATE_REFIT,
   UPDATE_STEPS,
};

/* Returns whether it may have added a job. */
static bool
take_step(struct valk_cmd_buffer *cmd, enum update_step step, const build_info *info,
          const range_info *ranges)
{
   const struct valk_tree tree = tree_of(info, ranges);
   if (step == UPDATE_COPY) {
      const uint32_t source = valk_structure_address(info->srcAccelerationStructure);
      if (source == tree.structure)
         return false;
      valk_cmd_copy_bytes(cmd, tree.structure, source,
                          structure_size_B(tree.leaf_kind, tree.count));
   } else if (step == UPDATE_LEAVES) {
      write_leaves(cmd, info, ranges, &tree);
   } else {
      const uint32_t arguments[] = {tree.structure, tree.boxes, tree.count, tree.leaf_kind};
      VALK_RUN_KERNEL(cmd, VALK_KERNEL_REFIT, tree.count, arguments);
   }
   return true;
}

static void
update_all(struct valk_cmd_buffer *cmd, uint32_t count, const build_info *infos,
           const range_info *const *ranges)
{
   for (enum update_step step = 0; step < UPDATE_STEPS; step++) {
      bool has_jobs = false;
      for (uint32_t i = 0; i < count; i++) {
         if (infos[i].mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR)
            has_jobs |= take_step(cmd, step, &infos[i], ranges[i]);
      }
      if (has_jobs && step != UPDATE_REFIT)
         cmd->barriers |= VALK_BARRIER_JOB;
   }
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdBuildAccelerationStructuresKHR(VkCommandBuffer handle, uint32_t count,
                                       const build_info *infos, const range_info *const *ranges)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   build_all(cmd, count, infos, ranges);
   update_all(cmd, count, infos, ranges);
}
