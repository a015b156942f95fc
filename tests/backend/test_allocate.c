/* SPDX-License-Identifier: MIT */
/* The checker says that an allocation is right. These say how much it may cost. */

#include "tests/backend/fixture.h"

static struct vh_shader *
allocate(const char *text, bool forces_spills)
{
   struct vh_shader *shader = parse_shader(text, false);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   vh_allocate(shader, forces_spills);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   check_sound(vh_check_allocation(shader));
   return shader;
}

/* Of those that the allocator added. */
static unsigned
count_added(const struct vh_block *block, enum vh_op op)
{
   unsigned count = 0;
   vh_foreach_instr(instr, &block->code)
      count += instr->origin == NULL && instr->op == op;
   return count;
}

static const struct change placements[] = {
   {"a group is made in place", "%0 = CLZ.u32 u0; %1 = CLZ.u32 u1; STORE.i64 %1 %0 u0 u1",
    "r1 = CLZ.u32 u0; r0 = CLZ.u32 u1; STORE.i64 r0 r1 u0 u1"},
   {"a word twice in a group is copied", "%0 = CLZ.u32 u0; STORE.i64 %0 %0 u0 u1",
    "r0 = CLZ.u32 u0; r1 = MOV.i32 r0; STORE.i64 r0 r1 u0 u1"},
   {"an immediate stays for the next group",
    "%0 = PRELOAD r60; %1 = LOAD.i32 %0 #0x0; STORE.i32 %1 %0 #0x0",
    "r61 = IADD_IMM.i32 0x0; r63 = LOAD.i32 r60 r61; STORE.i32 r63 r60 r61"},
   {"an atomic's data makes way for its result",
    "%0 = PRELOAD r60; %1 = ATOM_RETURN.i32 %0 u0 u1; STORE.i32 %0 u0 u1",
    "r63 = MOV.i32 r60; r60 = ATOM_RETURN.i32 r60 u0 u1; STORE.i32 r63 u0 u1"},
   {"the coverage goes to r60", "%0 = PRELOAD r61; %1 = ATEST %0 u0 0x0",
    "r60 = MOV.i32 r61; r60 = ATEST r60 u0 0x0"},
   {"a phi shares its sources' register",
    "block 0 -> 1 -> 2; BRANCHZ u0; block 1 -> 3; %0 = CLZ.u32 u0; block 2 -> 3; "
    "block 3; %1 = PHI %0 #0x5; STORE.i32 %1 u0 u1",
    "block 0 -> 1 -> 2; BRANCHZ u0; block 1 -> 3; r63 = CLZ.u32 u0; block 2 -> 3; "
    "r63 = IADD_IMM.i32 0x0 constant=5; block 3; STORE.i32 r63 u0 u1"},
   {"a counter needs no copy",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %1; %1 = CLZ.u32 %0; BRANCHZ %1; "
    "block 2 -> 4; block 3 -> 1; block 4",
    "block 0 -> 1; r63 = MOV.i32 u0; block 1 -> 2 -> 3; r63 = CLZ.u32 r63; BRANCHZ r63; "
    "block 2 -> 4; block 3 -> 1; block 4"},
   {"a sum keeps its register through the turn",
    "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %2; %1 = CLZ.u32 %0; %2 = CLZ.u32 %1; "
    "BRANCHZ %2; block 2 -> 4; block 3 -> 1; block 4",
    "block 0 -> 1; r63 = MOV.i32 u0; block 1 -> 2 -> 3; r63 = CLZ.u32 r63; r63 = CLZ.u32 r63; "
    "BRANCHZ r63; block 2 -> 4; block 3 -> 1; block 4"},
};

TEST_EACH(allocating, placements)
{
   check_change(allocate(row->before, false), true, row);
}

static void
append_each(char **text, unsigned first, unsigned count, const char *before, const char *after)
{
   for (unsigned value = first; value < first + count; value++)
      ralloc_asprintf_append(text, "%s%%%u%s;", before, value, after);
}

