/* SPDX-License-Identifier: MIT */

#include "util/u_math.h"

#include "src/tools/probe/scene.h"

/* Zeros, limits of each width, ties for rounding, subnormals, infinities and NaNs. */
static const uint32_t values[][PROBE_SIDE] = {
   [PROBE_INTEGERS] = {0, 1, 2, 0x7f, 0x80, 0xff, 0x7fff8000, 0x8000ffff, 0xffffffff, 0x7fffffff,
                       0x80000000, 0x12345679, 0x807f01ff, 0x00010021, 0xfedcba97, 0x1f100807},
   [PROBE_FLOATS] = {0, 0x80000000, 0x3f800000, 0xbf800000, 0x3f000000, 0x3fc00000, 0x40200000,
                     0xc0200000, 0x3dcccccd, 0x00012345, 0x7f61b1e6, 0x7f800000, 0xff800000,
                     0x7fc00000, 0x3f800001, 0x4f32d0fe},
   [PROBE_HALVES] = {0x00008000, 0x80000000, 0x3c00bc00, 0xbc003c00, 0x38003e00, 0x3e003800,
                     0x4100c100, 0xc1004100, 0x2e663555, 0x01238001, 0x7bfffbff, 0x7c00fc00,
                     0xfc007c00, 0x7e003c00, 0x3c013bff, 0x780168fe},
};

static uint32_t
operand(enum probe_operands operands, unsigned x, unsigned y, unsigned word)
{
   const unsigned picks[] = {x, y, (3 * x + 5 * y + 1) % PROBE_SIDE, (7 * x + y + 2) % PROBE_SIDE};
   switch (operands) {
   case PROBE_COLOURS:
      return fui((float[]){0, 0.25f, 0.75f, 1}[picks[word] % 4]);
   case PROBE_SMALL_INTEGERS:
      return picks[word] % 2;
   case PROBE_TEXELS:
      return word < 2 ? picks[word] : 0;
   case PROBE_COORDINATES:
      return fui((picks[word] + 0.75f) / PROBE_SIDE);
   default:
      return values[operands][picks[word]];
   }
}

void
probe_choose_operands(struct probe_scene *scene, enum probe_operands operands)
{
   for (unsigned t = 0; t < PROBE_THREADS; t++) {
      for (unsigned word = 0; word < 4; word++)
         scene->operands[t][word] = operand(operands, t % PROBE_SIDE, t / PROBE_SIDE, word);
   }
}
