/* SPDX-License-Identifier: MIT */
/* What the compiler works out for itself: a shorter order for arithmetic, tables and varyings. */

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "tests/vulkan/drawing.h"

#define PROGRAMS 12
#define RESULTS  16
#define POINTS   16

/* `@` is where the two copies' names differ. */
struct text {
   char at[32768];
   size_t length;
};

static void __attribute__((format(printf, 2, 3)))
add(struct text *text, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   text->length +=
      vsnprintf(text->at + text->length, sizeof(text->at) - text->length, format, arguments);
   va_end(arguments);
   CHECK(text->length < sizeof(text->at));
}

#define PICK(seed, ...) \
   ((const char *[]){__VA_ARGS__})[check_random(seed) % COUNT_OF(((const char *[]){__VA_ARGS__}))]

/* Fills in a pattern. V and W are the two named vectors of result `number`, v is an input vector, s
 * an input scalar, m an input matrix, and + either sign.
 */
static void
expand(struct text *text, const char *pattern, unsigned number, uint64_t *seed)
{
   for (; *pattern != '\0'; pattern++) {
      const char mark = *pattern == '$' ? *++pattern : '\0';
      if (mark == 'V' || mark == 'W')
         add(text, "(%s%c@%u%s)", PICK(seed, "", "", "-"), mark, number,
             PICK(seed, "", "", ".wzxy", ".xxzz"));
      else if (mark == 'v')
         add(text, "(%sv[%u]%s)", PICK(seed, "", "-"), (unsigned)(check_random(seed) % 4),
             PICK(seed, "", ".yzwx", ".zzzz"));
      else if (mark == 's')
         add(text, "(%s)", PICK(seed, "v[0].x", "-v[1].y", "v[2].w", "2.0", "1.0", "-0.5"));
      else if (mark == 'm')
         add(text, "%s", PICK(seed, "m[0]", "m[1]", "m[2]", "transpose(m[1])"));
      else if (mark == '+')
         add(text, "%s", PICK(seed, "+", "-"));
      else
         add(text, "%c", *pattern);
   }
}

static void
add_result(struct text *text, unsigned number, uint64_t *seed)
{
   for (const char *name = "VW"; *name != '\0'; name++) {
      add(text, "vec4 %c@%u = ", *name, number);
      expand(text, PICK(seed, "$v * $s;", "$s * $v;", "$v / 4.0;", "$v * $v $+ $v * $s;"), number,
             seed);
   }
   add(text, "r@[%u] = ", number);
   expand(text,
          PICK(seed, "$V * $s $+ $W * $v * $s;", "$V * $v * $v / 2.0 $+ $s * $W;",
               "vec4(dot($V, $W), dot($V, $v), dot($W.xyz, $v.zxy) $+ $s, $s $+ dot($v, $v));",
               "$v $+ $V $+ dot($V, $v) * $W;", "$v * $v $+ $v * $s $+ $V * $s $+ $W;",
               "$V * $s $+ $V * $s;", "v[1] * $s $+ $s * -v[1];",
               "$v $+ ($v * $v $+ dot($v, $W) * $v);", "dot($v, $v) $+ $v * $v $+ $V;",
               "$m * $m * $m * vec4($v.xyz, 1);", "$v * ($m * $m) $+ $V;",
               "vec4(mat3($m * $m) * $v.xyz, $s);", "vec4(mat4x2($m) * $m * $V, 0, 0);",
               "($m * ($m * $m))[2] $+ $v;", "transpose($m * $m) * $v;"),
          number, seed);
}

static void
add_copy(struct text *to, const struct text *from, char name)
{
   for (size_t i = 0; i < from->length; i++)
      add(to, "%c", from->at[i] == '@' ? name : from->at[i]);
}

/* Each random expression is written twice, once as `precise`. All values are small multiples of a
 * power of two, so that no order rounds.
 */
TEST(another_order_gives_the_same_values)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{POINTS, 1}});
   for (uint64_t program = 1; program <= PROGRAMS; program++) {
      static struct text body, source;
      body.length = source.length = 0;
      uint64_t seed = program;
      for (unsigned i = 0; i < RESULTS; i++)
         add_result(&body, i, &seed);

      add(&source, "VARYING(uint) vec4 given(uint i) { i = (i + 16 * gl_VertexIndex) * 0x9e3779b1u;"
                   "   return vec4(uvec4(i) >> uvec4(29, 26, 23, 20) & 7) - 3; }"
                   "void main() { point(gl_VertexIndex, 0); vec4 v[4]; mat4 m[3];");
      for (unsigned i = 0; i < 4; i++)
         add(&source, "v[%u] = given(%u);", i, i);
      for (unsigned i = 4; i < 16; i++)
         add(&source, "m[%u][%u] = given(%u);", i / 4 - 1, i % 4, i);
      add(&source, "vec4 ra[%u]; precise vec4 rb[%u];", RESULTS, RESULTS);
      add_copy(&source, &body, 'a');
      add_copy(&source, &body, 'b');
      add(&source, "value = 0");
      for (unsigned i = 0; i < RESULTS; i++)
         add(&source, " | uint(ra[%u] == rb[%u]) << %u", i, i, i);
      add(&source, "; }");

      const struct gpu_painter_info info = {
         source.at, "VARYING(uint) OUT(uint) void main() { color = value; }"};
      VkCommandBuffer cmd = gpu_begin(gpu);
      gpu_begin_pass(cmd, canvas, GPU_CLEAR);
      gpu_use(cmd, gpu_painter(gpu, canvas, &info));
      vkCmdDraw(cmd, POINTS, 1, 0, 0);
      vkCmdEndRendering(cmd);
      const struct gpu_buffer *pixels = gpu_finish_canvas(gpu, cmd, canvas);
      for (unsigned i = 0; i < POINTS; i++)
         CHECK_EQ(pixels->words[i], (1u << RESULTS) - 1);
   }
   gpu_close(gpu);
}

