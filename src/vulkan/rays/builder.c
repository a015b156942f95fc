/* SPDX-License-Identifier: MIT */
/*
 * Mesa's builder records Vulkan commands. It is given stand-ins for the device and the command
 * buffer, which turn those into jobs. So a build neither changes nor heeds the program's pipeline,
 * push constants, predicate and statistics.
 *
 * It sees every structure as a bottom level of boxes that is to be built fast. That gets LBVH,
 * where a top level would get PLOC, whose workgroups are too large for the G57.
 */

#include "src/vulkan/rays/builder.h"

#include "radix_sort/shaders/push.h"
#include "src/vulkan/device.h"
#include "src/vulkan/meta/cmd_texels.h"
#include "src/vulkan/rays/sort.h"
#include "src/vulkan/rays/tree.h"
#include "vk_alloc.h"
#include "vk_common_entrypoints.h"

#include "src/vulkan/rays/copy_structure.spv.h"
#include "src/vulkan/rays/encode_branches.spv.h"
#include "src/vulkan/rays/morton.spv.h"
#include "src/vulkan/rays/query_structures.spv.h"
#include "src/vulkan/rays/refit.spv.h"
#include "src/vulkan/rays/sort_count.spv.h"
#include "src/vulkan/rays/sort_few.spv.h"
#include "src/vulkan/rays/sort_scatter.spv.h"
#include "src/vulkan/rays/sort_sum.spv.h"
#include "src/vulkan/rays/write_aabbs.spv.h"
#include "src/vulkan/rays/write_instances.spv.h"
#include "src/vulkan/rays/write_triangles.spv.h"

/* Mesa's first pass would skip the low byte of each key. */
#define FIRST_SCATTER_OFFSET RS_RADIX_LOG2

#define SOURCE(code) {#code, code, sizeof(code)}

/* Mesa looks for its kernels by name among ours, before it compiles its own. */
static const struct source {
   const char *name;
   const uint32_t *spirv;
   size_t size_B;
} sources[VALK_KERNEL_COUNT] = {
   [VALK_KERNEL_COPY_STRUCTURE] = SOURCE(copy_structure),
   [VALK_KERNEL_ENCODE_BRANCHES] = SOURCE(encode_branches),
   [VALK_KERNEL_MORTON] = SOURCE(morton),
   [VALK_KERNEL_QUERY_STRUCTURES] = SOURCE(query_structures),
   [VALK_KERNEL_REFIT] = SOURCE(refit),
   [VALK_KERNEL_SORT_COUNT] = SOURCE(sort_count),
   [VALK_KERNEL_SORT_FEW] = SOURCE(sort_few),
   [VALK_KERNEL_SORT_SCATTER] = SOURCE(sort_scatter),
   [VALK_KERNEL_SORT_SUM] = SOURCE(sort_sum),
   [VALK_KERNEL_WRITE_AABBS] = SOURCE(write_aabbs),
   [VALK_KERNEL_WRITE_INSTANCES] = SOURCE(write_instances),
   [VALK_KERNEL_WRITE_TRIANGLES] = SOURCE(write_triangles),
};

struct valk_builder {
   struct vk_device stand_in;
   struct vk_device *device;
   struct vk_meta_device kernels;
};

/* What stands in for a pipeline. */
struct kernel {
   struct vk_object_base base;
   struct vk_shader *shader;
};

VK_DEFINE_NONDISP_HANDLE_CASTS(kernel, base, VkPipeline, VK_OBJECT_TYPE_PIPELINE)

struct recorder {
   struct vk_command_buffer stand_in;
   struct valk_cmd_buffer *cmd;

   const struct valk_tree *trees;
   const VkAccelerationStructureBuildGeometryInfoKHR *infos;

   VkPipeline bound;
   struct valk_kernel_arguments arguments;
   uint32_t pushed_B;
};

VK_DEFINE_HANDLE_CASTS(recorder, stand_in.base, VkCommandBuffer, VK_OBJECT_TYPE_COMMAND_BUFFER)

