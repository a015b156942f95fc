/* SPDX-License-Identifier: MIT */

#pragma once

#include <vulkan/vulkan_core.h>

/* A query is 64 bits that say whether it is available, and then its values of 64 bits. */
uint64_t valk_query_address(VkQueryPool pool, uint32_t index);
