/* SPDX-License-Identifier: MIT */

/* Loads, stores and copies. An aggregate moves by its leaves, so any two layouts can meet. */

#include "translator.h"

/* Other invocations may be writing the neighbouring components of a vector in these. */
#define ADDRESSED_MODES                                                            \
   (nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_global | nir_var_mem_shared | \
    nir_var_mem_push_const)

struct tr_access
tr_read_access(struct translator *t, uint32_t *word)
{
   const uint32_t *words = t->inst->words;
   const SpvMemoryAccessMask mask = *word < t->inst->word_count ? words[(*word)++] : 0;
   struct tr_access access = {
      (mask & SpvMemoryAccessVolatileMask ? ACCESS_VOLATILE | ACCESS_COHERENT : 0) |
         (mask & SpvMemoryAccessNonPrivatePointerMask ? ACCESS_COHERENT : 0) |
         (mask & SpvMemoryAccessNontemporalMask ? ACCESS_NON_TEMPORAL : 0),
   };

   if (mask & SpvMemoryAccessAlignedMask)
      access.alignment_B = words[(*word)++];
   if (mask & SpvMemoryAccessMakePointerAvailableMask)
      access.available = tr_scope(t, words[(*word)++]);
   if (mask & SpvMemoryAccessMakePointerVisibleMask)
      access.visible = tr_scope(t, words[(*word)++]);
   return access;
}

struct tr_pointer *
tr_accessed_pointer(struct translator *t, uint32_t id, struct tr_access access)
{
   struct tr_pointer *pointer = tr_with_access(t, tr_pointer(t, id), access.flags);

   /* The alignment of anything else follows from its offset. */
   if ((pointer->mode == nir_var_mem_global || pointer->is_raw) &&
       util_is_power_of_two_nonzero(access.alignment_B)) {
      pointer = tr_pointer_step(t, pointer, TR_STEP_ALIGNED);
      pointer->checks_components = pointer->parent->checks_components;
      pointer->alignment_B = MIN2(access.alignment_B, NIR_ALIGN_MUL_MAX);
   }
   return pointer;
}

/* Whether the pointee is a component that NIR can only reach through the whole. */
static bool
is_inner_component(const struct tr_pointer *pointer)
{
   if (pointer->step != TR_STEP_PART)
      return false;

   const enum vspv_type_kind whole = pointer->parent->type->kind;
   return whole == VSPV_TYPE_COOPERATIVE_MATRIX ||
          (whole == VSPV_TYPE_VECTOR && !(pointer->mode & ADDRESSED_MODES));
}

static struct tr_value *
load_component(struct translator *t, struct tr_pointer *pointer)
{
   if (pointer->parent->type->kind == VSPV_TYPE_COOPERATIVE_MATRIX) {
      nir_def *index = tr_pointer_index(t, pointer, 32);
      return tr_leaf(t, nir_cmat_extract(&t->b, pointer->type->bit_size,
                                         &tr_deref(t, pointer->parent)->def, index));
   }

   struct tr_value *whole = tr_load(t, tr_with_access(t, pointer->parent, pointer->access));
   nir_def *index = tr_pointer_index(t, pointer, 32);
   return tr_leaf(t, nir_vector_extract(&t->b, tr_def(t, whole), index));
}

static struct tr_value *
load_handle(struct translator *t, struct tr_pointer *pointer)
{
   struct tr_value *handle = tr_new_value(t, TR_VALUE_HANDLE);
   handle->image = pointer->type->kind != VSPV_TYPE_SAMPLER ? pointer : NULL;
   handle->sampler = pointer->type->kind != VSPV_TYPE_IMAGE ? pointer : NULL;
   return handle;
}

/* After a demotion the built-in has changed, which a shader says by making it Volatile. */
static bool
is_live_helper_flag(const struct tr_pointer *pointer)
{
   return pointer->mode == nir_var_system_value && pointer->step == TR_STEP_VARIABLE &&
          pointer->variable->data.location == SYSTEM_VALUE_HELPER_INVOCATION &&
          (pointer->access & ACCESS_VOLATILE);
}

static struct tr_value *
load_leaf(struct translator *t, struct tr_pointer *pointer)
{
   struct tr_value *held = tr_load_held(t, pointer);
   if (held)
      return held;
   if (tr_is_slot(pointer))
      return tr_load_slot(t, pointer);
   if (pointer->type->kind == VSPV_TYPE_ACCELERATION_STRUCTURE)
      return tr_leaf(t, tr_load_descriptor(t, pointer));
   if (pointer->type->holds & VSPV_HOLDS_HANDLE)
      return load_handle(t, pointer);
   if (is_inner_component(pointer))
      return load_component(t, pointer);
   if (pointer->checks_components)
      return tr_leaf(t, tr_load_checked_vector(t, pointer));
   if (is_live_helper_flag(pointer))
      return tr_leaf(t, nir_is_helper_invocation(&t->b, 1));

   nir_deref_instr *deref = tr_deref(t, pointer);
   if (pointer->type->kind != VSPV_TYPE_COOPERATIVE_MATRIX)
      return tr_loaded_value(t, pointer, nir_load_deref_with_access(&t->b, deref, pointer->access));

   struct tr_value *matrix = tr_new_cooperative(t, deref->type);
   nir_cmat_copy(&t->b, &tr_cooperative(t, matrix)->def, &deref->def);
   return matrix;
}

