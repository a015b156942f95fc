/* SPDX-License-Identifier: MIT */
/* Usage: compare_oracle FILE.spv...
 *
 * Translates each module with both frontends, and compares the inputs, outputs, resources and
 * built-ins that the code uses. The exit status is 1 if any differ.
 */

#include "src/compiler/mesa_frontend.h"
#include "tests/spirv/translate/frontends.h"

#define INTERFACE_MODES                                                               \
   (nir_var_shader_in | nir_var_shader_out | nir_var_system_value | nir_var_uniform | \
    nir_var_image | nir_var_mem_push_const | nir_var_shader_call_data | nir_var_ray_hit_attrib)

/* The frontends name structs differently, and only Mesa's keeps layouts that mean nothing. */
static void
describe_type(char **text, const glsl_type *type, bool has_layout)
{
   if (has_layout && glsl_get_explicit_stride(type))
      ralloc_asprintf_append(text, "stride %u ", glsl_get_explicit_stride(type));

   if (glsl_type_is_array(type)) {
      ralloc_asprintf_append(text, "[%u] ", glsl_get_length(type));
      describe_type(text, glsl_get_array_element(type), has_layout);
   } else if (glsl_type_is_struct_or_ifc(type)) {
      for (unsigned i = 0; i < glsl_get_length(type); i++) {
         ralloc_asprintf_append(text, "{%d ",
                                has_layout ? glsl_get_struct_field_offset(type, i) : 0);
         describe_type(text, glsl_get_struct_field(type, i), has_layout);
         ralloc_strcat(text, "}");
      }
   } else {
      const bool is_row_major =
         has_layout && glsl_type_is_matrix(type) && glsl_matrix_type_is_row_major(type);
      ralloc_asprintf_append(text, "%s%s", is_row_major ? "row-major " : "",
                             glsl_get_type_name(glsl_get_bare_type(type)));
   }
}

static char *
describe_variable(nir_shader *nir, const nir_variable *variable)
{
   const struct nir_variable_data *data = &variable->data;
   char *text = ralloc_asprintf(nir, "mode %#x ", data->mode);

   if (data->mode & (nir_var_uniform | nir_var_image)) {
      ralloc_asprintf_append(&text, "set %u binding %u format %d ", data->descriptor_set,
                             data->binding, data->mode == nir_var_image ? data->image.format : 0);
   } else if (data->mode == nir_var_system_value) {
      ralloc_asprintf_append(&text, "%s ", gl_system_value_name(data->location));
   } else if (data->mode & (nir_var_shader_in | nir_var_shader_out)) {
      ralloc_asprintf_append(&text, "location %d.%u index %u compact %u ", data->location,
                             data->location_frac, data->index, data->compact);
      if (data->location >= VARYING_SLOT_VAR0) {
         ralloc_asprintf_append(&text, "interpolation %u centroid %u sample %u ",
                                data->interpolation, data->centroid, data->sample);
      }
   }
   describe_type(&text, variable->type, data->mode == nir_var_mem_push_const);
   return text;
}

/* NULL unless the instruction is the root of a use of the interface. */
static char *
describe_use(nir_shader *nir, nir_instr *instr)
{
   if (instr->type == nir_instr_type_deref) {
      const nir_deref_instr *deref = nir_instr_as_deref(instr);
      if (deref->deref_type == nir_deref_type_var && (deref->modes & INTERFACE_MODES))
         return describe_variable(nir, deref->var);

      const nir_intrinsic_instr *load =
         deref->deref_type == nir_deref_type_cast ? nir_src_as_intrinsic(deref->parent) : NULL;
      if (load == NULL || load->intrinsic != nir_intrinsic_load_vulkan_descriptor)
         return NULL;

      const nir_binding binding = nir_chase_binding(deref->parent);
      char *text = ralloc_asprintf(nir, "buffer %u.%u ", binding.desc_set, binding.binding);
      describe_type(&text, deref->type, true);
      return text;
   }

   const nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   if (intr == NULL || intr->intrinsic != nir_intrinsic_vulkan_resource_index)
      return NULL;
   return ralloc_asprintf(nir, "descriptor %u.%u of type %u", nir_intrinsic_desc_set(intr),
                          nir_intrinsic_binding(intr), nir_intrinsic_desc_type(intr));
}

/* The frontends leave different amounts of dead code. */
static void
tidy(nir_shader *nir)
{
   nir_lower_var_copies(nir);
   nir_lower_global_vars_to_local(nir);
   for (bool progress = true; progress;) {
      progress = nir_lower_vars_to_ssa(nir);
      progress |= nir_copy_prop(nir);
      progress |= nir_opt_deref(nir);
      progress |= nir_remove_dead_variables(nir, nir_var_function_temp, NULL);
      progress |= nir_opt_dce(nir);
   }
}

static struct set *
describe_interface(nir_shader *nir)
{
   struct set *lines = _mesa_set_create(nir, _mesa_hash_string, _mesa_key_string_equal);
   const uint16_t *size = nir->info.workgroup_size;
   _mesa_set_add(lines, ralloc_asprintf(nir, "workgroup %u %u %u", size[0], size[1], size[2]));

   tidy(nir);
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         const char *line = describe_use(nir, instr);
         if (line != NULL)
            _mesa_set_add(lines, line);
      }
   }
   return lines;
}

static bool
is_within(const char *path, const char *owner, struct set *lines, struct set *others)
{
   bool within = true;
   set_foreach(lines, line) {
      if (_mesa_set_search(others, line->key) == NULL) {
         printf("%s: only %s: %s\n", path, owner, (const char *)line->key);
         within = false;
      }
   }
   return within;
}

enum outcome {
   SAME,
   DIFFERENT,
   REFUSED,
   NO_ORACLE,
   OUTCOME_COUNT
};

static enum outcome
compare(const char *path, struct valk_spirv_source source, void *mem_ctx)
{
   struct valk_diagnostic diagnostic;
   nir_shader *ours = translate_and_name(&source, mem_ctx, &diagnostic);
   if (ours == NULL) {
      printf("%s: %s\n", path, diagnostic.text);
      return REFUSED;
   }

   nir_shader *theirs = valk_mesa_spirv_to_nir(&source, mem_ctx);
   if (theirs == NULL) {
      printf("%s: Mesa's frontend refuses it\n", path);
      return NO_ORACLE;
   }

   struct set *our_lines = describe_interface(ours), *their_lines = describe_interface(theirs);
   const bool has_no_more = is_within(path, "Valk", our_lines, their_lines);
   return is_within(path, "Mesa", their_lines, our_lines) && has_no_more ? SAME : DIFFERENT;
}

int
main(int argc, char **argv)
{
   unsigned counts[OUTCOME_COUNT] = {0};

   glsl_type_singleton_init_or_ref();
   for (int i = 1; i < argc; i++) {
      const struct valk_spirv_source source = read_source(argv[i]);
      void *mem_ctx = ralloc_context(NULL);
      counts[compare(argv[i], source, mem_ctx)]++;
      ralloc_free(mem_ctx);
      free((void *)source.data);
   }
   glsl_type_singleton_decref();

   printf("%u alike, %u different, %u refused by Valk, %u refused by Mesa alone\n", counts[SAME],
          counts[DIFFERENT], counts[REFUSED], counts[NO_ORACLE]);
   return counts[DIFFERENT] > 0;
}
