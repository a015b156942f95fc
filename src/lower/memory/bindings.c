/* SPDX-License-Identifier: MIT */

#include "src/lower/memory/bindings.h"

const struct valk_binding_map *
valk_find_binding(const struct valk_shader_key *key, uint32_t set, uint32_t binding)
{
   if (set >= VALK_MAX_SETS)
      return NULL;

   const struct valk_set_map *map = &key->sets[set];
   const uint32_t index = valk_binding_index(map, binding);
   return index < map->binding_count && map->bindings[index].kind != VALK_SLOT_UNUSED
             ? &map->bindings[index]
             : NULL;
}

static bool
has_handle(const struct valk_shader_key *key, uint32_t set, const struct valk_binding_map *map,
           uint32_t handle)
{
   if (map->kind == VALK_SLOT_DYNAMIC_BUFFER) {
      const uint32_t first_slot = key->sets[set].first_dynamic_slot + map->first_slot;
      return handle - g57_handle(VALK_DRIVER_TABLE, first_slot) < map->count;
   }
   return handle - g57_handle(VALK_SET_TABLE(set), map->first_slot) <
          valk_slots_of(map, map->count);
}

const struct valk_binding_map *
valk_binding_with_handle(const struct valk_shader_key *key, uint32_t handle)
{
   for (uint32_t set = 0; set < VALK_MAX_SETS; set++) {
      for (uint32_t i = 0; i < key->sets[set].binding_count; i++) {
         if (has_handle(key, set, &key->sets[set].bindings[i], handle))
            return &key->sets[set].bindings[i];
      }
   }
   return NULL;
}

/* Most indices are constant, and a constant costs less than an instruction that is folded later. */
static nir_def *
multiply_add(nir_builder *b, nir_def *index, uint32_t factor, uint32_t addend)
{
   const nir_scalar scalar = nir_get_scalar(index, 0);
   return nir_scalar_is_const(scalar)
             ? nir_imm_int(b, (int)(nir_scalar_as_uint(scalar) * factor + addend))
             : nir_iadd_imm(b, nir_imul_imm(b, nir_u2u32(b, index), factor), addend);
}

struct valk_descriptor
valk_descriptor_at(nir_builder *b, struct valk_lowering *state, uint32_t set, uint32_t binding,
                   nir_def *index)
{
   const struct valk_binding_map *map = valk_find_binding(state->key, set, binding);
   const bool is_dynamic = map->kind == VALK_SLOT_DYNAMIC_BUFFER;
   const unsigned table = is_dynamic ? VALK_DRIVER_TABLE : VALK_SET_TABLE(set);
   const uint32_t first =
      map->first_slot + (is_dynamic ? state->key->sets[set].first_dynamic_slot : 0);

   state->table_mask |= BITFIELD_BIT(table);
   return (struct valk_descriptor){
      .table = table,
      .slot = multiply_add(b, index, valk_slot_stride(map), first),
      .read_late = map->read_late,
   };
}

struct valk_descriptor
valk_descriptor_of(nir_builder *b, struct valk_lowering *state, nir_deref_instr *deref,
                   bool is_sampler)
{
   nir_def *index = nir_imm_int(b, 0);
   for (; deref->deref_type == nir_deref_type_array; deref = nir_deref_instr_parent(deref)) {
      const unsigned stride = MAX2(glsl_get_aoa_size(deref->type), 1);
      index = nir_iadd(b, index, nir_imul_imm(b, nir_u2u32(b, deref->arr.index.ssa), stride));
   }

   const uint32_t set = deref->var->data.descriptor_set, binding = deref->var->data.binding;
   struct valk_descriptor descriptor = valk_descriptor_at(b, state, set, binding, index);
   state->demands.gpu_table_mask |= BITFIELD_BIT(descriptor.table);
   if (is_sampler && valk_find_binding(state->key, set, binding)->kind == VALK_SLOT_TEXTURE_SAMPLER)
      descriptor.slot = multiply_add(b, descriptor.slot, 1, 1);
   return descriptor;
}

nir_def *
valk_handle(nir_builder *b, struct valk_descriptor descriptor)
{
   return multiply_add(b, descriptor.slot, 1, g57_handle(descriptor.table, 0));
}

nir_def *
valk_table_address(nir_builder *b, unsigned table)
{
   return nir_load_sysval_g57(b, 1, 32,
                              .base = offsetof(struct valk_system_values, table_address) +
                                      table * sizeof(uint32_t));
}

nir_def *
valk_read_field(nir_builder *b, struct valk_descriptor descriptor, struct g57_field field)
{
   nir_def *word = nir_load_descriptor_g57(
      b, 1, 32, valk_table_address(b, descriptor.table), descriptor.slot, .base = 4 * field.word,
      .table_g57 = descriptor.read_late ? -1 : (int)descriptor.table);
   return nir_iand_imm(b, nir_ushr_imm(b, word, field.first_bit), BITFIELD_MASK(field.bits));
}

nir_def *
valk_is_present(nir_builder *b, struct valk_descriptor texture)
{
   return nir_ine_imm(b, valk_read_field(b, texture, G57_DESCRIPTOR_TYPE), 0);
}

static nir_def *
read_count(nir_builder *b, struct valk_descriptor texture, struct g57_field last)
{
   return nir_iadd_imm(b, valk_read_field(b, texture, last), 1);
}

nir_def *
valk_texture_size(nir_builder *b, struct valk_descriptor texture, enum glsl_sampler_dim dim,
                  bool is_array, nir_def *lod)
{
   const struct g57_field axes[] = {G57_TEXTURE_LAST_X, G57_TEXTURE_LAST_Y, G57_TEXTURE_LAST_Z};
   unsigned count =
      dim == GLSL_SAMPLER_DIM_CUBE ? 2 : glsl_get_sampler_dim_coordinate_components(dim);

   nir_def *size[4];
   for (unsigned axis = 0; axis < count; axis++) {
      size[axis] = read_count(b, texture, axes[axis]);
      if (lod != NULL)
         size[axis] = nir_umax(b, nir_ushr(b, size[axis], nir_u2u32(b, lod)), nir_imm_int(b, 1));
   }
   if (is_array)
      size[count++] = read_count(b, texture, G57_TEXTURE_LAST_LAYER);
   return nir_vec(b, size, count);
}

nir_def *
valk_texture_levels(nir_builder *b, struct valk_descriptor texture)
{
   return read_count(b, texture, G57_TEXTURE_LAST_LEVEL);
}

nir_def *
valk_texture_samples(nir_builder *b, struct valk_descriptor texture)
{
   return nir_ishl(b, nir_imm_int(b, 1), valk_read_field(b, texture, G57_TEXTURE_SAMPLES_LOG2));
}
