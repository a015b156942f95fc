/* SPDX-License-Identifier: MIT */
/*
 * The hardware has no viewport. The position shader gives window coordinates, the scissor stands in
 * for clipping in X and Y, and a range of depths for clipping in Z.
 *
 * So a viewport's range must be wide enough to tell the depths that are clipped from those that are
 * not. One that is too narrow gives way to a range that is good for clipping, and the tests get
 * their depth from that: as one of its ends, or through the depth bias.
 *
 * The hardware clamps by that same range. A draw that clips by the viewport and clamps to a range
 * of its own leaves the clamping to its fragment shader.
 */

#include <math.h>

#include "src/vulkan/draw/cmd_draw.h"
#include "vk_format.h"

/* Of its own upper end. A narrower range has fewer than 4,096 floats to clip by. */
#define NARROW_RANGE 0x1p-12f

struct depth_range {
   float near, far;
};

struct span {
   int64_t start, end;
};

static struct span
intersect(struct span a, struct span b)
{
   return (struct span){MAX2(a.start, b.start), MIN2(a.end, b.end)};
}

/* The pixels whose centres are in the viewport. `size` is negative if that is flipped. */
static inline struct span
visible_span(float origin, float size, int32_t scissor_start, uint32_t scissor_size,
             int32_t area_start, uint32_t area_size)
{
   const struct span viewport = {(int64_t)ceilf(MIN2(origin, origin + size) - 0.5f),
                                 (int64_t)ceilf(MAX2(origin, origin + size) - 0.5f)};
   const struct span scissor = {scissor_start, (int64_t)scissor_start + scissor_size};
   return intersect(intersect(viewport, scissor),
                    (struct span){area_start, (int64_t)area_start + area_size});
}

static bool
draws_triangles(const struct vk_dynamic_graphics_state *dynamic)
{
   return dynamic->ia.primitive_topology >= VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST;
}

static bool
has_clamp_range(const struct vk_dynamic_graphics_state *dynamic)
{
   return dynamic->rs.depth_clamp_enable &&
          dynamic->vp.depth_clamp_mode == VK_DEPTH_CLAMP_MODE_USER_DEFINED_RANGE_EXT;
}

bool
valk_clamps_depth_in_shader(const struct vk_dynamic_graphics_state *dynamic)
{
   return has_clamp_range(dynamic) && vk_rasterization_state_depth_clip_enable(&dynamic->rs);
}

bool
valk_clamps_depth_in_hardware(const struct vk_dynamic_graphics_state *dynamic)
{
   return dynamic->rs.depth_clamp_enable && !valk_clamps_depth_in_shader(dynamic);
}

/* Vulkan 1.3, "Depth Bias Computation", for a primitive with no slope. */
static float
add_depth_bias(const struct valk_cmd_buffer *cmd, float depth)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct vk_rasterization_state *raster = &dynamic->rs;
   const VkFormat format = cmd->state->rendering.depth_format;
   if (!raster->depth_bias.enable || valk_clamps_depth_in_hardware(dynamic) ||
       format == VK_FORMAT_UNDEFINED || !draws_triangles(dynamic))
      return depth;

   const struct util_format_channel_description channel =
      vk_format_description(vk_format_depth_only(format))->channel[0];
   const float unit = channel.type == UTIL_FORMAT_TYPE_FLOAT
                         ? nextafterf(depth, INFINITY) - depth
                         : 1.0f / (float)BITFIELD_MASK(channel.size);
   const float bias = unit * raster->depth_bias.constant_factor, limit = raster->depth_bias.clamp;
   return SATURATE(depth + (limit > 0   ? fminf(bias, limit)
                            : limit < 0 ? fmaxf(bias, limit)
                                        : bias));
}

static bool
writes_depth(const struct valk_program *program)
{
   return program != NULL && (program->binary->info.fragment.flags & VALK_FRAGMENT_WRITES_DEPTH);
}

/* The tests take an end of the range, unless they take the shader's depth and do not clamp it. */
static struct depth_range
widen_empty_range(struct valk_cmd_buffer *cmd, float depth, struct valk_depth_fix *fix)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   depth = add_depth_bias(cmd, depth);
   graphics->system.constant_depth = depth;

   if (!writes_depth(graphics->chosen_fragment_program) ||
       valk_clamps_depth_in_hardware(&cmd->vk.dynamic_graphics_state)) {
      fix->takes_minimum = depth <= 0.5f;
      fix->takes_maximum = !fix->takes_minimum;
   }
   return depth <= 0.5f ? (struct depth_range){depth, 1} : (struct depth_range){0, depth};
}

/* Floats are dense near zero. The bias, which only triangles get, takes the depths back. */
static struct depth_range
lower_narrow_range(const struct valk_cmd_buffer *cmd, struct depth_range range,
                   struct valk_depth_fix *fix)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   if (!draws_triangles(dynamic) || dynamic->rs.depth_bias.enable ||
       valk_clamps_depth_in_hardware(dynamic))
      return range;

   fix->bias = fminf(range.near, range.far) - fabsf(range.far - range.near);
   return (struct depth_range){range.near - fix->bias, range.far - fix->bias};
}

