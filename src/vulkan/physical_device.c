/* SPDX-License-Identifier: MIT */

/* Finding a G57, and what it has for memory and queues. */

#include "src/vulkan/physical_device.h"
#include "src/vulkan/offer/offer.h"

#include <errno.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <xf86drm.h>

#include "src/compiler/debug.h"
#include "src/vulkan/queue/queue.h"
#include "src/vulkan/resource/device_memory.h"
#include "src/vulkan/wsi.h"
#include "util/build_id.h"
#include "util/disk_cache.h"
#include "util/mesa-blake3.h"
#include "util/os_misc.h"
#include "util/u_atomic.h"
#include "valk_entrypoints.h"
#include "vk_alloc.h"
#include "vk_drm_syncobj.h"
#include "vk_log.h"
#include "vk_util.h"

/* The share of the GPU's addresses that is kept back for shaders, jobs and scratch. */
#define DRIVER_ADDRESS_SPACE_B (UINT64_C(480) << 20)

static uint64_t
heap_size_B(void)
{
   const uint64_t addressable_B = VALK_KERNEL_ADDRESS_SPACE_B - DRIVER_ADDRESS_SPACE_B;
   uint64_t ram_B;
   if (!os_get_total_physical_memory(&ram_B))
      return addressable_B;

   /* The GPU's pages are pinned, so the rest of the system needs some left to it. */
   return MIN2(ROUND_DOWN_TO(ram_B / 4 * 3, 1 << 20), addressable_B);
}

static void
make_uuid(uint8_t uuid[VK_UUID_SIZE], const void *data, size_t size_B, uint32_t variant)
{
   struct mesa_blake3 context;
   blake3_hash hash;
   _mesa_blake3_init(&context);
   _mesa_blake3_update(&context, data, size_B);
   _mesa_blake3_update(&context, &variant, sizeof(variant));
   _mesa_blake3_final(&context, hash);
   memcpy(uuid, hash, VK_UUID_SIZE);
}

/* A pipeline cache is good for the very build that wrote it, which the linker's note names. */
static bool
set_uuids(const struct valk_gpu_info *gpu, struct vk_properties *properties)
{
   const struct build_id_note *note = build_id_find_nhdr_for_addr(set_uuids);
   if (note == NULL)
      return false;

   make_uuid(properties->pipelineCacheUUID, build_id_data(note), build_id_length(note),
             valk_debug_flags() & VALK_DEBUG_CODE_FLAGS);
   memcpy(properties->shaderBinaryUUID, properties->pipelineCacheUUID, VK_UUID_SIZE);
   make_uuid(properties->driverUUID, build_id_data(note), build_id_length(note), UINT32_MAX);
   memcpy(properties->optimalTilingLayoutUUID, properties->driverUUID, VK_UUID_SIZE);
   make_uuid(properties->deviceUUID, &gpu->product_id, sizeof(gpu->product_id), gpu->revision);
   return true;
}

bool
valk_get_node_numbers(const drmDevice *drm, int node, int64_t *major_out, int64_t *minor_out)
{
   struct stat status;
   if (!(drm->available_nodes & (1 << node)) || stat(drm->nodes[node], &status) != 0)
      return false;

   *major_out = major(status.st_rdev);
   *minor_out = minor(status.st_rdev);
   return true;
}

static void
set_drm_nodes(const drmDevice *drm, struct vk_properties *properties)
{
   properties->drmHasPrimary = valk_get_node_numbers(
      drm, DRM_NODE_PRIMARY, &properties->drmPrimaryMajor, &properties->drmPrimaryMinor);
   properties->drmHasRender = valk_get_node_numbers(
      drm, DRM_NODE_RENDER, &properties->drmRenderMajor, &properties->drmRenderMinor);
}

/* The runtime takes an ioctl that fails for a feature that is missing, but panfrost has them all.
 */
static VkResult
init_sync_types(struct valk_physical_device *physical, int fd)
{
   /* Panfrost's submit ioctl takes no timeline points, so the runtime emulates timelines. */
   physical->binary_sync = vk_drm_syncobj_get_type(fd);
   physical->binary_sync.features &= ~VK_SYNC_FEATURE_TIMELINE;
   physical->binary_sync.features |= VK_SYNC_FEATURE_GPU_MULTI_WAIT;
   physical->timeline_sync = vk_sync_timeline_get_type(&physical->binary_sync);

   physical->sync_types[0] = &physical->binary_sync;
   physical->sync_types[1] = &physical->timeline_sync.sync;
   physical->vk.supported_sync_types = physical->sync_types;
   return physical->binary_sync.features & VK_SYNC_FEATURE_CPU_WAIT ? VK_SUCCESS
                                                                    : VK_ERROR_OUT_OF_HOST_MEMORY;
}

