/* SPDX-License-Identifier: MIT */
/*
 * Random expressions of vectors and matrices, each written once for src/lower/algebra/ to rearrange
 * and once as `precise`. All values are small multiples of a power of two, so that no order rounds.
 */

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
