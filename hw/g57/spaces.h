/* SPDX-License-Identifier: MIT */

/* The G57's address spaces, and what one access to each can do. This table drives lowering. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

enum g57_space_id {
   G57_SPACE_UNIFORM_BUFFER,
   G57_SPACE_STORAGE_BUFFER,
   G57_SPACE_GLOBAL,
   G57_SPACE_SHARED,
   G57_SPACE_SCRATCH,
   G57_SPACE_FAU,
   G57_SPACE_COUNT,
};

enum g57_addressing {
   G57_ADDRESS_HANDLE_OFFSET,  /* a descriptor's handle, the same in all lanes, and 32 bits */
   G57_ADDRESS_POINTER,        /* 64 bits */
   G57_ADDRESS_SEGMENT_OFFSET, /* 32 bits, added to a base that the hardware supplies */
   G57_ADDRESS_OPERAND,        /* fixed in the instruction */
};

/* Who else can see a write. */
enum g57_sharing {
   G57_SHARED_WITH_NOBODY,
   G57_SHARED_WITH_WORKGROUP,
   G57_SHARED_WITH_DEVICE,
};

struct g57_space {
   const char *name;
   enum g57_addressing addressing;
   enum g57_sharing sharing;

   /* The constants that a load or store can add to its address. */
   int32_t min_immediate_B;
   int32_t max_immediate_B;

   /* An access may not cross a multiple of this, if it is not 0. */
   uint32_t boundary_B;
};

extern const struct g57_space g57_spaces[G57_SPACE_COUNT];

/* The most of `size_B` bytes that one instruction can move, from an address that is `align_offset`
 * above a multiple of the power of two `align_mul`. It is at least 1.
 */
uint32_t g57_access_size_B(const struct g57_space *space, uint32_t size_B, uint32_t align_mul,
                           uint32_t align_offset);

static inline bool
g57_immediate_fits(const struct g57_space *space, int64_t offset_B)
{
   return offset_B >= space->min_immediate_B && offset_B <= space->max_immediate_B;
}
