/* SPDX-License-Identifier: MIT */
/* How the files that record a draw work together. */

#pragma once

#include "src/vulkan/cmd/cmd_buffer.h"

/* Whether any of these vk_dynamic_graphics_state values, which follow each other, has changed. */
#define valk_is_dirty(cmd, first, last)                                               \
   BITSET_TEST_RANGE((cmd)->vk.dynamic_graphics_state.dirty, MESA_VK_DYNAMIC_##first, \
                     MESA_VK_DYNAMIC_##last)

/* cmd_programs.c: chooses the programs for the bound shaders and the state. Returns false, and
 * leaves an error in `cmd`, if it cannot make one.
 */
bool valk_cmd_choose_programs(struct valk_cmd_buffer *cmd);

/* Returns NULL, and leaves an error in `cmd`, if it cannot make it. */
const struct valk_program *valk_cmd_choose_vertex_program(struct valk_cmd_buffer *cmd,
                                                          bool writes_records);

/* How many bytes of varyings each vertex has for the chosen programs. */
uint32_t valk_varyings_B(const struct valk_graphics_state *graphics);

/* Leaves their table's address 0 if the fragment program needs no descriptors for them. */
void valk_cmd_upload_varyings(struct valk_cmd_buffer *cmd);

/* cmd_vertex_input.c: uploads the Attribute and Buffer descriptors that have changed. */
void valk_cmd_update_vertex_input(struct valk_cmd_buffer *cmd,
                                  const struct valk_vertex_info *reader);

/* cmd_inputs.c: tells the fragment program which input attachments are in the tile. */
void valk_cmd_find_inputs(struct valk_cmd_buffer *cmd);

/* cmd_viewport.c */
struct valk_window {
   struct MALI_SCISSOR scissor;
   float minimum_z, maximum_z;
   bool is_empty;
};

/* The pixels of a viewport that may be drawn, with no depths yet. */
struct valk_window valk_cmd_find_window(const struct valk_cmd_buffer *cmd, uint32_t index);
void valk_transform_of(const VkViewport *viewport, float scale[2], float offset[2]);

/* That of the first viewport. Also sets the system values that take clip space to it. */
void valk_cmd_apply_viewport(struct valk_cmd_buffer *cmd, struct valk_window *window);

/* At most one of these holds. */
bool valk_clamps_depth_in_hardware(const struct vk_dynamic_graphics_state *dynamic);
bool valk_clamps_depth_in_shader(const struct vk_dynamic_graphics_state *dynamic);

/* cmd_fragment_state.c: fills in what an epilog must know of the pass and the state. */
void valk_cmd_describe_outputs(const struct valk_cmd_buffer *cmd, struct valk_fragment_key *key);

/* Updates blending and the depth and stencil tests, and describes them. */
void valk_cmd_describe_fragments(struct valk_cmd_buffer *cmd, struct MALI_DRAW *draw);

/* cmd_draw_state.c: returns a draw with its state and uniforms, or NULL if nothing would show. */
const struct valk_draw *valk_cmd_prepare_draw(struct valk_cmd_buffer *cmd);

/* The same, for a draw that needs no compute jobs of its own. */
const struct valk_draw *valk_cmd_prepare_hardware_draw(struct valk_cmd_buffer *cmd);

/* cmd_draw.c: adds a copy of one, unless it is NULL or memory runs out. */
struct valk_draw *valk_cmd_add_draw(struct valk_cmd_buffer *cmd, const struct valk_draw *prepared);

static inline const struct valk_stage_tables *
valk_fragment_tables(const struct valk_graphics_state *graphics)
{
   return graphics->has_fragment_tables ? &graphics->fragment_tables : &graphics->bindings.tables;
}

/* cmd_uniforms.c: gives the next draw the words of its FAUs. Its resources are up to date. */
void valk_cmd_update_uniforms(struct valk_cmd_buffer *cmd);

/* Without a geometry shader there is only stream 0. */
static inline bool
valk_rasterises(const struct valk_cmd_buffer *cmd)
{
   const struct vk_rasterization_state *raster = &cmd->vk.dynamic_graphics_state.rs;
   return !raster->rasterizer_discard_enable &&
          (raster->rasterization_stream == 0 ||
           (cmd->state->graphics.later_stages & BITFIELD_BIT(MESA_SHADER_GEOMETRY)));
}
