/* SPDX-License-Identifier: MIT */
/* Layout, last uses, waits and the end of the helpers. */

#include "tests/backend/fixture.h"

static const struct change kernels[] = {
   {"a wait comes as late as it can", "r0 = LOAD.i32 u0 u1; r1 = CLZ.u32 r2; r1 = IADD.u32 r0 r1",
    "r0 = LOAD.i32 u0 u1; r1 = CLZ.u32 ^r2 .wait0; r1 = IADD.u32 ^r0 ^r1 .end"},
   {"a result is not overwritten early", "r0 = LOAD.i32 u0 u1; r0 = CLZ.u32 u0",
    "r0 = LOAD.i32 u0 u1 .wait0; r0 = CLZ.u32 u0 .end"},
   {"loads overlap", "r0 = LOAD.i32 u0 u1; r1 = LOAD.i32 u2 u3; r2 = CLZ.u32 r0; r3 = CLZ.u32 r1",
    "r0 = LOAD.i32 u0 u1; r1 = LOAD.i32 u2 u3 slot=1 .wait0; r2 = CLZ.u32 ^r0 .wait1; "
    "r3 = CLZ.u32 ^r1 .end"},
   {"a store is ordered both ways", "r0 = LOAD.i32 u0 u1; STORE.i32 r1 u0 u1; r2 = LOAD.i32 u0 u1",
    "r0 = LOAD.i32 u0 u1 .wait0; STORE.i32 r1 u0 u1 .wait0; r2 = LOAD.i32 u0 u1 .end"},
   {"a uniform buffer is not", "STORE.i32 r1 u0 u1; r2 = LD_BUFFER.i32 u0 u1",
    "STORE.i32 r1 u0 u1; r2 = LD_BUFFER.i32 u0 u1 slot=1 .end"},
   {"a fence parts loads", "r0 = LOAD.i32 u0 u1; FENCE; r1 = LOAD.i32 u0 u1",
    "r0 = LOAD.i32 u0 u1 .wait0; r1 = LOAD.i32 u0 u1 .end"},
   {"a barrier drains everything", "r0 = LD_BUFFER.i32 u0 u1; BARRIER slot=7",
    "r0 = LD_BUFFER.i32 u0 u1 .wait0; BARRIER slot=7 .wait; NOP .end"},
   {"a staging word keeps no mark", "STORE.i32 r0 u0 u1; r1 = IADD.u32 r0 r2",
    "STORE.i32 r0 u0 u1; r1 = IADD.u32 r0 ^r2 .end"},
   {"a pair with a live half keeps none", "r0 = LOAD.i32 r2 r3; r1 = CLZ.u32 r3",
    "r0 = LOAD.i32 r2 r3; r1 = CLZ.u32 ^r3 .end"},
   {"an empty side is passed over",
    "block 0 -> 1 -> 2; BRANCHZ r0 eq=1; block 1 -> 3; r1 = CLZ.u32 r0; block 2 -> 3; "
    "block 3; r2 = CLZ.u32 r1",
    "block 0 -> 1 -> 2; BRANCHZ r0 eq=1 .reconverge; block 1 -> 2; "
    "r1 = CLZ.u32 ^r0 .reconverge; block 2; r2 = CLZ.u32 ^r1 .end"},
   {"an empty first side turns the branch round",
    "block 0 -> 1 -> 2; BRANCHZ r0 eq=1; block 1 -> 3; block 2 -> 3; r1 = CLZ.u32 r0; "
    "block 3; r2 = CLZ.u32 r1",
    "block 0 -> 1 -> 2; BRANCHZ r0 .reconverge; block 1 -> 2; r1 = CLZ.u32 ^r0 .reconverge; "
    "block 2; r2 = CLZ.u32 ^r1 .end"},
   {"one side's message is waited for after the join",
    "block 0 -> 1 -> 2; BRANCHZ r0; block 1 -> 3; r1 = LOAD.i32 u0 u1; block 2 -> 3; "
    "r1 = CLZ.u32 u0; block 3; r2 = CLZ.u32 r1",
    "block 0 -> 1 -> 2; BRANCHZ ^r0 .reconverge; block 1 -> 3; r1 = LOAD.i32 u0 u1; "
    "BRANCHZ 0x0 eq=1 .reconverge; block 2 -> 3; r1 = CLZ.u32 u0 .reconverge; block 3; "
    "NOP .wait0; r2 = CLZ.u32 ^r1 .end"},
   {"lanes meet after an inner loop before the outer one goes round",
    "block 0 -> 1; block 1 -> 2 -> 3; BRANCHZ r0; block 2 -> 8; block 3 -> 4; block 4 -> 5 -> 6; "
    "BRANCHZ r1; block 5 -> 7; block 6 -> 4; block 7 -> 1; block 8",
    "block 0 -> 1; NOP .reconverge; block 1 -> 2 -> 4; BRANCHZ r0 eq=1 .reconverge; "
    "block 2 -> 3 -> 2; BRANCHZ r1 .reconverge; block 3 -> 1; BRANCHZ 0x0 eq=1 .reconverge; "
    "block 4; NOP .end"},
   {"a message and a live register go round a loop",
    "block 0 -> 1; block 1 -> 2 -> 3; r1 = IADD.u32 r0 r2; r0 = LOAD.i32 u0 u1; BRANCHZ r1; "
    "block 2 -> 4; block 3 -> 1; block 4",
    "block 0 -> 1; NOP .reconverge; block 1 -> 2 -> 1; NOP .wait0; r1 = IADD.u32 ^r0 r2; "
    "r0 = LOAD.i32 u0 u1; BRANCHZ ^r1 .reconverge; block 2; NOP .end"},
};

