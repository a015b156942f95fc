/* SPDX-License-Identifier: MIT */
/* The level of detail: Vulkan 1.4, "Scale Factor Operation, LOD Operation and Image Level(s)
 * Selection". The model takes the ideal function that it allows, as no source gives the G57's.
 */

#include <math.h>

#include "util/half_float.h"
#include "util/u_math.h"

#include "hw/model/evidence/ledger.h"
#include "hw/model/texture/cube.h"
#include "hw/model/texture/lookup.h"

#define QUAD_LANES 4

/* Of a squared length in texels. They keep the level of detail within a signed half word. */
#define SHORTEST_SQUARED 0x1p-100f
#define LONGEST_SQUARED  0x1p+100f

static void
differences(const union model_lanes *coord, union model_lanes *dx, union model_lanes *dy)
{
   for (unsigned first = 0; first < MODEL_LANES; first += QUAD_LANES) {
      const float across = coord->f[first + 1] - coord->f[first];
      const float down = coord->f[first + 2] - coord->f[first];
      memcpy(&dx->f[first], &(model_vec4){across, across, across, across}, sizeof(model_vec4));
      memcpy(&dy->f[first], &(model_vec4){down, down, down, down}, sizeof(model_vec4));
   }
}

/* Each lane measures its quad on its own face. On a neighbour's, a face drawn at its own size would
 * take the wrong level at its corners, and a G57 passes piglit's fbo-cubemap. */
static void
differences_across_faces(const struct model_lookup *lookup, unsigned l,
                         struct model_gradients *gradients)
{
   float point[3][2];
   for (unsigned i = 0; i < 3; i++) {
      const unsigned other = l - l % QUAD_LANES + i;
      point[i][0] = lookup->coord[0].f[other];
      point[i][1] = lookup->coord[1].f[other];
      if (lookup->face.u[other] != lookup->face.u[l] &&
          !model_ledger_flips("texture/lod-across-cube-faces")) {
         model_cube_reproject(lookup->face.u[other], lookup->face.u[l], &point[i][0], &point[i][1]);
      }
   }

   for (unsigned axis = 0; axis < 2; axis++) {
      gradients->dx[axis].f[l] = point[1][axis] - point[0][axis];
      gradients->dy[axis].f[l] = point[2][axis] - point[0][axis];
   }
}

void
model_gradients_from_quads(const struct model_lookup *lookup, struct model_gradients *gradients)
{
   for (unsigned axis = 0; axis < lookup->axes; axis++)
      differences(&lookup->coord[axis], &gradients->dx[axis], &gradients->dy[axis]);

   if (lookup->is_cube &&
       model_lanes_equal_to(&lookup->face, lookup->face.u[0]) != MODEL_ALL_LANES) {
      u_foreach_bit(l, lookup->lanes)
         differences_across_faces(lookup, l, gradients);
   }
}

/* Exact at powers of two, and within 0.0001 between them: three terms of the series of atanh. */
static inline float
approximate_log2(float value)
{
   const int32_t exponent = (int32_t)(fui(value) - fui((float)M_SQRT1_2)) >> 23;
   const float mantissa = uif(fui(value) - ((uint32_t)exponent << 23));
   const float r = (mantissa - 1) / (mantissa + 1);

   return (float)exponent + (float)(2 / M_LN2) * r * (1 + r * r * (1.0f / 3 + r * r * (1.0f / 5)));
}

static float
texels_per_unit(const struct model_lookup *lookup, unsigned axis)
{
   return lookup->sampler->fields.normalized_coordinates ? lookup->reader.texture->extent[axis] : 1;
}

static void
squared_length(const struct model_lookup *lookup, const union model_lanes *gradient,
               union model_lanes *squared)
{
   model_fill_lanes(squared, 0);
   for (unsigned axis = 0; axis < lookup->axes; axis++) {
      const float scale = texels_per_unit(lookup, axis);
      vector_foreach_lane(l)
      {
         const float texels = gradient[axis].f[l] * scale;
         squared->f[l] += texels * texels;
      }
   }
   vector_foreach_lane(l) squared->f[l] =
      model_clampf(squared->f[l], SHORTEST_SQUARED, LONGEST_SQUARED);
}

