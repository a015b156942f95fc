/* SPDX-License-Identifier: MIT */

#include "src/jobs/checksums.h"

#include "genxml/gen_macros.h"
#include "src/jobs/fields.h"

/* Even the tiles that nothing is drawn in. Those must then be loaded, if any are. */
static void
write_every_tile(uint32_t *framebuffer, uint32_t target)
{
   const uint32_t target_B =
      pan_size(FRAMEBUFFER) + pan_size(ZS_CRC_EXTENSION) + target * pan_size(RENDER_TARGET);
   valk_set_field(framebuffer + target_B / sizeof(uint32_t),
                  G57_FIELD(RENDER_TARGET_CLEAN_PIXEL_WRITE_ENABLE), true);

   const struct g57_field loads = G57_FIELD(FRAMEBUFFER_PARAMETERS_PRE_FRAME_0);
   if (valk_get_field(framebuffer, loads) == MALI_PRE_POST_FRAME_SHADER_MODE_INTERSECT)
      valk_set_field(framebuffer, loads, MALI_PRE_POST_FRAME_SHADER_MODE_ALWAYS);
}

static bool
are_filled(const struct valk_checksums *checksums, struct valk_turn turn)
{
   return turn.number != 0 && checksums->filled_in_turn >= MAX2(turn.first_certain, 1) &&
          checksums->filled_in_turn <= turn.number;
}

void
valk_use_checksums(struct valk_checksum_use use, struct valk_turn turn, uint32_t *framebuffer)
{
   if (use.checksums == NULL)
      return;

   const bool are_spoilt = atomic_load(&use.checksums->are_spoilt);
   if (!are_spoilt && are_filled(use.checksums, turn))
      return;

   valk_set_field(framebuffer, G57_FIELD(FRAMEBUFFER_PARAMETERS_CRC_READ_ENABLE), false);
   if (are_spoilt) {
      valk_set_field(framebuffer, G57_FIELD(FRAMEBUFFER_PARAMETERS_CRC_WRITE_ENABLE), false);
   } else if (use.covers_image && turn.number != 0) {
      write_every_tile(framebuffer, use.target);
      use.checksums->filled_in_turn = turn.number;
   }
}
