/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/vulkan/cmd/cmd_buffer.h"
#include "src/vulkan/rays/tree.h"

uint32_t valk_sort_counters_B(uint32_t count);

/* A stable sort into `sorted`, which follows `other`. valk_sorts_in_place() says where it starts.
 */
void valk_cmd_sort(struct valk_cmd_buffer *cmd, uint32_t sorted, uint32_t other, uint32_t counters,
                   uint32_t count);
