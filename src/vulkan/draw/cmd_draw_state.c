/* SPDX-License-Identifier: MIT */
/* Brings a draw's state and resources up to date, each only if it has changed. */

#include "src/vulkan/draw/cmd_draw.h"
#include "src/vulkan/geometry/cmd_geometry.h"

static enum mali_draw_mode
mode_of(VkPrimitiveTopology topology)
{
   switch (topology) {
   case VK_PRIMITIVE_TOPOLOGY_POINT_LIST:
      return MALI_DRAW_MODE_POINTS;
   case VK_PRIMITIVE_TOPOLOGY_LINE_LIST:
      return MALI_DRAW_MODE_LINES;
   case VK_PRIMITIVE_TOPOLOGY_LINE_STRIP:
      return MALI_DRAW_MODE_LINE_STRIP;
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP:
      return MALI_DRAW_MODE_TRIANGLE_STRIP;
   case VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN:
      return MALI_DRAW_MODE_TRIANGLE_FAN;
   default:
      return MALI_DRAW_MODE_TRIANGLES;
   }
}

static void
describe_stepping(enum mali_draw_mode mode, struct valk_draw_state *state)
{
   state->step = mode == MALI_DRAW_MODE_TRIANGLES ? 3 : mode == MALI_DRAW_MODE_LINES ? 2 : 1;
   state->overlap = mode == MALI_DRAW_MODE_LINE_STRIP ? 1
                    : mode == MALI_DRAW_MODE_TRIANGLE_STRIP || mode == MALI_DRAW_MODE_TRIANGLE_FAN
                       ? 2
                       : 0;
}

/* Vulkan leaves a Layer beyond the framebuffer's undefined. OpenGL ignores it where there are no
 * layers, and Zink counts on the driver to do the same.
 */
static bool
ignores_layer(const struct valk_cmd_state *state)
{
   return state->rendering.layer_count == 1;
}

static void
choose_layers(const struct valk_cmd_state *state, struct valk_draw_state *draw)
{
   const struct valk_graphics_state *graphics = &state->graphics;
   const uint32_t flags = graphics->vertex_program->binary->info.vertex.flags;
   if (graphics->has_only_layer)
      draw->first_layer = draw->last_layer = graphics->only_layer;
   else if (state->rendering.view_mask != 0 || (flags & VALK_VERTEX_CHOOSES_LAYER))
      draw->last_layer = UINT16_MAX;

   draw->has_layer_for_each_instance =
      state->rendering.view_mask == 0 && !graphics->has_only_layer && !ignores_layer(state) &&
      graphics->copy_program == NULL &&
      graphics->vertex_program->binary->demands.linkage.has_layer_for_each_instance;
}

/* Varyings are for the fragment shader alone. Returns a vertex's. */
static uint32_t
describe_shaders(const struct valk_graphics_state *graphics, struct valk_draw_state *state)
{
   const struct valk_program *vertex = graphics->vertex_program;
   const struct valk_program *fragment = graphics->fragment_program;
   state->position_shader = vertex->descriptor_address;
   state->vertex_program = vertex;
   state->vertex_words = vertex->words;
   if (fragment == NULL)
      return 0;

   state->fragment_shader = fragment->descriptor_address;
   state->fragment_words = fragment->words;
   state->target_count = graphics->blending.count;
   state->reads_attachments = graphics->input_reads.memory;
   state->writes_memory = fragment->binary->info.fragment.flags & VALK_FRAGMENT_WRITES_MEMORY;
   const uint32_t varyings_B = valk_varyings_B(graphics);
   if (varyings_B > 0)
      state->varying_shader = vertex->descriptor_address + pan_size(SHADER_PROGRAM);
   return varyings_B;
}

static void
describe_primitives(const struct valk_cmd_buffer *cmd, struct valk_draw_state *state)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_graphics_state *graphics = &cmd->state->graphics;
   const enum mali_draw_mode mode = mode_of(dynamic->ia.primitive_topology);
   const bool is_line = mode == MALI_DRAW_MODE_LINES || mode == MALI_DRAW_MODE_LINE_STRIP;
   const bool has_sizes =
      mode == MALI_DRAW_MODE_POINTS &&
      (graphics->vertex_program->binary->info.vertex.flags & VALK_VERTEX_WRITES_POINT_SIZE);
   const bool clips = vk_rasterization_state_depth_clip_enable(&dynamic->rs);

   if (graphics->fragment_program != NULL &&
       (graphics->fragment_program->binary->info.fragment.flags & VALK_FRAGMENT_READS_FLAT)) {
      state->provoking = dynamic->rs.provoking_vertex == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT
                            ? VALK_PROVOKING_LAST
                            : VALK_PROVOKING_FIRST;
   }

   describe_stepping(mode, state);
   state->primitive = (struct MALI_PRIMITIVE){
      .draw_mode = mode,
      .point_size_array_format =
         has_sizes ? MALI_POINT_SIZE_ARRAY_FORMAT_FP16 : MALI_POINT_SIZE_ARRAY_FORMAT_NONE,
      .allow_rotating_primitives = !is_line && state->provoking == VALK_PROVOKING_ANY,
      .low_depth_cull = clips,
      .high_depth_cull = clips,
      .secondary_shader = state->varying_shader != 0,
      .primitive_restart = dynamic->ia.primitive_restart_enable,
   };
   pan_pack(&state->primitive_size, PRIMITIVE_SIZE, cfg)
   {
      if (!has_sizes)
         cfg.constant = is_line ? dynamic->rs.line.width : 1;
   }
}

