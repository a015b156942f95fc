/* SPDX-License-Identifier: MIT */
/* What NIR may leave for the back end. Mesa's list for Valhall is a header's constant. */

#include "c11/threads.h"
#include "panfrost/compiler/bifrost_compile.h"
#include "src/backend/backend.h"

static nir_shader_compiler_options options;

static void
init_options(void)
{
   options = bifrost_nir_options_v9;
   options.lower_uniforms_to_ubo = false;
   options.lower_doubles_options |= nir_lower_fp64_full_software;
   options.has_sdot_4x8 = options.has_udot_4x8 = options.has_sudot_4x8 = true;
   options.has_sdot_4x8_sat = options.has_udot_4x8_sat = true;
   options.lower_pack_split = false;
   options.has_pack_32_4x8 = true;
   options.lower_hadd64 = true;
   options.lower_mul_2x32_64 = true;
}

const nir_shader_compiler_options *
valk_nir_options(void)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, init_options);
   return &options;
}
