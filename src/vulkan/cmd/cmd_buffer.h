/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/jobs/arena.h"
#include "src/jobs/array.h"
#include "src/jobs/job.h"
#include "src/jobs/program.h"
#include "src/vulkan/cmd/cmd_state.h"
#include "vk_command_buffer.h"
#include "vk_command_pool.h"

/* What the barriers since the last job or draw ask of the next. */
enum valk_barrier {
   VALK_BARRIER_JOB = 1 << 0,

   /* Tiling waits for the batch before. Fragment jobs always do. */
   VALK_BARRIER_TILING = 1 << 1,

   /* Within a pass: the tiles go to memory before the next draw. */
   VALK_BARRIER_DRAW = 1 << 2,

   /* The same, but only if the draws around it meet in memory and not in the tile. */
   VALK_BARRIER_PIXEL = 1 << 3,
   VALK_BARRIERS_IN_PASS = VALK_BARRIER_DRAW | VALK_BARRIER_PIXEL,
};

struct valk_cmd_buffer {
   struct vk_command_buffer vk;
   struct valk_job_list list;
   uint32_t barriers; /* enum valk_barrier */

   /* NULL unless it is being recorded. */
   struct valk_cmd_state *state;

   /* GPU memory that jobs only read. A reset keeps it unless it is told not to. */
   struct valk_arena arena;
};

VK_DEFINE_HANDLE_CASTS(valk_cmd_buffer, vk.base, VkCommandBuffer, VK_OBJECT_TYPE_COMMAND_BUFFER)

extern const struct vk_command_buffer_ops valk_cmd_buffer_ops;

/* If memory runs out, these leave an error for vkEndCommandBuffer and return NULL or zeros. */

/* Aligned for any descriptor. */
static inline struct valk_block
valk_cmd_alloc(struct valk_cmd_buffer *cmd, uint32_t size_B)
{
   if (size_B == 0)
      return (struct valk_block){0};

   const struct valk_block piece = valk_arena_take(&cmd->arena, size_B);
   if (unlikely(piece.map == NULL))
      vk_command_buffer_set_error(&cmd->vk, cmd->arena.error);
   return piece;
}

struct valk_block valk_cmd_upload(struct valk_cmd_buffer *cmd, const void *data, uint32_t size_B);

static inline void *
valk_cmd_grow_bytes(struct valk_cmd_buffer *cmd, struct util_dynarray *array, size_t size_B)
{
   void *room = valk_array_grow_bytes(&cmd->vk.pool->alloc, array, size_B);
   if (unlikely(room == NULL))
      vk_command_buffer_set_error(&cmd->vk, VK_ERROR_OUT_OF_HOST_MEMORY);
   return room;
}

#define valk_cmd_grow(cmd, array, type, count) \
   ((type *)valk_cmd_grow_bytes(cmd, array, sizeof(type) * (count)))

/* Within a pass, the job runs after it. */
struct valk_job *valk_cmd_add_job(struct valk_cmd_buffer *cmd, enum mali_job_type type);

/* Fills a FAU and then any pilot's inputs from `values`. Returns where in the list's words. */
uint32_t valk_cmd_add_uniforms(struct valk_cmd_buffer *cmd, const struct valk_program *program,
                               const struct valk_uniform_values *values);

/* `resources` is as the Shader Environment has it. `counts` is NULL if the dispatch is indirect. */
struct valk_dispatch *valk_cmd_add_dispatch(struct valk_cmd_buffer *cmd,
                                            const struct valk_program *program,
                                            const struct valk_uniform_values *values,
                                            uint32_t resources, const uint32_t *counts);

/* The same for a program's shader, with what it reads. */
struct valk_dispatch *valk_cmd_dispatch_shader(struct valk_cmd_buffer *cmd,
                                               const struct valk_shader *shader,
                                               struct valk_bindings *bindings,
                                               const uint32_t base[3], const uint32_t *counts);

/* The driver's table is laid out by the shader's dynamic buffers. */
static inline void
valk_bind_shader(struct valk_bindings *bindings, const struct valk_shader **bound,
                 const struct valk_shader *shader)
{
   if (*bound == NULL || shader == NULL || !valk_share_tables(*bound, shader))
      bindings->tables.driver.address = 0;
   bindings->tables.resources = 0;
   *bound = shader;
}

/* Maps the memory of an indirect command's buffer. */
struct valk_counts_view valk_cmd_view_counts(struct valk_cmd_buffer *cmd, VkBuffer buffer,
                                             VkDeviceSize offset_B);

/* cmd_predicate.c: takes whether a secondary command buffer may be run under a predicate. */
void valk_inherit_predicate(struct valk_cmd_buffer *cmd, const VkCommandBufferBeginInfo *info);

/* Orders the next job after all before it. */
static inline void
valk_cmd_barrier(struct valk_cmd_buffer *cmd)
{
   cmd->barriers |= VALK_BARRIER_JOB | VALK_BARRIER_TILING;
}

/* Gives a draw the barriers of its pass since the last one. */
static inline void
valk_cmd_pass_barriers(struct valk_cmd_buffer *cmd, struct valk_draw *draw)
{
   if (likely(!(cmd->barriers & VALK_BARRIERS_IN_PASS)))
      return;

   draw->follows_barrier |= !!(cmd->barriers & VALK_BARRIER_DRAW);
   draw->follows_pixel_barrier |= !!(cmd->barriers & VALK_BARRIER_PIXEL);
   cmd->barriers &= ~VALK_BARRIERS_IN_PASS;
}

/* Once every job before it has ended. */
void valk_cmd_write_value(struct valk_cmd_buffer *cmd, uint64_t address,
                          enum mali_write_value_type type, uint64_t value);

/* The size is a multiple of 4. */
void valk_cmd_fill(struct valk_cmd_buffer *cmd, uint64_t address, uint32_t size_B, uint32_t value);

/* Only for the host's view. `shader` gives the layout. */
void valk_pack_driver_table(const struct valk_bindings *bindings, struct valk_stage_tables *tables,
                            const struct valk_shader *shader);

/* Uploads the array of resource tables. `shader` gives the layout, and the mask has each table. */
void valk_cmd_upload_resources(struct valk_cmd_buffer *cmd, const struct valk_bindings *bindings,
                               struct valk_stage_tables *tables, const struct valk_shader *shader,
                               uint32_t table_mask);

/* Finds the values of a FAU in bindings whose tables are uploaded, and completes `system`. */
static inline struct valk_uniform_values
valk_cmd_gather_uniforms(struct valk_cmd_buffer *cmd, struct valk_bindings *bindings,
                         const struct valk_stage_tables *tables, const struct valk_program *program,
                         struct valk_system_values *system)
{
   const struct valk_binary_info *info = &program->binary->info;
   if ((info->flags & VALK_BINARY_INDEXES_PUSH_CONSTANTS) && bindings->push_constants_address == 0)
      bindings->push_constants_address =
         valk_cmd_upload(cmd, bindings->push_constants, sizeof(bindings->push_constants)).address;

   system->push_constants_address = bindings->push_constants_address;
   system->constants_address = program->block.address + info->constants_offset_B;
   memcpy(system->table_address, tables->addresses, sizeof(system->table_address));
   return (struct valk_uniform_values){bindings->push_constants, system, tables->views};
}
