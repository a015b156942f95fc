/* SPDX-License-Identifier: MIT */
/* Finds an element, a pixel or a compressed block, within one 2D surface.
 *
 * The u-interleaved layout is that of Mesa's docs/drivers/panfrost.rst.
 */
#pragma once

#include <stdint.h>

/* A tile is 16x16 pixels, or 4x4 compressed blocks. */
enum model_tiling {
   MODEL_TILING_LINEAR = 0,
   MODEL_TILING_BLOCKS = 2,
   MODEL_TILING_PIXELS = 4,
};

/* Moves bit n of a four-bit number to bit 2n. */
static inline uint32_t
model_spread_bits(uint32_t nibble)
{
   nibble = (nibble | nibble << 2) & 0x33;
   return (nibble | nibble << 1) & 0x55;
}

/* How many elements come before (x, y) in its row of tiles. */
static inline uint32_t
model_element_in_row(enum model_tiling tiling, uint32_t x, uint32_t y)
{
   const unsigned side_log2 = tiling;
   const uint32_t within = (1u << side_log2) - 1;
   const uint32_t curve = model_spread_bits((x ^ y) & within) | model_spread_bits(y & within) << 1;

   return (x >> side_log2) << (2 * side_log2) | curve;
}

/* The offset in bytes of element (x, y). The row stride is the descriptor's:
 * from one row of tiles to the next, or of elements if the surface is linear.
 */
static inline uint64_t
model_element_offset(enum model_tiling tiling, uint32_t row_stride_B, uint32_t element_B,
                     uint32_t x, uint32_t y)
{
   return (uint64_t)(y >> tiling) * row_stride_B +
          (uint64_t)model_element_in_row(tiling, x, y) * element_B;
}
