/* SPDX-License-Identifier: MIT */
/*
 * The vertex shader that the hardware runs after the stages that wrote records. It copies one, and
 * does what the rasteriser cannot: it drops primitives by their cull distances, and draws polygons
 * that are not filled. Their edges and corners become rectangles that face as the polygon does, so
 * that culling, FrontFacing and two-sided stencil tests work as they are.
 */

#include <float.h>

#include "compiler/nir/nir_builtin_builder.h"
#include "src/lower/records/records.h"
#include "src/lower/stages/io.h"

/* A bit for each vertex of a rectangle's two triangles: whether it is at the far end, or above. */
#define FAR_VERTICES   0x16
#define UPPER_VERTICES 0x34

struct vertex {
   /* The addresses of its record, of the one with its flat varyings, and of its primitive's. */
   nir_def *own, *provoking, *corners[3];
   nir_def *position, *is_dropped;
};

/* The hardware may shade vertices beyond the last. */
static nir_def *
record_at(nir_builder *b, const struct valk_copy_key *key, nir_def *number)
{
   number = nir_umin(b, number, nir_iadd_imm(b, valk_stage_argument(b, count), -1));
   return nir_iadd(b, valk_stage_argument(b, inputs), nir_imul_imm(b, number, key->record.size_B));
}

static nir_def *
load_field(nir_builder *b, const struct valk_copy_key *key, nir_def *record, int field)
{
   return valk_load_words(b, 1, record, key->record.size_B + field);
}

static nir_def *
load_distance(nir_builder *b, const struct valk_copy_key *key, nir_def *record, bool culls,
              unsigned i)
{
   const int step_B = 4 * (int)i;
   return load_field(b, key, record,
                     culls ? VALK_RECORD_CULL_DISTANCES - step_B
                           : VALK_RECORD_CLIP_DISTANCES + step_B);
}

/* Vulkan 1.3, "Primitive Clipping". */
static nir_def *
is_culled(nir_builder *b, const struct valk_copy_key *key, nir_def *const *corners)
{
   nir_def *any = nir_imm_false(b);
   for (unsigned i = 0; i < key->record.cull_distances; i++) {
      nir_def *all = nir_imm_true(b);
      for (unsigned c = 0; c < key->corners; c++)
         all = nir_iand(b, all, nir_flt_imm(b, load_distance(b, key, corners[c], true, i), 0));
      any = nir_ior(b, any, all);
   }
   return any;
}

static void
find_corners(nir_builder *b, const struct valk_copy_key *key, nir_def *primitive,
             struct vertex *vertex)
{
   nir_def *first = nir_imul_imm(b, primitive, key->corners);
   for (unsigned c = 0; c < key->corners; c++) {
      nir_def *number = nir_iadd_imm(b, first, c);
      if (key->has_indices) {
         number = valk_load_words(
            b, 1, nir_iadd(b, valk_stage_argument(b, indices), nir_imul_imm(b, first, 4)), 4 * c);
         vertex->is_dropped = nir_ieq_imm(b, number, VALK_HOLE);
      }
      vertex->corners[c] = record_at(b, key, number);
   }
   vertex->is_dropped = nir_ior(b, vertex->is_dropped, is_culled(b, key, vertex->corners));
   vertex->provoking = vertex->corners[key->last_provokes ? key->corners - 1 : 0];
}

/* In pixels from the viewport's centre, and not yet divided by w, which may be of either sign. */
static nir_def *
on_screen(nir_builder *b, nir_def *record, nir_def *scale)
{
   nir_def *position = valk_load_words(b, 4, record, VALK_RECORD_POSITION);
   nir_def *xy = nir_fmul(b, nir_trim_vector(b, position, 2), scale);
   return nir_vec3(b, nir_channel(b, xy, 0), nir_channel(b, xy, 1), nir_channel(b, position, 3));
}

static nir_def *
sign_of(nir_builder *b, nir_def *is_positive)
{
   return nir_bcsel(b, is_positive, nir_imm_float(b, 1), nir_imm_float(b, -1));
}

