/* SPDX-License-Identifier: MIT */
/* Where each Format of v9.xml keeps its channels. Private to the codec. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum model_encoding {
   MODEL_ENCODING_RESERVED,
   MODEL_ENCODING_UNORM,
   MODEL_ENCODING_SNORM,
   MODEL_ENCODING_UINT,
   MODEL_ENCODING_SINT,
   MODEL_ENCODING_FIXED,

   /* By the channel's width: binary32, binary16, or unsigned with 11 or 10 bits. */
   MODEL_ENCODING_FLOAT,

   /* Three mantissas, scaled by the exponent in the fourth channel. */
   MODEL_ENCODING_SHARED_EXPONENT,
};

/* Values of model_format::source beyond the four channels, numbered as in v9.xml's Channel. */
#define MODEL_SOURCE_ZERO 4
#define MODEL_SOURCE_ONE  5

/* No channel straddles two 32-bit words. One that is not stored has no bits. */
struct model_channel {
   uint8_t first_bit;
   uint8_t bits;

   /* How many of the bits lie below the unit of the format that the tile buffer stands for. */
   uint8_t fraction_bits;
};

struct model_format_layout {
   enum model_encoding encoding;
   uint8_t size_B;
   uint8_t alignment_B;

   /* Whether encoding fills the fraction bits, for dithering to use. */
   bool keeps_fraction;

   /* Whether encoding rounds X and Y to the rasteriser's grid. */
   bool snaps;

   struct model_channel channel[4];
};

/* Indexed by Format. */
extern const struct model_format_layout model_format_layouts[256];

static inline uint32_t
model_channel_mask(struct model_channel channel)
{
   return UINT32_MAX >> (32 - channel.bits);
}

/* The stored value that stands for 1.0 in a UNORM channel. */
static inline uint32_t
model_channel_unit(struct model_channel channel)
{
   return model_channel_mask(channel) >> channel.fraction_bits << channel.fraction_bits;
}

static inline bool
model_channel_is_byte(struct model_channel channel)
{
   return channel.bits == 8 && !channel.fraction_bits;
}
