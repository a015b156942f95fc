/* SPDX-License-Identifier: MIT */

#include "src/compiler/layout.h"

#include "src/compiler/diagnostic.h"

#define HIGHEST_BINDING 65535

/* What an array of no stated length is taken to hold. */
#define RUNTIME_ARRAY_COUNT 1024

struct layout {
   void *mem_ctx;
   struct valk_binding_map *bindings[VALK_MAX_SETS];
   uint32_t counts[VALK_MAX_SETS];
   struct valk_diagnostic *diagnostic;
};

static struct valk_binding_map *
find_or_add(struct layout *layout, uint32_t set, uint32_t binding, uint32_t count)
{
   if (set >= VALK_MAX_SETS || binding > HIGHEST_BINDING || count > G57_MAX_TABLE_SLOTS / 2) {
      valk_diagnose(layout->diagnostic, VALK_ERROR_LIMIT, "descriptor-layout",
                    "set %u, binding %u is past set %u or binding %u, or has too many elements",
                    set, binding, VALK_MAX_SETS - 1, HIGHEST_BINDING);
      return NULL;
   }

   if (binding >= layout->counts[set]) {
      layout->bindings[set] = rerzalloc(layout->mem_ctx, layout->bindings[set],
                                        struct valk_binding_map, layout->counts[set], binding + 1);
      layout->counts[set] = binding + 1;
   }
   return &layout->bindings[set][binding];
}

static enum valk_slot_kind
kind_of(const nir_variable *variable)
{
   const glsl_type *type = glsl_without_array(variable->type);
   const bool is_acceleration_structure = type == glsl_uint64_t_type();
   if ((variable->data.mode & (nir_var_mem_ubo | nir_var_mem_ssbo)) || is_acceleration_structure)
      return VALK_SLOT_BUFFER;
   if (glsl_type_is_bare_sampler(type))
      return VALK_SLOT_SAMPLER;
   return glsl_type_is_sampler(type) ? VALK_SLOT_TEXTURE_SAMPLER : VALK_SLOT_TEXTURE;
}

static bool
add_variable(struct layout *layout, const nir_variable *variable)
{
   const uint32_t count = glsl_type_is_array(variable->type)
                             ? glsl_get_aoa_size(variable->type) ?: RUNTIME_ARRAY_COUNT
                             : 1;
   struct valk_binding_map *map =
      find_or_add(layout, variable->data.descriptor_set, variable->data.binding, count);
   if (map == NULL)
      return false;

   /* An image and a sampler may share a binding, which is then a combined one. */
   const enum valk_slot_kind kind = kind_of(variable);
   if (map->kind != VALK_SLOT_UNUSED &&
       (map->kind == VALK_SLOT_BUFFER) != (kind == VALK_SLOT_BUFFER)) {
      valk_diagnose(
         layout->diagnostic, VALK_ERROR_INVALID, "descriptor-layout",
         "the shader uses set %u, binding %u both as a buffer and as an image or a sampler",
         variable->data.descriptor_set, variable->data.binding);
      return false;
   }
   map->kind =
      map->kind == VALK_SLOT_UNUSED || map->kind == kind ? kind : VALK_SLOT_TEXTURE_SAMPLER;
   map->count = MAX2(map->count, count);
   return true;
}

static enum valk_status
place_bindings(struct layout *layout, struct valk_shader_key *key)
{
   uint32_t first_dynamic_slot = VALK_FIRST_DYNAMIC_SLOT;
   for (uint32_t set = 0; set < VALK_MAX_SETS; set++) {
      uint32_t slots = 0, dynamic_slots = 0;
      for (uint32_t i = 0; i < layout->counts[set]; i++) {
         valk_place_binding(&layout->bindings[set][i], &slots, &dynamic_slots);
         if (MAX2(slots, first_dynamic_slot + dynamic_slots) > G57_MAX_TABLE_SLOTS) {
            return valk_diagnose(layout->diagnostic, VALK_ERROR_LIMIT, "descriptor-layout",
                                 "set %u has more than %u descriptors", set, G57_MAX_TABLE_SLOTS);
         }
      }
      key->sets[set] =
         (struct valk_set_map){layout->bindings[set], layout->counts[set], first_dynamic_slot};
      first_dynamic_slot += dynamic_slots;
   }
   return VALK_OK;
}

