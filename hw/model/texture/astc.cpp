/* SPDX-License-Identifier: MIT */
/* Mesa's ASTC decoder can produce half floats, but its one entry point asks only for bytes. */

#include "hw/model/texture/astc.h"

#include "main/texcompress_astc.cpp" /* NOLINT(bugprone-suspicious-include) */

void
model_astc_decode(const uint8_t block[16], unsigned width, unsigned height, bool srgb, bool wide,
                  uint16_t *components)
{
   Decoder(width, height, 1, srgb, !wide).decode(block, components);
}
