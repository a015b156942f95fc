/* SPDX-License-Identifier: MIT */
#include "hw/model/core/overlap.h"

#include <inttypes.h>
#include <string.h>

#include "hw/model/core/memory_ops.h"
#include "hw/model/fault.h"

bool
model_can_watch(const struct model_instr *instr)
{
   return model_memory_effects(instr) && !model_is_vertex_output(instr) &&
          instr->op != MODEL_OP_LD_TEX && instr->op != MODEL_OP_LD_TEX_IMM;
}

static void
compare(struct model_context *ctx, const struct model_lane_access *earlier,
        const struct model_lane_access *later)
{
   u_foreach_bit(lane, earlier->stores || later->stores ? earlier->lanes & later->lanes : 0) {
      const uint64_t first = earlier->addresses[lane], second = later->addresses[lane];
      if (first < second + later->size_B && second < first + earlier->size_B) {
         model_trap(ctx, "missing-memory-wait",
                    "a message on slot %u may still be %s 0x%" PRIx64 " for lane %u", earlier->slot,
                    earlier->stores ? "writing" : "reading", MAX2(first, second), lane);
      }
   }
}

void
model_watch_access(struct model_warp *warp, const struct model_step *step)
{
   if (!warp->ctx->strict)
      return;

   warp->instr = step->instr;
   if (warp->in_flight_count == ARRAY_SIZE(warp->in_flight)) {
      warp->in_flight_count--;
      memmove(warp->in_flight, warp->in_flight + 1,
              warp->in_flight_count * sizeof(*warp->in_flight));
   }

   struct model_lane_access *access = &warp->in_flight[warp->in_flight_count];
   model_describe_access(warp, step->instr, access);
   for (unsigned i = 0; i < warp->in_flight_count; i++)
      compare(warp->ctx, &warp->in_flight[i], access);
   warp->in_flight_count++;
}

void
model_retire_accesses(struct model_warp *warp, const struct model_step *step)
{
   unsigned kept = 0;
   for (unsigned i = 0; i < warp->in_flight_count; i++) {
      if (!(step->argument & BITFIELD_BIT(warp->in_flight[i].slot)))
         warp->in_flight[kept++] = warp->in_flight[i];
   }
   warp->in_flight_count = kept;
}
