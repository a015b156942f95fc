/* SPDX-License-Identifier: MIT */
/* The bytes that the running job has touched, as model_mem_track() declared them. */

#pragma once

#include "hw/model/memory.h"

#define MODEL_TRACKED_ACCESSES MODEL_UNTRACKED
#define MODEL_TRACK_ALL        BITFIELD_MASK(MODEL_TRACKED_ACCESSES)

/* A bit for each byte of a page. */
struct model_byte_set {
   uint64_t words[MODEL_PAGE_B / 64];
};

typedef void (*model_access_fn)(void *data, uint32_t page, enum model_access access,
                                const struct model_byte_set *bytes);

/* `visit` must not fault. A page can come up once for each worker. */
void model_visit_access_log(model_access_fn visit, void *data);
void model_clear_access_log(void);
