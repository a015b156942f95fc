/* SPDX-License-Identifier: MIT */

#pragma once

#include "pan_desc.h"
#include "src/jobs/checksums.h"
#include "src/vulkan/cmd/cmd_state.h"

/* A framebuffer keeps up the checksums of one target at most. This spoils those of the others. */
struct valk_checksum_use valk_choose_checksums(const struct valk_rendering *rendering,
                                               const struct pan_fb_info *info);
