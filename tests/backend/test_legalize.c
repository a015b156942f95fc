/* SPDX-License-Identifier: MIT */

#include "tests/backend/fixture.h"

#define POOL_START 10

static const struct change roomy[] = {
   {"one slot", "%0 = FADD.f32 u2 u3"},
   {"two slots", "%0 = FADD.f32 u1 u2", "%1 = MOV.i32 u2; %0 = FADD.f32 u1 %1"},
   {"three words", "%0 = FMA.f32 u0 u1 #0x3f800000",
    "%1 = MOV.i32 0x3f800000; %0 = FMA.f32 u0 u1 %1"},
   {"a constant beside the second page", "%0 = IMUL.i32 u64 #0x0",
    "%1 = MOV.i32 0x0; %0 = IMUL.i32 u64 %1"},
   {"a uniform and a special value", "%0 = IADD.u32 u0 s34",
    "%1 = MOV.i32 u0; %0 = IADD.u32 %1 s34"},
   {"a lane's number in a message", "%0 = LD_BUFFER.i32 s98 u0",
    "%1 = MOV.i32 s98; %0 = LD_BUFFER.i32 %1 u0"},
   {"the most used word is copied, once", "%0 = FADD.f32 u0 u2; %1 = FADD.f32 u4 u0",
    "%2 = MOV.i32 u0; %0 = FADD.f32 %2 u2; %1 = FADD.f32 u4 %2"},
   {"a negated constant", "%0 = FMIN.f32 u0 #0xbf800000", "%0 = FMIN.f32 u0 0x3f800000.neg"},
   {"a half that widens", "%0 = FMIN.f32 u0 #0x437f0000", "%0 = FMIN.f32 u0 0x5c005bf8.h0"},
   {"a byte that widens", "%0 = IMUL.i32 u0 #0x7", "%0 = IMUL.i32 u0 0x7060504.b3"},
   {"an addition holds any word", "%0 = IADD.u32 #0x12345 u0",
    "%0 = IADD_IMM.i32 u0 constant=0x12345"},
   {"an addition that clamps does not", "%0 = FADD.f32 u0 #0x12345 clamp=3",
    "%1 = IADD_IMM.i32 0x0 constant=0x12345; %0 = FADD.f32 u0 %1 clamp=3"},
   {"the pool has each word once", "%0 = CLZ.u32 #0x12345; %1 = IMUL.i32 %0 #0x12345",
    "%0 = CLZ.u32 u10; %1 = IMUL.i32 %0 u10"},
   {"an address in the pool", "%0 = LOAD.i32 #0x12345 #0x0", "%0 = LOAD.i32 u10 u11"},
   {"staging words are left", "STORE.i64 #0x5 u7 u0 u1"},
};

static const struct change poolless[] = {
   {"an immediate is copied", "%0 = CLZ.u32 #0x12345",
    "%1 = IADD_IMM.i32 0x0 constant=0x12345; %0 = CLZ.u32 %1"},
   {"a copy ends with its block",
    "block 0 -> 1; %0 = CLZ.u32 #0x12345; block 1; %1 = CLZ.u32 #0x12345",
    "block 0 -> 1; %2 = IADD_IMM.i32 0x0 constant=0x12345; %0 = CLZ.u32 %2; block 1; "
    "%3 = IADD_IMM.i32 0x0 constant=0x12345; %1 = CLZ.u32 %3"},
};

static void
check_legalized(const struct change *change, uint32_t capacity)
{
   struct vh_shader *shader = parse_shader(change->before, false);
   struct valk_constant_pool pool = {POOL_START, capacity};
   vh_legalize(shader, &pool);
   check_sound(vh_check_ir(shader, VH_LEGAL));
   check_change(shader, false, change);
   CHECK(pool.count == 0 || pool.words[0] == 0x12345);
}

TEST_EACH(legalising, roomy)
{
   check_legalized(row, VALK_MOST_POOLED_WORDS);
}

TEST_EACH(legalising_with_a_full_pool, poolless)
{
   check_legalized(row, 0);
}
