/* SPDX-License-Identifier: MIT */
/*
 * Usage: operation mm TYPE M N K
 *        operation fa TYPE HEAD_SIZE QUERIES KEYS
 *        operation conv TYPE KERNEL_SIZE INPUTS OUTPUTS IMAGE_SIZE
 *
 * Runs one of ggml's operations on the first Vulkan device and on the CPU, with the same seeded
 * inputs, and prints the squared error as a share of the squared result.
 */

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include <ggml-alloc.h>
#include <ggml-backend.h>
#include <ggml-cpu.h>
#include <ggml-vulkan.h>
#include <ggml.h>

#define CONTEXT_SIZE_B (4 << 20)
#define MOST_SIZES     4

struct operation {
   const char *kind;
   enum ggml_type type;
   int sizes[MOST_SIZES];
};

static _Noreturn void
fail(const char *reason, const char *subject)
{
   fprintf(stderr, "operation: %s %s\n", reason, subject);
   exit(2);
}

static enum ggml_type
find_type(const char *name)
{
   for (enum ggml_type type = 0; type < GGML_TYPE_COUNT; type++) {
      if (ggml_type_name(type) != NULL && strcasecmp(ggml_type_name(type), name) == 0)
         return type;
   }
   fail("ggml has no type", name);
}

static struct ggml_tensor *
build_product(struct ggml_context *context, enum ggml_type type, int m, int n, int k)
{
   struct ggml_tensor *weights = ggml_new_tensor_2d(context, type, k, m);
   return ggml_mul_mat(context, weights, ggml_new_tensor_2d(context, GGML_TYPE_F32, k, n));
}

/* One head with a mask, summed in floats as llama.cpp does. */
static struct ggml_tensor *
build_attention(struct ggml_context *context, enum ggml_type type, int size, int queries, int keys)
{
   struct ggml_tensor *q = ggml_new_tensor_2d(context, GGML_TYPE_F32, size, queries);
   struct ggml_tensor *k = ggml_new_tensor_2d(context, type, size, keys);
   struct ggml_tensor *v = ggml_new_tensor_2d(context, type, size, keys);
   struct ggml_tensor *mask = ggml_new_tensor_2d(context, GGML_TYPE_F16, keys, queries);
   struct ggml_tensor *result =
      ggml_flash_attn_ext(context, q, k, v, mask, 1 / sqrtf((float)size), 0, 0);
   ggml_flash_attn_ext_set_prec(result, GGML_PREC_F32);
   return result;
}

/* The image is padded so that it keeps its size. */
static struct ggml_tensor *
build_convolution(struct ggml_context *context, enum ggml_type type, int size, int inputs,
                  int outputs, int image_size)
{
   struct ggml_tensor *kernel = ggml_new_tensor_4d(context, type, size, size, inputs, outputs);
   struct ggml_tensor *image =
      ggml_new_tensor_3d(context, GGML_TYPE_F32, image_size, image_size, inputs);
   return ggml_conv_2d_direct(context, kernel, image, 1, 1, size / 2, size / 2, 1, 1);
}

static struct ggml_tensor *
build(struct ggml_context *context, const struct operation *operation)
{
   const int *sizes = operation->sizes;
   if (strcmp(operation->kind, "mm") == 0)
      return build_product(context, operation->type, sizes[0], sizes[1], sizes[2]);
   if (strcmp(operation->kind, "fa") == 0)
      return build_attention(context, operation->type, sizes[0], sizes[1], sizes[2]);
   if (strcmp(operation->kind, "conv") == 0)
      return build_convolution(context, operation->type, sizes[0], sizes[1], sizes[2], sizes[3]);
   fail("there is no operation", operation->kind);
}

static void
fill(struct ggml_tensor *tensor, unsigned short seed[3])
{
   const int64_t count = ggml_nelements(tensor), row = tensor->ne[0];
   float *values = malloc(count * sizeof(float)), *importance = malloc(row * sizeof(float));
   for (int64_t i = 0; i < count; i++)
      values[i] = (float)(2 * erand48(seed) - 1);
   for (int64_t i = 0; i < row; i++)
      importance[i] = 1;

   void *bytes = malloc(ggml_nbytes(tensor));
   ggml_quantize_chunk(tensor->type, values, bytes, 0, count / row, row, importance);
   ggml_backend_tensor_set(tensor, bytes, 0, ggml_nbytes(tensor));
   free(bytes);
   free(importance);
   free(values);
}

/* Returns the result's floats, and frees the backend. */
static float *
run(ggml_backend_t backend, const struct operation *operation, int64_t *count)
{
   struct ggml_context *context =
      ggml_init((struct ggml_init_params){.mem_size = CONTEXT_SIZE_B, .no_alloc = true});
   struct ggml_tensor *result = build(context, operation);
   if (!ggml_backend_supports_op(backend, result))
      fail("the operation is not supported by", ggml_backend_name(backend));

   ggml_backend_buffer_t memory = ggml_backend_alloc_ctx_tensors(context, backend);
   unsigned short seed[3] = {1};
   for (struct ggml_tensor *input = ggml_get_first_tensor(context); input != result;
        input = ggml_get_next_tensor(context, input))
      fill(input, seed);

   struct ggml_cgraph *graph = ggml_new_graph(context);
   ggml_build_forward_expand(graph, result);
   if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS)
      fail("the operation failed on", ggml_backend_name(backend));

   *count = ggml_nelements(result);
   float *values = malloc(ggml_nbytes(result));
   ggml_backend_tensor_get(result, values, 0, ggml_nbytes(result));
   ggml_backend_buffer_free(memory);
   ggml_free(context);
   ggml_backend_free(backend);
   return values;
}

int
main(int argc, char **argv)
{
   if (argc < 3 || argc != (strcmp(argv[1], "conv") == 0 ? 7 : 6))
      fail("give an operation, a type and", "its sizes");

   struct operation operation = {argv[1], find_type(argv[2])};
   for (int i = 3; i < argc; i++) {
      operation.sizes[i - 3] = (int)strtol(argv[i], NULL, 10);
      if (operation.sizes[i - 3] <= 0)
         fail("a size cannot be", argv[i]);
   }

   int64_t count;
   float *got = run(ggml_backend_vk_init(0), &operation, &count);
   ggml_backend_t cpu = ggml_backend_cpu_init();
   ggml_backend_cpu_set_n_threads(cpu, 1);
   float *expected = run(cpu, &operation, &count);

   double error = 0, energy = 0;
   for (int64_t i = 0; i < count; i++) {
      error += pow((double)got[i] - expected[i], 2);
      energy += pow(expected[i], 2);
   }
   printf("error %g\n", error / energy);
   free(expected);
   free(got);
   return 0;
}
