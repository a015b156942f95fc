/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/jobs/checksums.h"
#include "src/kernel/kernel.h"
#include "util/list.h"
#include "util/rb_tree.h"
#include "vk_device_memory.h"

/* Programs take the first type that they can map, and many never flush it. */
enum valk_memory_type {
   VALK_MEMORY_COHERENT,
   VALK_MEMORY_CACHED,
};

/* Of those that the host can map. */
uint32_t valk_memory_type_count(const struct valk_gpu_info *gpu);

/* It is for transient attachments, and takes pages only where a pass leaves the tile. */
static inline uint32_t
valk_lazy_memory_type(const struct valk_gpu_info *gpu)
{
   return valk_memory_type_count(gpu);
}

struct valk_device;

struct valk_device_memory {
   struct vk_device_memory vk;
   struct valk_bo bo;

   /* In the device's shared memory, once exported or imported. */
   struct list_head link;

   /* In the device's addressed memory, if a command may name it by an address. */
   struct rb_node node;

   /* The program's mapping, if it is not the driver's own. */
   void *programs_map;

   uint64_t report_id;

   /* It has its pages, or an image has been bound to it. */
   bool may_be_touched;

   /*
    * Nothing but one image has ever been able to write to it. Such an image keeps its bytes through
    * the undefined layout, so its AFBC headers stay sound and its checksums right.
    */
   atomic_bool is_private, has_image;
   struct valk_checksums checksums;
};

VK_DEFINE_NONDISP_HANDLE_CASTS(valk_device_memory, vk.base, VkDeviceMemory,
                               VK_OBJECT_TYPE_DEVICE_MEMORY)

/* For good, since the program can now write to it in some other way. */
static inline void
valk_expose_memory(struct valk_device_memory *memory)
{
   atomic_store(&memory->is_private, false);
   atomic_store(&memory->checksums.are_spoilt, true);
}

/* As valk_bo_map, from any thread. The mapping lasts as long as the memory. */
int valk_map_memory(struct valk_device *device, struct valk_device_memory *memory);

/* The memory that an indirect trace's address lies in, or NULL. */
struct valk_device_memory *valk_find_memory(struct valk_device *device, uint64_t address);

/* What buffers and most images need of their memory. */
void valk_get_memory_requirements(VkDevice device, uint64_t size_B,
                                  VkMemoryRequirements2 *requirements);

/* Answers the VkBindMemoryStatus in the chain of a binding, if there is one. */
void valk_set_bind_status(const void *chain, VkResult result);