/* The cross product of two points is the line through them, which starts with its normal. */
static nir_def *
across_edge(nir_builder *b, nir_def *from, nir_def *to)
{
   nir_def *normal = nir_trim_vector(b, nir_cross3(b, from, to), 2);
   nir_def *largest = nir_fmax_abs_vec_comp(b, normal);
   normal = nir_fmul(b, normal, nir_frcp(b, nir_fmax(b, largest, nir_imm_float(b, FLT_MIN))));
   nir_def *squared = nir_fmax(b, nir_fdot2(b, normal, normal), nir_imm_float(b, 1));
   return nir_fmul(b, normal,
                   nir_fmul(b, nir_frsq(b, squared), valk_system_value(b, 1, line_width)));
}

/* Vulkan 1.4, "Bresenham Line Segment Rasterization": the width is along the minor axis. */
static nir_def *
along_minor_axis(nir_builder *b, nir_def *from, nir_def *to)
{
   nir_def *normal = nir_trim_vector(b, nir_cross3(b, from, to), 2), *size = nir_fabs(b, normal);
   nir_def *is_x_major = nir_fge(b, nir_channel(b, size, 1), nir_channel(b, size, 0));
   nir_def *axis = nir_b2f32(b, nir_vec2(b, nir_inot(b, is_x_major), is_x_major));
   return nir_fmul(b, nir_fmul(b, axis, nir_fsign(b, normal)), valk_system_value(b, 1, line_width));
}

/* The hardware would take the slope of a rectangle, where Vulkan asks for the polygon's. In Z / W.
 */
static nir_def *
find_slope_bias(nir_builder *b, const struct vertex *vertex, nir_def *const *points, nir_def *area)
{
   nir_def *gradient = nir_imm_zero(b, 3, 32);
   for (unsigned c = 0; c < 3; c++) {
      nir_def *z = valk_load_words(b, 1, vertex->corners[c], VALK_RECORD_POSITION + 8);
      gradient = nir_ffma(b, nir_cross3(b, points[(c + 1) % 3], points[(c + 2) % 3]), z, gradient);
   }
   nir_def *slope = nir_fdiv(b, nir_fmax_abs_vec_comp(b, nir_trim_vector(b, gradient, 2)),
                             nir_fmax(b, nir_fabs(b, area), nir_imm_float(b, FLT_MIN)));

   nir_def *scale = valk_system_value(b, 1, viewport_scale[2]);
   nir_def *limits = nir_fdiv(b, valk_system_value(b, 2, slope_bias[1]), nir_fabs(b, scale));
   nir_def *bias = nir_fclamp(b, nir_fmul(b, slope, valk_system_value(b, 1, slope_bias[0])),
                              nir_channel(b, limits, 0), nir_channel(b, limits, 1));
   return nir_fmul(b, bias, nir_fsign(b, scale));
}

/* Vulkan clips before the bias, so that must not take a vertex across either plane. */
static nir_def *
add_bias(nir_builder *b, nir_def *position, nir_def *bias)
{
   nir_def *z = nir_channel(b, position, 2), *w = nir_channel(b, position, 3);
   nir_def *near = nir_fmul(b, w, valk_system_value(b, 1, slope_bias[3]));
   nir_def *biased = nir_ffma(b, bias, w, z);
   nir_def *is_inside = nir_iand(b, nir_fge(b, z, near), nir_fge(b, w, z));
   return nir_vector_insert_imm(b, position,
                                nir_bcsel(b, is_inside, nir_fclamp(b, biased, near, w), biased), 2);
}

static nir_def *
point_size(nir_builder *b, const struct valk_copy_key *key, nir_def *record)
{
   nir_def *one = nir_imm_float(b, 1);
   if (!valk_record_has(&key->record, VALK_RECORD_POINT_SIZE))
      return one;
   return nir_fclamp(b, load_field(b, key, record, VALK_RECORD_POINT_SIZE), one,
                     nir_imm_float(b, VALK_LARGEST_POINT_PX));
}