/* The hardware would cull points and lines too. */
static void
describe_rasterisation(const struct vk_dynamic_graphics_state *dynamic, struct MALI_DRAW *draw)
{
   const bool is_triangle = mode_of(dynamic->ia.primitive_topology) >= MALI_DRAW_MODE_TRIANGLES;
   draw->cull_front_face = is_triangle && (dynamic->rs.cull_mode & VK_CULL_MODE_FRONT_BIT);
   draw->cull_back_face = is_triangle && (dynamic->rs.cull_mode & VK_CULL_MODE_BACK_BIT);
   draw->front_face_ccw = dynamic->rs.front_face == VK_FRONT_FACE_COUNTER_CLOCKWISE;
   draw->vertex_array.packet = true;
}

/* Push constants may bound a loop. */
static bool
has_dynamic_workload(const struct valk_program *program)
{
   return program != NULL && program->binary->demands.workload.is_dynamic;
}

static void
weigh_shaders(struct valk_cmd_buffer *cmd, struct valk_draw_state *state)
{
   const struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct valk_program *vertex = graphics->vertex_program;
   const struct valk_program *fragment = graphics->fragment_program;
   uint32_t *scratch_B = &cmd->list.needs.thread_scratch_B;

   state->weight.vertex_history = valk_history_of(vertex);
   state->weight.shading_history = valk_history_of(fragment ?: vertex);
   state->weight.vertex = valk_cycles_of(vertex, graphics->bindings.push_constants, NULL);
   *scratch_B = MAX2(*scratch_B, vertex->scratch_B);
   if (fragment == NULL)
      return;

   const struct valk_cycles cycles =
      valk_cycles_of(fragment, graphics->bindings.push_constants, NULL);
   const bool runs_per_sample =
      fragment->binary->info.fragment.flags & VALK_FRAGMENT_RUNS_PER_SAMPLE;
   const float runs = runs_per_sample ? (float)state->samples : 1;
   state->weight.fragment = (struct valk_cycles){cycles.fixed * runs, cycles.per_trip * runs};
   *scratch_B = MAX2(*scratch_B, fragment->scratch_B);
}

static bool
occludes(const struct valk_cmd_buffer *cmd)
{
   const struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct vk_depth_stencil_state *tests = &cmd->vk.dynamic_graphics_state.ds;
   const uint32_t late =
      VALK_FRAGMENT_WRITES_DEPTH | VALK_FRAGMENT_CHANGES_COVERAGE | VALK_FRAGMENT_WRITES_MEMORY;
   return cmd->state->rendering.depth_format != VK_FORMAT_UNDEFINED && tests->depth.test_enable &&
          tests->depth.write_enable && tests->depth.compare_op != VK_COMPARE_OP_ALWAYS &&
          graphics->blending.loaded_targets == 0 &&
          (graphics->fragment_program == NULL ||
           !(graphics->fragment_program->binary->info.fragment.flags & late));
}

static void
weigh(struct valk_cmd_buffer *cmd, const struct MALI_SCISSOR *scissor,
      struct valk_draw_state *state)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   state->weight.scissor_px = (scissor->scissor_maximum_x - scissor->scissor_minimum_x + 1) *
                              (scissor->scissor_maximum_y - scissor->scissor_minimum_y + 1);
   state->weight.occludes = occludes(cmd);
   graphics->has_dynamic_workload = has_dynamic_workload(graphics->vertex_program) ||
                                    has_dynamic_workload(graphics->fragment_program);
   weigh_shaders(cmd, state);
}

static bool
add_state(struct valk_cmd_buffer *cmd, const struct valk_window *window)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   graphics->next_draw.state =
      util_dynarray_num_elements(&cmd->list.draw_states, struct valk_draw_state);
   struct valk_draw_state *state =
      valk_cmd_grow(cmd, &cmd->list.draw_states, struct valk_draw_state, 1);
   if (state == NULL)
      return false;

   *state = (struct valk_draw_state){.predicate = graphics->predicate,
                                     .samples = dynamic->ms.rasterization_samples};
   pan_pack(&state->scissor, SCISSOR, cfg) cfg = window->scissor;
   pan_pack(&state->draw, DRAW, cfg)
   {
      cfg.minimum_z = window->minimum_z;
      cfg.maximum_z = window->maximum_z;
      describe_rasterisation(dynamic, &cfg);
      valk_cmd_describe_fragments(cmd, &cfg);
   }

   const uint32_t varyings_B = describe_shaders(graphics, state);
   state->weight.vertex_B = G57_POSITION_B + varyings_B;
   pan_pack(&state->allocation, ALLOCATION, cfg)
   {
      cfg.vertex_packet_stride = state->weight.vertex_B;
      cfg.vertex_attribute_stride = varyings_B;
   }

   describe_primitives(cmd, state);
   choose_layers(cmd->state, state);
   weigh(cmd, &window->scissor, state);
   return true;
}

