/* SPDX-License-Identifier: MIT */

/* Reading a capture. All of it is checked before any of it is used. */

#pragma once

#include <stdbool.h>

#include "util/macros.h"

#include "src/tools/capture/format.h"

struct replay_reader {
   struct capture_header header;
   const uint8_t *bytes;
   uint64_t offset_B;
};

/* Says what is wrong with the capture that is open, and exits. */
_Noreturn void replay_refuse(const char *format, ...) PRINTFLIKE(1, 2);

void replay_open(struct replay_reader *reader, const char *path);

/* Returns false at the end. */
bool replay_next(struct replay_reader *reader, struct capture_record *record, const uint8_t **data);
