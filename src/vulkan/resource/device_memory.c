/* SPDX-License-Identifier: MIT */

/* Each allocation is one buffer of the kernel's. */

#include "src/vulkan/resource/device_memory.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "src/compiler/debug.h"
#include "src/vulkan/device.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/physical_device.h"
#include "util/u_atomic.h"
#include "valk_entrypoints.h"
#include "vk_log.h"
#include "vk_util.h"

/* A buffer that grows takes addresses and pages 2 MiB at a time. */
#define LEAST_GROWING_B (1u << 20)

uint32_t
valk_memory_type_count(const struct valk_gpu_info *gpu)
{
   const bool offers_cached =
      gpu->has_cached_mappings && !(valk_debug_flags() & VALK_DEBUG_NO_CACHED);
   return (offers_cached ? VALK_MEMORY_CACHED : VALK_MEMORY_COHERENT) + 1;
}

void
valk_get_memory_requirements(VkDevice device, uint64_t size_B, VkMemoryRequirements2 *requirements)
{
   const struct valk_gpu_info *gpu = &valk_device_from_handle(device)->kernel.gpu;
   requirements->memoryRequirements = (VkMemoryRequirements){
      .size = MAX2(align64(size_B, VALK_CACHE_LINE_B), size_B),
      .alignment = VALK_CACHE_LINE_B,
      .memoryTypeBits = BITFIELD_MASK(valk_memory_type_count(gpu)),
   };

   VkMemoryDedicatedRequirements *dedicated =
      vk_find_struct(requirements->pNext, MEMORY_DEDICATED_REQUIREMENTS);
   if (dedicated != NULL) {
      dedicated->prefersDedicatedAllocation = false;
      dedicated->requiresDedicatedAllocation = false;
   }
}

void
valk_set_bind_status(const void *chain, VkResult result)
{
   const VkBindMemoryStatus *status = vk_find_struct_const(chain, BIND_MEMORY_STATUS);
   if (status != NULL)
      *status->pResult = result;
}

static enum valk_bo_flags
flags_for(const struct valk_gpu_info *gpu, const VkMemoryAllocateInfo *info)
{
   if (info->memoryTypeIndex == valk_lazy_memory_type(gpu))
      return info->allocationSize >= LEAST_GROWING_B ? VALK_BO_GROWS : 0;
   return info->memoryTypeIndex == VALK_MEMORY_CACHED ? VALK_BO_CACHED : 0;
}

static VkResult
provide_buffer(struct valk_device *device, struct valk_device_memory *memory,
               const VkMemoryAllocateInfo *info)
{
   const VkImportMemoryFdInfoKHR *import =
      vk_find_struct_const(info->pNext, IMPORT_MEMORY_FD_INFO_KHR);
   if (import != NULL && import->handleType != 0) {
      /* The descriptor becomes the driver's only on success. */
      const VkResult result = valk_import_memory(device, memory, import->fd);
      if (result == VK_SUCCESS) {
         valk_report_allocation(device, memory, import->fd);
         close(import->fd);
      }
      return result;
   }

   const enum valk_bo_flags flags = VALK_BO_UNOBSERVED | flags_for(&device->kernel.gpu, info);
   memory->may_be_touched = !(flags & VALK_BO_GROWS);
   const int status = valk_bo_create(&device->kernel, info->allocationSize, flags, &memory->bo);
   if (status != 0) {
      valk_report_failed_allocation(device, info->allocationSize);
      return vk_errorf(device, VK_ERROR_OUT_OF_DEVICE_MEMORY, "%s", strerror(-status));
   }

   valk_report_allocation(device, memory, -1);
   return VK_SUCCESS;
}

static bool
is_found_by_address(const struct valk_device *device, const struct valk_device_memory *memory)
{
   return device->vk.enabled_features.rayTracingPipeline &&
          (memory->vk.alloc_flags & VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT);
}