static struct vk_device *
device_behind(VkDevice stand_in)
{
   return container_of(vk_device_from_handle(stand_in), struct valk_builder, stand_in)->device;
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_layout(VkDevice stand_in, const VkPipelineLayoutCreateInfo *info,
              const VkAllocationCallbacks *allocator, VkPipelineLayout *layout)
{
   return vk_common_CreatePipelineLayout(vk_device_to_handle(device_behind(stand_in)), info,
                                         allocator, layout);
}

static VKAPI_ATTR void VKAPI_CALL
destroy_layout(VkDevice stand_in, VkPipelineLayout layout, const VkAllocationCallbacks *allocator)
{
   vk_common_DestroyPipelineLayout(vk_device_to_handle(device_behind(stand_in)), layout, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL
create_kernel(VkDevice stand_in, VkPipelineCache cache, uint32_t count,
              const VkComputePipelineCreateInfo *info, const VkAllocationCallbacks *allocator,
              VkPipeline *handle)
{
   assert(count == 1);
   struct vk_device *device = device_behind(stand_in);
   struct kernel *kernel = vk_object_zalloc(device, NULL, sizeof(*kernel), VK_OBJECT_TYPE_PIPELINE);
   if (kernel == NULL)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const VkResult result = valk_compile_kernel(device, &info->stage, &kernel->shader);
   if (result == VK_SUCCESS)
      *handle = kernel_to_handle(kernel);
   else
      vk_object_free(device, NULL, kernel);
   return result;
}

static VKAPI_ATTR void VKAPI_CALL
destroy_kernel(VkDevice stand_in, VkPipeline handle, const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(kernel, kernel, handle);
   struct vk_device *device = device_behind(stand_in);
   vk_shader_destroy(device, kernel->shader, &device->alloc);
   vk_object_free(device, NULL, kernel);
}

static VKAPI_ATTR void VKAPI_CALL
bind_kernel(VkCommandBuffer handle, VkPipelineBindPoint point, VkPipeline kernel)
{
   recorder_from_handle(handle)->bound = kernel;
}

static VKAPI_ATTR void VKAPI_CALL
push_arguments(VkCommandBuffer handle, VkPipelineLayout layout, VkShaderStageFlags stages,
               uint32_t offset_B, uint32_t size_B, const void *values)
{
   VK_FROM_HANDLE(recorder, recorder, handle);
   assert(offset_B == 0 && size_B <= sizeof(recorder->arguments.own));
   memcpy(recorder->arguments.own, values, size_B);
   recorder->pushed_B = size_B;
}

static void
dispatch_invocations(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
   VK_FROM_HANDLE(recorder, recorder, handle);
   assert(y == 1 && z == 1);
   recorder->arguments.count = x;
   valk_cmd_dispatch_kernel(recorder->cmd, kernel_from_handle(recorder->bound)->shader,
                            &recorder->arguments);
}

/*
 * Only Mesa's sort dispatches workgroups, and ours takes the place of its first scatter. Its blocks
 * are set to one key each, so that `x` counts the keys.
 */
static VKAPI_ATTR void VKAPI_CALL
dispatch_sort(VkCommandBuffer handle, uint32_t x, uint32_t y, uint32_t z)
{
   VK_FROM_HANDLE(recorder, recorder, handle);
   assert(recorder->bound == VK_NULL_HANDLE);

   struct rs_push_scatter scatter;
   memcpy(&scatter, recorder->arguments.own, sizeof(scatter));
   if (recorder->pushed_B == sizeof(scatter) && scatter.pass_offset == FIRST_SCATTER_OFFSET)
      valk_cmd_sort(recorder->cmd, scatter.devaddr_keyvals_odd, scatter.devaddr_keyvals_even,
                    scatter.devaddr_partitions, x);
}

/* Our sort needs nothing cleared. */
static void
fill_for_sort(VkCommandBuffer handle, VkDeviceAddress address, VkDeviceSize size_B, uint32_t value)
{
}

__typeof__(radix_sort_vk_get_memory_requirements) __wrap_radix_sort_vk_get_memory_requirements;

void
__wrap_radix_sort_vk_get_memory_requirements(const radix_sort_vk_t *sort, uint32_t count,
                                             radix_sort_vk_memory_requirements_t *needs)
{
   *needs = (radix_sort_vk_memory_requirements_t){
      .keyvals_size = (uint64_t)count * VALK_SORT_PAIR_B,
      .internal_size = valk_sort_counters_B(count),
   };
}

static void
write_bytes(VkCommandBuffer handle, VkDeviceAddress address, void *bytes, uint32_t size_B)
{
   struct valk_cmd_buffer *cmd = recorder_from_handle(handle)->cmd;
   const struct valk_block source = valk_cmd_upload(cmd, bytes, size_B);
   valk_cmd_copy_bytes(cmd, address, source.address, source.size_B);
}

static void
wait_for_jobs(VkCommandBuffer handle)
{
   recorder_from_handle(handle)->cmd->barriers |= VALK_BARRIER_JOB;
}

static VKAPI_ATTR void VKAPI_CALL
barrier(VkCommandBuffer handle, VkPipelineStageFlags source, VkPipelineStageFlags destination,
        VkDependencyFlags flags, uint32_t count, const VkMemoryBarrier *barriers,
        uint32_t buffer_count, const VkBufferMemoryBarrier *buffers, uint32_t image_count,
        const VkImageMemoryBarrier *images)
{
   wait_for_jobs(handle);
}

static VkResult
bind_encoder(VkCommandBuffer handle, uint32_t key)
{
   return VK_SUCCESS;
}

static void
encode(VkCommandBuffer handle, const VkAccelerationStructureBuildGeometryInfoKHR *info,
       const VkAccelerationStructureBuildRangeInfoKHR *ranges, VkDeviceAddress nodes,
       VkDeviceAddress header, uint32_t leaf_count, uint32_t key,
       struct vk_acceleration_structure *unused)
{
   VK_FROM_HANDLE(recorder, recorder, handle);
   const struct valk_tree *tree = &recorder->trees[info - recorder->infos];
   const uint32_t arguments[] = {tree->structure, nodes, leaf_count, tree->leaf_kind};
   VALK_RUN_KERNEL(recorder->cmd, VALK_KERNEL_ENCODE_BRANCHES, valk_branch_count(leaf_count),
                   arguments);
}

/* Mesa is asked only about its scratch memory. */
static VkDeviceSize
no_size(VkDevice device, const VkAccelerationStructureBuildGeometryInfoKHR *info, uint32_t count)
{
   return 0;
}

static const struct vk_acceleration_structure_build_ops build_ops = {
   .get_as_size = no_size,
   .encode_bind_pipeline = {bind_encoder},
   .encode_as = {encode},
};

static const radix_sort_vk_t sort_by_keys = {
   .config = {.keyval_dwords = VALK_SORT_PAIR_B / 4,
              .histogram.block_rows = 1,
              .scatter.block_rows = 1},
};

/* The builder uses its "subgroup size" only as the size of its workgroups. */
static const struct vk_acceleration_structure_build_args build_args = {
   .subgroup_size = VALK_TREE_WORKGROUP,
   .radix_sort = &sort_by_keys,
};

static void
init_stand_in(struct vk_device *stand_in)
{
   *stand_in = (struct vk_device){
      .base = {.type = VK_OBJECT_TYPE_DEVICE, .device = stand_in},
      .dispatch_table = {.CreatePipelineLayout = create_layout,
                         .DestroyPipelineLayout = destroy_layout,
                         .CreateComputePipelines = create_kernel,
                         .DestroyPipeline = destroy_kernel,
                         .CmdBindPipeline = bind_kernel,
                         .CmdPushConstants = push_arguments,
                         .CmdDispatch = dispatch_sort,
                         .CmdPipelineBarrier = barrier},
      .as_build_ops = &build_ops,
      .write_buffer_cp = write_bytes,
      .flush_buffer_write_cp = wait_for_jobs,
      .cmd_dispatch_unaligned = dispatch_invocations,
      .cmd_fill_buffer_addr = fill_for_sort,
   };
}

static struct valk_builder *
create_builder(struct vk_device *device)
{
   struct valk_builder *builder =
      vk_alloc(&device->alloc, sizeof(*builder), 8, VK_SYSTEM_ALLOCATION_SCOPE_DEVICE);
   if (builder != NULL) {
      builder->device = device;
      init_stand_in(&builder->stand_in);
      builder->stand_in.physical = device->physical; /* which logs errors */
      vk_meta_device_init(&builder->stand_in, &builder->kernels);
   }
   return builder;
}

/* Leaves an error in `cmd`, and returns NULL, if it cannot be made. */
static struct valk_builder *
get_builder(struct valk_cmd_buffer *cmd)
{
   struct valk_device *device = valk_device_from_vk(cmd->vk.base.device);
   simple_mtx_lock(&device->meta.lock);
   struct valk_builder *builder = device->builder = device->builder ?: create_builder(&device->vk);
   simple_mtx_unlock(&device->meta.lock);

   if (builder == NULL)
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
   return builder;
}

void
valk_free_builder(struct valk_device *device)
{
   if (device->builder != NULL)
      vk_meta_device_finish(&device->builder->stand_in, &device->builder->kernels);
   vk_free(&device->vk.alloc, device->builder);
}

static VkResult
add_kernel(struct valk_builder *builder, const struct source *source, VkPipeline *handle)
{
   const VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                            .codeSize = source->size_B, .pCode = source->spirv};
   const VkComputePipelineCreateInfo info = {.stage = {.pNext = &module, .pName = "main"}};
   return vk_meta_create_compute_pipeline(&builder->stand_in, &builder->kernels, &info,
                                          source->name, strlen(source->name), handle);
}

/* Leaves an error in `cmd`, and returns NULL, if it cannot be compiled. */
static const struct kernel *
get_kernel(struct valk_cmd_buffer *cmd, enum valk_ray_kernel kernel)
{
   struct valk_builder *builder = get_builder(cmd);
   if (builder == NULL)
      return NULL;

   const struct source *source = &sources[kernel];
   VkPipeline handle =
      vk_meta_lookup_pipeline(&builder->kernels, source->name, strlen(source->name));
   const VkResult result =
      handle != VK_NULL_HANDLE ? VK_SUCCESS : add_kernel(builder, source, &handle);
   if (result != VK_SUCCESS)
      vk_command_buffer_set_error(&cmd->vk, result);
   return kernel_from_handle(handle);
}

void
valk_cmd_run_kernel(struct valk_cmd_buffer *cmd, enum valk_ray_kernel kernel, uint32_t count,
                    const void *arguments, size_t arguments_B)
{
   const struct kernel *found = count > 0 ? get_kernel(cmd, kernel) : NULL;
   if (found == NULL)
      return;

   struct valk_kernel_arguments all = {.count = count};
   assert(arguments_B <= sizeof(all.own));
   memcpy(all.own, arguments, arguments_B);
   valk_cmd_dispatch_kernel(cmd, found->shader, &all);
}

static VkAccelerationStructureBuildGeometryInfoKHR
describe_tree(const struct valk_tree *tree, VkAccelerationStructureGeometryKHR *boxes)
{
   *boxes = (VkAccelerationStructureGeometryKHR){
      .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
      .geometry.aabbs = {.data.deviceAddress = tree->boxes, .stride = VALK_BOX_B},
   };
   return (VkAccelerationStructureBuildGeometryInfoKHR){
      .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
      .flags = VK_BUILD_ACCELERATION_STRUCTURE_PREFER_FAST_BUILD_BIT_KHR,
      .geometryCount = 1,
      .pGeometries = boxes,
      .scratchData.deviceAddress = tree->scratch,
   };
}

uint64_t
valk_tree_scratch_B(uint32_t count)
{
   struct vk_device stand_in;
   init_stand_in(&stand_in);

   VkAccelerationStructureGeometryKHR boxes;
   const VkAccelerationStructureBuildGeometryInfoKHR info =
      describe_tree(&(struct valk_tree){0}, &boxes);
   VkAccelerationStructureBuildSizesInfoKHR sizes;
   vk_get_as_build_sizes(vk_device_to_handle(&stand_in),
                         VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info, &count, &sizes,
                         &build_args);
   return sizes.buildScratchSize;
}

void
valk_cmd_build_trees(struct valk_cmd_buffer *cmd, const struct valk_tree *trees, uint32_t count)
{
   assert(count <= VALK_MOST_TREES);
   if (count == 0 || get_kernel(cmd, VALK_KERNEL_MORTON) == NULL)
      return;

   VkAccelerationStructureGeometryKHR boxes[VALK_MOST_TREES];
   VkAccelerationStructureBuildGeometryInfoKHR infos[VALK_MOST_TREES];
   VkAccelerationStructureBuildRangeInfoKHR ranges[VALK_MOST_TREES];
   const VkAccelerationStructureBuildRangeInfoKHR *range_lists[VALK_MOST_TREES];
   for (uint32_t i = 0; i < count; i++) {
      infos[i] = describe_tree(&trees[i], &boxes[i]);
      ranges[i] = (VkAccelerationStructureBuildRangeInfoKHR){trees[i].count};
      range_lists[i] = &ranges[i];
   }

   struct valk_builder *builder = get_builder(cmd);
   struct recorder recorder = {
      .stand_in.base = {.type = VK_OBJECT_TYPE_COMMAND_BUFFER, .device = &builder->stand_in},
      .cmd = cmd,
      .trees = trees,
      .infos = infos,
   };
   vk_cmd_build_acceleration_structures(recorder_to_handle(&recorder), &builder->stand_in,
                                        &builder->kernels, count, infos, range_lists, &build_args);
   if (recorder.stand_in.record_result != VK_SUCCESS)
      vk_command_buffer_set_error(&cmd->vk, recorder.stand_in.record_result);
}
