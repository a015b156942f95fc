/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/jobs/heap.h"
#include "src/kernel/kernel.h"
#include "src/vulkan/meta/meta.h"
#include "src/vulkan/queue/queue.h"
#include "src/vulkan/resource/external_memory.h"
#include "src/vulkan/resource/memory_report.h"
#include "util/rb_tree.h"
#include "vk_device.h"

struct valk_device {
   struct vk_device vk;
   struct valk_kernel kernel;

   /* For descriptors and other data, and for shaders. */
   struct valk_heap heap;
   struct valk_heap code_heap;

   struct valk_shared_memory shared_memory;
   struct valk_memory_report memory_report;
   struct valk_meta meta;
   struct valk_builder *builder; /* NULL until a command works on an acceleration structure */
   struct valk_queue queues[VALK_QUEUE_FAMILY_COUNT];
   uint32_t queue_count;
   struct valk_pacing pacing;

   /* Guards the mapping of each VkDeviceMemory, and the tree of those that valk_find_memory sees.
    */
   simple_mtx_t map_lock;
   struct rb_tree addressed_memory;

   /* By family, the kernel's context for that queue's chains. */
   uint32_t contexts[VALK_QUEUE_FAMILY_COUNT];

   /* Whether vk.mem_cache is final, even if it could not be made. */
   bool has_tried_cache;
};

VK_DEFINE_HANDLE_CASTS(valk_device, vk.base, VkDevice, VK_OBJECT_TYPE_DEVICE)

/*
 * For after an event was seen set or a query available. Either may be the work of a submission that
 * is still running, and that has had a fault in an earlier chain.
 */
VkResult valk_device_check_writes(struct valk_device *device);

/*
 * A held-back submit is submitted by whichever thread lets it go, which updates its timelines only
 * after the kernel has it, and so perhaps after its fence has signalled. This waits for that
 * thread. On a lost device it drops the submits that are still held, since they point into
 * semaphores.
 */
void valk_device_settle_submits(struct valk_device *device);

/* Whether an index beyond its buffer is 0, as every index of a null buffer must be. */
static inline bool
valk_pads_indices(const struct vk_device *device)
{
   const struct vk_features *features = &device->enabled_features;
   return features->robustBufferAccess2 || (features->maintenance6 && features->nullDescriptor);
}

static inline struct valk_device *
valk_device_from_vk(struct vk_device *device)
{
   return container_of(device, struct valk_device, vk);
}