static const struct {
   const char *name, *table, *element;
   unsigned length, loads;
   uint32_t expected[6];
} tables[] = {
   {"of_corners_needs_no_load",
    "uvec2 t[] = {{0, 0}, {7, 0}, {0, 5}, {0, 5}, {7, 0}, {7, 5}}",
    "t[ID].x * 10 + t[ID].y",
    6,
    0,
    {0, 70, 5, 5, 70, 75}},
   {"that_is_read_from_its_second_element_needs_no_load",
    "uvec3 t[] = {{1, 0, 0}, {0, 2, 0}, {0, 0, 3}, {1, 2, 4}}",
    "t[ID + 1].x * 100 + t[ID + 1].y * 10 + t[ID + 1].z",
    3,
    0,
    {20, 3, 124}},
   {"of_structures_needs_no_load",
    "struct S { uint a, b, c; } t[] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {1, 1, 6}}",
    "t[ID].c",
    4,
    0,
    {3, 6, 9, 6}},
   {"of_many_values_is_loaded",
    "uvec4 t[] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 8, 6, 5}, {2, 3, 4, 9}}",
    "uint(dot(t[ID], vec4(1)))",
    4,
    1,
    {10, 26, 28, 18}},
};

TEST_EACH(a_table, tables)
{
   struct gpu *gpu = gpu_open(NULL);
   char source[512];
   snprintf(source, sizeof(source),
            "THREADS(%u) WORDS(0, results) const %s; void main() { results[ID] = %s; }",
            row->length, row->table, row->element);
   const struct gpu_kernel *kernel = gpu_kernel(
      gpu,
      &(struct gpu_kernel_info){gpu_compile(gpu, source), 1, {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER}});
   CHECK_EQ(gpu_statistic(gpu, kernel, "Load/store messages"), 1 + row->loads);

   struct gpu_buffer *results = gpu_buffer(gpu, sizeof(row->expected));
   gpu_run(gpu, kernel, &(struct gpu_bindings){{results}}, 1);
   CHECK_BYTES(results->words, row->expected, row->length * sizeof(uint32_t));
   gpu_close(gpu);
}

#define PASSED(way)                                                                               \
   "layout(location = 0) flat " way " uvec3 mixed; layout(location = 0, component = 3) flat " way \
   " uint last; layout(location = 1) flat " way " uint array[2]; layout(location = 3) flat " way  \
   " uint unset;"
#define SETS_THEM "mixed = uvec3(1, gl_VertexIndex, 3); last = 4; array = uint[](5, 6);"

static const struct {
   const char *name, *vertex;
   uint32_t expected[2];
} writers[] = {
   {"passes_on_its_constants",
    PASSED("out") "void main() { point(gl_VertexIndex, 0);" SETS_THEM "}",
    {1034560, 1134560}},
   {"draws_nothing_without_a_position", PASSED("out") "void main() {" SETS_THEM "}", {0, 0}},
};

TEST_EACH(a_linked_vertex_shader, writers)
{
   struct gpu *gpu = gpu_open(NULL);
   const struct gpu_canvas *canvas = gpu_canvas(gpu, &(struct gpu_canvas_info){{2, 1}});
   const struct gpu_painter_info info = {
      row->vertex,
      PASSED(
         "in") "OUT(uint) void main() { color = 0;"
               "   for (int i = 0; i < 3; i++) color = color * 10 + mixed[i];"
               "   color = color * 10000 + last * 1000 + array[0] * 100 + array[1] * 10 + unset; }"};
   VkCommandBuffer cmd = gpu_begin(gpu);
   gpu_begin_pass(cmd, canvas, GPU_CLEAR);
   gpu_use(cmd, gpu_painter(gpu, canvas, &info));
   vkCmdDraw(cmd, 2, 1, 0, 0);
   vkCmdEndRendering(cmd);
   gpu_finish_canvas(gpu, cmd, canvas);
   gpu_check_pixels(canvas, row->expected);
   gpu_close(gpu);
}
