/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/kernel/kernel.h"
#include "src/vulkan/queue/pacer.h"
#include "src/vulkan/queue/storage.h"
#include "util/simple_mtx.h"
#include "vk_queue.h"

/* Each has one queue. Programs look for a family besides their first for work in the background. */
#define VALK_QUEUE_FAMILY_COUNT 2

struct valk_device;
struct valk_submission;

struct valk_queue {
   struct vk_queue vk;

   /* Stands for the last chain, which the next waits for. */
   uint32_t syncobj;

   /* Stand for the last tiling chain that overlaps, and for all before the chains it overlaps. */
   uint32_t tiling_syncobj;
   uint32_t before_fragment_syncobj;

   struct valk_pacer pacer;

   /* Guards all below. The lists of struct valk_submission are oldest first. */
   simple_mtx_t lock;
   struct valk_storage storage;

   /* The one whose plan waits for the GPU, or NULL, and the command buffers of its submit after it.
    */
   struct valk_submission *paced;
   uint32_t command_buffers_left;

   /* Whether tiling may overlap the batch that was run last, and the heap that it is shaded from.
    */
   bool has_open_end;
   uint64_t busy_heap_address;

   /* The heap that the submission which was planned last is likely to leave free. */
   unsigned free_heap;

   /* That submission's. */
   struct valk_turn turn;

   /* A submit may still be waiting for a timeline value that the program has yet to signal. */
   bool is_held_by_program;

   struct list_head prepared;     /* the runtime has yet to let them run */
   struct list_head only_waiting; /* likewise, but each is a null job that any submit can use */
   struct list_head running;      /* yet to be checked for faults */
   struct list_head idle;         /* ready for reuse */
};

VK_DEFINE_HANDLE_CASTS(valk_queue, vk.base, VkQueue, VK_OBJECT_TYPE_QUEUE)

VkResult valk_queue_init(struct valk_queue *queue, struct valk_device *device,
                         const VkDeviceQueueCreateInfo *info);
void valk_queue_finish(struct valk_queue *queue);

/* Looks for a fault in the submissions that have ended, and if told to in the running one. */
VkResult valk_queue_check_status(struct valk_queue *queue, bool checks_running);

/* Whether the runtime is holding submits back, for a timeline value or for the pacer. */
bool valk_queue_holds_submits(struct valk_queue *queue);

/* Waits until the runtime holds back only submits that wait for the program. */
void valk_queue_wait_for_pacer(struct valk_queue *queue);

/* Waits for the chains that the kernel has, as valk_syncobj_wait does. */
int valk_queue_wait(const struct valk_queue *queue, int64_t deadline_ns);
