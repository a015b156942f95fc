/* SPDX-License-Identifier: MIT */

#include "hw/model/core/workgroup.h"

#include "hw/model/core/program.h"
#include "hw/model/evidence/ledger.h"

#define MAX_WARPS (MODEL_MAX_WORKGROUP_THREADS / MODEL_LANES)

/* A warp runs up to this many blocks before another may have a turn. Each access ends a block. */
#define LONGEST_TURN 16

/* The preloads of a compute shader (bi_emit_intrinsic in Mesa's bifrost_compile.c). */
enum {
   LOCAL_XY = 55,
   LOCAL_Z = 56,
   WORKGROUP_ID = 57,
   GLOBAL_ID = 60,
};

static struct model_warp warps_of_worker[MODEL_MAX_WORKERS][MAX_WARPS];

/* `local` is the first lane's id, and is left at the next warp's. */
static void
preload_ids(struct model_warp *warp, const uint32_t size[3], const uint32_t id[3],
            uint32_t local[3])
{
   u_foreach_bit(lane, warp->active) {
      warp->reg[LOCAL_XY].u[lane] = local[0] | local[1] << 16;
      warp->reg[LOCAL_Z].u[lane] = local[2];
      for (unsigned axis = 0; axis < 3; axis++) {
         warp->reg[WORKGROUP_ID + axis].u[lane] = id[axis];
         warp->reg[GLOBAL_ID + axis].u[lane] = id[axis] * size[axis] + local[axis];
      }

      for (unsigned axis = 0; axis < 3 && ++local[axis] == size[axis]; axis++)
         local[axis] = 0;
   }
}

static uint8_t *
claim_shared(struct model_context *ctx, const struct model_shader *shader)
{
   if (!shader->shared_B)
      return NULL;

   const size_t last_instance = (size_t)(ctx->core_id + 1) * shader->shared_instances - 1;
   uint32_t *words = (uint32_t *)(shader->shared + last_instance * shader->shared_B);
   for (size_t i = 0; i < shader->shared_B / 4; i++)
      words[i] = MODEL_POISON;
   return (uint8_t *)words;
}

static void
check_merging(struct model_context *ctx, const struct model_shader *shader)
{
   if (model_shader_uses(shader, MODEL_OP_BARRIER) ||
       model_program_reads(shader->program, MODEL_SPECIAL(1, WORKGROUP_LOCAL_POINTER))) {
      model_trap(ctx, "merged-workgroups",
                 "workgroups may merge, but the shader uses a barrier or workgroup storage");
   }
   if (model_shader_uses(shader, MODEL_OP_WMASK) || model_shader_uses(shader, MODEL_OP_CLPER_I32))
      model_trap(ctx, "merged-workgroups",
                 "workgroups may merge, but the shader looks across lanes");
}

/* Until each warp has ended or is at a barrier. */
static void
take_turns(struct model_context *ctx, struct model_warp *warps, unsigned count)
{
   struct model_warp *runnable[MAX_WARPS];
   for (unsigned w = 0; w < count; w++)
      runnable[w] = &warps[w];

   while (count > 0) {
      const uint32_t random = model_random(ctx);
      const unsigned chosen = (random >> 16) * count >> 16;
      model_warp_advance(runnable[chosen], 1 + random % LONGEST_TURN);
      if (!runnable[chosen]->active)
         runnable[chosen] = runnable[--count];
   }
}

void
model_workgroup_run(struct model_context *ctx, const struct model_shader *shader,
                    const uint32_t size[3], const uint32_t id[3], bool may_merge)
{
   if (may_merge)
      check_merging(ctx, shader);

   struct model_warp *warps = warps_of_worker[ctx->worker];
   const unsigned threads = size[0] * size[1] * size[2];
   const unsigned count = DIV_ROUND_UP(threads, MODEL_LANES);
   uint8_t *shared = claim_shared(ctx, shader);

   uint32_t local[3] = {0};
   for (unsigned w = 0; w < count; w++) {
      model_warp_init(&warps[w], ctx, shader,
                      BITFIELD_MASK(MIN2(threads - w * MODEL_LANES, MODEL_LANES)));
      model_warp_take_slot(&warps[w], w);
      warps[w].shared = shared;
      preload_ids(&warps[w], size, id, local);
   }

   /* A barrier does not wait for threads that have ended. */
   for (bool running = true; running;) {
      take_turns(ctx, warps, count);
      running = false;
      bool some_have_ended = false;
      for (unsigned w = 0; w < count; w++) {
         model_warp_pass_barrier(&warps[w]);
         running |= warps[w].active != 0;
         some_have_ended |= warps[w].active == 0;
      }
      if (running && some_have_ended)
         model_ledger_use("shader/barrier-after-exit");
   }
}
