/* SPDX-License-Identifier: MIT */
/* Cooperative matrices. The floats are small integers, so every order of a sum gives the same. */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "tests/vulkan/fixture.h"

#define SIDE     16
#define ELEMENTS (SIDE * SIDE)

#define PREAMBLE                                                                \
   "#extension GL_KHR_cooperative_matrix : require\n"                           \
   "#extension GL_KHR_memory_scope_semantics : require\n"                       \
   "#define MATRIX(T, M, N, USE) coopmat<T, gl_ScopeSubgroup, M, N, USE>\n"     \
   "#define SUMS(T) MATRIX(T, 16, 16, gl_MatrixUseAccumulator)\n"               \
   "#define ARRAY(I, T, NAME) layout(binding = I) buffer B##I { T NAME[]; };\n" \
   "#define ROWS gl_CooperativeMatrixLayoutRowMajor\n"                          \
   "#define COLUMNS gl_CooperativeMatrixLayoutColumnMajor\n"                    \
   "THREADS(16)\n"

static struct gpu *
open_gpu(bool robust)
{
   setenv("VALK_DEBUG", "matrices", true);
   return gpu_open(&(struct gpu_options){robust});
}

TEST(the_extension_waits_for_its_flag)
{
   unsetenv("VALK_DEBUG");
   struct gpu *gpu = gpu_open(NULL);
   CHECK(!gpu_has_extension(gpu, VK_KHR_COOPERATIVE_MATRIX_EXTENSION_NAME));
   gpu_close(gpu);
}

enum type {
   F16,
   F32,
   S8,
   U8,
   S32,
   U32
};

static const char *const type_names[] = {"float16_t", "float", "int8_t", "uint8_t", "int", "uint"};

/* Of an integer below 2048. */
static uint16_t
to_half(int64_t value)
{
   int exponent;
   const double fraction = frexp((double)llabs(value), &exponent);
   return value ? (value < 0) << 15 | (exponent + 14) << 10 | ((int)(fraction * 2048) & 1023) : 0;
}

static struct gpu_buffer *
upload(struct gpu *gpu, enum type type, const int64_t *values, unsigned count)
{
   struct gpu_buffer *buffer = gpu_buffer(gpu, count * sizeof(uint32_t));
   for (unsigned i = 0; i < count; i++) {
      if (type == F16)
         ((uint16_t *)buffer->map)[i] = to_half(values[i]);
      else if (type == F32)
         buffer->floats[i] = (float)values[i];
      else if (type == S8 || type == U8)
         buffer->bytes[i] = values[i];
      else
         buffer->words[i] = values[i];
   }
   return buffer;
}

/* A sum of integers starts near one of its limits. */
static int64_t *
random_values(enum type type, unsigned count, uint64_t *seed)
{
   int64_t *values = check_keep(calloc(count, sizeof(*values)));
   for (unsigned i = 0; i < count; i++) {
      const int64_t bits = (uint32_t)check_random(seed), near = (bits >> 8) % 600000 - 300000;
      values[i] = type == S8    ? bits % 256 - 128
                  : type == U8  ? bits % 256
                  : type == S32 ? (int32_t)(INT32_MAX + near)
                  : type == U32 ? (uint32_t)(4 * near)
                                : bits % 7 - 3;
   }
   return values;
}

enum product_flags {
   A_BY_COLUMNS = 1 << 0,
   B_BY_COLUMNS = 1 << 1,
   SATURATES = 1 << 2,

   /* So that a factor cannot be read from memory again. */
   A_IS_SCALED = 1 << 3,
   B_IS_SCALED = 1 << 4,
};

