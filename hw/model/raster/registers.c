/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/registers.h"

#include "hw/model/raster/quad.h"

static bool
needs_no_conversion(enum model_register_format format, enum model_number_class number_class)
{
   static const enum model_register_format native[] = {
      [MODEL_NUMBER_FLOAT] = MODEL_REGISTER_F32,
      [MODEL_NUMBER_UINT] = MODEL_REGISTER_U32,
      [MODEL_NUMBER_SINT] = MODEL_REGISTER_S32,
   };
   return format == MODEL_REGISTER_AUTO || format == native[number_class];
}

static void
convert_from_register(union model_lanes *value, enum model_register_format format,
                      enum model_number_class number_class)
{
   if (format == MODEL_REGISTER_F16 && number_class == MODEL_NUMBER_FLOAT) {
      for (unsigned q = 0; q < RASTER_WARP_QUADS; q++)
         RASTER_F4(value, q) = raster_widen_half(RASTER_I4(value, q));
   } else if (!needs_no_conversion(format, number_class)) {
      for (unsigned lane = 0; lane < MODEL_LANES; lane++)
         value->u[lane] = model_component_from_register(value->u[lane], format, number_class);
   }
}

static void
convert_to_register(union model_lanes *value, enum model_number_class number_class,
                    enum model_register_format format)
{
   if (format == MODEL_REGISTER_F16 && number_class == MODEL_NUMBER_FLOAT) {
      for (unsigned q = 0; q < RASTER_WARP_QUADS; q++)
         RASTER_I4(value, q) = raster_narrow_to_half(RASTER_F4(value, q));
   } else if (!needs_no_conversion(format, number_class)) {
      for (unsigned lane = 0; lane < MODEL_LANES; lane++)
         value->u[lane] = model_component_to_register(value->u[lane], number_class, format);
   }
}

MODEL_VECTORISED void
raster_read_components(const struct model_warp *warp, const struct model_instr *instr,
                       enum model_number_class number_class, union model_lanes components[4])
{
   const union model_lanes *staging = model_staging_in(warp, instr);
   const enum model_register_format format = raster_register_format(instr);
   const unsigned count = raster_component_count(instr);

   for (unsigned c = 0; c < count; c++) {
      if (model_register_is_16_bit(format))
         components[c].uv = staging[c / 2].uv >> (16 * (c % 2)) & 0xffff;
      else
         components[c] = staging[c];

      convert_from_register(&components[c], format, number_class);
   }

   for (unsigned c = count; c < 4; c++)
      components[c].uv = (model_u32x16){0};
}

MODEL_VECTORISED void
raster_write_components(struct model_warp *warp, const struct model_instr *instr,
                        enum model_register_format format, enum model_number_class number_class,
                        const union model_lanes components[4])
{
   union model_lanes *staging = model_staging_out(warp, instr);
   const unsigned count = raster_component_count(instr);
   const bool paired = model_register_is_16_bit(format);

   for (unsigned c = 0; c < count; c += paired ? 2 : 1) {
      union model_lanes value = components[c];
      convert_to_register(&value, number_class, format);

      if (paired && c + 1 < count) {
         union model_lanes high = components[c + 1];
         convert_to_register(&high, number_class, format);
         value.uv |= high.uv << 16;
      }
      model_write_active(warp, staging++, &value);
   }
}
