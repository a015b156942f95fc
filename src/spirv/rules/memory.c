/* SPDX-License-Identifier: MIT */
/* Loads, stores and copies, and their memory operands. */

#include "util/bitscan.h"

#include "src/spirv/rules/rules.h"

#define RULE "memory-access"

static bool
is_uniform_block(const struct vspv_reader *r, const struct vspv_def *pointer)
{
   return pointer->type->storage_class == SpvStorageClassUniform &&
          pointer->kind >= VSPV_DEF_VARIABLE && pointer->root &&
          !(vspv_type_without_arrays(vspv_variable_data(r, pointer->root))->decorations->flags &
            VSPV_DEC_BUFFER_BLOCK);
}

bool
vspv_check_pointer(struct vspv_reader *r, uint32_t word, bool is_written,
                   const struct vspv_type **pointer)
{
   *pointer = vspv_value_type(r, word);
   REQUIRE((*pointer)->kind == VSPV_TYPE_POINTER, RULE, "%%%u is not a pointer",
           vspv_word(r, word));

   const SpvStorageClass class = (*pointer)->storage_class;
   if (class == SpvStorageClassImage &&
       (r->inst->opcode < SpvOpAtomicLoad || r->inst->opcode == SpvOpCooperativeMatrixLoadKHR ||
        r->inst->opcode == SpvOpCooperativeMatrixStoreKHR))
      vspv_obstruct(r, "only an atomic can use a texel's pointer");
   if (!is_written)
      return true;

   const struct vspv_def *operand = vspv_operand(r, word);
   if (!r->is_strict && class == SpvStorageClassInput && operand->kind >= VSPV_DEF_VARIABLE &&
       operand->root) {
      r->module->defs[operand->root->id]->is_written_input = true;
      return true;
   }

   REQUIRE(!(vspv_storage(class)->flags & VSPV_STORAGE_READ_ONLY), "read-only",
           "%s cannot be written to", vspv_storage_class_name(class));
   REQUIRE(!is_uniform_block(r, operand), "Uniform-06925", "a uniform buffer cannot be written to");
   if (class == SpvStorageClassHitAttributeKHR)
      vspv_restrict(r, ~(VSPV_MODEL_ANY_HIT | VSPV_MODEL_CLOSEST_HIT), "HitAttributeKHR-04703");
   return true;
}

static bool
may_be_non_private(const struct vspv_type *pointer)
{
   return !pointer || (vspv_storage(pointer->storage_class)->flags & VSPV_STORAGE_NON_PRIVATE);
}

bool
vspv_check_access(struct vspv_reader *r, uint32_t *word, const struct vspv_type *read,
                  const struct vspv_type *written, const struct vspv_type *data)
{
   const SpvMemoryAccessMask mask = *word < r->inst->word_count ? vspv_word(r, (*word)++) : 0;
   const bool is_physical =
      (read && vspv_is_physical(read)) || (written && vspv_is_physical(written));

   if (mask & SpvMemoryAccessAlignedMask) {
      const uint32_t alignment_B = vspv_word(r, (*word)++);
      EXPECT(util_is_power_of_two_nonzero(alignment_B), RULE,
             "the alignment %u is not a power of two", alignment_B);
      EXPECT(!is_physical || alignment_B >= vspv_widest_scalar_B(data),
             "PhysicalStorageBuffer64-06314", "the alignment is below the size of a component");
   }

   EXPECT(written || !(mask & SpvMemoryAccessMakePointerAvailableMask), RULE,
          "a read cannot have MakePointerAvailable");
   EXPECT(read || !(mask & SpvMemoryAccessMakePointerVisibleMask), RULE,
          "a write cannot have MakePointerVisible");
   for (unsigned i = 0; i < util_bitcount(mask & (SpvMemoryAccessMakePointerAvailableMask |
                                                  SpvMemoryAccessMakePointerVisibleMask));
        i++) {
      EXPECT(mask & SpvMemoryAccessNonPrivatePointerMask, RULE,
             "making a pointer available or visible needs NonPrivatePointer");
      TRY(vspv_check_memory_scope(r, (*word)++));
   }

   EXPECT(!(mask & SpvMemoryAccessNonPrivatePointerMask) ||
             (may_be_non_private(read) && may_be_non_private(written)),
          RULE, "NonPrivatePointer is only for memory that invocations share");
   EXPECT(!is_physical || (mask & SpvMemoryAccessAlignedMask), "PhysicalStorageBuffer64-04708",
          "an access to PhysicalStorageBuffer needs Aligned");
   REQUIRE(mask < SpvMemoryAccessNonPrivatePointerMask * 2, RULE,
           "Vulkan does not have this memory operand");
   return true;
}

