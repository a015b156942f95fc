/* SPDX-License-Identifier: MIT */
/* 8- and 16-bit types that a module may keep in memory, but has no capability to compute with.
 * Valk computes with them anyway, so these rules are all of the full level.
 */

#include "src/spirv/rules/rules.h"

#define RULE "narrow-storage"

#define CAPABILITY(name) SpvCapability##name
#define HOLDS_16_BITS    (VSPV_HOLDS_INT16 | VSPV_HOLDS_FLOAT16)

static const struct permission {
   SpvStorageClass class;
   SpvCapability for_8_bits, for_16_bits;
} permissions[] = {
   {SpvStorageClassStorageBuffer, CAPABILITY(StorageBuffer8BitAccess),
    CAPABILITY(StorageBuffer16BitAccess)},
   {SpvStorageClassPhysicalStorageBuffer, CAPABILITY(StorageBuffer8BitAccess),
    CAPABILITY(StorageBuffer16BitAccess)},
   {SpvStorageClassUniform, CAPABILITY(UniformAndStorageBuffer8BitAccess),
    CAPABILITY(UniformAndStorageBuffer16BitAccess)},
   {SpvStorageClassPushConstant, CAPABILITY(StoragePushConstant8),
    CAPABILITY(StoragePushConstant16)},
   {SpvStorageClassWorkgroup, CAPABILITY(WorkgroupMemoryExplicitLayout8BitAccessKHR),
    CAPABILITY(WorkgroupMemoryExplicitLayout16BitAccessKHR)},
   {SpvStorageClassInput, CAPABILITY(Max), CAPABILITY(StorageInputOutput16)},
   {SpvStorageClassOutput, CAPABILITY(Max), CAPABILITY(StorageInputOutput16)},
};

/* SpvStorageClassMax asks about any class. */
static bool
may_store(const struct vspv_reader *r, SpvStorageClass class, unsigned bits)
{
   for (const struct permission *row = permissions; row < permissions + ARRAY_SIZE(permissions);
        row++) {
      if ((class == row->class || class == SpvStorageClassMax) &&
          vspv_can(r, bits == 8 ? row->for_8_bits : row->for_16_bits))
         return true;
   }
   return false;
}

bool
vspv_check_narrow_type(struct vspv_reader *r, const struct vspv_type *type)
{
   const SpvCapability arithmetic = type->bit_size == 8           ? CAPABILITY(Int8)
                                    : type->kind == VSPV_TYPE_INT ? CAPABILITY(Int16)
                                                                  : CAPABILITY(Float16);
   if (!r->is_strict || vspv_can(r, arithmetic))
      return true;

   r->storage_only |= type->holds;
   REQUIRE(may_store(r, SpvStorageClassMax, type->bit_size), "capability",
           "the type needs the %s capability, or one for storing it",
           vspv_capability_name(arithmetic));
   return true;
}

bool
vspv_check_narrow_variable(struct vspv_reader *r, SpvStorageClass class,
                           const struct vspv_type *data)
{
   const uint32_t holds = data->holds & r->storage_only;
   if (class == SpvStorageClassUniform &&
       (vspv_type_without_arrays(data)->decorations->flags & VSPV_DEC_BUFFER_BLOCK))
      class = SpvStorageClassStorageBuffer;

   REQUIRE(!(holds & HOLDS_16_BITS) || may_store(r, class, 16), RULE,
           "no declared capability lets a variable in %s hold a 16-bit type",
           vspv_storage_class_name(class));
   REQUIRE(!(holds & VSPV_HOLDS_INT8) || may_store(r, class, 8), RULE,
           "no declared capability lets a variable in %s hold an 8-bit type",
           vspv_storage_class_name(class));
   return true;
}

bool
vspv_check_narrow_use(struct vspv_reader *r, const struct vspv_def *def)
{
   const SpvOp opcode = r->inst->opcode;
   REQUIRE(def->kind < VSPV_DEF_CONSTANT || opcode == SpvOpStore || opcode == SpvOpCopyObject ||
              opcode == SpvOpFConvert || opcode == SpvOpUConvert || opcode == SpvOpSConvert,
           RULE,
           "with no capability for arithmetic on its type, %%%u can only be stored or converted",
           def->id);
   return true;
}

static bool
may_copy(const struct vspv_reader *r, SpvStorageClass to, SpvStorageClass from, unsigned bits)
{
   return vspv_can(r, bits == 8 ? CAPABILITY(Int8) : CAPABILITY(Int16)) ||
          (may_store(r, to, bits) && may_store(r, from, bits));
}

bool
vspv_check_narrow_copy(struct vspv_reader *r, SpvStorageClass to, SpvStorageClass from,
                       uint64_t size_B)
{
   EXPECT(size_B % 4 == 0 || may_copy(r, to, from, 8) ||
             (size_B % 2 == 0 && may_copy(r, to, from, 16)),
          "VUID-RuntimeSpirv-Size-11165",
          "no declared capability allows a size that is not a multiple of 4");
   return true;
}