static void
outline(nir_builder *b, const struct valk_copy_key *key, nir_def *number, struct vertex *vertex)
{
   nir_def *viewport = valk_record_has(&key->record, VALK_RECORD_VIEWPORT)
                          ? load_field(b, key, vertex->provoking, VALK_RECORD_VIEWPORT)
                          : NULL;
   nir_def *scale = nir_trim_vector(b, valk_viewport_transform(b, viewport), 2), *points[3];
   for (unsigned c = 0; c < 3; c++)
      points[c] = on_screen(b, vertex->corners[c], scale);
   nir_def *area = nir_fdot3(b, points[0], nir_cross3(b, points[1], points[2]));

   nir_def *corner = nir_udiv_imm(b, number, 6),
           *next = nir_umod_imm(b, nir_iadd_imm(b, corner, 1), 3);
   nir_def *bit = nir_ishl(b, nir_imm_int(b, 1), nir_umod_imm(b, number, 6));
   nir_def *is_far = nir_test_mask(b, bit, FAR_VERTICES);
   nir_def *side =
      sign_of(b, nir_ixor(b, nir_test_mask(b, bit, UPPER_VERTICES), nir_flt_imm(b, area, 0)));

   nir_def *offset;
   if (key->polygon_mode != VALK_POLYGON_POINTS) {
      nir_def *from = nir_select_from_ssa_def_array(b, points, 3, corner);
      nir_def *to = nir_select_from_ssa_def_array(b, points, 3, next);
      vertex->own =
         nir_select_from_ssa_def_array(b, vertex->corners, 3, nir_bcsel(b, is_far, next, corner));
      offset = nir_fmul(b, side,
                        key->polygon_mode == VALK_POLYGON_LINES ? across_edge(b, from, to)
                                                                : along_minor_axis(b, from, to));
   } else {
      vertex->own = nir_select_from_ssa_def_array(b, vertex->corners, 3, corner);
      offset = nir_fmul(b, nir_vec2(b, sign_of(b, is_far), side), point_size(b, key, vertex->own));
   }

   nir_def *position = valk_load_words(b, 4, vertex->own, VALK_RECORD_POSITION);
   offset =
      nir_fmul(b, nir_fdiv(b, offset, scale), nir_fmul_imm(b, nir_channel(b, position, 3), 0.5));
   vertex->position = nir_fadd(b, position, nir_pad_vector_imm_int(b, offset, 0, 4));
   if (key->has_slope_bias)
      vertex->position = add_bias(b, vertex->position, find_slope_bias(b, vertex, points, area));
}

static struct vertex
find_vertex(nir_builder *b, const struct valk_copy_key *key)
{
   nir_def *id = nir_load_vertex_id(b);
   struct vertex vertex = {.is_dropped = nir_imm_false(b)};
   if (valk_copies_primitives(key)) {
      nir_def *number = nir_umod_imm(b, id, valk_copied_vertices(key));
      find_corners(b, key, nir_udiv_imm(b, id, valk_copied_vertices(key)), &vertex);
      if (key->polygon_mode == VALK_POLYGON_FILL)
         vertex.own = nir_select_from_ssa_def_array(b, vertex.corners, key->corners, number);
      else
         outline(b, key, number, &vertex);
   } else {
      vertex.own = vertex.provoking = record_at(b, key, id);
   }

   vertex.position = vertex.position ?: valk_load_words(b, 4, vertex.own, VALK_RECORD_POSITION);
   if (key->has_holes) {
      nir_def *own_id = load_field(b, key, vertex.own, VALK_RECORD_ID);
      vertex.is_dropped = nir_ior(b, vertex.is_dropped, nir_ieq_imm(b, own_id, VALK_HOLE));
   }
   return vertex;
}

static void
copy_distances(nir_builder *b, const struct valk_copy_key *key, nir_def *record, bool culls)
{
   const unsigned count = culls ? key->record.cull_distances : key->record.clip_distances;
   for (unsigned first = 0; first < count; first += 4) {
      nir_def *distances[4];
      for (unsigned i = first; i < MIN2(count, first + 4); i++)
         distances[i - first] = load_distance(b, key, record, culls, i);
      valk_store_output(b, (culls ? VARYING_SLOT_CULL_DIST0 : VARYING_SLOT_CLIP_DIST0) + first / 4,
                        nir_vec(b, distances, MIN2(count - first, 4)), nir_type_float32);
   }
}

static void
copy_word(nir_builder *b, const struct valk_copy_key *key, nir_def *record,
          enum valk_record_field field, gl_varying_slot location)
{
   valk_store_output(b, location, load_field(b, key, record, field), nir_type_uint32);
}

