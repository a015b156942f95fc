/* SPDX-License-Identifier: MIT */
/* Reading the descriptors of Mesa's v9.xml.
 *
 * Each macro declares `struct MALI_<T> name` as pan_unpack() does, after faulting on reserved bits
 * ("reserved-bits") and recording the fields in the ledger.
 */

#pragma once

#include <string.h>

#include "genxml/gen_macros.h"

#include "hw/model/descriptor_layouts.h"
#include "hw/model/memory.h"

/* Returns the words to unpack, which are `words` unless a field is flipped. */
const void *model_check_descriptor(struct model_context *ctx, enum model_layout_id layout,
                                   const void *words);

/* Copies a descriptor from GPU memory to `words`, which it returns. Faults with
 * "misaligned-descriptor" unless it has the alignment that the XML asks for. */
const void *model_fetch_descriptor(struct model_context *ctx, enum model_layout_id layout,
                                   uint64_t address, void *words);

/* The Type of an entry of a resource table. Another type's fields would look like reserved bits. */
static inline unsigned
model_descriptor_type(struct model_context *ctx, uint64_t address)
{
   return *(const uint8_t *)model_mem(ctx, address, 1, MODEL_READ) & 0xf;
}

/* From words that are already in hand, such as a register or part of a larger descriptor. */
#define model_unpack(ctx, words, T, name) \
   pan_cast_and_unpack(model_check_descriptor(ctx, MODEL_LAYOUT_##T, words), T, name)

/* From GPU memory: model_read_descriptor(ctx, address, SHADER_PROGRAM, program); */
#define model_read_descriptor(ctx, address, T, name)                                            \
   MALI_##T##_PACKED_T name##_packed;                                                           \
   model_unpack(ctx, model_fetch_descriptor(ctx, MODEL_LAYOUT_##T, address, &name##_packed), T, \
                name)

/* From an aggregate: model_unpack_section(ctx, ctx->job->words, COMPUTE_JOB, PAYLOAD, payload); */
#define model_unpack_section(ctx, words, A, S, name)                         \
   UNUSED MALI_##A##_SECTION_##S##_TYPE name;                                \
   MALI_##A##_SECTION_##S##_unpack(                                          \
      (const MALI_##A##_SECTION_##S##_PACKED_TYPE *)model_check_descriptor(  \
         ctx, MODEL_LAYOUT_##A##_SECTION_##S, pan_section_ptr(words, A, S)), \
      &(name))
