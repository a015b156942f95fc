/* SPDX-License-Identifier: MIT */
/* The GPU without the kernel: one address space for each test, and ways to run code in it.
 *
 * To change a flag, set it in model_options before running anything.
 */

#pragma once

#include "hw/model/descriptor.h"
#include "hw/model/execute.h"
#include "hw/model/options.h"
#include "hw/model/space.h"
#include "tests/harness/check.h"

/* A zeroed buffer of whole pages, with nothing mapped after it. Returns its GPU address. */
uint64_t gpu_map(uint64_t size_B, enum model_page_flags flags);
uint64_t gpu_alloc(uint64_t size_B);
uint64_t gpu_upload(const void *data, uint64_t size_B);

/* Where the host sees a GPU address. */
void *gpu_host(uint64_t address);

/* Runs the chain that starts at `first_job`, on the slot that its type needs. The outcome has the
 * counters of the whole chain. */
const struct model_outcome *gpu_run_chain(uint64_t first_job);

#define CHECK_DONE(outcome)       gpu_check_rule(__FILE__, __LINE__, outcome, NULL)
#define CHECK_RULE(outcome, rule) gpu_check_rule(__FILE__, __LINE__, outcome, rule)

void gpu_check_rule(const char *file, int line, const struct model_outcome *outcome,
                    const char *rule);