/* The hardware's vertex stage has no side effects, so a draw with no fragments has no effect at
 * all. */
static bool
update_state(struct valk_cmd_buffer *cmd)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   if (!valk_rasterises(cmd) || !valk_cmd_choose_programs(cmd) ||
       graphics->vertex_program->binary->info.code_size_B == 0)
      return false;

   const struct valk_program *last_fragment_program = graphics->fragment_program;
   struct valk_window window;
   valk_cmd_apply_viewport(cmd, &window);
   if (window.is_empty || !add_state(cmd, &window))
      return false;

   struct valk_bindings *bindings = &graphics->bindings;
   if ((graphics->dirty & VALK_DIRTY_SHADERS) ||
       graphics->fragment_program != last_fragment_program) {
      valk_cmd_upload_varyings(cmd);
      bindings->tables.resources = 0;
   }
   if (valk_is_dirty(cmd, VI, VI_BINDING_STRIDES))
      bindings->attributes.address = bindings->tables.resources = 0;

   graphics->system.layer_bits = ignores_layer(cmd->state) ? 0 : UINT32_MAX;
   graphics->system.draws_points =
      dynamic->ia.primitive_topology == VK_PRIMITIVE_TOPOLOGY_POINT_LIST;
   memcpy(graphics->system.blend_constants, dynamic->cb.blend_constants,
          sizeof(dynamic->cb.blend_constants));
   graphics->bindings.uniforms_are_current = false;
   graphics->dirty = 0;
   vk_dynamic_graphics_state_clear_dirty(dynamic);
   return true;
}

static uint32_t
gpu_tables_of(const struct valk_program *program)
{
   return program != NULL ? program->binary->demands.gpu_table_mask : 0;
}

static void
update_resources(struct valk_cmd_buffer *cmd, struct valk_graphics_state *graphics)
{
   struct valk_bindings *bindings = &graphics->bindings;
   const struct valk_binary_info *vertex = &graphics->vertex_program->binary->info;
   uint32_t vertex_mask = vertex->table_mask, fragment_mask = 0;
   if (vertex->vertex.attribute_mask != 0) {
      vertex_mask |= BITFIELD_BIT(VALK_ATTRIBUTE_TABLE) | BITFIELD_BIT(VALK_VERTEX_BUFFER_TABLE);
      valk_cmd_update_vertex_input(cmd, &vertex->vertex);
   }
   if (graphics->fragment_program != NULL) {
      fragment_mask = graphics->fragment_program->binary->info.table_mask |
                      (bindings->varyings.address != 0 ? BITFIELD_BIT(VALK_VARYING_TABLE) : 0);
   }

   if (unlikely(graphics->has_fragment_tables)) {
      graphics->fragment_tables.driver.address = 0;
      valk_cmd_upload_resources(cmd, bindings, &graphics->fragment_tables,
                                graphics->fragment_shader, fragment_mask);
      fragment_mask = 0;
   }
   valk_cmd_upload_resources(cmd, bindings, &bindings->tables, graphics->vertex_shader,
                             vertex_mask | fragment_mask);
   bindings->tables.host_table_mask =
      graphics->has_fragment_tables
         ? 0
         : ~(gpu_tables_of(graphics->vertex_program) | gpu_tables_of(graphics->fragment_program));
   graphics->next_draw.vertex_resources = bindings->tables.resources;
   graphics->next_draw.fragment_resources = valk_fragment_tables(graphics)->resources;
}

static const struct valk_draw *
complete_draw(struct valk_cmd_buffer *cmd)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   if (graphics->bindings.tables.resources == 0)
      update_resources(cmd, graphics);
   if (!graphics->bindings.uniforms_are_current || graphics->bindings.has_new_push_constants)
      valk_cmd_update_uniforms(cmd);
   return &graphics->next_draw;
}

const struct valk_draw *
valk_cmd_prepare_hardware_draw(struct valk_cmd_buffer *cmd)
{
   return update_state(cmd) ? complete_draw(cmd) : NULL;
}

const struct valk_draw *
valk_cmd_prepare_draw(struct valk_cmd_buffer *cmd)
{
   const struct valk_graphics_state *graphics = &cmd->state->graphics;
   const bool has_changed =
      graphics->dirty != 0 ||
      (graphics->has_dynamic_workload && graphics->bindings.has_new_push_constants) ||
      vk_dynamic_graphics_state_any_dirty(&cmd->vk.dynamic_graphics_state);
   if (!has_changed)
      return complete_draw(cmd);
   return unlikely(valk_needs_geometry(cmd)) ? valk_cmd_prepare_geometry(cmd)
                                             : valk_cmd_prepare_hardware_draw(cmd);
}