/* Moves an end of a smooth line outwards by half a pixel, to reach the pixels that it fades in. */
static nir_def *
lengthen(nir_builder *b, const struct valk_copy_key *key, nir_def *position, nir_def *direction)
{
   const unsigned far_vertices = key->corners == 2 ? 0x2 : FAR_VERTICES;
   nir_def *number = nir_umod_imm(b, nir_load_vertex_id(b), key->corners == 2 ? 2 : 6);
   nir_def *sign =
      sign_of(b, nir_test_mask(b, nir_ishl(b, nir_imm_int(b, 1), number), far_vertices));
   nir_def *offset = nir_fmul(b, nir_fdiv(b, direction, valk_system_value(b, 2, viewport_scale)),
                              nir_fmul_imm(b, nir_fmul(b, sign, nir_channel(b, position, 3)), 0.5));
   return nir_fadd(b, position, nir_pad_vector_imm_int(b, offset, 0, 4));
}

static void
copy_ruler(nir_builder *b, const struct valk_copy_key *key, struct vertex *vertex)
{
   nir_def *line = nir_udiv_imm(b, nir_load_vertex_id(b),
                                valk_copied_vertices(key) / valk_lines_of(key->corners));
   nir_def *address =
      nir_iadd(b, valk_stage_argument(b, copy.rulers), nir_imul_imm(b, line, VALK_RULER_B));
   nir_def *ruler = valk_load_words(b, 4, address, 0);
   valk_store_output(b, VALK_RULER_LOCATION, ruler, nir_type_uint32);
   if (!(key->builtin_varyings & BITFIELD_BIT(VALK_VARYING_LINE_ENDS)))
      return;

   valk_store_output(b, VALK_LINE_ENDS_LOCATION,
                     valk_load_words(b, 2, address, VALK_VARYING_VECTOR_B), nir_type_uint32);
   vertex->position = lengthen(b, key, vertex->position, nir_channels(b, ruler, 0xc));
}

static void
copy_builtins(nir_builder *b, const struct valk_copy_key *key, const struct vertex *vertex)
{
   valk_store_output(b, VARYING_SLOT_POS, vertex->position, nir_type_float32);
   if (key->has_holes || valk_copies_primitives(key))
      valk_store_output(b, VARYING_SLOT_CULL_PRIMITIVE, nir_b2i32(b, vertex->is_dropped),
                        nir_type_uint32);

   if (valk_record_has(&key->record, VALK_RECORD_POINT_SIZE))
      copy_word(b, key, vertex->own, VALK_RECORD_POINT_SIZE, VARYING_SLOT_PSIZ);
   if (valk_record_has(&key->record, VALK_RECORD_LAYER))
      copy_word(b, key, vertex->provoking, VALK_RECORD_LAYER, VARYING_SLOT_LAYER);
   if (valk_record_has(&key->record, VALK_RECORD_VIEWPORT))
      copy_word(b, key, vertex->provoking, VALK_RECORD_VIEWPORT, VARYING_SLOT_VIEWPORT);
   if (key->builtin_varyings & BITFIELD_BIT(VALK_VARYING_PRIMITIVE_ID))
      copy_word(b, key, vertex->provoking, VALK_RECORD_ID, VARYING_SLOT_PRIMITIVE_ID);

   b->shader->info.clip_distance_array_size = key->record.clip_distances;
   copy_distances(b, key, vertex->own, false);
   if (key->builtin_varyings & BITFIELD_RANGE(VALK_VARYING_CULL_0, 2))
      copy_distances(b, key, vertex->own, true);
}

nir_shader *
valk_build_copy_shader(const struct valk_copy_key *key, const nir_shader_compiler_options *options)
{
   nir_builder b = nir_builder_init_simple_shader(MESA_SHADER_VERTEX, options, "copy");
   struct vertex vertex = find_vertex(&b, key);
   if (key->builtin_varyings & BITFIELD_BIT(VALK_VARYING_RULER))
      copy_ruler(&b, key, &vertex);
   copy_builtins(&b, key, &vertex);

   u_foreach_bit(i, key->varyings) {
      nir_def *record = key->flat_varyings & BITFIELD_BIT(i) ? vertex.provoking : vertex.own;
      valk_store_output(
         &b, VARYING_SLOT_VAR0 + i,
         valk_load_words(&b, 4, record, VALK_RECORD_VARYINGS + i * VALK_VARYING_VECTOR_B),
         nir_type_float32);
   }
   return b.shader;
}
