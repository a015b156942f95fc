/* SPDX-License-Identifier: MIT */
/* Instructions that look across the lanes of a warp, or change what its lanes do. */

#include "hw/model/core/floats.h"

static uint32_t
nonzero_lanes(const union model_lanes *row)
{
   uint32_t lanes = 0;
   for (unsigned l = 0; l < MODEL_LANES; l++)
      lanes |= (uint32_t)(row->u[l] != 0) << l;
   return lanes;
}

static void
wmask(struct model_warp *warp, const struct model_step *step)
{
   const unsigned size = 2u << MODEL_MODIFIER(SUBGROUP_SIZE);
   const uint32_t set = nonzero_lanes(&warp->reg[step->src[0]]) & warp->active;

   union model_lanes result;
   for (unsigned l = 0; l < MODEL_LANES; l++)
      result.u[l] = set >> (l & -size) & BITFIELD_MASK(size);
   model_write_active(warp, &warp->reg[step->dest], &result);
}

static void
clper(struct model_warp *warp, const struct model_step *step)
{
   const unsigned size = 2u << MODEL_MODIFIER(SUBGROUP_SIZE);
   const bool is_xor = MODEL_MODIFIER(LANE_OPERATION) == MODEL_ISA_LANE_OPERATION_XOR;

   union model_lanes result;
   for (unsigned l = 0; l < MODEL_LANES; l++) {
      const unsigned from = (is_xor ? l : l & -size) ^ (warp->reg[step->src[1]].u[l] & (size - 1));
      result.u[l] = warp->reg[step->src[0]].u[from] & warp->active_lanes.u[from];
   }
   model_write_active(warp, &warp->reg[step->dest], &result);
}

/* The lanes go on as helpers, whatever ISA.xml says: Mesa 26 uses DISCARD to demote. */
static void
discard(struct model_warp *warp, const struct model_step *step)
{
   const uint32_t orders = model_comparison(step->instr);
   u_foreach_bit(l, warp->active) {
      const float a = warp->reg[step->src[0]].f[l], b = warp->reg[step->src[1]].f[l];
      if (orders & (a < b    ? MODEL_LESS
                    : a == b ? MODEL_EQUAL
                    : a > b  ? MODEL_GREATER
                             : MODEL_UNORDERED))
         warp->discarded |= BITFIELD_BIT(l);
   }
   warp->helpers |= warp->discarded;
}

MODEL_VECTORISED static void
branch(struct model_warp *warp, const struct model_step *step)
{
   const uint32_t nonzero = nonzero_lanes(&warp->reg[step->src[0]]);
   warp->condition = warp->active & (MODEL_MODIFIER(EQ) ? ~nonzero : nonzero);
}

const struct model_kernel model_lane_kernels[MODEL_OP_COUNT] = {
   [MODEL_OP_WMASK] = {wmask},
   [MODEL_OP_CLPER_I32] = {clper},
   [MODEL_OP_DISCARD_F32] = {discard, 2},
   [MODEL_OP_BRANCHZ] = {branch},
   [MODEL_OP_BRANCHZI] = {branch},
};