static int
compare_address(const struct rb_node *node, const void *address)
{
   const struct valk_device_memory *memory = rb_node_data(struct valk_device_memory, node, node);
   const uint64_t at = *(const uint64_t *)address;
   return at < memory->bo.address ? -1 : at - memory->bo.address >= memory->vk.size;
}

static int
compare_memory(const struct rb_node *a, const struct rb_node *b)
{
   return compare_address(a, &rb_node_data(struct valk_device_memory, b, node)->bo.address);
}

struct valk_device_memory *
valk_find_memory(struct valk_device *device, uint64_t address)
{
   simple_mtx_lock(&device->map_lock);
   struct rb_node *node = rb_tree_search(&device->addressed_memory, &address, compare_address);
   simple_mtx_unlock(&device->map_lock);
   return node != NULL ? rb_node_data(struct valk_device_memory, node, node) : NULL;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_AllocateMemory(VkDevice device_handle, const VkMemoryAllocateInfo *info,
                    const VkAllocationCallbacks *allocator, VkDeviceMemory *handle)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   const struct valk_physical_device *physical =
      container_of(device->vk.physical, struct valk_physical_device, vk);
   if (info->allocationSize > MIN2(physical->heap_size_B, VALK_MAX_RESOURCE_B)) {
      valk_report_failed_allocation(device, info->allocationSize);
      return vk_error(device, VK_ERROR_OUT_OF_DEVICE_MEMORY);
   }

   struct valk_device_memory *memory =
      vk_device_memory_create(&device->vk, info, allocator, sizeof(*memory));
   if (memory == NULL)
      return vk_error(device, VK_ERROR_OUT_OF_HOST_MEMORY);

   const VkResult result = provide_buffer(device, memory, info);
   if (result != VK_SUCCESS) {
      vk_device_memory_destroy(&device->vk, allocator, &memory->vk);
      return result;
   }

   if (is_found_by_address(device, memory)) {
      simple_mtx_lock(&device->map_lock);
      rb_tree_insert(&device->addressed_memory, &memory->node, compare_memory);
      simple_mtx_unlock(&device->map_lock);
   }

   atomic_store(&memory->is_private, true);
   *handle = valk_device_memory_to_handle(memory);
   return VK_SUCCESS;
}

VKAPI_ATTR void VKAPI_CALL
valk_FreeMemory(VkDevice device_handle, VkDeviceMemory handle,
                const VkAllocationCallbacks *allocator)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_device_memory, memory, handle);
   if (memory == NULL)
      return;

   if (is_found_by_address(device, memory)) {
      simple_mtx_lock(&device->map_lock);
      rb_tree_remove(&device->addressed_memory, &memory->node);
      simple_mtx_unlock(&device->map_lock);
   }

   if (memory->programs_map != NULL)
      munmap(memory->programs_map, memory->vk.size);
   valk_heap_free(&device->heap, &memory->checksums.block);
   valk_report_release(device, memory);
   valk_release_memory(device, memory);
   vk_device_memory_destroy(&device->vk, allocator, &memory->vk);
}

int
valk_map_memory(struct valk_device *device, struct valk_device_memory *memory)
{
   simple_mtx_lock(&device->map_lock);
   const int status = valk_bo_map(&device->kernel, &memory->bo);
   simple_mtx_unlock(&device->map_lock);
   return status;
}

