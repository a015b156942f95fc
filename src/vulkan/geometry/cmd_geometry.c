/* SPDX-License-Identifier: MIT */
/*
 * Records a draw that needs compute jobs. The draws that those feed are ordinary ones, so they are
 * prepared as any other, under the state that the hardware is to see: a list, and one viewport.
 */

#include "src/vulkan/geometry/cmd_geometry.h"

#include <float.h>

#include "src/jobs/storage.h"
#include "src/vulkan/device.h"
#include "src/vulkan/draw/cmd_draw.h"

static const struct valk_assembly topologies[] = {
   [VK_PRIMITIVE_TOPOLOGY_POINT_LIST] = {VALK_SHAPE_IN_ORDER, 1, 1, 1},
   [VK_PRIMITIVE_TOPOLOGY_LINE_LIST] = {VALK_SHAPE_IN_ORDER, 2, 2, 2},
   [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP] = {VALK_SHAPE_IN_ORDER, 2, 1, 2},
   [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST] = {VALK_SHAPE_IN_ORDER, 3, 3, 3},
   [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP] = {VALK_SHAPE_TRIANGLE_STRIP, 3, 1, 3},
   [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN] = {VALK_SHAPE_FAN, 3, 1, 3},
   [VK_PRIMITIVE_TOPOLOGY_LINE_LIST_WITH_ADJACENCY] = {VALK_SHAPE_IN_ORDER, 4, 4, 2},
   [VK_PRIMITIVE_TOPOLOGY_LINE_STRIP_WITH_ADJACENCY] = {VALK_SHAPE_IN_ORDER, 4, 1, 2},
   [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST_WITH_ADJACENCY] = {VALK_SHAPE_IN_ORDER, 6, 6, 3},
   [VK_PRIMITIVE_TOPOLOGY_TRIANGLE_STRIP_WITH_ADJACENCY] = {VALK_SHAPE_STRIP_WITH_ADJACENCY, 6, 2,
                                                            3},
   [VK_PRIMITIVE_TOPOLOGY_PATCH_LIST] = {VALK_SHAPE_IN_ORDER, 3, 3, 3},
};

/* The runtime's own topology for rectangles is drawn as triangles. */
static struct valk_assembly
assembly_of(const struct vk_dynamic_graphics_state *dynamic)
{
   return topologies[MIN2(dynamic->ia.primitive_topology, ARRAY_SIZE(topologies) - 1)];
}

static const struct valk_linkage *
fragment_linkage(const struct valk_graphics_state *graphics)
{
   static const struct valk_linkage none;
   return graphics->fragment_shader != NULL
             ? &graphics->fragment_shader->program.binary->demands.linkage
             : &none;
}

static bool
needs_records(const struct valk_cmd_buffer *cmd)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct valk_binary *vertex = graphics->vertex_shader->program.binary;
   if (graphics->later_stages != 0 || (vertex->info.flags & VALK_BINARY_WRITES_RECORDS))
      return true;

   return vertex->source != NULL && valk_rasterises(cmd) &&
          ((dynamic->rs.polygon_mode != VK_POLYGON_MODE_FILL &&
            assembly_of(dynamic).corners == 3) ||
           valk_needs_rulers(&dynamic->rs, assembly_of(dynamic).corners) ||
           (fragment_linkage(graphics)->builtin_varyings &
            BITFIELD_BIT(VALK_VARYING_PRIMITIVE_ID)));
}

bool
valk_needs_geometry(const struct valk_cmd_buffer *cmd)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_binary *vertex = cmd->state->graphics.vertex_shader->program.binary;
   return cmd->state->meta_depth == 0 &&
          (cmd->state->draw_counters != 0 || needs_records(cmd) ||
           dynamic->ia.primitive_topology > VK_PRIMITIVE_TOPOLOGY_TRIANGLE_FAN ||
           (dynamic->vp.viewport_count > 1 &&
            (vertex->info.vertex.flags & VALK_VERTEX_CHOOSES_VIEWPORT)));
}

void
valk_cmd_will_run(struct valk_cmd_buffer *cmd, enum valk_meta_shader shader)
{
   const struct valk_program *program = valk_meta_program(cmd, shader);
   if (program != NULL)
      valk_add_needs(&cmd->list.needs, (struct valk_storage_needs){program->scratch_B});
}

