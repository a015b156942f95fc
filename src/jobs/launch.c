/* SPDX-License-Identifier: MIT */

#include "src/jobs/launch.h"

#include <vulkan/vulkan_core.h>

#include "src/jobs/draw_cursor.h"
#include "src/jobs/storage.h"

/* Rays that start close together take the same way through a tree, so a warp is a square. */
#define WARP_WIDTH_BITS 2

/* What Vulkan lets a dispatch have along an axis, and so all that the hardware is known to count.
 */
#define MOST_JOB_COUNT UINT16_MAX

/* A thin launch gives the bits that one axis cannot use to another, and so has few idle lanes. */
void
valk_tile_launch(struct valk_launch *launch, uint32_t counts[3])
{
   const uint32_t width_bits = util_logbase2_ceil(launch->size[0]);
   const uint32_t height_bits = util_logbase2_ceil(launch->size[1]);
   uint32_t *bits = launch->tile_bits;
   bits[1] = MIN2(height_bits, VALK_LAUNCH_TILE_BITS - MIN2(width_bits, WARP_WIDTH_BITS));
   bits[0] = MIN2(width_bits, VALK_LAUNCH_TILE_BITS - bits[1]);
   bits[2] = VALK_LAUNCH_TILE_BITS - bits[0] - bits[1];

   for (unsigned axis = 0; axis < 3; axis++)
      counts[axis] = DIV_ROUND_UP((uint64_t)launch->size[axis], 1u << bits[axis]);
}

uint32_t
valk_launch_arrays_B(const struct valk_launch *launch, uint64_t tiles)
{
   const uint32_t tile_B = launch->arrays_B << VALK_LAUNCH_TILE_BITS;
   return tile_B * MIN2(tiles, valk_most_workgroups_with(tile_B));
}

uint64_t
valk_most_launch_tiles(const struct valk_launch *launch, const uint32_t counts[3])
{
   const uint64_t most = valk_most_workgroups_with(launch->arrays_B << VALK_LAUNCH_TILE_BITS);
   return MAX3(counts[0], counts[1], counts[2]) > MOST_JOB_COUNT ? MIN2(most, MOST_JOB_COUNT)
                                                                 : most;
}

static bool
read_tables(const struct valk_kernel *kernel, struct valk_counts_view view,
            struct valk_launch *launch)
{
   VkTraceRaysIndirectCommand2KHR command;
   if (!valk_read_counts(kernel, view, &command, offsetof(__typeof__(command), width)))
      return false;

   launch->ray_generation_record = command.raygenShaderRecordAddress;
   launch->miss = (struct valk_record_table){command.missShaderBindingTableAddress,
                                             command.missShaderBindingTableStride};
   launch->hit = (struct valk_record_table){command.hitShaderBindingTableAddress,
                                            command.hitShaderBindingTableStride};
   launch->callable = (struct valk_record_table){command.callableShaderBindingTableAddress,
                                                 command.callableShaderBindingTableStride};
   return true;
}

bool
valk_read_launch(const struct valk_kernel *kernel, const struct valk_job_list *list,
                 const struct valk_dispatch *dispatch, struct valk_launch *launch)
{
   assert(dispatch->is_launch);
   struct valk_recorded_launch recorded;
   memcpy(&recorded, valk_words_at(list, dispatch->first_word + dispatch->program->recorded_words),
          sizeof(recorded));
   *launch = recorded.launch;

   struct valk_counts_view size = dispatch->indirect;
   if (recorded.has_indirect_tables) {
      size.offset_B += offsetof(VkTraceRaysIndirectCommand2KHR, width);
      if (!read_tables(kernel, dispatch->indirect, launch))
         return false;
   }

   struct valk_record_table *tables[] = {&launch->miss, &launch->hit, &launch->callable};
   for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
      if (tables[i]->address == 0)
         *tables[i] = (struct valk_record_table){recorded.null_record};
   }
   return size.bo == NULL || valk_read_counts(kernel, size, launch->size, sizeof(launch->size));
}

void
valk_write_launch(const struct valk_program *program, struct valk_launch launch,
                  const struct valk_box *box, uint32_t *fau)
{
   memcpy(launch.first_tile, box->offset, sizeof(launch.first_tile));
   const struct valk_uniform_map *map = &program->binary->info.uniforms;
   for (uint32_t i = 0; i < map->count; i++) {
      const size_t offset_B = map->words[i].offset_B - offsetof(struct valk_system_values, launch);
      if (map->words[i].source == VALK_UNIFORM_SYSTEM_VALUE && offset_B < sizeof(launch))
         memcpy(&fau[i], (const uint8_t *)&launch + offset_B, sizeof(*fau));
   }
}
