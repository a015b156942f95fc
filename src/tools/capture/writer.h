/* SPDX-License-Identifier: MIT */

/* The file of this process's capture. After an error, which is reported once, nothing is written.
 */

#pragma once

#include <stdbool.h>

#include "src/tools/capture/format.h"

/* Takes the file if it is empty and no other process has it, and otherwise creates PATH.PID. */
void capture_open(const char *path, uint32_t gpu_id, uint64_t core_mask);

/* For the child of a fork(), which must leave its parent's file alone. */
void capture_forget(void);

bool capture_is_writing(void);

void capture_write(struct capture_record record, const void *data);

/* Makes the records so far part of the capture, and puts them on the disk if `durably`. */
void capture_commit(bool durably);

void capture_fail(const char *action);
