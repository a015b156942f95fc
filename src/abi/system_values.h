/* SPDX-License-Identifier: MIT */
/*
 * The system values: what the driver tells a shader through the FAU, the file of fast-access
 * uniforms that every instruction can read. A shader takes words only for those that it reads.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "src/abi/launch.h"
#include "src/abi/stages.h"
#include "src/abi/tables.h"

/*
 * A row is a type, a name, any dimension, and when the value is known: as a command is RECORDED, or
 * only for each JOB that is made of it. A pilot can use only the first kind. Stored binaries name a
 * value by its offset, so a new one goes last. Addresses are the GPU's, which fit a word.
 */
#define VALK_SYSTEM_VALUES(X)                                                                    \
   X(uint32_t, num_workgroups, [3], JOB)                                                         \
   X(uint32_t, base_workgroup, [3], RECORDED)                                                    \
   /* A copy of all the push constants, 16-aligned, for shaders that index them. */              \
   X(uint32_t, push_constants_address, , RECORDED)                                               \
   /* Where the binary's constant data went. */                                                  \
   X(uint32_t, constants_address, , RECORDED)                                                    \
   /* Slot 0 of each table. */                                                                   \
   X(uint32_t, table_address, [VALK_TABLE_COUNT], RECORDED)                                      \
   /* The vertex shader applies the viewport. */                                                 \
   X(float, viewport_scale, [3], RECORDED)                                                       \
   X(float, viewport_offset, [3], RECORDED)                                                      \
   X(float, blend_constants, [4], RECORDED)                                                      \
   /* The hardware's vertex id includes base_vertex. Its instance id starts at 0. */             \
   X(uint32_t, base_vertex, , JOB)                                                               \
   X(uint32_t, base_instance, , JOB)                                                             \
   X(uint32_t, draw_index, , JOB)                                                                \
   /* A draw runs once for each layer that it reaches. Under multiview that is the view. */      \
   X(uint32_t, layer, , JOB)                                                                     \
   X(uint32_t, view_index, , JOB)                                                                \
   /* Those that earlier pieces of a large draw have drawn. */                                   \
   X(uint32_t, skipped_instances, , JOB)                                                         \
   /* The depth of every fragment if the viewport allows only one, and otherwise negative. */    \
   X(float, constant_depth, , RECORDED)                                                          \
   /* How many elements of each attribute its buffer holds. */                                   \
   X(uint32_t, attribute_counts, [VALK_MAX_ATTRIBUTES], RECORDED)                                \
   /* Where the private arrays of workgroup (0, 0, 0) are, or would be if it were running. */    \
   X(uint32_t, arrays_address, , JOB)                                                            \
   /* For a vertex shader that was compiled without this state. Masks have a bit for a location. \
    */                                                                                           \
   X(uint32_t, instanced_attributes, , RECORDED)                                                 \
   X(uint32_t, attributes_with_alpha, , RECORDED)                                                \
   X(uint32_t, noperspective_varyings, , RECORDED)                                               \
   X(uint32_t, draws_points, , RECORDED)                                                         \
   /* The least and the greatest depth, where the hardware cannot clamp. */                      \
   X(float, depth_clamp, [2], RECORDED)                                                          \
   /* The address of a struct valk_stage_arguments. */                                           \
   X(uint32_t, stage_arguments, , JOB)                                                           \
   /* A draw runs once for each region of its viewports. Those beyond the region's first have a  \
    * bit each, and their scales and offsets in X and Y are in a table. */                       \
   X(uint32_t, viewport_index, , RECORDED)                                                       \
   X(uint32_t, other_viewports, , RECORDED)                                                      \
   X(uint32_t, viewports_address, , RECORDED)                                                    \
   X(float, line_width, , RECORDED)                                                              \
   /* The pattern, with the factor above it. */                                                  \
   X(uint32_t, line_stipple, , RECORDED)                                                         \
   X(struct valk_tile_input, tile_inputs, [VALK_TILE_INPUTS], RECORDED)                          \
   /* The bits of a shader's Layer that count. */                                                \
   X(uint32_t, layer_bits, , RECORDED)                                                           \
   /* For polygons that are not filled: the slope's factor, the least and the greatest bias that \
    * it may give, and the near plane's Z over W. */                                             \
   X(float, slope_bias, [4], RECORDED)                                                           \
   /* The part of its size that a point loses. It is 0 but in src/jobs/survey.c. */              \
   X(float, point_shrinkage, , RECORDED)                                                         \
   X(struct valk_launch, launch, , JOB)

struct valk_system_values {
#define VALK_DECLARE_VALUE(type, name, dimension, time) type name dimension;
   VALK_SYSTEM_VALUES(VALK_DECLARE_VALUE)
#undef VALK_DECLARE_VALUE
};

bool valk_is_set_for_each_job(uint32_t offset_B);