static struct depth_range
choose_depth_range(struct valk_cmd_buffer *cmd)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   struct depth_range range = {dynamic->vp.viewports[0].minDepth,
                               dynamic->vp.viewports[0].maxDepth};
   struct valk_depth_fix fix = {0};
   graphics->system.constant_depth = -1;

   if (unlikely(fabsf(range.far - range.near) <= NARROW_RANGE * MAX2(range.near, range.far)) &&
       vk_rasterization_state_depth_clip_enable(&dynamic->rs)) {
      range = range.near == range.far ? widen_empty_range(cmd, range.near, &fix)
                                      : lower_narrow_range(cmd, range, &fix);
   }

   const struct valk_depth_fix *last = &graphics->depth_fix;
   if (fix.takes_minimum != last->takes_minimum || fix.takes_maximum != last->takes_maximum ||
       fix.bias != last->bias) {
      graphics->depth_fix = fix;
      graphics->dirty |= VALK_DIRTY_DEPTH_FIX;
   }
   return range;
}

static void
apply_depth_range(struct valk_cmd_buffer *cmd, struct valk_window *window,
                  struct valk_system_values *system)
{
   const struct depth_range range = choose_depth_range(cmd);
   const float near = range.near, far = range.far;
   const bool is_symmetric = cmd->vk.dynamic_graphics_state.vp.depth_clip_negative_one_to_one;
   system->viewport_scale[2] = is_symmetric ? (far - near) / 2 : far - near;
   system->viewport_offset[2] = is_symmetric ? (near + far) / 2 : near;
   window->minimum_z = MIN2(near, far);
   window->maximum_z = MAX2(near, far);

   /* Rounding may take the far plane, where a sky is drawn, just beyond the range. */
   const float far_plane = system->viewport_offset[2] + system->viewport_scale[2];
   if (unlikely(far_plane != far) && system->constant_depth < 0 &&
       vk_rasterization_state_depth_clip_enable(&cmd->vk.dynamic_graphics_state.rs)) {
      window->minimum_z = MIN2(window->minimum_z, far_plane);
      window->maximum_z = MAX2(window->maximum_z, far_plane);
   }
}

/* Under a viewport with no range, what is rasterised is not the depth: the clamp puts that right.
 */
static void
apply_clamp_range(struct valk_cmd_buffer *cmd, struct valk_window *window,
                  struct valk_system_values *system)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const struct valk_shader *shader = cmd->state->graphics.fragment_shader;
   float low = dynamic->vp.depth_clamp_range.minDepthClamp;
   float high = dynamic->vp.depth_clamp_range.maxDepthClamp;
   if (valk_clamps_depth_in_hardware(dynamic)) {
      window->minimum_z = low;
      window->maximum_z = high;
      return;
   }

   if (system->constant_depth >= 0 && (shader == NULL || !writes_depth(&shader->program)))
      low = high = CLAMP(system->constant_depth, low, high);
   system->depth_clamp[0] = low;
   system->depth_clamp[1] = high;
}

struct valk_window
valk_cmd_find_window(const struct valk_cmd_buffer *cmd, uint32_t index)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   const VkViewport viewport = dynamic->vp.viewports[index];
   const VkRect2D scissor = dynamic->vp.scissors[index], area = cmd->state->rendering.area;
   const struct span x = visible_span(viewport.x, viewport.width, scissor.offset.x,
                                      scissor.extent.width, area.offset.x, area.extent.width);
   const struct span y = visible_span(viewport.y, viewport.height, scissor.offset.y,
                                      scissor.extent.height, area.offset.y, area.extent.height);
   return (struct valk_window){
      .scissor = {x.start, y.start, x.end - 1, y.end - 1},
      .is_empty = x.start >= x.end || y.start >= y.end,
   };
}

void
valk_transform_of(const VkViewport *viewport, float scale[2], float offset[2])
{
   scale[0] = viewport->width / 2;
   scale[1] = viewport->height / 2;
   offset[0] = viewport->x + scale[0];
   offset[1] = viewport->y + scale[1];
}

void
valk_cmd_apply_viewport(struct valk_cmd_buffer *cmd, struct valk_window *window)
{
   const struct vk_dynamic_graphics_state *dynamic = &cmd->vk.dynamic_graphics_state;
   struct valk_system_values *system = &cmd->state->graphics.system;
   valk_transform_of(&dynamic->vp.viewports[0], system->viewport_scale, system->viewport_offset);

   *window = valk_cmd_find_window(cmd, 0);
   apply_depth_range(cmd, window, system);
   if (unlikely(has_clamp_range(dynamic)))
      apply_clamp_range(cmd, window, system);
}
