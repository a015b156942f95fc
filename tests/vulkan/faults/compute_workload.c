/* SPDX-License-Identifier: MIT */
/* Dispatches with scratch, shared memory and a pilot, transfers, a cache, and every kind of wait.
 */

#include "tests/vulkan/faults/program.h"

/* Where things are in the buffer. */
enum {
   SUMS = 0,
   COPY = 16,
   COUNTS = 32,
   TIME = 40,
};

/* More than Mesa's runtime keeps on the stack. */
#define MANY 9

static const char glsl[] =
   "THREADS(4) WORDS(0, sums) layout(binding = 1) uniform U { uint a, b; }; shared uint passed[4];"
   "void main() {"
   "   uint kept[64];"
   "   for (uint i = 0; i < b; i++) kept[i] = i;"
   "   passed[ID] = kept[ID] + a / b * (a % b); barrier();"
   "   sums[ID] += passed[3 - ID];"
   "}";

static VkPipeline pipeline;
static VkCommandBuffer secondary;
static VkQueryPool timestamps;
static VkEvent event;

static VkPipelineCache
create_cache(const void *data, size_t size_B)
{
   return CREATE(PipelineCache,
                 &(VkPipelineCacheCreateInfo){VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO, NULL, 0,
                                              size_B, data});
}

/* The one that runs comes from the saved data of the first. */
static void
create_pipelines(void)
{
   const VkComputePipelineCreateInfo info = {
      VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = create_stage(VK_SHADER_STAGE_COMPUTE_BIT, glsl), .layout = program.layout};
   VkPipelineCache first = create_cache(NULL, 0);
   TRY(CreateComputePipelines, program.device, first, 1, &info, NULL, &pipeline);
   own("vkDestroyPipeline", (uint64_t)pipeline);

   static uint64_t data[4096];
   size_t size_B = sizeof(data);
   CHECK_VK(VK(GetPipelineCacheData)(program.device, first, &size_B, data));
   VkPipelineCache loaded = create_cache(data, size_B), merged = create_cache(NULL, 0);
   TRY(MergePipelineCaches, program.device, merged, 1, &loaded);
   TRY(CreateComputePipelines, program.device, merged, 1, &info, NULL, &pipeline);
   own("vkDestroyPipeline", (uint64_t)pipeline);
}