static struct valk_geometry_stage
record_stage(struct valk_cmd_buffer *cmd, const struct valk_shader *shader,
             const struct valk_program *program)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct valk_binary_info *info = &program->binary->info;
   uint32_t table_mask = info->table_mask;
   if (info->vertex.attribute_mask != 0) {
      table_mask |= BITFIELD_BIT(VALK_ATTRIBUTE_TABLE) | BITFIELD_BIT(VALK_VERTEX_BUFFER_TABLE);
      graphics->bindings.attributes.address = 0;
      valk_cmd_update_vertex_input(cmd, &info->vertex);
   }

   struct valk_stage_tables tables = {0};
   valk_cmd_upload_resources(cmd, &graphics->bindings, &tables, shader, table_mask);
   const struct valk_uniform_values values =
      valk_cmd_gather_uniforms(cmd, &graphics->bindings, &tables, program, &graphics->system);
   const struct valk_gpu_info *gpu = &valk_device_from_vk(cmd->vk.base.device)->kernel.gpu;
   valk_add_needs(&cmd->list.needs, valk_needs_of(gpu, program, UINT64_MAX));
   return (struct valk_geometry_stage){program, valk_cmd_add_uniforms(cmd, program, &values),
                                       tables.resources};
}

/* The tessellator's own order is clockwise when the domain's origin is at its upper left. */
static void
describe_tessellation(const struct vk_dynamic_graphics_state *dynamic,
                      struct valk_geometry *geometry)
{
   const struct valk_tessellation a =
      valk_records_of(geometry, MESA_SHADER_TESS_CTRL)->tessellation;
   const struct valk_tessellation b =
      valk_records_of(geometry, MESA_SHADER_TESS_EVAL)->tessellation;
   geometry->tessellation = (struct valk_tessellation){
      (b.domain ?: a.domain) ?: TESS_PRIMITIVE_TRIANGLES,
      b.spacing ?: a.spacing,
      (a.is_counter_clockwise || b.is_counter_clockwise) !=
         (dynamic->ts.domain_origin == VK_TESSELLATION_DOMAIN_ORIGIN_LOWER_LEFT),
      a.makes_points || b.makes_points,
   };

   struct valk_assembly *assembly = &geometry->assembly;
   assembly->vertices = assembly->step = assembly->corners =
      MAX2(dynamic->ts.patch_control_points, 1);
}

static bool
record_stages(struct valk_cmd_buffer *cmd, struct valk_geometry *geometry,
              struct valk_cycles cycles[VALK_GEOMETRY_STAGES])
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct valk_program *vertex = valk_cmd_choose_vertex_program(cmd, true);
   if (vertex == NULL)
      return false;

   u_foreach_bit(stage, graphics->later_stages | BITFIELD_BIT(MESA_SHADER_VERTEX)) {
      const bool is_vertex = stage == MESA_SHADER_VERTEX;
      const struct valk_shader *shader =
         is_vertex ? graphics->vertex_shader : graphics->later_shaders[stage];
      const struct valk_program *program = is_vertex ? vertex : &shader->program;
      geometry->stages[stage] = record_stage(cmd, shader, program);
      geometry->stores |= valk_records_of(geometry, stage)->stores;
      cycles[stage] = valk_cycles_of(program, graphics->bindings.push_constants, NULL);
   }

   if (valk_tessellates(geometry))
      describe_tessellation(&cmd->vk.dynamic_graphics_state, geometry);
   else if (valk_last_stage(geometry) == MESA_SHADER_GEOMETRY)
      geometry->assembly.corners = geometry->assembly.vertices;
   return true;
}

static struct valk_copy_key
copy_key_of(const struct valk_cmd_buffer *cmd, const struct valk_geometry *geometry)
{
   const struct vk_rasterization_state *raster = &cmd->vk.dynamic_graphics_state.rs;
   const struct valk_linkage *reader = fragment_linkage(&cmd->state->graphics);
   const gl_shader_stage last = valk_last_stage(geometry);
   struct valk_copy_key key = {
      .record = valk_records_of(geometry, last)->vertex,
      .builtin_varyings = reader->builtin_varyings,
      .corners = valk_final_corners(geometry),
      .has_holes = last == MESA_SHADER_VERTEX && geometry->assembly.restarts,
   };

   key.varyings = key.record.varyings & BITFIELD_MASK(reader->varyings_B / VALK_VARYING_VECTOR_B);
   if (key.corners == 3 && raster->polygon_mode != VK_POLYGON_MODE_FILL) {
      key.polygon_mode = raster->polygon_mode == VK_POLYGON_MODE_POINT ? VALK_POLYGON_POINTS
                         : raster->line.mode == VK_LINE_RASTERIZATION_MODE_BRESENHAM
                            ? VALK_POLYGON_BRESENHAM_LINES
                            : VALK_POLYGON_LINES;
      key.has_slope_bias = raster->depth_bias.enable && raster->depth_bias.slope_factor != 0;
      key.flat_varyings = reader->flat_varyings;
   }
   if (geometry->tracing.viewports != 0)
      key.builtin_varyings |= valk_ruler_varyings(raster);
   if (valk_copies_primitives(&key)) {
      key.has_indices = last != MESA_SHADER_VERTEX;
      key.last_provokes = geometry->assembly.last_provokes;
   }
   return key;
}

