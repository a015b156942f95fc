/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/kernel/kernel.h"
#include "util/simple_mtx.h"
#include "vk_queue.h"

/* Each has one queue. Programs look for a family besides their first for work in the background. */
#define VALK_QUEUE_FAMILY_COUNT 2

struct valk_device;

struct valk_queue {
   struct vk_queue vk;

   /* Stands for the last chain, which the next waits for. */
   uint32_t syncobj;

   /* Stand for the last tiling chain, and for all that the last fragment chain waited for. */
   uint32_t tiling_syncobj;
   uint32_t before_fragment_syncobj;

   /* Every command buffer shares these. They grow, and never shrink. */
   struct valk_bo scratch;
   struct valk_bo shared;
   struct valk_bo tiler_heaps;

   /* Submissions that have yet to be checked for faults, oldest first, and those ready for reuse.
    */
   simple_mtx_t lock;
   struct list_head running;
   struct list_head idle;
};

VkResult valk_queue_init(struct valk_queue *queue, struct valk_device *device,
                         const VkDeviceQueueCreateInfo *info);
void valk_queue_finish(struct valk_queue *queue);

/* VK_ERROR_DEVICE_LOST if a submission that has ended did not run all of its jobs. */
VkResult valk_queue_check_status(struct valk_queue *queue);
