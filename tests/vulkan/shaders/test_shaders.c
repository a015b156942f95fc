/* SPDX-License-Identifier: MIT */
/* What programs/random_program.py cannot generate: whole-GPU storage, subgroups, variable pointers.
 */

#include <stdio.h>

#include "tests/vulkan/fixture.h"

/* Keeps 160 words alive at once. */
#define SPILLS                                                                                      \
   "#define FIVE(f, v, n) f(v##a, n) f(v##b, n + 1) f(v##c, n + 2) f(v##d, n + 3) f(v##e, n + 4)\n" \
   "#define TEN(f, v, n) FIVE(f, v##a, n) FIVE(f, v##b, n + 5)\n"                                   \
   "#define ALL(f) TEN(f, va, 0) TEN(f, vb, 10) TEN(f, vc, 20) TEN(f, vd, 30)\n"                    \
   "#define NEXT (ID + atomicAdd(counters[ID], 1))\n"                                               \
   "#define KEEP(v, n) uvec4 v = uvec4(NEXT, NEXT, NEXT, NEXT);\n"                                  \
   "#define CHECK(v, n) ok = ok && v == ID + 4 * (n) + uvec4(0, 1, 2, 3);\n"                        \
   "layout(binding = 0) buffer Counters { uint counters[]; };"                                      \
   "bool spill() {"                                                                                 \
   "   bool ok = true;"                                                                             \
   "   ALL(KEEP)"                                                                                   \
   "   for (uint i = 0; i < counters[ID]; i += 100) { ALL(CHECK) }"                                 \
   "   return ok;"                                                                                  \
   "}"

/* Each shader sets `ok` in every invocation, from values that it can also work out directly. */
static const struct {
   const char *name;
   uint32_t threads, groups;
   const char *declarations, *body;
} shaders[] = {
   {"all_of_shared_memory_in_every_workgroup", 512, 24, "shared uint words[8192];",
    "uint me = gl_LocalInvocationID.x, mark = gl_WorkGroupID.x << 16;"
    "for (uint i = me; i < 8192; i += 512) words[i] = mark + i;"
    "barrier();"
    "for (uint i = 511 - me; i < 8192; i += 512) ok = ok && words[i] == mark + i;"},
   {"more_shared_memory_in_the_grid_than_the_gpu_can_address", 1, 8192, "shared uint words[8192];",
    "words[ID] = ID; ok = atomicAdd(words[ID], 1) == ID;"},
   {"zero_initialized_shared_memory", 3, 300,
    "#extension GL_EXT_null_initializer : require\n shared uint words[101] = {};",
    "for (uint i = gl_LocalInvocationID.x; i < 101; i += 3) ok = ok && atomicAdd(words[i], 1) == 0;"},
   {"aliased_shared_blocks", 4, 2,
    "#extension GL_EXT_shared_memory_block : require\n"
    "shared Bytes { uint8_t bytes[8]; }; shared Words { layout(offset = 4) uint word; };",
    "bytes[4 + ID % 4] = uint8_t(ID % 4 + 1); barrier(); ok = word == 0x04030201;"},
   {"scratch_in_every_thread", 64, 100, "",
    "uint words[100];"
    "for (uint i = 0; i < 100; i++) words[(i + ID) % 100] = ID * i;"
    "barrier();"
    "ok = words[(ID + 99) % 100] == ID * 99 && words[(ID + 7) % 100] == ID * 7;"},
   {"spills", 64, 4, SPILLS, "ok = spill();"},
   {"spills_beside_a_large_array", 16, 2, SPILLS,
    "uint words[9000];"
    "words[ID] = 5; words[8999 - ID] = 6;"
    "ok = spill() && words[ID + counters[ID] - 160] == 5 && words[8999 - ID] == 6;"},
   {"subgroup_operations_in_a_partial_warp", 27, 2,
    "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
    "#extension GL_KHR_shader_subgroup_ballot : require\n"
    "#extension GL_KHR_shader_subgroup_clustered : require\n"
    "#extension GL_KHR_shader_subgroup_vote : require\n"
    "#extension GL_EXT_shader_subgroup_extended_types_int64 : require\n",
    "uint lane = gl_SubgroupInvocationID, lanes = gl_SubgroupID == 0 ? 16 : 11;"
    "ok = subgroupBallot(true).x == (1 << lanes) - 1 && subgroupAllEqual(gl_SubgroupID);"
    "ok = subgroupExclusiveAdd(uint64_t(1) << 40) == uint64_t(lane) << 40 && ok;"
    "ok = subgroupClusteredMax(lane, 4) == min(lane | 3, lanes - 1) && ok;"
    "if (lane % 2 == 1) ok = subgroupAdd(1) == lanes / 2 && subgroupBroadcastFirst(lane) == 1 && ok;"},
   {"lanes_meet_again_after_a_loop", 16, 1, "#extension GL_KHR_shader_subgroup_ballot : require\n",
    "while (atomicAdd(verdicts[ID], 1) < ID) ; ok = subgroupBallot(true).x == 0xffff;"},
};

