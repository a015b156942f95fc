/* SPDX-License-Identifier: MIT */
/* Shuffles, reductions and scans, in full warps and under seeded masks of active lanes. Each lane
 * can work out every other's value, and so the right result, with no subgroup operation.
 */

#include <stdio.h>

#include "tests/vulkan/fixture.h"

#define GROUPS 48

static const char prologue[] =
   "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
   "#extension GL_KHR_shader_subgroup_ballot : require\n"
   "#extension GL_KHR_shader_subgroup_clustered : require\n"
   "#extension GL_KHR_shader_subgroup_quad : require\n"
   "#extension GL_KHR_shader_subgroup_shuffle : require\n"
   "#extension GL_KHR_shader_subgroup_shuffle_relative : require\n"
   "#extension GL_EXT_shader_explicit_arithmetic_types : require\n"
   "#extension GL_EXT_shader_subgroup_extended_types_int8 : require\n"
   "#extension GL_EXT_shader_subgroup_extended_types_int64 : require\n"
   "#extension GL_EXT_shader_subgroup_extended_types_float16 : require\n"
   "#extension GL_EXT_spirv_intrinsics : require\n"
   "#extension GL_ARB_gpu_shader_int64 : require\n"
   "#extension GL_ARB_shader_ballot : require\n"
   "#extension GL_ARB_shader_group_vote : require\n"
   "#define ROTATE spirv_instruction(extensions = [\"SPV_KHR_subgroup_rotate\"],"
   "   capabilities = [6026], id = 4431)\n"
   "THREADS(16) WORDS(0, verdicts)\n"
   "#define lane gl_SubgroupInvocationID\n"
   "#define group gl_WorkGroupID.x\n"
   "uint noise(uint n) { n = (n + 17 * group + 1) * 0x9e3779b1u; return (n ^ n >> 15) * 0x85ebca6bu; }"

   /* Full, a prefix, half full or sparse. */
   "uint some_lanes() {"
   "   uint masks[] = {0xffff, 0xffff >> group / 4, noise(20) >> 16, (noise(20) & noise(21)) >> 16};"
   "   return masks[group % 4];"
   "}"
   "uint mask; bool ok = true;"
   "bool is_active(uint l) { return l < 16 && (mask >> l & 1) != 0; }\n"
   "#define READS(got, source) { T t = got; uint l = source; ok = ok && (!is_active(l) || t == V(l)); }\n"
   "#define FOLDS(got, start, step, wanted) { T t = got, a = T(start);"
   "   for (uint l = 0; l < 16; l++) if (is_active(l) && (wanted)) { T v = V(l); a = step; }"
   "   ok = ok && t == a; }\n"
   "#define ALL_WAYS(op, start, step)"
   "   FOLDS(subgroup##op(x), start, step, true)"
   "   FOLDS(subgroupInclusive##op(x), start, step, l <= lane)"
   "   FOLDS(subgroupExclusive##op(x), start, step, l < lane)"
   "   FOLDS(subgroupClustered##op(x, 2), start, step, l / 2 == lane / 2)"
   "   FOLDS(subgroupClustered##op(x, 8), start, step, l / 8 == lane / 8)\n";

#define SHUFFLES                                                                                 \
   "READS(subgroupShuffle(x, noise(lane) >> 28), noise(lane) >> 28)"                             \
   "READS(subgroupShuffle(x, group % 16), group % 16)"                                           \
   "READS(subgroupShuffle(x, (lane * 5 + 3) % 16), (lane * 5 + 3) % 16)"                         \
   "READS(subgroupShuffle(x, lane | 7), lane | 7)"                                               \
   "READS(subgroupShuffleXor(x, group % 16), lane ^ group % 16)"                                 \
   "READS(subgroupShuffleXor(x, noise(lane) >> 28), lane ^ noise(lane) >> 28)"                   \
   "READS(subgroupShuffleDown(x, group % 5), lane + group % 5)"                                  \
   "for (uint i = 1; i < 16; i *= 3) READS(subgroupShuffleUp(x, i), lane - i)"                   \
   "READS(rotate(3, x, 5), (lane + 5) % 16) READS(rotate(3, x, group), (lane + group) % 16)"     \
   "READS(rotate(3, x, group, 4), lane & 12 | (lane + group) % 4)"                               \
   "READS(subgroupBroadcast(x, 9), 9) READS(subgroupBroadcastFirst(x), findLSB(mask))"           \
   "READS(subgroupQuadBroadcast(x, 2), lane & 12 | 2)"                                           \
   "READS(subgroupQuadBroadcast(x, (lane / 4 + group) % 4), lane & 12 | (lane / 4 + group) % 4)" \
   "READS(subgroupQuadSwapVertical(x), lane ^ 2) READS(subgroupQuadSwapDiagonal(x), lane ^ 3)"

