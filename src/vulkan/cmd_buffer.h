/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/vulkan/descriptor_set.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/job.h"
#include "src/vulkan/shader.h"
#include "vk_command_buffer.h"

struct valk_bound_set {
   struct valk_block table;
   struct valk_buffer_range dynamic_buffers[VALK_MAX_DYNAMIC_BUFFERS];
};

struct valk_cmd_state {
   const struct valk_shader *shader;
   struct valk_bound_set sets[VALK_MAX_SETS];
   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];

   /* A layout has one set of pushed descriptors at most. Each may take two slots. */
   uint8_t pushed_slots[2 * VALK_MAX_PUSH_DESCRIPTORS * G57_DESCRIPTOR_SIZE_B];

   /* What was uploaded for the last dispatch, or 0 if it has gone stale. */
   uint64_t resources;
   struct valk_block driver_table;
   uint64_t push_constants_address;

   bool next_job_is_barrier;
};

struct valk_cmd_buffer {
   struct vk_command_buffer vk;
   struct valk_job_list list;
   struct valk_cmd_state state;

   /* GPU memory that the jobs only read: blocks of the device's heap, and what is left of the last.
    */
   struct util_dynarray blocks;
   struct valk_block unused;
};

VK_DEFINE_HANDLE_CASTS(valk_cmd_buffer, vk.base, VkCommandBuffer, VK_OBJECT_TYPE_COMMAND_BUFFER)

extern const struct vk_command_buffer_ops valk_cmd_buffer_ops;

/* These three leave an error for vkEndCommandBuffer, and return NULL or zeros, if memory runs out.
 */

struct valk_block valk_cmd_upload(struct valk_cmd_buffer *cmd, const void *data, uint32_t size_B);
struct valk_job *valk_cmd_add_job(struct valk_cmd_buffer *cmd, enum mali_job_type type);

/* With the FAU filled from `values`. `resources` is as the Shader Environment has it. */
struct valk_job *valk_cmd_add_dispatch(struct valk_cmd_buffer *cmd,
                                       const struct valk_program *program,
                                       const struct valk_uniform_values *values, uint64_t resources,
                                       const uint32_t counts[3]);

/* Orders the next job after all before it. */
static inline void
valk_cmd_barrier(struct valk_cmd_buffer *cmd)
{
   cmd->state.next_job_is_barrier = true;
}

/* Once every job before it has ended. */
void valk_cmd_write_value(struct valk_cmd_buffer *cmd, uint64_t address,
                          enum mali_write_value_type type, uint64_t value);

/* The size is a multiple of 4. */
void valk_cmd_fill(struct valk_cmd_buffer *cmd, uint64_t address, uint32_t size_B, uint32_t value);

/* Uploads the bound shader's resource tables if they have changed, and says where each is. */
void valk_cmd_flush_descriptors(struct valk_cmd_buffer *cmd, struct valk_uniform_values *values,
                                struct valk_system_values *system);
