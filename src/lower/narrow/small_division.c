/* SPDX-License-Identifier: MIT */
/*
 * A division by a constant is the high word of a product, which takes the G57 eight instructions.
 * But indices are often known to be small, and then the product fits in one word.
 */

#include "src/lower/narrow/narrow.h"

#define DEEPEST_SEARCH 6

static bool
is_by_constant(nir_scalar value, nir_op op)
{
   return valk_is_op(value.def->parent_instr, op) && nir_scalar_is_const(valk_source(value, 1)) &&
          nir_scalar_as_uint(valk_source(value, 1)) != 0;
}

/* The c of x - x / c * c, as a program writes a remainder when it needs the quotient too, or 0. */
static uint64_t
modulus_of(nir_scalar x, nir_scalar product, bool is_negated)
{
   if (!is_negated && valk_is_op(product.def->parent_instr, nir_op_ineg))
      return modulus_of(x, valk_source(product, 0), true);
   if (!valk_is_op(product.def->parent_instr, nir_op_imul))
      return 0;

   for (unsigned s = 0; s < 2; s++) {
      const nir_scalar quotient = valk_source(product, s), factor = valk_source(product, !s);
      if (!is_by_constant(quotient, nir_op_udiv) || !nir_scalar_is_const(factor) ||
          !nir_scalar_equal(valk_source(quotient, 0), x))
         continue;

      const uint32_t divisor = nir_scalar_as_uint(valk_source(quotient, 1));
      if (nir_scalar_as_uint(factor) == (is_negated ? divisor : -divisor))
         return divisor;
   }
   return 0;
}

/* May be more than a word holds, which says that the value may have wrapped. */
static uint64_t
most_of_operation(nir_scalar value, uint64_t a, uint64_t b)
{
   const nir_scalar x = valk_source(value, 0), y = valk_source(value, 1);
   const bool is_constant = nir_scalar_is_const(y);
   switch (nir_scalar_alu_op(value)) {
   case nir_op_iadd:
      return ((modulus_of(x, y, false) ?: modulus_of(y, x, false)) ?: a + b + 1) - 1;
   case nir_op_isub:
      return modulus_of(x, y, true) - 1;
   case nir_op_imul:
      return a * b;
   case nir_op_iand:
   case nir_op_umin:
      return MIN2(a, b);
   case nir_op_umod:
      return is_constant ? b - 1 : UINT32_MAX;
   case nir_op_udiv:
      return is_constant && b != 0 ? a / b : UINT32_MAX;
   case nir_op_ushr:
      return is_constant ? a >> b % 32 : a;
   case nir_op_ishl:
      return is_constant ? a << b % 32 : UINT32_MAX;
   case nir_op_extract_u8:
      return UINT8_MAX;
   case nir_op_extract_u16:
      return UINT16_MAX;
   default:
      return UINT32_MAX;
   }
}

static uint32_t
most_of(nir_scalar value, unsigned depth)
{
   if (nir_scalar_is_const(value))
      return nir_scalar_as_uint(value);
   if (nir_scalar_is_intrinsic(value) &&
       nir_scalar_intrinsic_op(value) == nir_intrinsic_load_local_invocation_id)
      return G57_MAX_WORKGROUP_INVOCATIONS - 1;
   if (!nir_scalar_is_alu(value) || depth == DEEPEST_SEARCH)
      return UINT32_MAX;

   const nir_op_info *info = &nir_op_infos[nir_scalar_alu_op(value)];
   if (nir_scalar_alu_op(value) == nir_op_u2u32)
      return BITFIELD_MASK(MIN2(valk_source(value, 0).def->bit_size, 32));
   if (info->num_inputs != 2 || info->output_size != 0 || valk_source(value, 0).def->bit_size != 32)
      return UINT32_MAX;

   const uint64_t most = most_of_operation(value, most_of(valk_source(value, 0), depth + 1),
                                           most_of(valk_source(value, 1), depth + 1));
   return MIN2(most, UINT32_MAX);
}

/* Granlund and Montgomery, "Division by Invariant Integers using Multiplication", theorem 4.2. */
static bool
is_exact_shift(uint64_t most, uint64_t divisor, unsigned shift)
{
   const uint64_t power = BITFIELD64_BIT(shift), factor = DIV_ROUND_UP(power, divisor);
   return most * factor <= UINT32_MAX && most * (factor * divisor - power) < power;
}

/* A shift by 16 is only a swizzle. 0 if none will do. */
static unsigned
choose_shift(uint32_t most, uint32_t divisor)
{
   for (unsigned shift = 16; shift < 32; shift++) {
      if (is_exact_shift(most, divisor, shift))
         return shift;
   }
   return 0;
}

nir_def *
valk_divide_small(nir_builder *b, nir_op op, nir_scalar x, uint32_t most, uint32_t divisor)
{
   const unsigned shift = util_is_power_of_two_or_zero(divisor) ? 0 : choose_shift(most, divisor);
   if (shift == 0)
      return NULL;

   nir_def *word = nir_channel(b, x.def, x.comp);
   nir_def *quotient =
      nir_ushr_imm(b, nir_imul_imm(b, word, DIV_ROUND_UP(BITFIELD64_BIT(shift), divisor)), shift);
   return op == nir_op_udiv ? quotient : nir_isub(b, word, nir_imul_imm(b, quotient, divisor));
}

static bool
divide(nir_builder *b, nir_alu_instr *alu)
{
   const nir_scalar value = nir_get_scalar(&alu->def, 0);
   if (alu->def.num_components > 1 || alu->def.bit_size != 32 ||
       (!is_by_constant(value, nir_op_udiv) && !is_by_constant(value, nir_op_umod)))
      return false;

   b->cursor = nir_after_instr(&alu->instr);
   const nir_scalar x = valk_source(value, 0);
   nir_def *result =
      valk_divide_small(b, alu->op, x, most_of(x, 0), nir_scalar_as_uint(valk_source(value, 1)));
   if (result != NULL)
      nir_def_replace(&alu->def, result);
   return result != NULL;
}

/* Backwards, so that each division still sees those that bound its dividend. */
bool
valk_shorten_division(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_builder b = nir_builder_create(impl);
   bool progress = false;
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse_safe(instr, block) {
         if (instr->type == nir_instr_type_alu)
            progress |= divide(&b, nir_instr_as_alu(instr));
      }
   }
   nir_metadata_preserve(impl, nir_metadata_control_flow);
   return progress;
}
