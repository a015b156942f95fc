/* SPDX-License-Identifier: MIT */
/*
 * Leaves words, vectors that fill a word, and lone half floats where the G57 has an instruction for
 * them. It runs after every pass that makes arithmetic, and nothing that narrows may follow it.
 */

#include "src/lower/algebra/algebra.h"
#include "src/lower/narrow/narrow.h"
#include "src/lower/pilot/pilot.h"

static bool
is_native_for_halves(nir_op op)
{
   return valk_takes_two_halves(op) || op == nir_op_frcp || op == nir_op_frsq || op == nir_op_bcsel;
}

/* Lone narrow integers take an instruction either way, and this leaves every Boolean a word. */
static unsigned
choose_width(const nir_instr *instr, void *data)
{
   if (instr->type != nir_instr_type_alu)
      return 0;

   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   const nir_op_info *info = &nir_op_infos[alu->op];
   const unsigned source = alu->op == nir_op_bcsel ? 1 : 0;
   const unsigned bits = nir_src_bit_size(alu->src[source].src);
   if (info->is_conversion || alu->def.num_components > 1 || alu->op == nir_op_mov ||
       nir_alu_type_get_type_size(info->input_types[source]) != 0)
      return 0;
   return bits == 8 || (bits == 16 && !is_native_for_halves(alu->op)) ? 32 : 0;
}

/* A narrow integer is converted by way of a word, which is also where a Boolean becomes a number.
 */
static bool
convert_through_word(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const nir_op_info *info = &nir_op_infos[alu->op];
   const unsigned from = nir_src_bit_size(alu->src[0].src), to = alu->def.bit_size;
   const nir_alu_type source = nir_alu_type_get_base_type(info->input_types[0]);
   const nir_alu_type result = nir_alu_type_get_base_type(info->output_type);
   const bool to_integer = result == nir_type_int || result == nir_type_uint;
   if (!info->is_conversion || alu->def.num_components > 1 || !to_integer || to >= 32 ||
       (from == 32 && source != nir_type_float))
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   nir_def *word = nir_type_convert(b, nir_ssa_for_alu_src(b, alu, 0), source | from, result | 32,
                                    nir_rounding_mode_undef);
   nir_def_replace(&alu->def, nir_u2uN(b, word, to));
   return true;
}

/* As in Warren's "Hacker's Delight", 8-2. No sum carries, and each half is read by a swizzle. */
static bool
lower_high_product(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if ((alu->op != nir_op_umul_high && alu->op != nir_op_imul_high) || alu->def.bit_size != 32)
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   const nir_op extract = alu->op == nir_op_imul_high ? nir_op_extract_i16 : nir_op_extract_u16;
   nir_def *upper = nir_imm_int(b, 1), *low[2], *high[2];
   for (unsigned s = 0; s < 2; s++) {
      low[s] = nir_extract_u16(b, nir_ssa_for_alu_src(b, alu, s), nir_imm_int(b, 0));
      high[s] = nir_build_alu2(b, extract, nir_ssa_for_alu_src(b, alu, s), upper);
   }

   nir_def *carried = nir_extract_u16(b, nir_imul(b, low[0], low[1]), upper);
   nir_def *first = nir_iadd(b, nir_imul(b, high[0], low[1]), carried);
   nir_def *second = nir_imul(b, low[0], high[1]);
   second = nir_iadd(b, second, nir_extract_u16(b, first, nir_imm_int(b, 0)));
   nir_def *sum = nir_imul(b, high[0], high[1]);
   sum = nir_iadd(b, sum, nir_build_alu2(b, extract, first, upper));
   nir_def_replace(&alu->def, nir_iadd(b, sum, nir_build_alu2(b, extract, second, upper)));
   return true;
}

#define DEEPEST_POWER 4

/* `phi` is one that is being looked into, and that holds such a value if all else in it does. */
static bool
has_one_bit_at_most(nir_scalar value, const nir_def *phi, unsigned depth)
{
   value = nir_scalar_chase_movs(value);
   if (nir_scalar_is_const(value))
      return util_is_power_of_two_or_zero64(nir_scalar_as_uint(value));
   if (value.def == phi || depth == DEEPEST_POWER)
      return value.def == phi;

   if (value.def->parent_instr->type == nir_instr_type_phi && value.def->num_components == 1) {
      nir_foreach_phi_src(source, nir_instr_as_phi(value.def->parent_instr)) {
         if (!has_one_bit_at_most(nir_get_scalar(source->src.ssa, 0), value.def, depth + 1))
            return false;
      }
      return true;
   }

   const nir_op op = nir_scalar_is_alu(value) ? nir_scalar_alu_op(value) : nir_op_mov;
   return (op == nir_op_ishl || op == nir_op_ushr) &&
          has_one_bit_at_most(nir_scalar_chase_alu_src(value, 0), phi, depth + 1);
}

