/* SPDX-License-Identifier: MIT */
/* What each decoration may be applied to. Only the full level asks, since a misplaced one is
 * ignored. */

#include "src/spirv/rules/rules.h"

#define RULE "decoration"

enum target {
   MEMBER = 1 << 0,
   STRUCT = 1 << 1,
   STRIDED = 1 << 2, /* an array or pointer type */
   OTHER_TYPE = 1 << 3,
   VARIABLE = 1 << 4,
   DECLARED = 1 << 5, /* a pointer that stands for a variable, such as a parameter */
   SPECIALIZABLE = 1 << 6,
   OTHER_CONSTANT = 1 << 7,
   OTHER = 1 << 8,

   OBJECT = VARIABLE | DECLARED,
   NOT_A_TYPE = OBJECT | SPECIALIZABLE | OTHER_CONSTANT | OTHER,
};

#define DECORATION(name) SpvDecoration##name

static const struct placement {
   SpvDecoration decoration;
   uint32_t targets;
   uint32_t storage; /* a variable's class must have one of these vspv_storage_flags; or 0 */
   const char *storage_rule;
} placements[] = {
   {DECORATION(Offset), MEMBER | VARIABLE},
   {DECORATION(RowMajor), MEMBER},
   {DECORATION(ColMajor), MEMBER},
   {DECORATION(MatrixStride), MEMBER},
   {DECORATION(ArrayStride), STRIDED},
   {DECORATION(Block), STRUCT},
   {DECORATION(BufferBlock), STRUCT},
   {DECORATION(SpecId), SPECIALIZABLE},
   {DECORATION(RelaxedPrecision), MEMBER | NOT_A_TYPE},
   {DECORATION(BuiltIn), MEMBER | VARIABLE | SPECIALIZABLE | OTHER_CONSTANT},
   {DECORATION(Binding), VARIABLE, VSPV_STORAGE_DESCRIPTOR, "DescriptorSet-06491"},
   {DECORATION(DescriptorSet), VARIABLE, VSPV_STORAGE_DESCRIPTOR, "DescriptorSet-06491"},
   {DECORATION(Location), MEMBER | VARIABLE, VSPV_STORAGE_LOCATION, "Location-06672"},
   {DECORATION(Component), MEMBER | OBJECT, VSPV_STORAGE_LOCATION, "Location-06672"},
   {DECORATION(Flat), MEMBER | OBJECT, VSPV_STORAGE_INTERFACE, "Flat-04670"},
   {DECORATION(NoPerspective), MEMBER | OBJECT, VSPV_STORAGE_INTERFACE, "Flat-04670"},
   {DECORATION(Centroid), MEMBER | OBJECT, VSPV_STORAGE_INTERFACE, "Flat-04670"},
   {DECORATION(Sample), MEMBER | OBJECT, VSPV_STORAGE_INTERFACE, "Flat-04670"},
   {DECORATION(Index), VARIABLE, VSPV_STORAGE_INTERFACE, RULE},
   {DECORATION(InputAttachmentIndex), VARIABLE},
   {DECORATION(Invariant), MEMBER | VARIABLE},
   {DECORATION(Patch), MEMBER | OBJECT},
   {DECORATION(PerPrimitiveEXT), MEMBER | OBJECT},
   {DECORATION(XfbBuffer), MEMBER | OBJECT},
   {DECORATION(XfbStride), MEMBER | OBJECT},
   {DECORATION(Stream), MEMBER | OBJECT},
   {DECORATION(Volatile), MEMBER | OBJECT},
   {DECORATION(Coherent), MEMBER | OBJECT},
   {DECORATION(NonWritable), MEMBER | OBJECT},
   {DECORATION(NonReadable), MEMBER | OBJECT},
   {DECORATION(Restrict), MEMBER | OBJECT},
   {DECORATION(Aliased), OBJECT},
   {DECORATION(RestrictPointer), OBJECT},
   {DECORATION(AliasedPointer), OBJECT},
};

static enum target
classify(const struct vspv_def *def)
{
   const SpvOp opcode = def->inst->opcode;

   switch (def->kind) {
   case VSPV_DEF_TYPE:
      if (vspv_type_is_array(def->type) || def->type->kind == VSPV_TYPE_POINTER)
         return STRIDED;
      return def->type->kind == VSPV_TYPE_STRUCT ? STRUCT : OTHER_TYPE;
   case VSPV_DEF_CONSTANT:
      return opcode >= SpvOpSpecConstantTrue && opcode <= SpvOpSpecConstant ? SPECIALIZABLE
                                                                            : OTHER_CONSTANT;
   case VSPV_DEF_VARIABLE:
      return VARIABLE;
   case VSPV_DEF_PARAMETER:
      return def->type->kind == VSPV_TYPE_POINTER ? DECLARED : OTHER;
   default:
      return opcode == SpvOpRawAccessChainNV || opcode == VSPV_OP_BUFFER_POINTER ? DECLARED : OTHER;
   }
}

