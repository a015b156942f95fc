/* SPDX-License-Identifier: MIT */
/*
 * Sorts the leaves by their Morton codes. In Mesa's sort each workgroup spins until those before it
 * have counted their keys. Nothing says that a G57 runs the one while the other spins, and no time
 * could be put on that loop. So here each digit takes three jobs, and no workgroup waits.
 */

#include "src/vulkan/rays/sort.h"

#include "src/vulkan/rays/builder.h"

static_assert(VALK_SORT_LANES == G57_WARP_SIZE, "a block's workgroup is one warp");
static_assert(VALK_SORT_KEY_BITS / VALK_SORT_DIGIT_BITS % 2 == 0,
              "the passes end where they began");

/* See sort.glsl. */
struct arguments {
   uint32_t to, from, counters, count, blocks, shift;
};

uint32_t
valk_sort_counters_B(uint32_t count)
{
   const uint32_t rows = valk_sorts_in_place(count) ? DIV_ROUND_UP(count, VALK_SORT_BLOCK) + 1 : 0;
   return rows * VALK_SORT_DIGITS * sizeof(uint32_t);
}

static void
sort_by_digit(struct valk_cmd_buffer *cmd, struct arguments pass)
{
   VALK_RUN_KERNEL(cmd, VALK_KERNEL_SORT_COUNT, pass.blocks * VALK_SORT_LANES, pass);
   cmd->barriers |= VALK_BARRIER_JOB;
   VALK_RUN_KERNEL(cmd, VALK_KERNEL_SORT_SUM, VALK_SORT_DIGITS, pass);
   cmd->barriers |= VALK_BARRIER_JOB;
   VALK_RUN_KERNEL(cmd, VALK_KERNEL_SORT_SCATTER, pass.blocks * VALK_SORT_LANES, pass);
   cmd->barriers |= VALK_BARRIER_JOB;
}

void
valk_cmd_sort(struct valk_cmd_buffer *cmd, uint32_t sorted, uint32_t other, uint32_t counters,
              uint32_t count)
{
   assert(sorted == other + count * VALK_SORT_PAIR_B);
   struct arguments pass = {sorted, other, counters, count, DIV_ROUND_UP(count, VALK_SORT_BLOCK)};
   if (!valk_sorts_in_place(count)) {
      VALK_RUN_KERNEL(cmd, VALK_KERNEL_SORT_FEW, count, pass);
      return;
   }

   for (; pass.shift < VALK_SORT_KEY_BITS; pass.shift += VALK_SORT_DIGIT_BITS) {
      pass.from = pass.to;
      pass.to = pass.from == sorted ? other : sorted;
      sort_by_digit(cmd, pass);
   }
}
