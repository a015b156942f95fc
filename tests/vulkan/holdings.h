/* SPDX-License-Identifier: MIT */
/* What the process holds, as seen from outside the driver. It must have only one device open. */

#pragma once

#include <stdint.h>

enum holding {
   HOLDING_HOST_B,
   HOLDING_FILES,
   HOLDING_SHARED_MAPPINGS,
   HOLDING_BUFFERS,
   HOLDING_SYNCOBJS,
   HOLDING_GPU_B,
   HOLDING_HIGHEST_ADDRESS,
   HOLDING_COUNT,
};

void measure_holdings(uint64_t holdings[HOLDING_COUNT]);
