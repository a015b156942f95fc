/* SPDX-License-Identifier: MIT */

/* VALK_DEBUG, the one debug variable of the driver and the compiler. */

#pragma once

#include <stdint.h>

/* Each has a row in debug.c. */
enum valk_debug_flag {
   VALK_DEBUG_VALIDATE = 1 << 0,
   VALK_DEBUG_MESA_FRONTEND = 1 << 1,
   VALK_DEBUG_NIR = 1 << 2,
   VALK_DEBUG_ASM = 1 << 3,
   VALK_DEBUG_NO_MERGE = 1 << 4,
   VALK_DEBUG_NO_PUSH = 1 << 5,
   VALK_DEBUG_STARTUP = 1 << 6,
   VALK_DEBUG_SYNC = 1 << 7,
   VALK_DEBUG_NO_PILOT = 1 << 8,
   VALK_DEBUG_NO_CACHED = 1 << 9,
   VALK_DEBUG_SPILL = 1 << 10,
   VALK_DEBUG_WAIT = 1 << 11,
   VALK_DEBUG_IR = 1 << 12,
   VALK_DEBUG_CUT = 1 << 13,
   VALK_DEBUG_CLAIM_CONFORMANCE = 1 << 14,
   VALK_DEBUG_HIGHP = 1 << 15,
   VALK_DEBUG_NO_AFBC = 1 << 16,
   VALK_DEBUG_ALL_AFBC = 1 << 17,
   VALK_DEBUG_NO_CRC = 1 << 18,
   VALK_DEBUG_MATRICES = 1 << 19,
};

/* Those that change what a module compiles to, and so belong in a cache's key. */
#define VALK_DEBUG_CODE_FLAGS                                                                   \
   (VALK_DEBUG_VALIDATE | VALK_DEBUG_MESA_FRONTEND | VALK_DEBUG_NO_MERGE | VALK_DEBUG_NO_PUSH | \
    VALK_DEBUG_NO_PILOT | VALK_DEBUG_SPILL | VALK_DEBUG_WAIT | VALK_DEBUG_HIGHP)

/* Those that print while compiling, which a cache on disk would keep from happening. */
#define VALK_DEBUG_PRINT_FLAGS (VALK_DEBUG_NIR | VALK_DEBUG_IR | VALK_DEBUG_ASM)

/* Reads the variable the first time. `help`, and a flag that is not known, are answered on stderr.
 */
uint32_t valk_debug_flags(void);
