/* SPDX-License-Identifier: MIT */
/* What a texture instruction with .skip leaves in its helper lanes.
 *
 * It is a NaN whose payload survives arithmetic and conversion between the two widths, so that a
 * derivative which depends on it can be recognised.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MODEL_SKIPPED_F32   0x7fe5a000u
#define MODEL_SKIPPED_V2F16 0x7f2d7f2du

static inline bool
model_is_skipped_result(uint32_t f32_bits)
{
   return (f32_bits & 0x7fffffffu) == MODEL_SKIPPED_F32;
}