/* V(l) is the value of lane l, and x the lane's own. Floats are whole, so that sums are exact.
 * x goes by way of a zero from memory, or each lane could work out the others' with no shuffle.
 */
static const struct {
   const char *name;
   const char *type, *value, *checks;
} operations[] = {
   {"shuffles_of_words", "uint", "noise(l)", SHUFFLES},
   {"shuffles_of_booleans", "bool", "noise(l) >> 31", SHUFFLES},
   {"shuffles_of_bytes", "u8vec2", "noise(l) >> 24, l", SHUFFLES},
   {"shuffles_of_long_words", "uint64_t", "uint64_t(noise(l)) << 24", SHUFFLES},
   {"words", "uint", "noise(l)", "ALL_WAYS(Add, 0, a + v) ALL_WAYS(Min, ~0u, min(a, v))"},
   {"bytes", "int8_t", "noise(l) >> 24", "ALL_WAYS(Max, -128, max(a, v))"},
   {"long_words", "uint64_t", "noise(l) | 1", "ALL_WAYS(Mul, 1, a * v)"},
   {"floats", "vec2", "noise(l) >> 20, l", "ALL_WAYS(Add, 0, a + v)"},
   {"halves", "float16_t", "noise(l) >> 26", "ALL_WAYS(Add, 0, a + v)"},
   {"the_older_ballots", "uint", "noise(l)",
    "READS(readInvocationARB(x, group % 16), group % 16) READS(readFirstInvocationARB(x), findLSB(mask))"
    "ok = ok && ballotARB(lane > 2) == (mask & ~7) && gl_SubGroupLtMaskARB == (1 << lane) - 1;"},
   {"the_older_votes", "uint", "l",
    "ok = anyInvocationARB(x == 3) == is_active(3) && allInvocationsARB(x < 9) == mask < 512 &&"
    "   allInvocationsEqualARB(x < 8) == (mask < 256 || mask % 256 == 0);"},
   {"every_lane_rounds_alike", "float", "noise(l)",
    "float sum = subgroupAdd(x * float(noise(lane + 1))); ok = sum == subgroupBroadcastFirst(sum);"},
   {"a_mask_that_each_lane_takes_out_of_a_loop", "uint", "noise(l)",
    "uint i = 0, source;"
    "do source = lane ^ ++i; while (atomicAdd(verdicts[ID], 1) < lane % 3);"
    "READS(subgroupShuffle(x, source), lane ^ 1 + lane % 3)"},
};

static void
check(const char *type, const char *value, const char *checks, const char *mask)
{
   char glsl[8192];
   snprintf(
      glsl, sizeof(glsl),
      "%s#define T %s\nT V(uint l) { return T(%s); }"
      "ROTATE T rotate(uint scope, T x, uint by); ROTATE T rotate(uint scope, T x, uint by, uint cluster);"
      "void main() { mask = %s; T x = V(lane + verdicts[ID]);"
      "   if (mask == 0xffff || is_active(lane)) { %s }"
      "   verdicts[ID] = ok ? 77 : 13; }",
      prologue, type, value, mask, checks);

   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *verdicts = gpu_buffer(gpu, 4 * 16 * GROUPS);
   gpu_run(gpu, gpu_glsl(gpu, glsl), GPU_BIND(verdicts), GROUPS);
   for (uint32_t i = 0; i < 16 * GROUPS; i++)
      CHECK_MSG(verdicts->words[i] == 77, "lane %u of warp %u is wrong", i % 16, i / 16);
   gpu_close(gpu);
}

TEST_EACH(in_warps_that_are_known_to_be_full, operations)
{
   check(row->type, row->value, row->checks, "0xffff");
}

TEST_EACH(among_any_lanes, operations)
{
   check(row->type, row->value, row->checks, "some_lanes()");
}