TEST_EACH(every_invocation_agrees, shaders)
{
   char glsl[2048];
   snprintf(glsl, sizeof(glsl),
            "%s\nTHREADS(%u) WORDS(0, verdicts)"
            "void main() { bool ok = true; %s verdicts[ID] = ok ? 77 : 13; }",
            row->declarations, row->threads, row->body);

   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *verdicts = gpu_buffer(gpu, 4 * row->threads * row->groups);
   gpu_run(gpu, gpu_glsl(gpu, glsl), GPU_BIND(verdicts), row->groups);
   for (uint32_t i = 0; i < row->threads * row->groups; i++)
      CHECK_MSG(verdicts->words[i] == 77, "invocation %u left %u", i, verdicts->words[i]);
   gpu_close(gpu);
}

static const struct {
   const char *name;
   uint32_t x, y, z;
} oversized[] = {{"square", 32, 32, 1}, {"row", 513, 1, 1}, {"box", 7, 9, 11}};

TEST_EACH(a_large_workgroup_with_no_barrier_runs_in_turns, oversized)
{
   char glsl[2048];
   snprintf(glsl, sizeof(glsl),
            "#extension GL_KHR_shader_subgroup_arithmetic : require\n"
            "layout(local_size_x = %u, local_size_y = %u, local_size_z = %u) in;"
            "WORDS(0, runs) uint once = 0;"
            "void main() {"
            "   uvec3 size = gl_WorkGroupSize, id = gl_LocalInvocationID;"
            "   uint count = size.x * size.y * size.z, i = gl_LocalInvocationIndex;"
            "   bool ok = i == id.x + size.x * (id.y + size.y * id.z) && all(lessThan(id, size));"
            "   ok = ok && gl_GlobalInvocationID == gl_WorkGroupID * size + id && once++ == 0;"
            "   ok = ok && gl_SubgroupID * 16 + gl_SubgroupInvocationID == i;"
            "   ok = ok && gl_NumSubgroups == (count + 15) / 16;"
            "   ok = subgroupAdd(1) == min(count - (i & ~15), 16) && ok;"
            "   if (i %% 3 == 0) return;"
            "   runs[gl_WorkGroupID.x * count + i] += ok ? 1 : 13;"
            "}",
            row->x, row->y, row->z);

   const uint32_t count = row->x * row->y * row->z, groups = 3;
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *runs = gpu_buffer(gpu, 4 * count * (groups + 1));
   gpu_run(gpu, gpu_glsl(gpu, glsl), GPU_BIND(runs), groups);
   for (uint32_t i = 0; i < count * (groups + 1); i++) {
      CHECK_MSG(runs->words[i] == (i < count * groups && i % count % 3 != 0),
                "invocation %u left %u", i, runs->words[i]);
   }
   gpu_close(gpu);
}

/* Submissions that are still running keep the storage that a later one outgrows. */
TEST(storage_grows_while_it_is_in_use)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_spirv spirv = gpu_compile(
      gpu,
      "THREADS(16) WORDS(0, sums) layout(constant_id = 0) const uint N = 1; shared uint all[N];"
      "void main() {"
      "   uint mine[N];"
      "   for (uint i = 0; i < N; i++) mine[(i + ID) % N] = i;"
      "   if (gl_LocalInvocationID.x == 0) all[N - 1] = N;"
      "   barrier();"
      "   sums[ID] += mine[(ID + 5) % N] + all[N - 1];"
      "}");
   struct gpu_buffer *sums = gpu_buffer(gpu, 4 * 64);

   VkCommandBuffer cmds[3];
   for (uint32_t i = 0, size = 100; i < COUNT_OF(cmds); i++, size *= 3) {
      const VkSpecializationInfo values = {1, &(VkSpecializationMapEntry){0, 0, 4}, 4, &size};
      cmds[i] = gpu_begin(gpu);
      gpu_bind(gpu, cmds[i],
               gpu_kernel(gpu, &(struct gpu_kernel_info){spirv, .specialization = &values}),
               GPU_BIND(sums));
      vkCmdDispatch(cmds[i], 4, 1, 1);
      gpu_end(cmds[i]);
   }
   for (uint32_t i = 0; i < COUNT_OF(cmds); i++)
      CHECK_VK(gpu_start(gpu, cmds[i], VK_NULL_HANDLE));

   CHECK_VK(vkQueueWaitIdle(gpu->queue));
   for (uint32_t i = 0; i < 64; i++)
      CHECK_EQ(sums->words[i], 3 * 5 + 100 + 300 + 900);
   gpu_close(gpu);
}

