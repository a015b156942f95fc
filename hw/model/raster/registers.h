/* SPDX-License-Identifier: MIT */
/* Moves up to four components between staging registers and 32-bit values of one number class. */

#pragma once

#include "hw/model/core/message.h"
#include "hw/model/texture/format.h"

static inline unsigned
raster_component_count(const struct model_instr *instr)
{
   return model_instr_field(instr, MODEL_FIELD_VECTOR_SIZE) + 1;
}

static inline enum model_register_format
raster_register_format(const struct model_instr *instr)
{
   return (enum model_register_format)model_instr_field(instr, MODEL_FIELD_REGISTER_FORMAT);
}

/* Components that the instruction leaves out are zero. */
void raster_read_components(const struct model_warp *warp, const struct model_instr *instr,
                            enum model_number_class number_class, union model_lanes components[4]);

/* Writes the active lanes. */
void raster_write_components(struct model_warp *warp, const struct model_instr *instr,
                             enum model_register_format format,
                             enum model_number_class number_class,
                             const union model_lanes components[4]);
