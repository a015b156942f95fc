/* SPDX-License-Identifier: MIT */
/* Each checker against programs that are broken on purpose, most by one changed instruction. */

#include "tests/backend/fixture.h"

static void
check_caught(struct vh_fault fault, const char *condition)
{
   CHECK_MSG(fault.condition != NULL, "the checker finds nothing");
   CHECK_CONTAINS(fault.condition, condition);
}

#define DIAMOND(first, second, join) \
   "block 0 -> 1 -> 2; BRANCHZ u0; block 1 -> 3;" first "; block 2 -> 3;" second "; block 3;" join

static const struct {
   const char *name, *text, *condition;
} broken_ir[] = {
   {"a use before its definition", "%0 = CLZ.u32 %1; %1 = CLZ.u32 u0", "dominates"},
   {"a use after one side's definition", DIAMOND("%0 = CLZ.u32 u0", "", "%1 = CLZ.u32 %0"),
    "dominates"},
   {"a phi's sources swapped", DIAMOND("%0 = CLZ.u32 u0", "", "%1 = PHI u0 %0"), "dominates"},
   {"a phi with too few sources", DIAMOND("", "", "%0 = PHI u0"), "for each predecessor"},
   {"a late phi", DIAMOND("", "", "%0 = CLZ.u32 u0; %1 = PHI u0 u1"), "phis come first"},
   {"a late preload", "%0 = CLZ.u32 u0; %1 = PRELOAD r60", "preloads start"},
   {"two definitions", "%0 = CLZ.u32 u0; %0 = CLZ.u32 u1", "one definition"},
   {"a critical edge", "block 0 -> 1 -> 2; BRANCHZ u0; block 1 -> 2; block 2", "only way into"},
   {"a fork with no branch", "block 0 -> 1 -> 2; block 1; block 2", "ends in a branch"},
   {"a missing source", "%0 = IADD.u32 u0", "sources of its opcode"},
   {"a second result", "%0 %1 = CLZ.u32 u0", "results of its opcode"},
   {"a swizzle", "%0 = FADD.f32 u0.b1 u1", "its swizzle"},
   {"a modifier", "%0 = IADD.u32 u0.neg u1", "its modifiers"},
   {"a staged half", "STORE.i32 u0.h1 u0 u1", "whole words"},
   {"an immediate", "%0 = CLZ.u32 #0x5", "given a place"},
   {"three words", "%0 = FMA.f32 u0 u1 0x0", "at most two"},
   {"two slots", "%0 = FADD.f32 u1 u2", "one slot"},
   {"two pages", "%0 = FADD.f32 u64 0x0", "one page"},
   {"a pair and a third word", "ST_CVT u0 u0 u1 u2", "at most two"},
   {"a lane's number in a message", "%0 = LD_BUFFER.i32 s98 s98", "lane's page"},
};

TEST_EACH(the_ir_checker_finds, broken_ir)
{
   check_caught(vh_check_ir(parse_shader(row->text, false), VH_LEGAL), row->condition);
}

struct damage {
   const char *name, *text, *old, *new, *condition;
};

#define GROUPS "%0 = PRELOAD r60; %1 = CLZ.u32 %0; %2 = LOAD.i32 %0 #0x0; STORE.i96 %1 %1 %2 u0 u1"
#define JOIN   DIAMOND("%0 = CLZ.u32 u0", "", "%1 = PHI %0 #0x5; STORE.i32 %1 u0 u1")
#define SWAP_LOOP \
   "block 0 -> 1; block 1 -> 2 -> 3; %0 = PHI u0 %1; %1 = PHI u1 %0; BRANCHZ %0; block 2 -> 4; block 3 -> 1; block 4"

/* Sixteen values fill the smallest file. */
#define SIXTEEN \
   "%0 %1 %2 %3 = LOAD.i128 u0 u1; %4 %5 %6 %7 = LOAD.i128 u2 u3; %8 %9 %10 %11 = LOAD.i128 u4 u5; %12 %13 %14 %15 = LOAD.i128 u6 u7;"
