/* SPDX-License-Identifier: MIT */

/*
 * An address space twice over: as the device had it, and as the model has it.
 *
 * After each chain the model's memory is made equal to the device's, so that one difference does
 * not cause others. The exception is what a GPU writes in a form of its own, such as the tiler's
 * state. There the model keeps its own bytes, until the CPU writes to them.
 */

#pragma once

#include "util/u_dynarray.h"

#include "hw/model/space.h"
#include "src/tools/capture/format.h"

struct replay_buffer {
   uint64_t address;
   uint32_t size_B;

   /* NULL for a heap. */
   uint8_t *device;
};

struct replay_range {
   uint64_t start, end;
};

struct replay_space {
   uint32_t id;
   struct model_space *model;
   struct util_dynarray buffers; /* struct replay_buffer */
   struct util_dynarray private; /* struct replay_range */
};

struct replay_space *replay_find_space(uint32_t id);

/* Acts on a record that creates, destroys or writes to a buffer. */
void replay_apply(struct replay_space *space, const struct capture_record *record,
                  const uint8_t *data);

/* NULL unless the range lies in one buffer that is not a heap. */
const struct replay_buffer *replay_find_buffer(const struct replay_space *space, uint64_t address,
                                               uint64_t size_B);

void replay_keep_private(struct replay_space *space, uint64_t address, uint64_t size_B);

/* Prints each buffer in which the two differ, and returns how many do. Makes them equal. */
unsigned replay_reconcile(struct replay_space *space);