static void
set_slope_factor(struct vk_dynamic_graphics_state *dynamic, float factor)
{
   if (dynamic->rs.depth_bias.slope_factor != factor)
      BITSET_SET(dynamic->dirty, MESA_VK_DYNAMIC_RS_DEPTH_BIAS_FACTORS);
   dynamic->rs.depth_bias.slope_factor = factor;
}

/* The hardware keeps the constant part, and the two share the clamp. */
static void
move_slope_bias_to_shader(struct valk_cmd_buffer *cmd)
{
   struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const float unit =
      cmd->state->rendering.depth_format == VK_FORMAT_D16_UNORM ? 0x1p-16f : 0x1p-24f;
   const float limit = dynamic->rs.depth_bias.clamp;
   const float rest = limit - unit * dynamic->rs.depth_bias.constant_factor;

   float *values = cmd->state->graphics.system.slope_bias;
   values[0] = dynamic->rs.depth_bias.slope_factor;
   values[1] = limit < 0 ? MIN2(rest, 0) : -FLT_MAX;
   values[2] = limit > 0 ? MAX2(rest, 0) : FLT_MAX;
   values[3] = dynamic->vp.depth_clip_negative_one_to_one ? -1 : 0;
   set_slope_factor(dynamic, 0);
}

static void
rasterise(struct valk_cmd_buffer *cmd, struct valk_geometry *geometry)
{
   static const VkPrimitiveTopology lists[] = {
      [1] = VK_PRIMITIVE_TOPOLOGY_POINT_LIST,
      [2] = VK_PRIMITIVE_TOPOLOGY_LINE_LIST,
      [3] = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST,
   };
   struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const gl_shader_stage last = valk_last_stage(geometry);
   const struct valk_program *vertex = &graphics->vertex_shader->program;
   const float given_slope_factor = dynamic->rs.depth_bias.slope_factor;
   if (last != MESA_SHADER_NONE) {
      const struct valk_copy_key key = copy_key_of(cmd, geometry);
      geometry->copied_vertices = valk_copies_primitives(&key) ? valk_copied_vertices(&key) : 0;
      vertex = graphics->copy_program = valk_get_copy_shader(cmd, &key);
      if (vertex == NULL)
         return;
      if (key.has_slope_bias)
         move_slope_bias_to_shader(cmd);
   }

   /* A hole is a restart to the hardware. */
   const struct vk_input_assembly_state given = dynamic->ia;
   dynamic->ia.primitive_topology = lists[valk_final_corners(geometry)];
   dynamic->ia.primitive_restart_enable =
      last == MESA_SHADER_NONE ? given.primitive_restart_enable
                               : last == MESA_SHADER_GEOMETRY && geometry->copied_vertices == 0;
   const float given_width = dynamic->rs.line.width;
   if (geometry->tracing.viewports != 0)
      dynamic->rs.line.width = valk_drawn_line_width(&dynamic->rs);
   graphics->system.line_width = dynamic->rs.line.width;

   const bool chooses = vertex->binary->info.vertex.flags & VALK_VERTEX_CHOOSES_VIEWPORT;
   geometry->first_fed_draw = util_dynarray_num_elements(&cmd->list.fed_draws, struct valk_draw);
   valk_cmd_add_fed_draws(cmd, chooses ? dynamic->vp.viewport_count : 1);
   geometry->fed_draw_count =
      util_dynarray_num_elements(&cmd->list.fed_draws, struct valk_draw) - geometry->first_fed_draw;
   dynamic->ia = given;
   dynamic->rs.line.width = given_width;
   set_slope_factor(dynamic, given_slope_factor);
   graphics->copy_program = NULL;
}