#define SPILL \
   SIXTEEN    \
   "%16 = LOAD.i32 u8 u9; STORE.i32 %16 u8 u9; STORE.i128 %0 %1 %2 %3 u0 u1; STORE.i128 %4 %5 %6 %7 u2 u3; STORE.i128 %8 %9 %10 %11 u4 u5; STORE.i128 %12 %13 %14 %15 u6 u7"
#define FULL_SWAP \
   SIXTEEN        \
   "STORE.i128 %1 %0 %2 %3 u0 u1; STORE.i128 %4 %5 %6 %7 u2 u3; STORE.i128 %8 %9 %10 %11 u4 u5; STORE.i128 %12 %13 %14 %15 u6 u7"

static const struct damage broken_allocations[] = {
   {"a lost copy", GROUPS, "r49 = MOV.i32 r48", "", "has been written"},
   {"a copy of the wrong register", GROUPS, "r49 = MOV.i32 r48", "r49 = MOV.i32 r60",
    "one word at a time"},
   {"an overwritten value", GROUPS, "r48 = CLZ.u32 r60", "r60 = CLZ.u32 r60", "what is read there"},
   {"a changed opcode", GROUPS, "r48 = CLZ.u32 r60", "r48 = MOV.i32 r60", "only its registers"},
   {"a lost instruction", GROUPS, "STORE.i96 r48 r49 r50 u0 u1", "", "in its turn"},
   {"a register that the thread lacks", GROUPS, "r48 = CLZ.u32 r60", "r20 = CLZ.u32 r60",
    "has the registers"},
   {"an odd row", GROUPS, "STORE.i96 r48 r49 r50 u0 u1", "STORE.i96 r49 r50 r51 u0 u1", "even"},
   {"a broken row", GROUPS, "STORE.i96 r48 r49 r50 u0 u1", "STORE.i96 r48 r48 r50 u0 u1",
    "neighbouring"},
   {"a phi's wrong immediate", JOIN, "r63 = IADD_IMM.i32 0x0 constant=5",
    "r63 = IADD_IMM.i32 0x0 constant=6", "what is read there"},
   {"a cycle that loses a value on the back edge", SWAP_LOOP, "r63 = MOV.i32 r48",
    "r63 = MOV.i32 r62", "one word at a time"},
   {"two thirds of a swap", FULL_SWAP, "r49 = LSHIFT_XOR.i32 r48 0x0.b0 r49", "", "make a swap"},
   {"a lost spill", SPILL, "STORE.i32 r63 s34 s35 memory_access=3", "", "has been written"},
   {"a fill from outside the spills", SPILL, "r63 = LOAD.i32 s34 s35 unsigned=1",
    "r63 = LOAD.i32 s34 s35 offset=4", "within the spill area"},
};

TEST_EACH(the_allocation_checker_finds, broken_allocations)
{
   struct vh_shader *shader = parse_shader(row->text, false);
   vh_allocate(shader, true);
   check_sound(vh_check_allocation(shader));
   replace_instr(shader, true, row->old, row->new);
   check_caught(vh_check_allocation(shader), row->condition);
}

static struct vh_shader *
finish_and_damage(const struct damage *damage)
{
   struct vh_shader *shader = finish_code(damage->text, MESA_SHADER_FRAGMENT, false);
   replace_instr(shader, true, damage->old, damage->new);
   return shader;
}

#define SIDES DIAMOND("r1 = CLZ.u32 u1", "r1 = CLZ.u32 u2", "r2 = CLZ.u32 r1")

static const struct damage broken_flows[] = {
   {"lanes that part", SIDES, "BRANCHZ u0 .reconverge", "BRANCHZ u0", "reconverges"},
   {"lanes that meet", SIDES, "r1 = CLZ.u32 u2 .reconverge", "r1 = CLZ.u32 u2", "reconverges"},
   {"a branch turned round", SIDES, "BRANCHZ u0 .reconverge", "BRANCHZ u0 eq=1 .reconverge",
    "leads where"},
   {"a lost jump", SIDES, "BRANCHZ 0x0 eq=1 .reconverge", "NOP .reconverge", "has a target"},
   {"no end", SIDES, "r2 = CLZ.u32 ^r1 .end", "r2 = CLZ.u32 ^r1", "shader ends"},
};

