/* SPDX-License-Identifier: MIT */

/* Vertices, primitives and the tiler. */

#include <math.h>
#include <string.h>

#include "util/u_math.h"

#include "src/tools/probe/experiment.h"

static void
quads_and_polygons(struct probe_scene *scene)
{
   /* A convex hexagon, whose last two corners make no quad. Only the provoking vertex tells a
    * polygon from a fan. */
   static const float corners[][2] = {{4, 1}, {11, 1}, {15, 7}, {12, 14}, {5, 15}, {1, 8}};
   for (size_t v = 0; v < ARRAY_SIZE(corners); v++)
      scene->vertices[v] =
         (struct probe_vertex){corners[v][0] + 0.09375f, corners[v][1] + 0.21875f, 0.25f, 1};
   scene->primitive.index_count = ARRAY_SIZE(corners);

   for (enum mali_draw_mode mode = MALI_DRAW_MODE_POLYGON; mode <= MALI_DRAW_MODE_QUADS; mode++) {
      scene->primitive.draw_mode = mode;
      probe_name_trial(scene, "%s", mali_draw_mode_as_str(mode));
      probe_try(scene);
   }
}

/* The first triangle is left out, since the order of stores where two overlap is open. */
static void
primitive_id(struct probe_scene *scene)
{
   scene->vertices[1] = scene->vertices[0];
   scene->primitive.index_count = 9;
   scene->primitive.primitive_index_enable = true;
   scene->shaders[PROBE_FRAGMENT].preload.r57 = true;
   scene->vertices[7].x = 4.21875f;
   probe_try(scene);
}

static void
instance_offset(struct probe_scene *scene)
{
   scene->primitive.instance_offset = 2;
   probe_try(scene);
}

static void
attribute_offset(struct probe_scene *scene)
{
   scene->position.offset_enable = true;
   scene->attribute_offset = 3;
   probe_try(scene);
}

static void
point_size(struct probe_scene *scene)
{
   scene->primitive.draw_mode = MALI_DRAW_MODE_POINTS;
   scene->primitive.point_size_array_format = MALI_POINT_SIZE_ARRAY_FORMAT_FP32;
   scene->uniforms.argument = fui(5);
   probe_try(scene);
}

/* A position is stored already divided by W, so this one is the image of a point behind the eye. */
static void
behind_eye(struct probe_scene *scene)
{
   scene->vertices[0] = (struct probe_vertex){6.09375f, 8.28125f, 0.25f, 1};
   scene->vertices[1] = (struct probe_vertex){3.03125f, 8.28125f, 0.25f, -1};
   scene->vertices[2] = (struct probe_vertex){7.21875f, 12.09375f, 0.25f, 1};
   probe_name_trial(scene, "a triangle");
   probe_try(scene);

   scene->primitive.draw_mode = MALI_DRAW_MODE_LINES;
   scene->primitive.index_count = 2;
   probe_name_trial(scene, "a line");
   probe_try(scene);
}

static void
non_finite(struct probe_scene *scene)
{
   for (unsigned is_nan = 0; is_nan < 2; is_nan++) {
      scene->vertices[1].x = is_nan ? NAN : INFINITY;
      probe_name_trial(scene, is_nan ? "NaN" : "infinity");
      probe_try(scene);
   }
}

static void
empty_draws(struct probe_scene *scene)
{
   scene->instances = 0;
   probe_name_trial(scene, "no instances");
   probe_try(scene);

   scene->instances = 1;
   scene->primitive.index_count = 0;
   probe_name_trial(scene, "no vertices");
   probe_try(scene);
}

/* The positions are undefined, so both faces are culled. */
static void
no_vertex_shader(struct probe_scene *scene)
{
   scene->code[PROBE_POSITION] = scene->code[PROBE_VARYING] = NULL;
   scene->primitive.secondary_shader = false;
   scene->draw.cull_front_face = scene->draw.cull_back_face = true;
   probe_try(scene);
}

static void
tiler_job(struct probe_scene *scene)
{
   probe_begin(scene);
   scene->primitive.secondary_shader = false;
   scene->draw.vertex_array =
      (struct MALI_VERTEX_ARRAY){.pointer = probe_upload(scene->vertices, sizeof(scene->vertices))};
   probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_TILER));
   probe_run(scene, probe_fragment_job(scene));
   probe_end(scene);
}

