/* SPDX-License-Identifier: MIT */

#include "tests/backend/fixture.h"

static const struct change orders[] = {
   {"a load rises with its address",
    "%0 = CLZ.u32 u0; %1 = CLZ.u32 u1; %2 = LD_BUFFER.i32 %1 u2; STORE.i64 %0 %2 u0 u1",
    "%1 = CLZ.u32 u1; %2 = LD_BUFFER.i32 %1 u2; %0 = CLZ.u32 u0; STORE.i64 %0 %2 u0 u1"},
   {"a load stays below a store", "STORE.i32 u2 u0 u1; %0 = LOAD.i32 u0 u1; STORE.i32 %0 u0 u1"},
   {"a load stays below a fence", "FENCE; %0 = LOAD.i32 u0 u1; STORE.i32 %0 u0 u1"},
   {"preloads stay first", "%0 = PRELOAD r60; %1 = LD_BUFFER.i32 u0 u1; STORE.i64 %0 %1 u0 u1"},
   {"a branch stays last",
    "block 0 -> 1 -> 2; %0 = CLZ.u32 u0; %1 = LOAD.i32 u0 u1; BRANCHZ %0; "
    "block 1 -> 3; STORE.i32 %1 u0 u1; block 2 -> 3; block 3",
    "block 0 -> 1 -> 2; %1 = LOAD.i32 u0 u1; %0 = CLZ.u32 u0; BRANCHZ %0; block 1 -> 3; "
    "STORE.i32 %1 u0 u1; block 2 -> 3; block 3"},
   {"a loop's phi is read afterwards through one at the exit",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %1; BRANCHZ %0; block 2 -> 4; "
    "block 3 -> 1; %1 = CLZ.u32 %0; block 4; STORE.i32 %0 u0 u1",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %1; BRANCHZ %0; block 2 -> 4; "
    "block 3 -> 1; %1 = CLZ.u32 %0; block 4; %2 = PHI %0; STORE.i32 %2 u0 u1"},
   {"an invariant leaves its loop, once",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %3; %1 = CLZ.u32 u1; BRANCHZ %1; block 2 -> 4; "
    "block 3 -> 1; %2 = CLZ.u32 u1; %3 = IADD.u32 %0 %2; STORE.i32 %3 u0 u1; block 4",
    "block 0 -> 1; %4 = CLZ.u32 u1; block 1 -> 2 -> 3; %0 = PHI u0 %3; BRANCHZ %4; block 2 -> 4; "
    "block 3 -> 1; %3 = IADD.u32 %0 %4; STORE.i32 %3 u0 u1; block 4"},
   {"a loop shares the invariants of the one before it",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = CLZ.u32 u1; BRANCHZ %0; block 2 -> 4; block 3 -> 1; "
    "block 4 -> 5; block 5 -> 6 -> 7; %1 = CLZ.u32 u1; BRANCHZ %1; block 6 -> 8; block 7 -> 5; "
    "block 8",
    "block 0 -> 1; %2 = CLZ.u32 u1; block 1 -> 2 -> 3; BRANCHZ %2; block 2 -> 4; block 3 -> 1; "
    "block 4 -> 5; block 5 -> 6 -> 7; BRANCHZ %2; block 6 -> 8; block 7 -> 5; block 8"},
   {"a load stays in its loop",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = LOAD.i32 u0 u1; BRANCHZ %0; block 2 -> 4; "
    "block 3 -> 1; block 4"},
};

TEST_EACH(scheduling, orders)
{
   struct vh_shader *shader = parse_shader(row->before, false);
   vh_schedule(shader);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   check_change(shader, false, row);
}

/* Makes `count` values at once from a preload, and only then sums them. */
static struct vh_shader *
parse_wide_sum(const char *op, unsigned count)
{
   char *text = begin_text("%0 = PRELOAD r60;");
   for (unsigned i = 1; i <= count; i++)
      ralloc_asprintf_append(&text, "%%%u = %s %%0 u%u;", i, op, i);
   for (unsigned i = 1; i <= count; i++)
      ralloc_asprintf_append(&text, "%%%u = IADD.u32 %%%u %%%u;", count + i, count + i - 1, i);
   ralloc_asprintf_append(&text, "STORE.i32 %%%u u0 u1", 2 * count);
   return parse_shader(text, false);
}

TEST(a_crowded_block_is_reordered_to_need_few_registers)
{
   struct vh_shader *shader = parse_wide_sum("IMUL.i32", 50);
   CHECK_EQ(vh_find_intervals(shader).most_needed, 50);
   vh_schedule(shader);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   CHECK(vh_find_intervals(shader).most_needed <= 4);
}

TEST(loads_rise_only_within_half_the_registers)
{
   struct vh_shader *shader = parse_wide_sum("LD_BUFFER.i32", 50);
   vh_schedule(shader);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   const uint32_t needed = vh_find_intervals(shader).most_needed;
   CHECK_MSG(needed > 4 && needed <= 32, "it needs %u registers", needed);
}

TEST(invariants_leave_a_loop_only_within_half_the_registers)
{
   char *text = begin_text("block 0 -> 1; %0 = PRELOAD r60; block 1 -> 2 -> 3;");
   for (unsigned i = 1; i <= 50; i++)
      ralloc_asprintf_append(&text, "%%%u = IMUL.i32 %%0 u%u; STORE.i32 %%%u u0 u1;", i, i, i);
   ralloc_strcat(&text, "BRANCHZ u0; block 2 -> 4; block 3 -> 1; block 4");

   struct vh_shader *shader = parse_shader(text, false);
   vh_schedule(shader);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   const uint32_t needed = vh_find_intervals(shader).most_needed;
   CHECK_MSG(needed > 24 && needed <= 32, "it needs %u registers", needed);
}