TEST_EACH(the_flow_checker_finds, broken_flows)
{
   check_caught(vh_check_flow(finish_and_damage(row)), row->condition);
}

#define LOAD_THEN(next) \
   "r0 = LOAD.i32 u0 u1;" next, "r0 = LOAD.i32 u0 u1 .wait0", "r0 = LOAD.i32 u0 u1 .wait12"
#define LOOP \
   "block 0 -> 1; block 1 -> 2 -> 3; r1 = IADD.u32 r0 r2; r0 = LOAD.i32 u0 u1; BRANCHZ r1; block 2 -> 4; block 3 -> 1; block 4"
#define BLENDING "r60 = ATEST r60 r3 s10; BLEND r0 r1 r2 r3 s16 s17 r60"

static const struct damage hazards[] = {
   {"an early read", LOAD_THEN("r1 = CLZ.u32 r0"), "result is waited for"},
   {"an early write", LOAD_THEN("r0 = CLZ.u32 u0"), "result is waited for"},
   {"an early store", LOAD_THEN("STORE.i32 r1 u0 u1"), "earlier loads"},
   {"an early barrier", LOAD_THEN("BARRIER slot=7"), "a barrier"},
   {"an early load", "STORE.i32 r1 u0 u1; r0 = LOAD.i32 u0 u1", "STORE.i32 r1 u0 u1 .wait0",
    "STORE.i32 r1 u0 u1", "earlier stores"},
   {"an early read in the next turn", LOOP, "NOP .wait0", "", "result is waited for"},
   {"a last use that the next turn belies", LOOP, "r1 = IADD.u32 ^r0 r2 .discard",
    "r1 = IADD.u32 ^r0 ^r2", "after its last use"},
   {"a last use of a pair with a live half", "r0 = LOAD.i32 r2 r3; r1 = CLZ.u32 r3",
    "r0 = LOAD.i32 r2 r3 .discard", "r0 = LOAD.i32 ^r2 r3", "after its last use"},
   {"a last use of a staging word", "STORE.i32 r0 u0 u1; r1 = CLZ.u32 r0", "r1 = CLZ.u32 r0 .end",
    "r1 = CLZ.u32 ^r0 .end", "no staging word"},
   {"early tests", BLENDING, "NOP .wait0126", "NOP .wait012", "the tests wait"},
   {"early blending", BLENDING, "r60 = ATEST ^r60 r3 s10 .wait", "r60 = ATEST r60 r3 s10 .wait0126",
    "the tile waits"},
   {"two varyings at once", "r0 = LD_VAR_BUF_IMM.f32 r61; r1 = LD_VAR_BUF_IMM.f32 r61",
    "r0 = LD_VAR_BUF_IMM.f32 r61 .wait0", "r0 = LD_VAR_BUF_IMM.f32 r61", "varying load waits"},
   {"a derivative of a skipped texture",
    "r0 = TEX_SINGLE r2 u0 u1; r1 = CLZ.u32 r0; r2 = CLPER.i32 r1 0x0.b0",
    "r0 = TEX_SINGLE r2 u0 u1 .wait0", "r0 = TEX_SINGLE r2 u0 u1 skip=1 .wait0", "helpers skip"},
   {"helpers that end early", "r1 = CLZ.u32 u0; r2 = CLPER.i32 r1 0x0.b0", "r1 = CLZ.u32 u0",
    "r1 = CLZ.u32 u0 .discard", "helpers last"},
};

TEST_EACH(the_hazard_checker_finds, hazards)
{
   check_caught(vh_check_hazards(finish_and_damage(row)), row->condition);
}