static void
unused_context(struct probe_scene *scene)
{
   probe_begin(scene);
   probe_run(scene, probe_fragment_job(scene));
   probe_end(scene);
}

static void
draw_another_triangle(struct probe_scene *scene)
{
   scene->primitive.base_vertex_offset = 3;
   scene->uniforms.colour[2] = 1;
   probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_MALLOC_VERTEX));
}

static void
context_across_chains(struct probe_scene *scene)
{
   probe_begin(scene);
   probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_MALLOC_VERTEX));
   draw_another_triangle(scene);
   probe_run(scene, probe_fragment_job(scene));
   probe_end(scene);
}

/* Both frames are tiled before either is drawn. */
static void
shared_heap(struct probe_scene *scene)
{
   probe_begin(scene);
   probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_MALLOC_VERTEX));
   const uint64_t first_frame = probe_fragment_job(scene);
   probe_new_tiler_context(scene);
   draw_another_triangle(scene);

   probe_name_trial(scene, "the first frame");
   probe_run(scene, first_frame);
   probe_end(scene);
   probe_name_trial(scene, "the second frame");
   probe_run(scene, probe_fragment_job(scene));
   probe_end(scene);
}

/* Instance N names layer N. With the offset, the first falls outside the context. */
static void
layers(struct probe_scene *scene)
{
   scene->primitive.point_size_array_format = MALI_POINT_SIZE_ARRAY_FORMAT_FP16;
   scene->primitive.layer_index_enable = true;
   scene->instances = scene->tiler.layer_count = 3;

   for (int offset = 0; offset >= -1; offset--) {
      scene->tiler.layer_offset = offset;
      probe_name_trial(scene, "offset %d", offset);
      probe_begin(scene);
      probe_run(scene, probe_draw_job(scene, MALI_JOB_TYPE_MALLOC_VERTEX));

      for (unsigned layer = 0; layer < scene->tiler.layer_count; layer++) {
         scene->framebuffer.internal_layer_index = layer;
         probe_name_trial(scene, "offset %d, layer %u", offset, layer);
         probe_run(scene, probe_fragment_job(scene));
         probe_end(scene);
      }
   }
}

const struct probe_experiment probe_geometry_experiments[] = {
   {"quads-and-polygons", PROBE_SAFE, "field/Primitive/Draw_mode=*",
    &program_store_provoking_vertex, quads_and_polygons},
   {"primitive-id", PROBE_SAFE, "field/Primitive/Primitive_Index_Enable=true",
    &program_store_primitive_id, primitive_id},
   {"instance-offset", PROBE_SAFE, "field/Primitive/Instance_offset", &program_paint,
    instance_offset},
   {"attribute-offset", PROBE_SAFE, "field/Shader_Environment/Attribute_offset", &program_paint,
    attribute_offset},
   {"behind-eye", PROBE_SAFE, "raster/*-behind-eye", &program_paint, behind_eye},
   {"unused-tiler-context", PROBE_SAFE, "raster/unused-tiler-context", &program_paint,
    unused_context},
   {"point-size", PROBE_MAY_FAULT, "field/Primitive/Point_size_*", &program_place_point,
    point_size},
   {"tiler-job", PROBE_MAY_FAULT, "field/Job_Header/Type=Tiler", &program_paint, tiler_job},
   {"context-across-chains", PROBE_MAY_FAULT, "raster/tiler-context-across-chains", &program_paint,
    context_across_chains},
   {"shared-heap", PROBE_MAY_FAULT, "raster/heap-shared-by-contexts", &program_paint, shared_heap},
   {"no-vertex-shader", PROBE_MAY_HANG, "raster/no-vertex-shader", &program_paint,
    no_vertex_shader},
   {"non-finite-position", PROBE_MAY_HANG, "raster/non-finite-position", &program_paint,
    non_finite},
   {"empty-draws", PROBE_MAY_HANG, "raster/empty-draw", &program_paint, empty_draws},
   {"layers", PROBE_MAY_HANG, "field/*/*[Ll]ayer_* raster/layer-out-of-range",
    &program_place_in_layer, layers},
   {0},
};