/* Shares the longer axis between taps, each at least a texel and as wide as the shorter axis. */
static void
choose_taps(const struct model_lookup *lookup, const struct model_gradients *gradients,
            const union model_lanes *across, const union model_lanes *down,
            struct model_footprint *footprint, union model_lanes *squared)
{
   const float max_taps = lookup->sampler->max_taps;
   vector_foreach_lane(l)
   {
      const float shorter = MAX2(MIN2(across->f[l], down->f[l]), 1.0f);
      const float taps = model_clampf(ceilf(sqrtf(squared->f[l] / shorter)), 1, max_taps);
      footprint->taps.i[l] = (int32_t)taps;
      squared->f[l] /= taps * taps;
   }

   for (unsigned axis = 0; axis < 2; axis++) {
      const float scale = texels_per_unit(lookup, axis);
      vector_foreach_lane(l)
      {
         const float dx = gradients->dx[axis].f[l], dy = gradients->dy[axis].f[l];
         footprint->axis[axis].f[l] = (across->f[l] > down->f[l] ? dx : dy) * scale;
      }
   }
}

MODEL_VECTORISED void
model_footprint_from_gradients(const struct model_lookup *lookup,
                               const struct model_gradients *gradients,
                               struct model_footprint *footprint)
{
   union model_lanes across, down, squared;
   squared_length(lookup, gradients->dx, &across);
   squared_length(lookup, gradients->dy, &down);
   vector_foreach_lane(l) squared.f[l] = MAX2(across.f[l], down.f[l]);

   footprint->anisotropic = lookup->sampler->max_taps > 1 && lookup->axes == 2 &&
                            !lookup->is_cube && !model_ledger_flips("texture/anisotropic");
   if (footprint->anisotropic)
      choose_taps(lookup, gradients, &across, &down, footprint, &squared);

   vector_foreach_lane(l)
   {
      const float lod = 0.5f * approximate_log2(squared.f[l]);
      footprint->lod.i[l] = (int32_t)rintf(lod * MODEL_FRACTION_UNIT);
   }
}

/* Mesa's back end reads the level of detail from the first half word, for textureQueryLod. It only
 * passes the rest on, so their layout is the model's own: the taps, then the axis as two halves. */
void
model_footprint_pack(const struct model_footprint *footprint, union model_lanes words[2])
{
   for (unsigned l = 0; l < MODEL_LANES; l++) {
      words[0].u[l] = (uint16_t)CLAMP(footprint->lod.i[l], INT16_MIN, INT16_MAX);
      words[1].u[l] = 0;
      if (footprint->anisotropic) {
         words[0].u[l] |= (footprint->taps.u[l] - 1) << 16;
         words[1].u[l] = _mesa_float_to_half(footprint->axis[0].f[l]) |
                         (uint32_t)_mesa_float_to_half(footprint->axis[1].f[l]) << 16;
      }
   }
}

void
model_footprint_unpack(const union model_lanes words[2], uint32_t lanes,
                       struct model_footprint *footprint)
{
   vector_foreach_lane(l)
   {
      footprint->lod.i[l] = (int32_t)(words[0].u[l] << 16) >> 16;
      footprint->taps.u[l] = ((words[0].u[l] >> 16) & 31) + 1;
   }

   footprint->anisotropic = lanes & ~model_lanes_equal_to(&footprint->taps, 1);
   for (unsigned l = 0; l < MODEL_LANES && footprint->anisotropic; l++) {
      footprint->axis[0].f[l] = _mesa_half_to_float(words[1].u[l]);
      footprint->axis[1].f[l] = _mesa_half_to_float(words[1].u[l] >> 16);
   }
}
