/* SPDX-License-Identifier: MIT */

#include "src/compiler/ray_pipeline.h"

#include "src/compiler/compile.h"

enum valk_status
valk_compile_ray_pipeline(const struct valk_ray_pipeline *pipeline,
                          const struct valk_shader_key *key, struct valk_binary **binary,
                          struct valk_diagnostic *diagnostic)
{
   /* The first pass puts the kernel in the place of this. */
   nir_shader *nir =
      nir_builder_init_simple_shader(MESA_SHADER_RAYGEN, valk_nir_options(), "empty").shader;
   struct valk_lowering state = valk_begin_lowering(key);
   state.ray_pipeline = pipeline;

   const enum valk_status status = valk_run_steps(nir, &state, NULL, binary, diagnostic);
   ralloc_free(nir);
   return status;
}