/* Vulkan 1.4 needs them. Without contexts, the kernel runs a low queue as it does a medium one. */
uint32_t
valk_offered_priorities(const struct valk_gpu_info *gpu)
{
   const uint32_t nominal = BITFIELD_BIT(VALK_PRIORITY_LOW) | BITFIELD_BIT(VALK_PRIORITY_MEDIUM);
   return gpu->priorities ?: gpu->timestamp_hz != 0 ? nominal : 0;
}

static void
offer_priorities(const struct valk_gpu_info *gpu, struct vk_device_extension_table *extensions,
                 struct vk_features *features)
{
   extensions->KHR_global_priority = extensions->EXT_global_priority =
      extensions->EXT_global_priority_query = features->globalPriorityQuery =
         valk_offered_priorities(gpu) != 0;
}

static void
set_versions(struct vk_properties *properties)
{
   /* Of all that Vulkan 1.4 demands, only timestamps depend on the chip and the kernel. */
   if (!properties->timestampComputeAndGraphics)
      properties->apiVersion = VK_MAKE_API_VERSION(0, 1, 3, VK_HEADER_VERSION);

   /* The release of the CTS that Valk is tested with. */
   if (valk_debug_flags() & VALK_DEBUG_CLAIM_CONFORMANCE)
      properties->conformanceVersion = (VkConformanceVersion){1, 4, 1, 3};
}

static VkResult
init_physical_device(struct valk_physical_device *physical, struct vk_instance *instance,
                     const drmDevice *drm, const struct valk_kernel *kernel)
{
   physical->gpu = kernel->gpu;
   physical->heap_size_B = heap_size_B();

   struct vk_device_extension_table extensions = valk_device_extensions;
   struct vk_features features;
   struct vk_properties properties;
   valk_get_features(&physical->gpu, &features);
   valk_get_properties(physical, &properties);
   const struct valk_offer offer = {&extensions, &features, &properties};
   valk_offer_resources(&physical->gpu, offer);
   valk_offer_shaders(&physical->gpu, offer);
   valk_offer_drawing(&physical->gpu, offer);
   valk_offer_geometry(offer);
   valk_offer_rays(offer);
   valk_offer_ray_pipelines(offer);
   valk_offer_matrices(offer);
   offer_priorities(&physical->gpu, &extensions, &features);
   set_versions(&properties);
   set_drm_nodes(drm, &properties);
   if (!set_uuids(&physical->gpu, &properties))
      return vk_errorf(instance, VK_ERROR_INITIALIZATION_FAILED,
                       "Valk was linked with no build id");

   struct vk_physical_device_dispatch_table dispatch;
   vk_physical_device_dispatch_table_from_entrypoints(&dispatch, &valk_physical_device_entrypoints,
                                                      true);
   vk_physical_device_dispatch_table_from_entrypoints(&dispatch, &wsi_physical_device_entrypoints,
                                                      false);
   VkResult result = vk_physical_device_init(&physical->vk, instance, &extensions, &features,
                                             &properties, &dispatch);
   if (result != VK_SUCCESS)
      return result;

   simple_mtx_init(&physical->cache_lock, mtx_plain);
   result = init_sync_types(physical, kernel->fd) ?: valk_wsi_init(physical);
   if (result != VK_SUCCESS)
      vk_physical_device_finish(&physical->vk);
   return result;
}

static void
explain_choice(const char *node, int status)
{
   if (!(valk_debug_flags() & VALK_DEBUG_STARTUP))
      return;

   const char *verdict = status == 0         ? "a Mali-G57"
                         : status == -ENODEV ? "not a Mali-G57 on panfrost 1.2 or later"
                                             : strerror(-status);
   fprintf(stderr, "valk: %s: %s\n", node, verdict);
}

VkResult
valk_physical_device_try_create(struct vk_instance *instance, struct _drmDevice *drm,
                                struct vk_physical_device **physical_out)
{
   /* Opening a PCI card's node would wake the card up for nothing. */
   if (!(drm->available_nodes & (1 << DRM_NODE_RENDER)) || drm->bustype != DRM_BUS_PLATFORM)
      return VK_ERROR_INCOMPATIBLE_DRIVER;

   const char *node = drm->nodes[DRM_NODE_RENDER];
   struct valk_kernel kernel;
   const int status = valk_kernel_open(&kernel, node);
   explain_choice(node, status);
   if (status != 0)
      return status == -ENOMEM ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_INCOMPATIBLE_DRIVER;