static const struct product {
   const char *name;
   enum type a, b, sum;
   enum product_flags flags;
   unsigned side;
} products[] = {
   {"halves", F16, F16, F16, 0, 32},
   {"halves_by_columns", F16, F16, F16, A_BY_COLUMNS | B_BY_COLUMNS | A_IS_SCALED, 32},
   {"halves_in_registers", F16, F16, F16, B_BY_COLUMNS | A_IS_SCALED | B_IS_SCALED, 32},
   {"halves_into_floats", F16, F16, F32, B_BY_COLUMNS, 32},
   {"signed_bytes", S8, S8, S32, B_BY_COLUMNS, 32},
   {"unsigned_bytes", U8, U8, U32, A_BY_COLUMNS | A_IS_SCALED, 32},
   {"signed_by_unsigned", S8, U8, S32, A_IS_SCALED | B_IS_SCALED, 32},
   {"unsigned_by_signed", U8, S8, S32, B_BY_COLUMNS, 32},
   {"saturated_signed", S8, S8, S32, SATURATES, 64},
   {"saturated_unsigned", U8, U8, U32, SATURATES, 64},
   {"saturated_mixed", U8, S8, S32, SATURATES, 64},
   {"large_in_floats", F16, F16, F32, 0, 320},
   {"large_in_bytes", S8, U8, S32, B_BY_COLUMNS, 320},
};

static unsigned
depth_of(const struct product *product)
{
   return product->a == F16 ? SIDE : 2 * SIDE;
}

static struct gpu_kernel *
product_kernel(struct gpu *gpu, const struct product *product)
{
   char glsl[2048];
   snprintf(glsl, sizeof(glsl),
            PREAMBLE
            "#define A %s\n #define B %s\n #define C %s\n"
            "const uint N = %u, K = %u; const int FLAGS = %d;"
            "const bool A_BY_COLUMNS = (FLAGS & 1) != 0, B_BY_COLUMNS = (FLAGS & 2) != 0;"
            "ARRAY(0, A, left) ARRAY(1, B, right) ARRAY(2, C, sums)"
            "layout(push_constant) uniform Push { int one; };"
            "void main() {"
            "   uint y = gl_WorkGroupID.x / (N / 16) * 16, x = gl_WorkGroupID.x %% (N / 16) * 16;"
            "   SUMS(C) c; coopMatLoad(c, sums, y * N + x, N, ROWS);"
            "   for (uint k = 0; k < N; k += K) {"
            "      MATRIX(A, 16, K, gl_MatrixUseA) a; MATRIX(B, K, 16, gl_MatrixUseB) b;"
            "      coopMatLoad(a, left, A_BY_COLUMNS ? k * N + y : y * N + k, N, FLAGS & 1);"
            "      coopMatLoad(b, right, B_BY_COLUMNS ? x * N + k : k * N + x, N, FLAGS >> 1 & 1);"
            "      c = coopMatMulAdd(a %s, b %s, c, %s);"
            "   }"
            "   coopMatStore(c, sums, y * N + x, N, ROWS);"
            "}",
            type_names[product->a], type_names[product->b], type_names[product->sum], product->side,
            depth_of(product), product->flags, product->flags & A_IS_SCALED ? "* A(one)" : "",
            product->flags & B_IS_SCALED ? "* B(one)" : "",
            product->flags & SATURATES ? "gl_MatrixOperandsSaturatingAccumulation" : "0");
   return gpu_glsl(gpu, glsl);
}

static int64_t
add_product(const struct product *product, const int64_t *a, const int64_t *b, unsigned at,
            int64_t sum)
{
   const unsigned n = product->side, y = at / n, x = at % n;
   const int64_t least = product->sum == S32 ? INT32_MIN : 0, most = least + UINT32_MAX;
   for (unsigned k = 0; k < n; k++) {
      sum += a[product->flags & A_BY_COLUMNS ? k * n + y : y * n + k] *
             b[product->flags & B_BY_COLUMNS ? x * n + k : k * n + x];
      if ((product->flags & SATURATES) && (k + 1) % depth_of(product) == 0)
         sum = sum < least ? least : sum > most ? most : sum;
   }
   return sum;
}

TEST_EACH(product, products)
{
   struct gpu *gpu = open_gpu(false);
   const unsigned count = row->side * row->side;
   uint64_t seed = 1;
   const int64_t *a = random_values(row->a, count, &seed), *b = random_values(row->b, count, &seed);
   int64_t *c = random_values(row->sum, count, &seed);

   struct gpu_buffer *sums = upload(gpu, row->sum, c, count);
   const struct gpu_bindings bindings = {
      {upload(gpu, row->a, a, count), upload(gpu, row->b, b, count), sums},
      .push = &(int){1},
      .push_size_B = sizeof(int),
   };
   gpu_run(gpu, product_kernel(gpu, row), &bindings, count / ELEMENTS);

   for (unsigned i = 0; i < count; i++)
      c[i] = add_product(row, a, b, i, c[i]);
   CHECK_BYTES(sums->map, upload(gpu, row->sum, c, count)->map, sums->size_B);
   gpu_close(gpu);
}