struct tr_value *
tr_load(struct translator *t, struct tr_pointer *pointer)
{
   struct tr_value *value = pointer->table ? tr_load_table(t, pointer) : tr_load_whole(t, pointer);
   if (value)
      return value;
   if (!tr_has_parts(pointer->type))
      return load_leaf(t, pointer);

   value = tr_new_parts(t, pointer->type->length);
   for (uint32_t i = 0; i < pointer->type->length; i++) {
      if (!tr_may_continue(t))
         return tr_undef(t, pointer->type);
      value->parts[i] = tr_load(t, tr_pointer_part(t, pointer, i));
   }
   return value;
}

static void
store_component(struct translator *t, struct tr_pointer *pointer, nir_def *scalar)
{
   struct tr_pointer *whole = tr_with_access(t, pointer->parent, pointer->access);
   const uint32_t count = whole->type->components;

   if (whole->type->kind == VSPV_TYPE_COOPERATIVE_MATRIX) {
      nir_def *index = tr_pointer_index(t, pointer, 32), *matrix = &tr_deref(t, whole)->def;
      nir_cmat_insert(&t->b, matrix, scalar, matrix, index);
   } else if (pointer->operand || tr_load_held(t, whole)) {
      nir_def *vector = tr_def(t, tr_load(t, whole));
      vector = nir_vector_insert(&t->b, vector, scalar, tr_pointer_index(t, pointer, 32));
      tr_store(t, whole, tr_leaf(t, vector));
   } else if ((uint64_t)pointer->index < count) {
      nir_store_deref_with_access(&t->b, tr_deref(t, whole), nir_replicate(&t->b, scalar, count),
                                  BITFIELD_BIT(pointer->index), whole->access);
   }
}

/* An initializer names all of gl_PerVertex, and distances of 0 cull nothing. */
static bool
is_idle_store(const struct vspv_type *whole, uint32_t index, const struct tr_value *part)
{
   return whole->kind == VSPV_TYPE_STRUCT &&
          whole->members[index].decorations->builtin == SpvBuiltInCullDistance &&
          (part->kind == TR_VALUE_UNDEF ||
           (part->kind == TR_VALUE_CONSTANT && part->constant->is_null));
}

static void
store_parts(struct translator *t, struct tr_pointer *pointer, struct tr_value *value)
{
   for (uint32_t i = 0; i < pointer->type->length && tr_may_continue(t); i++) {
      struct tr_value *part = tr_part(t, value, i);
      if (!pointer->block || !is_idle_store(pointer->type, i, part))
         tr_store(t, tr_pointer_part(t, pointer, i), part);
   }
}

void
tr_store(struct translator *t, struct tr_pointer *pointer, struct tr_value *value)
{
   /* A table already holds the one constant that is ever stored to it. */
   if (pointer->table || value->kind == TR_VALUE_UNDEF)
      return;

   if (tr_has_parts(pointer->type)) {
      if (!tr_store_whole(t, pointer, value))
         store_parts(t, pointer, value);
   } else if (tr_is_slot(pointer)) {
      tr_store_slot(t, pointer, value);
   } else if (pointer->type->kind == VSPV_TYPE_COOPERATIVE_MATRIX) {
      nir_deref_instr *source = tr_cooperative(t, value);
      nir_cmat_copy(&t->b, &tr_deref(t, pointer)->def, &source->def);
   } else if (is_inner_component(pointer)) {
      store_component(t, pointer, tr_def(t, value));
   } else if (pointer->checks_components) {
      tr_store_checked_vector(t, pointer, tr_def(t, value));
   } else if (!tr_store_held(t, pointer, value)) {
      nir_def *data = tr_stored_def(t, pointer, value);
      nir_store_deref_with_access(&t->b, tr_deref(t, pointer), data, ~0u, pointer->access);
   }
}

static struct tr_value *
load_through(struct translator *t, uint32_t id, struct tr_access access)
{
   struct tr_pointer *pointer = tr_accessed_pointer(t, id, access);
   tr_make_visible(t, access.visible, pointer->mode);
   return tr_load(t, pointer);
}

static void
store_through(struct translator *t, uint32_t id, struct tr_access access, struct tr_value *value)
{
   struct tr_pointer *pointer = tr_accessed_pointer(t, id, access);
   tr_store(t, pointer, tr_relax_stored(t, pointer, value));
   tr_make_available(t, access.available, pointer->mode);
}

/* One set of operands is for both pointers. Of two, the first is the target's. */
static void
emit_copy(struct translator *t)
{
   uint32_t word = 3;
   const struct tr_access target = tr_read_access(t, &word);
   const struct tr_access source = word < t->inst->word_count ? tr_read_access(t, &word) : target;

   store_through(t, t->inst->words[1], target, load_through(t, t->inst->words[2], source));
}

bool
tr_emit_memory(struct translator *t)
{
   const uint32_t *words = t->inst->words;

   switch (t->inst->opcode) {
   case SpvOpLoad:
      tr_set_result(t, load_through(t, words[3], tr_read_access(t, &(uint32_t){4})));
      return true;
   case SpvOpStore:
      store_through(t, words[1], tr_read_access(t, &(uint32_t){3}), tr_operand(t, 2));
      return true;
   case SpvOpCopyMemory:
      emit_copy(t);
      return true;
   case SpvOpVariable:
   case SpvOpUntypedVariableKHR:
      tr_begin_variable(t, tr_def_of(t, words[2]));
      return true;
   default:
      return false;
   }
}
