/* SPDX-License-Identifier: MIT */

/* What can be read from a chain's own descriptors, in the model's memory. */

#pragma once

#include "src/tools/replay/memory.h"

/* Prints every descriptor and shader, with Mesa's decoder. */
void replay_decode(const struct replay_space *space, uint64_t first_job);

/* Marks the memory that each GPU fills in its own way as it runs the chain. */
void replay_find_private_memory(struct replay_space *space, uint64_t first_job);

/* Prints the first job that the device did not finish, if any. Returns whether it finished all. */
bool replay_check_device_status(const struct replay_space *space, uint64_t first_job);