/* Searches, scans and sorts divide by a stride that each trip doubles or halves. */
static bool
divide_by_power(nir_builder *b, nir_alu_instr *alu, void *unused)
{
   if ((alu->op != nir_op_udiv && alu->op != nir_op_umod && alu->op != nir_op_idiv) ||
       alu->def.num_components > 1 || alu->def.bit_size != 32 ||
       !has_one_bit_at_most(nir_scalar_chase_alu_src(nir_get_scalar(&alu->def, 0), 1), NULL, 0))
      return false;

   b->cursor = nir_before_instr(&alu->instr);
   nir_def *x = nir_ssa_for_alu_src(b, alu, 0), *power = nir_ssa_for_alu_src(b, alu, 1), *result;
   if (alu->op == nir_op_umod) {
      result = nir_iand(b, x, nir_iadd_imm(b, power, -1));
   } else if (alu->op == nir_op_udiv) {
      result = nir_ushr(b, x, nir_ufind_msb(b, power));
   } else {
      nir_def *size = nir_ushr(b, nir_iabs(b, x), nir_ufind_msb(b, power));
      result = nir_bcsel(b, nir_ilt_imm(b, nir_ixor(b, x, power), 0), nir_ineg(b, size), size);
   }
   nir_def_replace(&alu->def, result);
   return true;
}

/* What a shader has of the things that most shaders lack, so that their passes can be left out. */
enum rarity {
   HAS_VECTORS = 1 << 0,
   HAS_VECTOR_PHIS = 1 << 1,
   HAS_UNDEFS = 1 << 2,
   HAS_OTHER_SIZES = 1 << 3, /* than words and Booleans */
   HAS_DIVISION = 1 << 4,
   HAS_HIGH_PRODUCTS = 1 << 5,
   HAS_HALF_PACKING = 1 << 6,
   HAS_HALVES = 1 << 7,
};

static enum rarity
rarities_of_alu(const nir_alu_instr *alu)
{
   /* The second is how every address ends. */
   if (nir_op_is_vec(alu->op) || alu->op == nir_op_pack_64_2x32_split)
      return 0;

   const unsigned sizes = alu->def.bit_size | nir_src_bit_size(alu->src[0].src);
   const bool is_vector = alu->def.num_components > 1 || nir_op_infos[alu->op].input_sizes[0] > 1;
   const enum rarity found = (sizes & ~(1 | 32) ? HAS_OTHER_SIZES : 0) |
                             (sizes & 16 ? HAS_HALVES : 0) | (is_vector ? HAS_VECTORS : 0);

   switch (alu->op) {
   case nir_op_idiv:
   case nir_op_udiv:
   case nir_op_imod:
   case nir_op_umod:
   case nir_op_irem:
      return found | HAS_DIVISION;
   case nir_op_imul_high:
   case nir_op_umul_high:
      return found | HAS_HIGH_PRODUCTS;
   case nir_op_pack_half_2x16_split:
   case nir_op_unpack_half_2x16_split_x:
   case nir_op_unpack_half_2x16_split_y:
      return found | HAS_HALF_PACKING;
   default:
      return found;
   }
}

static enum rarity
rarities_of(nir_instr *instr)
{
   switch (instr->type) {
   case nir_instr_type_alu:
      return rarities_of_alu(nir_instr_as_alu(instr));
   case nir_instr_type_phi: {
      const nir_def *def = &nir_instr_as_phi(instr)->def;
      return def->num_components > 1 || def->bit_size == 64 ? HAS_VECTOR_PHIS : 0;
   }
   case nir_instr_type_undef:
      return HAS_UNDEFS;
   default:
      return 0;
   }
}

static enum rarity
find_rarities(nir_shader *nir)
{
   enum rarity found = 0;
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block)
         found |= rarities_of(instr);
   }
   return found;
}

