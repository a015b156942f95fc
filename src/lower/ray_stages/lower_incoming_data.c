/* SPDX-License-Identifier: MIT */
/*
 * IncomingRayPayload and IncomingCallableData. The shader has no copy: its words stand for the
 * caller's. So it may pass them on to a call of its own, and what it does not declare is left
 * alone.
 */

#include "src/lower/ray_stages/stage.h"

void
valk_lower_incoming_data(nir_shader *nir)
{
   valk_turn_mode_into_words(nir, nir_var_shader_call_data, VALK_WORDS_INCOMING);
}
