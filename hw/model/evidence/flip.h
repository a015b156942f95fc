/* SPDX-License-Identifier: MIT */
/* VALK_MODEL=flip=BEHAVIOUR: a GPU that differs from the model in one behaviour, on which to test
 * valk-probe.
 *
 *    An instruction's form   has a wrong result, or does nothing if it has none.
 *    A descriptor's field    reads as zero, or as the neighbouring value of its enumeration.
 *    A named corner          does what its model_ledger_flips() says.
 *
 * Where the model's behaviour is only that nothing goes wrong, the flip is a fault.
 */

#pragma once

#include <stdint.h>
#include <string.h>

#include "hw/model/options.h"

static inline bool
model_is_flipping(void)
{
   return model_options.flip[0] != '\0';
}

static inline bool
model_is_flipped(const char *behaviour)
{
   return model_is_flipping() && strcmp(model_options.flip, behaviour) == 0;
}

/* Makes the running job fault as it ends. */
void model_flip_to_fault(void);
bool model_take_flipped_fault(void);

/* Returns `words`, or a changed copy that lasts until this thread's next call. */
struct model_layout;
const uint32_t *model_flip_fields(const struct model_layout *layout, const uint32_t *words);
