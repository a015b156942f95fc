/* SPDX-License-Identifier: MIT */

/* The address-space table. Its sources are the Valhall ISA.xml and back end in Mesa. */

#include "hw/g57/spaces.h"

#include "hw/g57/limits.h"

const struct g57_space g57_spaces[G57_SPACE_COUNT] = {
   /* LD_BUFFER checks its bounds, and has no immediate. */
   [G57_SPACE_UNIFORM_BUFFER] =
      {
         .name = "uniform buffer",
         .addressing = G57_ADDRESS_HANDLE_OFFSET,
         .sharing = G57_SHARED_WITH_NOBODY,
      },
   /* Likewise for loads. Nothing writes through a handle: a write is a global access. */
   [G57_SPACE_STORAGE_BUFFER] =
      {
         .name = "storage buffer",
         .addressing = G57_ADDRESS_HANDLE_OFFSET,
         .sharing = G57_SHARED_WITH_DEVICE,
      },
   [G57_SPACE_GLOBAL] =
      {
         .name = "global",
         .addressing = G57_ADDRESS_POINTER,
         .sharing = G57_SHARED_WITH_DEVICE,
         .min_immediate_B = INT16_MIN,
         .max_immediate_B = INT16_MAX,
      },
   [G57_SPACE_SHARED] =
      {
         .name = "shared",
         .addressing = G57_ADDRESS_SEGMENT_OFFSET,
         .sharing = G57_SHARED_WITH_WORKGROUP,
         .max_immediate_B = INT16_MAX,
      },
   /* Packed thread-local storage interleaves the threads' memory 16 bytes at a time. */
   [G57_SPACE_SCRATCH] =
      {
         .name = "scratch",
         .addressing = G57_ADDRESS_SEGMENT_OFFSET,
         .sharing = G57_SHARED_WITH_NOBODY,
         .max_immediate_B = INT16_MAX,
         .boundary_B = 16,
      },
   [G57_SPACE_FAU] =
      {
         .name = "FAU",
         .addressing = G57_ADDRESS_OPERAND,
         .sharing = G57_SHARED_WITH_NOBODY,
      },
};

static uint32_t
min(uint32_t a, uint32_t b)
{
   return a < b ? a : b;
}

/* Mesa 26's bifrost_nir.c allows unaligned accesses from v9 on, but makes none of more than four
 * times the alignment.
 */
uint32_t
g57_access_size_B(const struct g57_space *space, uint32_t size_B, uint32_t align_mul,
                  uint32_t align_offset)
{
   const uint32_t alignment_B = align_offset != 0 ? align_offset & -align_offset : align_mul;
   size_B = min(size_B, 4 * min(alignment_B, G57_MAX_ACCESS_B / 4));

   if (space->boundary_B != 0) {
      const uint32_t period = min(align_mul, space->boundary_B);
      size_B = min(size_B, period - align_offset % period);
   }

   /* There are instructions for 1, 2, 3, 4, 6, 8, 12 and 16 bytes. */
   if (size_B > 8)
      return size_B & ~3u;
   return size_B > 4 ? size_B & ~1u : size_B;
}
