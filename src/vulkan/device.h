/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/kernel/kernel.h"
#include "src/vulkan/external_memory.h"
#include "src/vulkan/heap.h"
#include "src/vulkan/meta.h"
#include "src/vulkan/queue.h"
#include "vk_device.h"

struct valk_device {
   struct vk_device vk;
   struct valk_kernel kernel;

   /* For descriptors and other data, and for shaders. */
   struct valk_heap heap;
   struct valk_heap code_heap;

   struct valk_shared_memory shared_memory;
   struct valk_meta meta;
   struct valk_queue queues[VALK_QUEUE_FAMILY_COUNT];
   uint32_t queue_count;
};

VK_DEFINE_HANDLE_CASTS(valk_device, vk.base, VkDevice, VK_OBJECT_TYPE_DEVICE)

static inline struct valk_device *
valk_device_from_vk(struct vk_device *device)
{
   return container_of(device, struct valk_device, vk);
}
