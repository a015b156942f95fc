/* SPDX-License-Identifier: MIT */
/* Converts between a pixel's bytes, its four components and register values.
 *
 * A Pixel Format, as Attribute, Texture and Internal Conversion descriptors
 * hold it, is 22 bits: the component order in bits 0-11, the Format in 12-19,
 * sRGB in bit 20 and big-endian in bit 21 (pan_format.h, MALI_PACK_FMT).
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#define MODEL_MAX_PIXEL_SIZE_B 16

typedef float model_vec4 __attribute__((vector_size(16)));

/* Components in RGBA order. The format's number class says which member. */
union model_texel {
   float f[4];
   uint32_t u[4];
   int32_t i[4];
   model_vec4 v;
};

/* Normalised, fixed-point and floating-point formats all decode to floats. */
enum model_number_class {
   MODEL_NUMBER_FLOAT,
   MODEL_NUMBER_UINT,
   MODEL_NUMBER_SINT,
};

/* The values are those of ISA.xml's "Register format". */
enum model_register_format {
   MODEL_REGISTER_AUTO = 0, /* 32 bits of the format's own number class */
   MODEL_REGISTER_F32 = 2,
   MODEL_REGISTER_F16 = 3,
   MODEL_REGISTER_S32 = 4,
   MODEL_REGISTER_S16 = 5,
   MODEL_REGISTER_U32 = 6,
   MODEL_REGISTER_U16 = 7,
};

struct model_format_layout;

struct model_format {
   uint32_t pixel_format;
   uint8_t size_B;      /* 0 for Constant, which reads no memory */
   uint8_t alignment_B; /* of one stored channel, or of a packed word */
   bool srgb;
   enum model_number_class number_class;

   /* The rest is private to the codec. */
   uint8_t source[4];
   const struct model_format_layout *layout;
   void (*decode)(const struct model_format *format, const void *bytes, union model_texel *texel);
};

/* Prepares any uncompressed RGB, depth, stencil or tile-buffer (TB, AU, PU)
 * format. Returns false if the format or the component order is reserved, or
 * if it is a YUV or big-endian format.
 */
bool model_format_init(struct model_format *format, uint32_t pixel_format);

/* The Format's name in v9.xml, for messages and the ledger. */
const char *model_format_name(const struct model_format *format);

/* Reads size_B bytes, at any alignment. Applies the component order and turns
 * sRGB to linear. A component that is neither stored nor constant is zero.
 */
static inline void
model_format_decode(const struct model_format *format, const void *bytes, union model_texel *texel)
{
   format->decode(format, bytes, texel);
}

/* Writes size_B bytes: the inverse of model_format_decode. Clamps to the
 * format's range, integers too, and rounds to nearest even.
 */
void model_format_encode(const struct model_format *format, const union model_texel *texel,
                         void *bytes);

/* The nearest value that the format can hold in each of its stored channels'
 * ranges, without rounding, and its constants in the other components: what
 * becomes of a border colour.
 */
void model_format_clamp(const struct model_format *format, union model_texel *texel);

/* Whether the format stores normalised values in [0, 1]. */
bool model_format_is_unorm(const struct model_format *format);

bool model_format_stores_alpha(const struct model_format *format);

/* Whether it is one of the tile buffer's own formats. */
bool model_format_is_blendable(const struct model_format *format);

/* The bits of the first channel, less any fraction that the tile buffer keeps. */
unsigned model_format_precision(const struct model_format *format);

static inline uint32_t
model_number_one(enum model_number_class number_class)
{
   return number_class == MODEL_NUMBER_FLOAT ? 0x3f800000 : 1;
}

static inline enum model_register_format
model_register_format_of(enum model_number_class number_class, bool is_16_bit)
{
   const enum model_register_format wide = number_class == MODEL_NUMBER_FLOAT  ? MODEL_REGISTER_F32
                                           : number_class == MODEL_NUMBER_UINT ? MODEL_REGISTER_U32
                                                                               : MODEL_REGISTER_S32;
   return wide | is_16_bit;
}

static inline bool
model_register_is_16_bit(enum model_register_format format)
{
   return format & 1;
}

/* Converts one component by value, as scaled vertex formats need. Integers
 * saturate. A 16-bit result is in the low half, with the high half zero.
 */
uint32_t model_component_to_register(uint32_t component, enum model_number_class from,
                                     enum model_register_format to);

/* The inverse. A 16-bit value is taken from the low half. */
uint32_t model_component_from_register(uint32_t value, enum model_register_format from,
                                       enum model_number_class to);

float model_srgb_to_linear(float encoded);
float model_linear_to_srgb(float linear);