#define LOADED(text, first, count) append_each(text, first, count, "", " = LOAD.i32 u0 u1")
#define STORED(text, first, count) append_each(text, first, count, "STORE.i32 ", " u0 u1")

static const struct {
   const char *name;
   unsigned values, registers, spills;
} crowds[] = {
   {"32", 32, 32}, {"33", 33, 64}, {"64", 64, 64}, {"65", 65, 64, 1}, {"100", 100, 64, 10}};

TEST_EACH(the_file_fills_up_with_values_alive, crowds)
{
   char *text = begin_text("");
   LOADED(&text, 0, row->values);
   STORED(&text, 0, row->values);
   const struct vh_shader *shader = allocate(text, false);
   CHECK_EQ(util_bitcount64(shader->registers), row->registers);
   CHECK_EQ(shader->spills, row->spills);
   CHECK_EQ(shader->fills, row->spills);
}

TEST(what_can_be_computed_again_is_not_spilled)
{
   char *text = begin_text("");
   append_each(&text, 0, 100, "", " = CLZ.u32 u0");
   STORED(&text, 0, 100);
   const struct vh_shader *shader = allocate(text, false);
   CHECK_EQ(util_bitcount64(shader->registers), 32);
   CHECK_EQ(shader->spills, 0);
}

TEST(a_full_file_makes_room_for_groups)
{
   char *text = begin_text("");
   LOADED(&text, 0, 16);
   ralloc_strcat(&text, "%16 %17 %18 %19 = LOAD.i128 %3 %8; STORE.i128 %19 %1 %1 #0x7 %12 %5;");
   STORED(&text, 0, 20);
   CHECK(allocate(text, true)->spills >= 4);
}

TEST(a_slot_serves_again)
{
   char *text = begin_text("");
   for (unsigned first = 0; first < 60; first += 20) {
      LOADED(&text, first, 20);
      STORED(&text, first, 20);
   }
   const struct vh_shader *shader = allocate(text, true);
   CHECK_EQ(shader->spills, 12);
   CHECK_EQ(shader->spill_size_B, 16);
}

#define BACK_EDGE 3

/* A loop whose phis pass their values round, and which reads `others` from before it. */
static struct vh_shader *
allocate_rotation(unsigned phis, unsigned others, unsigned idle, bool forces_spills)
{
   char *text = begin_text("block 0 -> 1;");
   LOADED(&text, phis, others + idle);
   ralloc_strcat(&text, "block 1 -> 2 -> 3;");
   for (unsigned i = 0; i < phis; i++)
      ralloc_asprintf_append(&text, "%%%u = PHI #%u %%%u;", i, i, (i + 1) % phis);
   STORED(&text, phis, others);
   ralloc_strcat(&text, "BRANCHZ %0; block 2 -> 4; block 3 -> 1; block 4;");
   STORED(&text, 0, phis + others + idle);
   return allocate(text, forces_spills);
}

TEST(a_cycle_goes_through_a_spare_register)
{
   const struct vh_shader *shader = allocate_rotation(3, 0, 0, false);
   CHECK_EQ(count_added(shader->blocks[BACK_EDGE], VH_MOV_I32), 4);
}

TEST(a_cycle_in_a_full_file_is_swapped)
{
   const struct vh_shader *shader = allocate_rotation(3, 29, 0, false);
   CHECK_EQ(util_bitcount64(shader->registers), 32);
   CHECK_EQ(count_added(shader->blocks[BACK_EDGE], VH_LSHIFT_XOR_I32), 6);
}

TEST(a_loop_spills_what_it_does_not_read)
{
   const struct vh_shader *shader = allocate_rotation(4, 6, 20, true);
   CHECK(shader->spills >= 14);
   for (uint32_t b = 1; b <= BACK_EDGE; b++)
      CHECK_EQ(count_added(shader->blocks[b], VH_LOAD_I32) +
                  count_added(shader->blocks[b], VH_STORE_I32),
               0);
}

TEST(more_phis_than_registers_go_through_memory)
{
   CHECK(allocate_rotation(100, 0, 0, false)->fills >= 36 / 4);
}