/* Returns whether it changed the shader, which may then have other rarities. */
static bool
lower_rarities(nir_shader *nir, enum rarity found)
{
   bool progress = false;

   /* Unrolled loops and guarded loads leave phis of vectors, which the back end cannot take. */
   if (found & HAS_VECTOR_PHIS) {
      NIR_PASS(progress, nir, nir_lower_phis_to_scalar, true);
      NIR_PASS(progress, nir, nir_lower_64bit_phis);
   }
   if (found & HAS_UNDEFS)
      NIR_PASS(progress, nir, nir_lower_undef_to_zero);
   if (found & HAS_HALF_PACKING)
      NIR_PASS(progress, nir, valk_lower_half_packing);
   if (found & HAS_DIVISION) {
      NIR_PASS(progress, nir, valk_shorten_division);
      NIR_PASS(progress, nir, nir_opt_idiv_const, 8);
      NIR_PASS(progress, nir, nir_shader_alu_pass, divide_by_power, nir_metadata_control_flow,
               NULL);
   }
   if (found & HAS_OTHER_SIZES) {
      NIR_PASS(progress, nir, nir_lower_pack);
      NIR_PASS(progress, nir, nir_lower_int64);
   }
   if (found & HAS_DIVISION)
      NIR_PASS(progress, nir, nir_lower_idiv, &(nir_lower_idiv_options){0});
   if (progress || (found & HAS_HIGH_PRODUCTS)) {
      NIR_PASS(progress, nir, nir_shader_alu_pass, lower_high_product, nir_metadata_control_flow,
               NULL);
      NIR_PASS(progress, nir, nir_lower_alu);
   }
   if (progress || (found & HAS_VECTORS))
      progress |= valk_scalarize(nir);
   return progress;
}

/* What replaces an operation may be a move, a constant, or another that the G57 lacks. */
static enum rarity
lower_fully(nir_shader *nir)
{
   for (;;) {
      NIR_PASS(_, nir, nir_copy_prop);
      NIR_PASS(_, nir, nir_opt_constant_folding);

      bool progress = false;
      NIR_PASS(progress, nir, valk_apply_shallow_rules);
      const enum rarity found = find_rarities(nir);
      if (!lower_rarities(nir, found) && !progress)
         return found;
   }
}

static void
pack_or_widen(nir_shader *nir)
{
   bool progress = false;
   NIR_PASS(progress, nir, valk_name_parts);
   NIR_PASS(progress, nir, valk_mask_choices);
   if (progress)
      valk_tidy(nir);

   progress = false;
   NIR_PASS(progress, nir, valk_build_groups);
   if (progress)
      valk_tidy(nir);

   progress = false;
   NIR_PASS(progress, nir, valk_split_sums);
   NIR_PASS(progress, nir, nir_lower_bit_size, choose_width, NULL);
   NIR_PASS(progress, nir, nir_shader_alu_pass, convert_through_word, nir_metadata_control_flow,
            NULL);
   if (progress)
      valk_tidy(nir);
}

bool
valk_lower_arithmetic(nir_shader *nir, struct valk_lowering *state)
{
   const enum rarity found = find_rarities(nir);
   const bool has_lowered = lower_rarities(nir, found);
   NIR_PASS(_, nir, nir_copy_prop);
   if (has_lowered || nir->info.stage == MESA_SHADER_COMPUTE)
      NIR_PASS(_, nir, nir_opt_constant_folding);
   if (found != 0 || nir->info.stage != MESA_SHADER_VERTEX)
      NIR_PASS(_, nir, nir_opt_dce);
   NIR_PASS(_, nir, valk_gather_factors, state);
   if (found & HAS_HALVES) {
      valk_choose_precision(nir, state);

      /* What is words again can no longer overflow. */
      NIR_PASS(_, nir, valk_gather_factors, state);
   }

   /* Only chains of packs and conversions are worth another round of the rules for trees. */
   bool progress;
   enum rarity left;
   do {
      progress = false;
      NIR_PASS(progress, nir, valk_apply_all_rules);
      left = lower_fully(nir);
      NIR_PASS(_, nir, nir_opt_dce);
      if (left & HAS_OTHER_SIZES)
         NIR_PASS(_, nir, nir_opt_cse);
   } while (progress && (left & HAS_OTHER_SIZES));

   if (left & HAS_OTHER_SIZES)
      pack_or_widen(nir);
   valk_compact(nir);
   return true;
}
