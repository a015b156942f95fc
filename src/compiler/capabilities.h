/* SPDX-License-Identifier: MIT */

#pragma once

#include <stdint.h>

/* The SpvCapability values that a module may declare. */
extern const uint32_t valk_capabilities[];
extern const uint32_t valk_capability_count;
