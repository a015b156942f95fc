/* SPDX-License-Identifier: MIT */
/*
 * The accesses that a warp has in flight.
 *
 * A missing wait between two accesses is as a rule found in the code (check_dataflow.c). Where
 * Mesa's compiler leaves one out, only the addresses can tell whether it was needed.
 */

#pragma once

#include "hw/model/core/step.h"

/* Whether the instruction is an access whose addresses can be compared. */
bool model_can_watch(const struct model_instr *instr);

/* Comes before the message. Traps if a lane touches bytes that it has in flight, and one of the two
 * accesses is a store. */
void model_watch_access(struct model_warp *warp, const struct model_step *step);

/* Comes after an instruction that waits for the slots in the step's argument. */
void model_retire_accesses(struct model_warp *warp, const struct model_step *step);