/* Each makes `m` from itself. Word i of `words` is i, and `m` starts with them, row by row. */
static const struct program {
   const char *name, *declarations, *body;

   /* Element i must become scale * i + offset, or that of the transposed element. */
   int scale, offset;
   bool transposes;
} programs[] = {
   {"arithmetic", "", "m = -(m * 6 - m) + m * SUMS(int)(8) / SUMS(int)(4) + SUMS(int)(7);", -3, 7},
   {"conversions", "", "m = SUMS(int)(SUMS(float)(SUMS(float16_t)(m) * 0.5hf) * 6.0);", 3},
   {"bitcasts", "", "m = SUMS(int)(SUMS(uint)(m) + SUMS(uint)(5));", 1, 5},
   {"each_element", "", "for (int i = 0; i < m.length(); i++) m[i] = 2 * m[i] + m.length();", 2,
    16},
   {"dynamic_indices", "",
    "for (uint i = 0; i < words[16]; i++) m[(i + ID) % 16] += m[(i + ID) % 16] + 1;", 2, 1},
   {"halves_by_index", "",
    "SUMS(float16_t) h = SUMS(float16_t)(m);"
    "for (int i = 0; i < h.length(); i++) h[i] += 3.0hf;"
    "for (uint i = 0; i < words[16]; i++) h[(i + ID) % 16] *= 2.0hf;"
    "m = SUMS(int)(h);",
    2, 6},
   {"lengths_and_elements_as_constants",
    "\n#extension GL_EXT_spec_constant_composites : require\n"
    "layout(constant_id = 0) const int FIVE = 5; const SUMS(int) fives = SUMS(int)(FIVE);",
    "MATRIX(float16_t, 16, 16, gl_MatrixUseB) b;"
    "m += SUMS(int)(m.length() + b.length() + fives[3]);",
    1, 53},
   {"arrays", "",
    "SUMS(int) all[10]; for (int i = 0; i < 10; i++) all[i] = m * i;"
    "all[words[7]] += m; m = all[words[7]] + all[words[2]];",
    10},
   {"structs_and_calls",
    "struct Pair { int scale; SUMS(int) parts[2]; }; Pair kept;"
    "SUMS(int) join(Pair pair, inout SUMS(int) more) {"
    "   more += pair.parts[0]; return pair.parts[1] * pair.scale; }",
    "kept.scale = 3; kept.parts[0] = m; kept.parts[1] = SUMS(int)(2);"
    "SUMS(int) got = join(kept, m); m += got;",
    2, 6},
   {"branches_and_loops", "",
    "SUMS(int) first = m;"
    "for (uint i = 0; i < words[5]; i++) m = words[i] % 2 == 0 ? m + first : m + SUMS(int)(1);",
    4, 2},
   {"specialized_sizes", "layout(constant_id = 0) const int HALF = 8; const int N = 2 * HALF;",
    "MATRIX(int, N, N, gl_MatrixUseAccumulator) other;"
    "coopMatLoad(other, words, 0, 16, COLUMNS); coopMatStore(other, result, 0, 16, ROWS);"
    "controlBarrier(gl_ScopeSubgroup, gl_ScopeSubgroup, gl_StorageSemanticsBuffer,"
    "               gl_SemanticsAcquireRelease);"
    "coopMatLoad(m, result, 0, 16, ROWS);",
    1, 0, true},
   {"shared_vectors", "shared uint8_t odd[3]; shared uvec4 tile[16 * 5];",
    "odd[ID % 3] = uint8_t(0); coopMatStore(m, tile, 0, 5, ROWS); barrier();"
    "coopMatLoad(m, tile, odd[1], 5, COLUMNS);",
    1, 0, true},
   {"shared_bytes", "shared uint8_t tile[16 * 80];",
    "coopMatStore(m, tile, 16, 80, COLUMNS); barrier(); coopMatLoad(m, tile, 16, 80, ROWS);", 1, 0,
    true},
   {"pointers",
    "layout(buffer_reference) buffer Pairs { u16vec2 at[]; };"
    "layout(push_constant) uniform Push { Pairs pairs; };",
    "coopMatLoad(m, pairs.at, 0, 16, COLUMNS);", 1, 0, true},
   {"a_factor_that_is_overwritten", "shared float16_t tile[256];",
    "MATRIX(float16_t, 16, 16, gl_MatrixUseA) a; MATRIX(float16_t, 16, 16, gl_MatrixUseB) b;"
    "for (uint i = 0; i < 16; i++) tile[16 * ID + i] = float16_t(i == ID);"
    "barrier(); coopMatLoad(b, tile, 0, 16, ROWS); barrier();"
    "coopMatStore(SUMS(float16_t)(m), tile, 0, 16, ROWS); barrier();"
    "coopMatLoad(a, tile, 0, 16, COLUMNS); barrier();"
    "coopMatStore(SUMS(float16_t)(9), tile, 0, 16, ROWS);"
    "m = SUMS(int)(coopMatMulAdd(a, b, SUMS(float16_t)(3)));",
    1, 3, true},
};