   struct valk_physical_device *physical =
      vk_zalloc(&instance->alloc, sizeof(*physical), 8, VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE);
   VkResult result = physical != NULL ? init_physical_device(physical, instance, drm, &kernel)
                                      : VK_ERROR_OUT_OF_HOST_MEMORY;
   valk_kernel_close(&kernel);
   if (result != VK_SUCCESS) {
      vk_free(&instance->alloc, physical);
      return result;
   }

   snprintf(physical->render_node, sizeof(physical->render_node), "%s", node);
   *physical_out = &physical->vk;
   return VK_SUCCESS;
}

void
valk_physical_device_destroy(struct vk_physical_device *physical)
{
   const VkAllocationCallbacks *allocator = &physical->instance->alloc;
   valk_wsi_finish(container_of(physical, struct valk_physical_device, vk));
   disk_cache_destroy(physical->disk_cache);
   vk_physical_device_finish(physical);
   vk_free(allocator, physical);
}

static void
list_priorities(const struct valk_gpu_info *gpu, VkQueueFamilyGlobalPriorityProperties *list)
{
   list->priorityCount = 0;
   u_foreach_bit(priority, valk_offered_priorities(gpu) | BITFIELD_BIT(VALK_PRIORITY_MEDIUM))
      list->priorities[list->priorityCount++] = VK_QUEUE_GLOBAL_PRIORITY_LOW << priority;
}

VKAPI_ATTR void VKAPI_CALL
valk_GetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice handle, uint32_t *count,
                                             VkQueueFamilyProperties2 *families)
{
   VK_FROM_HANDLE(valk_physical_device, physical, handle);
   *count = families != NULL ? MIN2(*count, VALK_QUEUE_FAMILY_COUNT) : VALK_QUEUE_FAMILY_COUNT;

   for (uint32_t i = 0; families != NULL && i < *count; i++) {
      families[i].queueFamilyProperties = (VkQueueFamilyProperties){
         .queueFlags =
            (i == 0 ? VK_QUEUE_GRAPHICS_BIT : 0) | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT,
         .queueCount = 1,
         .timestampValidBits = physical->gpu.timestamp_hz != 0 ? 64 : 0,
         .minImageTransferGranularity = {1, 1, 1},
      };

      VkQueueFamilyGlobalPriorityProperties *priorities =
         vk_find_struct(families[i].pNext, QUEUE_FAMILY_GLOBAL_PRIORITY_PROPERTIES);
      if (priorities != NULL)
         list_priorities(&physical->gpu, priorities);
   }
}

/* The heap is the system's memory, of which a tenth of what is free is left to others. */
static void
describe_budget(const struct valk_physical_device *physical,
                VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget)
{
   uint64_t free_B;
   if (!os_get_available_system_memory(&free_B))
      free_B = physical->heap_size_B;

   memset(budget->heapUsage, 0, sizeof(budget->heapUsage));
   memset(budget->heapBudget, 0, sizeof(budget->heapBudget));
   budget->heapUsage[0] = p_atomic_read(&physical->heap_usage_B);
   budget->heapBudget[0] =
      CLAMP(budget->heapUsage[0] + free_B / 10 * 9, VALK_KERNEL_PAGE_B, physical->heap_size_B);
}

VKAPI_ATTR void VKAPI_CALL
valk_GetPhysicalDeviceMemoryProperties2(VkPhysicalDevice handle,
                                        VkPhysicalDeviceMemoryProperties2 *properties)
{
   VK_FROM_HANDLE(valk_physical_device, physical, handle);
   const VkMemoryPropertyFlags unified =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT;
   properties->memoryProperties = (VkPhysicalDeviceMemoryProperties){
      .memoryTypeCount = valk_lazy_memory_type(&physical->gpu) + 1,
      .memoryTypes[VALK_MEMORY_COHERENT] = {unified | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT},
      .memoryTypes[VALK_MEMORY_CACHED] = {unified | VK_MEMORY_PROPERTY_HOST_CACHED_BIT},
      .memoryHeapCount = 1,
      .memoryHeaps[0] = {physical->heap_size_B, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT},
   };
   properties->memoryProperties.memoryTypes[valk_lazy_memory_type(&physical->gpu)].propertyFlags =
      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT | VK_MEMORY_PROPERTY_LAZILY_ALLOCATED_BIT;

   VkPhysicalDeviceMemoryBudgetPropertiesEXT *budget =
      vk_find_struct(properties->pNext, PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT);
   if (budget != NULL)
      describe_budget(physical, budget);
}
