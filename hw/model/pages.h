/* SPDX-License-Identifier: MIT */
/* Host memory that can be mapped in several places. */

#pragma once

#include <stdint.h>

/* Zeroed pages, or NULL. */
void *model_pages_create(uint64_t size_B);

/* Maps them a second time, at `where` unless it is NULL. Returns NULL on failure. */
void *model_pages_share(void *pages, uint64_t size_B, void *where);

/* The memory lasts until its other mappings have gone too. */
void model_pages_release(void *pages, uint64_t size_B);