static bool
check_data(struct vspv_reader *r, const struct vspv_type *pointer, const struct vspv_type *data)
{
   REQUIRE(!pointer->element || vspv_types_agree(r, pointer->element, data), "pointee-type",
           "the pointer is to the type %%%u, and the value has the type %%%u", pointer->element->id,
           data->id);
   REQUIRE(!(data->holds & VSPV_HOLDS_RUNTIME_ARRAY), RULE,
           "a runtime array cannot be moved as a whole");
   EXPECT(data->bit_size != 0 || !(data->holds & r->storage_only), "narrow-storage",
          "8- and 16-bit types that are only stored move as scalars, vectors and matrices");

   if (!pointer->element &&
       (vspv_storage(pointer->storage_class)->flags & VSPV_STORAGE_EXPLICIT_LAYOUT))
      TRY(vspv_check_layout(r, data));

   const bool is_private = vspv_is_private(pointer->storage_class);
   if ((data->holds & VSPV_HOLDS_HANDLE) && !is_private &&
       pointer->storage_class != SpvStorageClassUniformConstant)
      return vspv_obstruct(r, "%s cannot hold an image or a sampler",
                           vspv_storage_class_name(pointer->storage_class));

   /* The CTS passes a ray query to a function by value. */
   const bool may_be_passed = vspv_may_be_passed(data) || data->kind == VSPV_TYPE_RAY_QUERY;
   return (is_private && may_be_passed) || vspv_check_first_class(r, data);
}

static bool
check_load(struct vspv_reader *r)
{
   const struct vspv_type *pointer, *data = vspv_result_type(r);
   TRY(vspv_check_pointer(r, 3, false, &pointer) && check_data(r, pointer, data));
   if (r->is_strict && pointer->storage_class == SpvStorageClassOutput &&
       vspv_can(r, SpvCapabilityMeshShadingEXT))
      vspv_restrict(r, ~VSPV_MODEL_MESH, "MeshEXT-07107");
   return vspv_check_access(r, &(uint32_t){4}, pointer, NULL, data);
}

static bool
check_store(struct vspv_reader *r)
{
   const struct vspv_type *pointer, *data = vspv_value_type(r, 2);
   TRY(vspv_check_pointer(r, 1, true, &pointer) && check_data(r, pointer, data) &&
       vspv_check_access(r, &(uint32_t){3}, NULL, pointer, data));
   EXPECT(!(data->holds & VSPV_HOLDS_HANDLE), "OpTypeImage-06924",
          "an image, a sampler or an acceleration structure cannot be stored");
   return true;
}

static uint32_t
access_words(SpvMemoryAccessMask mask)
{
   return 1 + util_bitcount(mask &
                            (SpvMemoryAccessAlignedMask | SpvMemoryAccessMakePointerAvailableMask |
                             SpvMemoryAccessMakePointerVisibleMask));
}

/* One set of operands is for both pointers. Of two, the first is the target's. */
static bool
check_copy_accesses(struct vspv_reader *r, uint32_t word, const struct vspv_type *to,
                    const struct vspv_type *from, const struct vspv_type *data)
{
   if (word >= r->inst->word_count ||
       word + access_words(vspv_word(r, word)) >= r->inst->word_count)
      return vspv_check_access(r, &word, from, to, data);

   EXPECT(r->module->version >= VSPV_VERSION(1, 4), "version",
          "two sets of memory operands need SPIR-V 1.4");
   return vspv_check_access(r, &word, NULL, to, data) &&
          vspv_check_access(r, &word, from, NULL, data);
}

static bool
check_copy(struct vspv_reader *r)
{
   const struct vspv_type *to, *from;
   TRY(vspv_check_pointer(r, 1, true, &to) && vspv_check_pointer(r, 2, false, &from));

   if (r->inst->opcode == SpvOpCopyMemorySized) {
      const struct vspv_constant *size = vspv_integer(r, 3);
      REQUIRE(!size || size->is_specialized ||
                 (size->bits != 0 &&
                  !(size->type->is_signed && size->bits >> (size->type->bit_size - 1))),
              RULE, "the size must be positive");
      TRY(!size || size->is_specialized ||
          vspv_check_narrow_copy(r, to->storage_class, from->storage_class, size->bits));
      return check_copy_accesses(r, 4, to, from, &vspv_no_type) && vspv_not_translated(r);
   }

   const struct vspv_type *data = to->element ?: from->element;
   REQUIRE(data, RULE, "one of the pointers must be typed");
   EXPECT(!(data->holds & r->storage_only), "narrow-storage",
          "8- and 16-bit types that are only stored cannot be copied");
   r->function->inlined_size += vspv_size_of_move(data);
   return check_data(r, from, data) && check_data(r, to, data) &&
          check_copy_accesses(r, 3, to, from, data);
}

const struct vspv_rule vspv_memory_rules[] = {
   {SpvOpLoad, {ANY_VALUE, ANY_VALUE}, check_load},
   {SpvOpStore, {ANY_VALUE, ANY_VALUE}, check_store},
   {SpvOpCopyMemory, {ANY_VALUE, ANY_VALUE}, check_copy},
   {SpvOpCopyMemorySized, {ANY_VALUE, ANY_VALUE, INT}, check_copy},
   {0},
};
