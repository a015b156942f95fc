/* SPDX-License-Identifier: MIT */

#include "tests/spirv/translate/frontends.h"

#include "util/os_file.h"

struct valk_spirv_source
read_source(const char *path)
{
   struct valk_spirv_source source = {.stage = MESA_SHADER_NONE, .is_for_reading = true};
   source.data = os_read_file(path, &source.size_B);
   if (source.data == NULL) {
      perror(path);
      exit(2);
   }
   return source;
}

nir_shader *
translate_and_name(struct valk_spirv_source *source, void *mem_ctx,
                   struct valk_diagnostic *diagnostic)
{
   nir_shader *nir = valk_spirv_to_nir(source, mem_ctx, diagnostic);
   if (nir != NULL) {
      source->stage = nir->info.stage;
      source->entry_point = nir_shader_get_entrypoint(nir)->function->name;
   }
   return nir;
}