static bool
check_component(struct vspv_reader *r, const struct vspv_type *type, uint32_t component)
{
   type = vspv_type_without_arrays(type);
   const bool is_wide = type->bit_size == 64;

   REQUIRE(vspv_fits(type, NUMBERS), "Component-10583",
           "only a scalar or a vector has a Component");
   REQUIRE(component <= 3, "Component-04920", "a location has the components 0 to 3");
   REQUIRE(!is_wide || type->components <= 2, "Component-07703",
           "this many 64-bit numbers do not fit in one location");
   REQUIRE(!is_wide || component % 2 == 0, "Component-04923",
           "a 64-bit number starts at component 0 or 2");
   REQUIRE(component + (type->components << is_wide) <= 4,
           is_wide ? "Component-04922" : "Component-04921",
           "the value runs past the last component");
   return true;
}

static bool
may_limit_access(const struct vspv_reader *r, const struct vspv_def *def, SpvDecoration decoration)
{
   const SpvStorageClass class = def->type->storage_class;
   if (class == SpvStorageClassFunction || class == SpvStorageClassPrivate)
      return decoration == SpvDecorationNonWritable && r->module->version >= VSPV_VERSION(1, 4);
   if (def->kind != VSPV_DEF_VARIABLE || !def->type->element)
      return true;

   const struct vspv_type *type = vspv_type_without_arrays(def->type->element);
   return class == SpvStorageClassUniform || class == SpvStorageClassStorageBuffer ||
          (type->kind == VSPV_TYPE_IMAGE && type->image.sampled == 2);
}

/* `def` is of a kind that the decoration may be applied to. */
static bool
check_meaning(struct vspv_reader *r, const struct vspv_def *def, SpvDecoration decoration)
{
   const bool is_variable = def->kind == VSPV_DEF_VARIABLE;

   switch (decoration) {
   case SpvDecorationComponent:
      return !is_variable || check_component(r, vspv_variable_data(r, def), vspv_word(r, 3));
   case SpvDecorationNonWritable:
   case SpvDecorationNonReadable:
      REQUIRE(may_limit_access(r, def, decoration), RULE,
              "this is neither a buffer nor a storage image");
      return true;
   case SpvDecorationInputAttachmentIndex:
      REQUIRE(def->type->storage_class == SpvStorageClassUniformConstant,
              "InputAttachmentIndex-06678", "an input attachment is a UniformConstant variable");
      return true;
   case SpvDecorationPerVertexKHR:
      REQUIRE(is_variable && def->type->storage_class == SpvStorageClassInput, "PerVertexKHR-06777",
              "only an input can be PerVertexKHR");
      return true;
   case SpvDecorationFPRoundingMode:
      REQUIRE(vspv_word(r, 3) <= SpvFPRoundingModeRTZ, "FPRoundingMode-04675",
              "Vulkan rounds by RTE or RTZ");
      return true;
   default:
      return true;
   }
}

static bool
check_exclusions(struct vspv_reader *r, uint64_t flags)
{
   static const uint64_t pairs[] = {
      VSPV_DEC_BLOCK | VSPV_DEC_BUFFER_BLOCK,
      VSPV_DEC_ROW_MAJOR | VSPV_DEC_COL_MAJOR,
      VSPV_DEC_RESTRICT | VSPV_DEC_ALIASED,
      VSPV_DEC_RESTRICT_POINTER | VSPV_DEC_ALIASED_POINTER,
      VSPV_DEC_NO_CONTRACTION | VSPV_DEC_FAST_MATH_MODE,
   };
   for (size_t i = 0; i < ARRAY_SIZE(pairs); i++)
      REQUIRE((flags & pairs[i]) != pairs[i], RULE, "two of the decorations exclude each other");

   REQUIRE(!(flags & VSPV_DEC_BUILTIN) || !(flags & (VSPV_DEC_LOCATION | VSPV_DEC_COMPONENT)),
           "Location-04915", "a built-in has no Location or Component");
   return true;
}

static bool
check_annotation(struct vspv_reader *r, bool is_of_member)
{
   const struct vspv_def *def = vspv_operand(r, 1);
   const SpvDecoration decoration = vspv_word(r, 2 + is_of_member);
   const char *name = vspv_find_term(&vspv_enum_Decoration, decoration)->name;

   for (const struct placement *row = placements; row < placements + ARRAY_SIZE(placements);
        row++) {
      if (row->decoration != decoration)
         continue;
      REQUIRE(row->targets & (is_of_member ? MEMBER : classify(def)), RULE,
              "%s cannot be applied to %s", name,
              is_of_member ? "a member" : vspv_opcode_name(def->inst->opcode));
      REQUIRE(is_of_member || !row->storage ||
                 (vspv_storage(def->type->storage_class)->flags & row->storage),
              row->storage_rule, "a variable in %s cannot have %s",
              vspv_storage_class_name(def->type->storage_class), name);
   }
   if (!is_of_member)
      return check_meaning(r, def, decoration) && check_exclusions(r, def->decorations->flags);

   const struct vspv_member *member = &def->type->members[vspv_word(r, 2)];
   TRY(decoration != SpvDecorationComponent || check_component(r, member->type, vspv_word(r, 4)));
   return check_exclusions(r, member->decorations->flags);
}

bool
vspv_check_annotations(struct vspv_reader *r)
{
   for (const struct vspv_inst *inst = r->insts; inst->opcode != SpvOpFunction; inst++) {
      vspv_visit(r, inst);
      if ((inst->opcode == SpvOpDecorate &&
           vspv_operand(r, 1)->inst->opcode != SpvOpDecorationGroup) ||
          inst->opcode == SpvOpMemberDecorate)
         TRY(check_annotation(r, inst->opcode == SpvOpMemberDecorate));
   }
   return true;
}
