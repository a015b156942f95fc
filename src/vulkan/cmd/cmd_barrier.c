/* SPDX-License-Identifier: MIT */
/* Layouts but the undefined one mean nothing, and the chains decide about the texture cache. */

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/meta/afbc/cmd_headers.h"
#include "src/vulkan/meta/cmd_decode.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/pass/render_pass.h"
#include "valk_entrypoints.h"

/* Those that run in Fragment jobs, or in no job of a pass. */
#define STAGES_AFTER_TILING                                                                    \
   (VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT | VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT |   \
    VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT |                                              \
    VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT | VK_PIPELINE_STAGE_2_BOTTOM_OF_PIPE_BIT | \
    VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT | VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT |            \
    VK_PIPELINE_STAGE_2_COPY_BIT | VK_PIPELINE_STAGE_2_BLIT_BIT |                              \
    VK_PIPELINE_STAGE_2_RESOLVE_BIT | VK_PIPELINE_STAGE_2_CLEAR_BIT |                          \
    VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR |                                 \
    VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_COPY_BIT_KHR |                                  \
    VK_PIPELINE_STAGE_2_RAY_TRACING_SHADER_BIT_KHR | VK_PIPELINE_STAGE_2_HOST_BIT)

struct stages {
   VkPipelineStageFlags2 source, destination;
   VkAccessFlags2 accesses; /* of the destination */
   bool holds_pilots;
};

#define add_stages(stages, barriers, count)                                     \
   for (uint32_t i = 0; i < (count); i++) {                                     \
      (stages).source |= (barriers)[i].srcStageMask;                            \
      (stages).destination |= (barriers)[i].dstStageMask;                       \
      (stages).accesses |= (barriers)[i].dstAccessMask;                         \
      (stages).holds_pilots |=                                                  \
         holds_pilots((barriers)[i].dstStageMask, (barriers)[i].dstAccessMask); \
   }

/* A fragment shader's uniform buffers are read before its batch is tiled. */
static bool
holds_pilots(VkPipelineStageFlags2 stages, VkAccessFlags2 accesses)
{
   return (stages & VK_PIPELINE_STAGE_2_FRAGMENT_SHADER_BIT) &&
          (accesses & (VK_ACCESS_2_UNIFORM_READ_BIT | VK_ACCESS_2_MEMORY_READ_BIT));
}

/* The tile orders the accesses of attachments to each other, but not to those of a shader. */
static bool
involves_shaders(struct stages stages)
{
   return (stages.source | stages.destination) & ~(VK_PIPELINE_STAGE_2_EARLY_FRAGMENT_TESTS_BIT |
                                                   VK_PIPELINE_STAGE_2_LATE_FRAGMENT_TESTS_BIT |
                                                   VK_PIPELINE_STAGE_2_COLOR_ATTACHMENT_OUTPUT_BIT);
}

/*
 * The runtime holds back every stage for a pass's layout transitions, which are nothing here. And
 * once subpasses are merged, the pass's last barrier must stand for all that were between them.
 */
static void
take_dependencies(struct stages *stages, const struct vk_render_pass *pass)
{
   stages->destination = 0;
   for (uint32_t i = 0; i < pass->dependency_count; i++) {
      const struct vk_subpass_dependency *dependency = &pass->dependencies[i];
      stages->destination |= dependency->dst_stage_mask;
      stages->holds_pilots |= holds_pilots(dependency->dst_stage_mask, dependency->dst_access_mask);
   }
}

static enum valk_barrier
barrier_in_pass(const struct valk_cmd_buffer *cmd, struct stages stages, VkDependencyFlags flags)
{
   return valk_stays_in_pixel(stages.source, stages.destination, stages.accesses, flags,
                              valk_may_sample_attachments(&cmd->state->rendering))
             ? VALK_BARRIER_PIXEL
             : VALK_BARRIER_DRAW;
}

VKAPI_ATTR void VKAPI_CALL
valk_CmdPipelineBarrier2(VkCommandBuffer handle, const VkDependencyInfo *dependency)
{
   VK_FROM_HANDLE(valk_cmd_buffer, cmd, handle);
   valk_cmd_decode_for_barrier(cmd, dependency);
   valk_cmd_reset_for_barrier(cmd, dependency);

   struct stages stages = {0};
   add_stages(stages, dependency->pMemoryBarriers, dependency->memoryBarrierCount);
   add_stages(stages, dependency->pBufferMemoryBarriers, dependency->bufferMemoryBarrierCount);
   add_stages(stages, dependency->pImageMemoryBarriers, dependency->imageMemoryBarrierCount);

   /* Older specifications counted uniform buffers among a shader's reads. */
   for (uint32_t i = 0; i < dependency->bufferMemoryBarrierCount; i++) {
      const VkBufferMemoryBarrier2 *barrier = &dependency->pBufferMemoryBarriers[i];
      stages.holds_pilots |= (barrier->dstAccessMask & VK_ACCESS_2_SHADER_READ_BIT) &&
                             holds_pilots(barrier->dstStageMask, VK_ACCESS_2_UNIFORM_READ_BIT);
   }

   if (cmd->vk.runtime_rp_barrier)
      take_dependencies(&stages, cmd->vk.render_pass);

   cmd->barriers |= VALK_BARRIER_JOB;
   if ((stages.destination & ~STAGES_AFTER_TILING) || stages.holds_pilots)
      cmd->barriers |= VALK_BARRIER_TILING;
   if (involves_shaders(stages))
      cmd->barriers |= barrier_in_pass(cmd, stages, dependency->dependencyFlags);
}
