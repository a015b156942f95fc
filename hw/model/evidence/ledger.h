/* SPDX-License-Identifier: MIT */
/* Recording the behaviours of the hardware that a run relies on.
 *
 * A behaviour is named by one word with no spaces, whose first part gives its kind:
 *
 *    instr/FADD.f32                      an instruction
 *    instr/FADD.f32/clamp=clamp_0_1      one of its modifiers, when not at the default
 *    field/Sampler/Wrap_Mode_S=Repeat    a descriptor field; descriptor.h records these
 *    job/barrier                         a pattern of jobs
 *    shader/load-out-of-bounds           anything else, under shader/, texture/ or raster/
 *
 * Keep addresses, sizes and register numbers out of names, so that the set stays small.
 */

#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#include "util/macros.h"

/* Constant once the render node has been opened. */
extern bool model_ledger_enabled;

void model_ledger_record(const char *format, ...) PRINTFLIKE(1, 2);

/* Records a formatted name. With the ledger on, each call formats it and takes a lock, so call it
 * where a shader or descriptor is decoded rather than for each lane. */
#define model_ledger_usef(...)             \
   do {                                    \
      if (unlikely(model_ledger_enabled))  \
         model_ledger_record(__VA_ARGS__); \
   } while (0)

/* Records a string literal. Cheap enough for any path. */
#define model_ledger_use(name)                                          \
   do {                                                                 \
      static atomic_bool recorded_;                                     \
      if (unlikely(model_ledger_enabled) &&                             \
          !atomic_load_explicit(&recorded_, memory_order_relaxed)) {    \
         model_ledger_record("%s", "" name);                            \
         atomic_store_explicit(&recorded_, true, memory_order_relaxed); \
      }                                                                 \
   } while (0)

/* Records the fields of a descriptor. descriptor.h does so for whatever it unpacks. */
struct model_layout;
void model_ledger_record_fields(const struct model_layout *layout, const uint32_t *words);

/* Notes an instruction word that was decoded, for VALK_MODEL=words=FILE. */
void model_ledger_word(uint64_t word);

/* Acts on model_options. Returns false, having said why, if a file cannot be opened. */
bool model_ledger_start(void);

/* Under VALK_MODEL=graded, a behaviour without a grade that was used since the last call. */
const char *model_ledger_take_ungraded(void);