static void
bind(VkCommandBuffer cmd)
{
   VK(CmdBindPipeline)(cmd, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
   VK(CmdBindDescriptorSets)
   (cmd, VK_PIPELINE_BIND_POINT_COMPUTE, program.layout, 0, 1, &program.set, 0, NULL);
}

static void
record_secondary(VkCommandBuffer cmd)
{
   bind(cmd);
   VK(CmdDispatchIndirect)(cmd, program.buffer, COUNTS * sizeof(uint32_t));
}

/* Adds to the sums twice. */
static void
record_primary(VkCommandBuffer cmd)
{
   VK(CmdBeginDebugUtilsLabelEXT)
   (cmd, &(VkDebugUtilsLabelEXT){VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, NULL, "sums"});
   VK(CmdFillBuffer)(cmd, program.buffer, COUNTS * sizeof(uint32_t), 3 * sizeof(uint32_t), 1);
   bind(cmd);
   VK(CmdDispatch)(cmd, 1, 1, 1);
   record_barrier(cmd);
   VK(CmdExecuteCommands)(cmd, 1, &secondary);
   record_barrier(cmd);

   VkBufferCopy regions[MANY];
   for (size_t i = 0; i < MANY; i++)
      regions[i] = (VkBufferCopy){4 * (SUMS + i), 4 * (COPY + i), 4};
   VK(CmdCopyBuffer)(cmd, program.buffer, program.buffer, MANY, regions);

   if (timestamps != VK_NULL_HANDLE) {
      VK(CmdResetQueryPool)(cmd, timestamps, 0, 1);
      VK(CmdWriteTimestamp)(cmd, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, timestamps, 0);
      VK(CmdCopyQueryPoolResults)
      (cmd, timestamps, 0, 1, program.buffer, TIME * sizeof(uint32_t), 8,
       VK_QUERY_RESULT_WAIT_BIT | VK_QUERY_RESULT_WITH_AVAILABILITY_BIT);
   }
   VK(CmdSetEvent)(cmd, event, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
   record_barrier(cmd);
   VK(CmdEndDebugUtilsLabelEXT)(cmd);
}

static void
create_timestamps(void)
{
   VkQueueFamilyProperties family;
   VK(GetPhysicalDeviceQueueFamilyProperties)(program.physical, &(uint32_t){1}, &family);
   timestamps = VK_NULL_HANDLE;
   if (family.timestampValidBits > 0) {
      timestamps =
         CREATE(QueryPool, &(VkQueryPoolCreateInfo){VK_STRUCTURE_TYPE_QUERY_POOL_CREATE_INFO, NULL,
                                                    0, VK_QUERY_TYPE_TIMESTAMP, 1});
   }
}

/* Once held back until the host signals, and then between two batches that only pass that on. */
static void
run_twice_on_a_timeline(VkCommandBuffer cmd)
{
   const VkSemaphoreTypeCreateInfo type = {VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO, NULL,
                                           VK_SEMAPHORE_TYPE_TIMELINE};
   VkSemaphore timeline =
      CREATE(Semaphore, &(VkSemaphoreCreateInfo){VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, &type});
   const VkCommandBufferSubmitInfo work = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_SUBMIT_INFO, NULL, cmd};

   VkSemaphoreSubmitInfo points[5];
   VkSubmitInfo2 batches[4];
   for (uint32_t i = 0; i < 5; i++) {
      points[i] = (VkSemaphoreSubmitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SUBMIT_INFO, NULL, timeline,
                                          i + 1, VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT};
   }
   for (uint32_t i = 0; i < 4; i++) {
      batches[i] = (VkSubmitInfo2){VK_STRUCTURE_TYPE_SUBMIT_INFO_2,
                                   NULL,
                                   0,
                                   1,
                                   &points[i],
                                   i % 2 == 0,
                                   &work,
                                   1,
                                   &points[i + 1]};
   }

   TRY(QueueSubmit2, program.queue, 1, &batches[0], VK_NULL_HANDLE);
   TRY(QueueSubmit2, program.queue, 3, &batches[1], VK_NULL_HANDLE);
   TRY(SignalSemaphore, program.device,
       &(VkSemaphoreSignalInfo){VK_STRUCTURE_TYPE_SEMAPHORE_SIGNAL_INFO, NULL, timeline, 1});
   TRY(WaitSemaphores, program.device,
       &(VkSemaphoreWaitInfo){VK_STRUCTURE_TYPE_SEMAPHORE_WAIT_INFO, NULL, 0, 1, &timeline,
                              &points[4].value},
       UINT64_MAX);

   uint64_t value;
   TRY(GetSemaphoreCounterValue, program.device, timeline, &value);
   CHECK_EQ(value, 5);
}

static void
run_with_a_fence(VkCommandBuffer cmd)
{
   const VkExportFenceCreateInfo shared = {VK_STRUCTURE_TYPE_EXPORT_FENCE_CREATE_INFO, NULL,
                                           VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT};
   VkFence fence = CREATE(Fence, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, &shared,
                                                      VK_FENCE_CREATE_SIGNALED_BIT});
   TRY(ResetFences, program.device, 1, &fence);
   TRY(QueueSubmit, program.queue, 1,
       &(VkSubmitInfo){VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1,
                       .pCommandBuffers = &cmd},
       fence);

   VkFence fences[MANY];
   for (size_t i = 0; i < MANY; i++)
      fences[i] = fence;
   TRY(WaitForFences, program.device, MANY, fences, true, UINT64_MAX);
   TRY(GetFenceStatus, program.device, fence);

   int fd;
   TRY(GetFenceFdKHR, program.device,
       &(VkFenceGetFdInfoKHR){VK_STRUCTURE_TYPE_FENCE_GET_FD_INFO_KHR, NULL, fence,
                              VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT},
       &fd);
   TRY(ImportFenceFdKHR, program.device,
       &(VkImportFenceFdInfoKHR){VK_STRUCTURE_TYPE_IMPORT_FENCE_FD_INFO_KHR, NULL, fence,
                                 VK_FENCE_IMPORT_TEMPORARY_BIT,
                                 VK_EXTERNAL_FENCE_HANDLE_TYPE_SYNC_FD_BIT, fd});
}

void
compute_workload(void)
{
   const uint32_t a = 47, b = 5;
   program.words[UNIFORM_WORD] = a;
   program.words[UNIFORM_WORD + 1] = b;

   create_pipelines();
   create_timestamps();
   event = CREATE(Event, &(VkEventCreateInfo){VK_STRUCTURE_TYPE_EVENT_CREATE_INFO});
   secondary =
      record(record_secondary,
             &(VkCommandBufferInheritanceInfo){VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_INFO});
   VkCommandBuffer cmd = record(record_primary, NULL);

   run_twice_on_a_timeline(cmd);
   run_with_a_fence(cmd);

   for (uint32_t i = 0; i < 4; i++)
      CHECK_EQ(program.words[COPY + i], 6 * (3 - i + a / b * (a % b)));
   CHECK_EQ(program.words[TIME + 1], timestamps != VK_NULL_HANDLE);
   CHECK_EQ(VK(GetEventStatus)(program.device, event), VK_EVENT_SET);
}