static void
prepare_own_shaders(struct valk_cmd_buffer *cmd, const struct valk_geometry *geometry)
{
   valk_cmd_will_run(cmd, VALK_META_ASSEMBLE);
   if (valk_tessellates(geometry)) {
      valk_cmd_will_run(cmd, VALK_META_SIZE_PATCHES);
      valk_cmd_will_run(cmd, VALK_META_TESSELLATE);
   }
   if (geometry->captures || cmd->state->draw_counters != 0) {
      valk_cmd_will_run(cmd, VALK_META_COUNT_PRIMITIVES);
      valk_cmd_will_run(cmd, VALK_META_RESERVE_CAPTURE);
      valk_cmd_will_run(cmd, VALK_META_TALLY);
   }
   if (geometry->captures)
      valk_cmd_will_run(cmd, VALK_META_CAPTURE);
}

const struct valk_draw *
valk_cmd_keep_geometry(struct valk_cmd_buffer *cmd, const struct valk_geometry *geometry,
                       struct valk_draw_state state)
{
   struct valk_job_list *list = &cmd->list;
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   struct valk_geometry *kept = valk_cmd_grow(cmd, &list->geometries, struct valk_geometry, 1);
   struct valk_draw_state *kept_state =
      valk_cmd_grow(cmd, &list->draw_states, struct valk_draw_state, 1);

   /* Whatever the next draw is, it must not take this one's state. */
   graphics->dirty |= VALK_DIRTY_SHADERS;
   graphics->bindings.attributes.address = 0;
   if (kept == NULL || kept_state == NULL)
      return NULL;

   *kept = *geometry;
   *kept_state = state;
   kept_state->geometry = util_dynarray_num_elements(&list->geometries, struct valk_geometry);
   graphics->next_draw.state =
      util_dynarray_num_elements(&list->draw_states, struct valk_draw_state) - 1;
   return &graphics->next_draw;
}

/* To its batch it looks like the draws that it feeds, but it walks the program's vertices. */
static struct valk_draw_state
state_of(const struct valk_cmd_buffer *cmd, const struct valk_geometry *geometry)
{
   struct valk_draw_state state = {
      .last_layer = cmd->state->rendering.view_mask != 0 ? UINT16_MAX : 0,
      .predicate = cmd->state->graphics.predicate,
   };
   if (geometry->fed_draw_count > 0)
      state = *valk_state_of_draw(&cmd->list,
                                  util_dynarray_top_ptr(&cmd->list.fed_draws, struct valk_draw));

   state.primitive = (struct MALI_PRIMITIVE){.draw_mode = MALI_DRAW_MODE_POINTS};
   state.step = geometry->assembly.step;
   state.overlap = geometry->assembly.vertices - geometry->assembly.step;
   state.weight.vertex_history = geometry->primitive_weight.history ?: state.weight.vertex_history;
   return state;
}

const struct valk_draw *
valk_cmd_prepare_geometry(struct valk_cmd_buffer *cmd)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   struct valk_geometry geometry = {VALK_GEOMETRY_DRAW, assembly_of(dynamic)};
   geometry.assembly.restarts = dynamic->ia.primitive_restart_enable;
   geometry.assembly.last_provokes =
      dynamic->rs.provoking_vertex == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
   geometry.buffers = cmd->state->capture_buffers;
   memcpy(geometry.counters, cmd->state->counters, sizeof(geometry.counters));

   struct valk_cycles cycles[VALK_GEOMETRY_STAGES] = {0};
   if (needs_records(cmd)) {
      if (!record_stages(cmd, &geometry, cycles))
         return NULL;
      geometry.captures = cmd->state->is_capturing;
   }
   geometry.rasterised_stream = dynamic->rs.rasterization_stream;

   if (valk_last_stage(&geometry) != MESA_SHADER_NONE && valk_rasterises(cmd) &&
       valk_needs_rulers(&dynamic->rs, valk_final_corners(&geometry)))
      valk_cmd_trace_lines(cmd, &geometry);
   valk_weigh_geometry(&geometry, cycles);
   prepare_own_shaders(cmd, &geometry);
   if (valk_rasterises(cmd))
      rasterise(cmd, &geometry);
   return valk_cmd_keep_geometry(cmd, &geometry, state_of(cmd, &geometry));
}
