/* SPDX-License-Identifier: MIT */
/* The places that an immediate can be read from without a register. */

#pragma once

#include "src/backend/passes.h"

/* Makes it a VH_CONSTANT, if the source can get its bits from one in any way. */
bool vh_find_constant(struct vh_operand *operand, const struct vh_source_info *source);

/* Returns the FAU word of the first of one or two words, which share a slot, or -1 if it is full.
 */
int vh_pool_words(struct valk_constant_pool *pool, const uint32_t *words, unsigned count);