static const struct change fragments[] = {
   {"tests and blending wait for earlier fragments",
    "r60 = ATEST r60 r3 s10; BLEND r0 r1 r2 r3 s16 s17 r60",
    "NOP .wait0126; r60 = ATEST ^r60 r3 s10 .wait; BLEND r0 r1 r2 r3 s16 s17 r60 .end"},
   {"varyings do not overlap", "r0 = LD_VAR_BUF_IMM.f32 r61; r1 = LD_VAR_BUF_IMM.f32 r61",
    "r0 = LD_VAR_BUF_IMM.f32 r61 .wait0; r1 = LD_VAR_BUF_IMM.f32 ^r61 .end"},
   {"helpers end after the last derivative",
    "r1 = CLZ.u32 r0; r2 = CLPER.i32 r1 0x0.b0; r3 = CLZ.u32 r2",
    "r1 = CLZ.u32 ^r0; r2 = CLPER.i32 ^r1 0x0.b0 .discard; r3 = CLZ.u32 ^r2 .end"},
   {"helpers outlast a loop that needs them",
    "block 0 -> 1; block 1 -> 2 -> 3; r0 = CLPER.i32 r0 0x0.b0; r1 = CLZ.u32 r0; BRANCHZ r1; "
    "block 2 -> 4; block 3 -> 1; block 4; r2 = CLZ.u32 r1; r3 = CLZ.u32 r2",
    "block 0 -> 1; NOP .reconverge; block 1 -> 2 -> 1; r0 = CLPER.i32 ^r0 0x0.b0; "
    "r1 = CLZ.u32 r0; BRANCHZ r1 .reconverge; block 2; r2 = CLZ.u32 ^r1 .discard; "
    "r3 = CLZ.u32 ^r2 .end"},
};

static const struct change cautious[] = {
   {"every message", "r0 = LD_BUFFER.i32 u0 u1; r1 = LD_BUFFER.i32 u0 u1; r2 = CLZ.u32 u0",
    "r0 = LD_BUFFER.i32 u0 u1 .wait0; r1 = LD_BUFFER.i32 u0 u1 .wait0; "
    "r2 = CLZ.u32 u0 .end"},
};

TEST_EACH(in_a_kernel, kernels)
{
   check_change(finish_code(row->before, MESA_SHADER_COMPUTE, false), true, row);
}

TEST_EACH(in_a_fragment_shader, fragments)
{
   check_change(finish_code(row->before, MESA_SHADER_FRAGMENT, false), true, row);
}

TEST_EACH(the_debug_flag_waits_for, cautious)
{
   check_change(finish_code(row->before, MESA_SHADER_COMPUTE, true), true, row);
}