TEST_EACH(program, programs)
{
   struct gpu *gpu = open_gpu(false);
   char glsl[2048];
   snprintf(glsl, sizeof(glsl),
            PREAMBLE "WORDS(0, words) layout(binding = 1) coherent buffer B1 { int result[]; }; %s "
                     "void main() {"
                     "   SUMS(int) m; coopMatLoad(m, words, 0, 16, ROWS);"
                     "   %s coopMatStore(m, result, 0, 16, ROWS);"
                     "}",
            row->declarations, row->body);

   struct gpu_buffer *words = gpu_counting_buffer(gpu, ELEMENTS, 0);
   struct gpu_buffer *result = gpu_buffer(gpu, words->size_B);
   const struct gpu_bindings bindings = {
      {words, result}, .push = &words->address, .push_size_B = sizeof(words->address)};
   gpu_run(gpu, gpu_glsl(gpu, glsl), &bindings, 1);

   for (int i = 0; i < ELEMENTS; i++) {
      const int source = row->transposes ? i % SIDE * SIDE + i / SIDE : i;
      CHECK_EQ(result->words[i], (uint32_t)(row->scale * source + row->offset));
   }
   gpu_close(gpu);
}

/* What glslang never writes: a null constant, a phi, a choice, and parts of a value. */
TEST(values_that_are_in_no_variable)
{
   struct gpu *gpu = open_gpu(false);
   struct gpu_buffer *words = gpu_counting_buffer(gpu, ELEMENTS, 0);
   struct gpu_kernel *kernel = gpu_glsl(
      gpu,
      "OpCapability Shader OpCapability VulkanMemoryModel OpCapability CooperativeMatrixKHR\n"
      "OpExtension \"SPV_KHR_cooperative_matrix\" OpMemoryModel Logical Vulkan\n"
      "OpEntryPoint GLCompute %main \"main\" %buffer OpExecutionMode %main LocalSize 16 1 1\n"
      "OpDecorate %array ArrayStride 4 OpDecorate %block Block OpMemberDecorate %block 0 Offset 0\n"
      "OpDecorate %buffer DescriptorSet 0 OpDecorate %buffer Binding 0\n"
      "%void = OpTypeVoid %function = OpTypeFunction %void %bool = OpTypeBool\n"
      "%u32 = OpTypeInt 32 0 %array = OpTypeRuntimeArray %u32 %block = OpTypeStruct %array\n"
      "%to_block = OpTypePointer StorageBuffer %block %to_u32 = OpTypePointer StorageBuffer %u32\n"
      "%buffer = OpVariable %to_block StorageBuffer\n"
      "%0 = OpConstant %u32 0 %1 = OpConstant %u32 1 %2 = OpConstant %u32 2\n"
      "%3 = OpConstant %u32 3 %16 = OpConstant %u32 16\n"
      "%matrix = OpTypeCooperativeMatrixKHR %u32 %3 %16 %16 %2\n"
      "%null = OpConstantNull %matrix %twos = OpConstantComposite %matrix %2\n"
      "%length = OpSpecConstantOp %u32 CooperativeMatrixLengthKHR %matrix\n"
      "%main = OpFunction %void None %function %top = OpLabel\n"
      "%first = OpAccessChain %to_u32 %buffer %0 %0 %last = OpAccessChain %to_u32 %buffer %0 %16\n"
      "%turns = OpLoad %u32 %last\n"
      "%loaded = OpCooperativeMatrixLoadKHR %matrix %first %0 %16 Volatile\n"
      "%two = OpCompositeExtract %u32 %twos 5 %same = OpCompositeInsert %matrix %two %twos 7\n"
      "OpBranch %loop %loop = OpLabel\n"
      "%i = OpPhi %u32 %0 %top %next %loop %sum = OpPhi %matrix %null %top %more %loop\n"
      "%is_early = OpULessThan %bool %i %3 %term = OpSelect %matrix %is_early %loaded %same\n"
      "%more = OpIAdd %matrix %sum %term %next = OpIAdd %u32 %i %1\n"
      "%goes_on = OpULessThan %bool %next %turns\n"
      "OpLoopMerge %end %loop None OpBranchConditional %goes_on %loop %end %end = OpLabel\n"
      "OpCooperativeMatrixStoreKHR %first %more %0 %length OpReturn OpFunctionEnd");
   gpu_run(gpu, kernel, GPU_BIND(words), 1);

   for (uint32_t i = 0; i < ELEMENTS; i++)
      CHECK_EQ(words->words[i], 3 * i + 13 * 2);
   gpu_close(gpu);
}