/* A program that places mappings, or keeps their addresses, cannot be lent the driver's. */
static int
map_for_program(struct valk_device *device, struct valk_device_memory *memory,
                const VkMemoryMapInfoKHR *info)
{
   const bool is_placed = info->flags & VK_MEMORY_MAP_PLACED_BIT_EXT;
   if (!is_placed && !device->vk.enabled_features.memoryUnmapReserve)
      return valk_map_memory(device, memory);

   const VkMemoryMapPlacedInfoEXT *placed =
      vk_find_struct_const(info->pNext, MEMORY_MAP_PLACED_INFO_EXT);
   void *map = is_placed ? placed->pPlacedAddress : NULL;
   const int status = valk_bo_map_again(&device->kernel, &memory->bo, memory->vk.size, &map);
   memory->programs_map = status == 0 ? map : NULL;
   return status;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_MapMemory2KHR(VkDevice device_handle, const VkMemoryMapInfoKHR *info, void **data)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_device_memory, memory, info->memory);

   const int status = map_for_program(device, memory, info);
   if (status != 0)
      return vk_errorf(device, VK_ERROR_MEMORY_MAP_FAILED, "%s", strerror(-status));

   valk_expose_memory(memory);
   *data = (uint8_t *)(memory->programs_map ?: memory->bo.map) + info->offset;
   return VK_SUCCESS;
}

/*
 * The driver's own mapping stays until the memory is freed. Programs map and unmap around each
 * update, and a new mapping would fault each page in again.
 */
VKAPI_ATTR VkResult VKAPI_CALL
valk_UnmapMemory2KHR(VkDevice device_handle, const VkMemoryUnmapInfoKHR *info)
{
   VK_FROM_HANDLE(valk_device, device, device_handle);
   VK_FROM_HANDLE(valk_device_memory, memory, info->memory);
   void *map = memory->programs_map;
   if (map == NULL)
      return VK_SUCCESS;

   if (!(info->flags & VK_MEMORY_UNMAP_RESERVE_BIT_EXT))
      munmap(map, memory->vk.size);
   else if (mmap(map, memory->vk.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
            MAP_FAILED)
      return vk_errorf(device, VK_ERROR_MEMORY_MAP_FAILED, "%s", strerror(errno));

   memory->programs_map = NULL;
   return VK_SUCCESS;
}

static VkResult
sync_ranges(VkDevice handle, enum valk_bo_sync sync, uint32_t count,
            const VkMappedMemoryRange *ranges)
{
   VK_FROM_HANDLE(valk_device, device, handle);
   for (uint32_t i = 0; i < count; i++) {
      VK_FROM_HANDLE(valk_device_memory, memory, ranges[i].memory);

      /* Programs round a size up to whole atoms, even where that passes the allocation's end. */
      const uint64_t offset_B = MIN2(ranges[i].offset, memory->vk.size);
      const uint64_t size_B = MIN2(ranges[i].size, memory->vk.size - offset_B);
      const int status = valk_bo_sync(&device->kernel, &memory->bo, sync, offset_B, size_B);
      if (status != 0)
         return vk_errorf(device, VK_ERROR_OUT_OF_HOST_MEMORY, "%s", strerror(-status));
   }
   return VK_SUCCESS;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_FlushMappedMemoryRanges(VkDevice device, uint32_t count, const VkMappedMemoryRange *ranges)
{
   return sync_ranges(device, VALK_BO_FLUSH, count, ranges);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_InvalidateMappedMemoryRanges(VkDevice device, uint32_t count,
                                  const VkMappedMemoryRange *ranges)
{
   return sync_ranges(device, VALK_BO_INVALIDATE, count, ranges);
}

/* The kernel does not say how far a buffer has grown, so this is the most that it can be. */
VKAPI_ATTR void VKAPI_CALL
valk_GetDeviceMemoryCommitment(VkDevice device, VkDeviceMemory handle, VkDeviceSize *size_B)
{
   VK_FROM_HANDLE(valk_device_memory, memory, handle);
   *size_B = p_atomic_read(&memory->may_be_touched) ? memory->vk.size : 0;
}

/* The kernel chooses addresses, so there is nothing that a replay could ask for again. */
VKAPI_ATTR uint64_t VKAPI_CALL
valk_GetDeviceMemoryOpaqueCaptureAddress(VkDevice device,
                                         const VkDeviceMemoryOpaqueCaptureAddressInfo *info)
{
   return 0;
}