/* (ID is odd ? b : a)[ID] *= 2 */
static const char select_buffer[] = "OpCapability Shader\n"
                                    "OpCapability VariablePointersStorageBuffer\n"
                                    "OpMemoryModel Logical GLSL450\n"
                                    "OpEntryPoint GLCompute %main \"main\" %index %a %b\n"
                                    "OpExecutionMode %main LocalSize 4 1 1\n"
                                    "OpDecorate %index BuiltIn LocalInvocationIndex\n"
                                    "OpDecorate %words ArrayStride 4\n"
                                    "OpDecorate %block Block\n"
                                    "OpMemberDecorate %block 0 Offset 0\n"
                                    "OpDecorate %a DescriptorSet 0\n"
                                    "OpDecorate %a Binding 0\n"
                                    "OpDecorate %b DescriptorSet 0\n"
                                    "OpDecorate %b Binding 1\n"
                                    "%void = OpTypeVoid\n"
                                    "%function = OpTypeFunction %void\n"
                                    "%bool = OpTypeBool\n"
                                    "%uint = OpTypeInt 32 0\n"
                                    "%zero = OpConstant %uint 0\n"
                                    "%one = OpConstant %uint 1\n"
                                    "%words = OpTypeRuntimeArray %uint\n"
                                    "%block = OpTypeStruct %words\n"
                                    "%to_block = OpTypePointer StorageBuffer %block\n"
                                    "%to_word = OpTypePointer StorageBuffer %uint\n"
                                    "%to_input = OpTypePointer Input %uint\n"
                                    "%index = OpVariable %to_input Input\n"
                                    "%a = OpVariable %to_block StorageBuffer\n"
                                    "%b = OpVariable %to_block StorageBuffer\n"
                                    "%main = OpFunction %void None %function\n"
                                    "%entry = OpLabel\n"
                                    "%id = OpLoad %uint %index\n"
                                    "%bit = OpBitwiseAnd %uint %id %one\n"
                                    "%is_odd = OpIEqual %bool %bit %one\n"
                                    "%in_a = OpAccessChain %to_word %a %zero %id\n"
                                    "%in_b = OpAccessChain %to_word %b %zero %id\n"
                                    "%chosen = OpSelect %to_word %is_odd %in_b %in_a\n"
                                    "%old = OpLoad %uint %chosen\n"
                                    "%new = OpIAdd %uint %old %old\n"
                                    "OpStore %chosen %new\n"
                                    "OpReturn\n"
                                    "OpFunctionEnd\n";

TEST(a_variable_pointer_leads_each_lane_to_its_buffer)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *a = gpu_counting_buffer(gpu, 4, 10), *b = gpu_counting_buffer(gpu, 4, 100);
   gpu_run(gpu, gpu_kernel(gpu, &(struct gpu_kernel_info){gpu_assemble(gpu, select_buffer)}),
           GPU_BIND(a, b), 1);
   CHECK_WORDS(a, 20, 11, 24, 13);
   CHECK_WORDS(b, 100, 202, 102, 206);
   gpu_close(gpu);
}

/* Neither loop has anything to do at its end, so a branch could lead from the inner to the outer.
 */
TEST(lanes_meet_after_an_inner_loop_that_ends_an_outer_one)
{
   struct gpu *gpu = gpu_open(NULL);
   struct gpu_buffer *out = gpu_buffer(gpu, 256);
   const struct gpu_kernel *kernel = gpu_glsl(
      gpu,
      "#extension GL_KHR_shader_subgroup_ballot : require\n"
      "THREADS(16) WORDS(0, out_) void main() {\n"
      "   while (true) {\n"
      "      atomicAdd(out_[0], subgroupBallotBitCount(subgroupBallot(true)));\n"
      "      if (atomicAdd(out_[16 + ID], 1) == 2) break;\n"
      "      while (true) { if (atomicAdd(out_[32 + ID], 1) % (ID + 1) != ID) {} else break; }\n"
      "   }\n"
      "}");
   gpu_run(gpu, kernel, GPU_BIND(out), 1);
   CHECK_WORDS(out, 3 * 16 * 16);
   gpu_close(gpu);
}

/* The last stride is the most negative word. The third quotient's divisor is no power of two. */
TEST(dividing_by_a_doubling_stride_is_exact)
{
   struct gpu *gpu = gpu_open(NULL);
   uint64_t seed = 1;
   struct gpu_buffer *in = gpu_random_buffer(gpu, sizeof(uint32_t[16]), &seed);
   struct gpu_buffer *out = gpu_buffer(gpu, sizeof(uint32_t[16][32][4]));
   in->words[0] = 32;
   in->words[1] = 1u << 31;
   in->words[2] = -1;
   gpu_run(gpu,
           gpu_glsl(gpu, "THREADS(16) WORDS(0, in_) WORDS(1, out_) void main() {"
                         "   uint x = in_[ID], at = ID * 128;"
                         "   for (uint i = 0, stride = 1; i < in_[0]; i++, stride *= 2) {"
                         "      out_[at++] = x / stride; out_[at++] = int(x) / int(stride);"
                         "      out_[at++] = x / (stride + 2); out_[at++] = x % stride;"
                         "   }"
                         "}"),
           GPU_BIND(in, out), 1);

   for (size_t i = 0; i < 16 * (size_t)32; i++) {
      const uint32_t x = in->words[i / 32], stride = 1u << i % 32;
      const uint32_t expected[] = {x / stride, (int32_t)x / (int32_t)stride, x / (stride + 2),
                                   x % stride};
      CHECK_BYTES(&out->words[4 * i], expected, sizeof(expected));
   }
   gpu_close(gpu);
}