TEST(the_list_of_products_can_be_cut_short)
{
   struct gpu *gpu = open_gpu(false);
   const PFN_vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR list = (void *)vkGetInstanceProcAddr(
      gpu->instance, "vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR");
   VkCooperativeMatrixPropertiesKHR first = {VK_STRUCTURE_TYPE_COOPERATIVE_MATRIX_PROPERTIES_KHR};
   uint32_t count;
   CHECK_VK(list(gpu->physical, &count, NULL));
   CHECK_EQ(count, 10);
   CHECK_EQ(list(gpu->physical, &(uint32_t){1}, &first), VK_INCOMPLETE);
   CHECK(first.MSize == SIDE && first.NSize == SIDE && first.KSize == SIDE);
   CHECK_EQ(first.ResultType, VK_COMPONENT_TYPE_FLOAT16_KHR);
   gpu_close(gpu);
}

TEST(each_element_beyond_a_buffer_fails_alone)
{
   const uint32_t inside = 101;
   struct gpu *gpu = open_gpu(true);
   struct gpu_buffer *in = gpu_counting_buffer(gpu, ELEMENTS, 1);
   struct gpu_buffer *out = gpu_buffer(gpu, in->size_B), *cut = gpu_buffer(gpu, in->size_B);
   struct gpu_kernel *kernel =
      gpu_glsl(gpu, PREAMBLE "WORDS(0, in_) WORDS(1, out_) WORDS(2, cut) void main() {"
                             "   SUMS(uint) m; coopMatLoad(m, in_, 0, 16, ROWS);"
                             "   coopMatStore(m, out_, 0, 16, ROWS);"
                             "   coopMatStore(SUMS(uint)(7), cut, 0, 16, COLUMNS);"
                             "}");

   const VkDescriptorSet set = gpu_set(gpu, kernel->set_layout, 0);
   const VkDescriptorBufferInfo ranges[] = {
      {in->buffer, 0, 4 * inside}, *GPU_WHOLE(out), {cut->buffer, 0, 4 * inside}};
   for (uint32_t i = 0; i < COUNT_OF(ranges); i++)
      gpu_write(gpu, (struct gpu_slot){set, i}, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, &ranges[i]);
   gpu_run_set(gpu, kernel, set);

   for (uint32_t i = 0; i < ELEMENTS; i++) {
      CHECK_EQ(out->words[i], i < inside ? i + 1 : 0);
      CHECK_EQ(cut->words[i], i < inside ? 7 : 0);
   }
   gpu_close(gpu);
}