static enum valk_status
add_shader(struct layout *layout, nir_shader *nir)
{
   assert(layout->mem_ctx != nir);
   nir_foreach_variable_with_modes(
      variable, nir, nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_uniform | nir_var_image) {
      if (!add_variable(layout, variable))
         return layout->diagnostic->status;
   }

   nir_foreach_image_variable(variable, nir) {
      const uint32_t set = variable->data.descriptor_set, binding = variable->data.binding;
      if (layout->bindings[set][binding].kind != VALK_SLOT_TEXTURE) {
         return valk_diagnose(layout->diagnostic, VALK_ERROR_INVALID, "descriptor-layout",
                              "the shader uses set %u, binding %u both as a sampler and as an "
                              "image that is not sampled",
                              set, binding);
      }
   }
   return VALK_OK;
}

enum valk_status
valk_infer_shared_layout(nir_shader *const *shaders, const struct valk_binding *listed,
                         size_t count, void *mem_ctx, struct valk_shader_key *key,
                         struct valk_diagnostic *diagnostic)
{
   struct layout layout = {.mem_ctx = mem_ctx, .diagnostic = diagnostic};
   for (; *shaders != NULL; shaders++) {
      if (add_shader(&layout, *shaders) != VALK_OK)
         return diagnostic->status;
   }

   for (const struct valk_binding *binding = listed; binding < listed + count; binding++) {
      struct valk_binding_map *map =
         find_or_add(&layout, binding->set, binding->binding, binding->count);
      if (map == NULL)
         return VALK_ERROR_LIMIT;

      *map = (struct valk_binding_map){
         .kind = valk_slot_kind_of(binding->type),
         .count = binding->count,
         .read_late = binding->flags & VALK_BINDING_UPDATE_AFTER_BIND,
      };
      if (map->kind == VALK_SLOT_UNUSED) {
         return valk_diagnose(diagnostic, VALK_ERROR_OPTIONS, "descriptor-layout",
                              "%u is not a type of descriptor", binding->type);
      }
   }
   return place_bindings(&layout, key);
}

enum valk_status
valk_infer_layout(nir_shader *nir, const struct valk_binding *listed, size_t count, void *mem_ctx,
                  struct valk_shader_key *key, struct valk_diagnostic *diagnostic)
{
   return valk_infer_shared_layout((nir_shader *[]){nir, NULL}, listed, count, mem_ctx, key,
                                   diagnostic);
}

static enum pipe_format
target_format(const glsl_type *type)
{
   switch (nir_alu_type_get_base_type(nir_get_nir_type_for_glsl_type(type))) {
   case nir_type_int:
      return PIPE_FORMAT_R8G8B8A8_SINT;
   case nir_type_uint:
      return PIPE_FORMAT_R8G8B8A8_UINT;
   default:
      return PIPE_FORMAT_R8G8B8A8_UNORM;
   }
}

static void
add_targets(const nir_variable *output, struct valk_fragment_key *key)
{
   const glsl_type *type = glsl_without_array(output->type);
   if (output->data.location < FRAG_RESULT_DATA0 || !glsl_type_is_numeric(type))
      return;

   for (unsigned i = 0; i < glsl_count_attribute_slots(output->type, false); i++)
      key->targets[output->data.location - FRAG_RESULT_DATA0 + i].format = target_format(type);
}

void
valk_infer_pipeline(nir_shader *nir, struct valk_shader_key *key)
{
   for (unsigned i = 0; i < VALK_MAX_ATTRIBUTES; i++)
      key->vertex.attributes[i].components = 4;

   nir_foreach_shader_out_variable(output, nir) {
      if (nir->info.stage == MESA_SHADER_FRAGMENT)
         add_targets(output, &key->fragment);
      else if (output->data.location == VARYING_SLOT_PSIZ)
         key->vertex.draws_points = true;
   }
}
