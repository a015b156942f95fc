/* SPDX-License-Identifier: MIT */
/*
 * Moves the conversions between words and halves across other instructions. A narrowing is an
 * f2fmp, which NIR and choose_precision.c are free to leave out.
 */

#include "compiler/nir/nir_worklist.h"
#include "src/lower/narrow/narrow.h"
#include "util/half_float.h"

/* An instruction's pass_flags. */
enum {
   WIDE,
   MAY_BE_NARROW,
   NARROW
};

static nir_def *
convert(nir_builder *b, nir_def *value, unsigned bits)
{
   nir_def *components[NIR_MAX_VEC_COMPONENTS];
   for (unsigned c = 0; c < value->num_components; c++)
      components[c] =
         nir_build_alu1(b, bits == 16 ? nir_op_f2fmp : nir_op_f2f32, nir_channel(b, value, c));
   return nir_vec(b, components, value->num_components);
}

/* Only a widening changes the operation. */
static void
set_alu_width(nir_builder *b, nir_alu_instr *alu, unsigned bits)
{
   if (nir_op_infos[alu->op].is_conversion) {
      alu->op = alu->op == nir_op_b2f16   ? nir_op_b2f32
                : alu->op == nir_op_i2fmp ? nir_op_i2f32
                                          : nir_op_u2f32;
      return;
   }

   b->cursor = nir_before_instr(&alu->instr);
   for (unsigned s = alu->op == nir_op_bcsel; s < nir_op_infos[alu->op].num_inputs; s++) {
      nir_alu_src *source = &alu->src[s];
      nir_src_rewrite(&source->src,
                      convert(b, nir_channel(b, source->src.ssa, source->swizzle[0]), bits));
      source->swizzle[0] = 0;
   }
}

static void
set_own_width(nir_builder *b, nir_instr *instr, unsigned bits)
{
   if (instr->type == nir_instr_type_alu) {
      set_alu_width(b, nir_instr_as_alu(instr), bits);
   } else if (instr->type == nir_instr_type_tex) {
      nir_instr_as_tex(instr)->dest_type = nir_type_float | bits;
   } else if (instr->type == nir_instr_type_intrinsic) {
      nir_intrinsic_set_dest_type(nir_instr_as_intrinsic(instr), nir_type_float | bits);
   } else {
      nir_foreach_phi_src(source, nir_instr_as_phi(instr)) {
         b->cursor = nir_after_block_before_jump(source->pred);
         nir_src_rewrite(&source->src, convert(b, source->src.ssa, bits));
      }
   }
}

/* The conversion is built on a stand-in, so that it is not among the uses that go to it. */
void
valk_set_width(nir_def *def, unsigned bits)
{
   nir_instr *instr = def->parent_instr;
   nir_builder b = nir_builder_at(nir_after_instr_and_phis(instr));
   nir_def *stand_in = nir_undef(&b, def->num_components, bits);
   nir_def_rewrite_uses(def, convert(&b, stand_in, def->bit_size));

   set_own_width(&b, instr, bits);
   def->bit_size = bits;
   nir_def_replace(stand_in, def);
}

static bool
cancel_conversion(nir_builder *b, nir_alu_instr *alu, void *data)
{
   const nir_op *ops = data;
   if (alu->op != ops[0])
      return false;

   const nir_scalar between = valk_source(nir_get_scalar(&alu->def, 0), 0);
   if (!valk_is_op(between.def->parent_instr, ops[1]))
      return false;

   const nir_scalar value = valk_source(between, 0);
   b->cursor = nir_before_instr(&alu->instr);
   if (value.def->bit_size == alu->def.bit_size)
      nir_def_replace(&alu->def, nir_channel(b, value.def, value.comp));
   return true;
}

void
valk_cancel_conversions(nir_shader *nir, nir_op outer, nir_op inner)
{
   nir_metadata_preserve(nir_shader_get_entrypoint(nir), nir_metadata_control_flow);
   nir_shader_alu_pass(nir, cancel_conversion, nir_metadata_control_flow, (nir_op[]){outer, inner});
   valk_tidy(nir);
}

/* Reads past a conversion and its inverse. A texel's say that it is relaxed, and so they stay. */
static bool
read_past_round_trip(nir_builder *b, nir_alu_instr *alu, void *data)
{
   bool progress = false;
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs && !nir_op_is_vec_or_mov(alu->op);
        s++) {
      nir_alu_src *source = &alu->src[s];
      const nir_alu_instr *outer = nir_src_as_alu_instr(source->src);
      if (outer == NULL || (outer->op != nir_op_f2f32 && outer->op != nir_op_f2fmp))
         continue;

      const nir_alu_instr *inner = nir_src_as_alu_instr(outer->src[0].src);
      if (inner == NULL || inner->op != (outer->op == nir_op_f2f32 ? nir_op_f2fmp : nir_op_f2f32) ||
          nir_src_bit_size(inner->src[0].src) != outer->def.bit_size ||
          inner->src[0].src.ssa->parent_instr->type == nir_instr_type_tex)
         continue;

      for (unsigned c = 0; c < nir_ssa_alu_instr_src_components(alu, s); c++)
         source->swizzle[c] = inner->src[0].swizzle[outer->src[0].swizzle[source->swizzle[c]]];
      nir_src_rewrite(&source->src, inner->src[0].src.ssa);
      progress = true;
   }
   return progress;
}

void
valk_join_relaxed(nir_shader *nir)
{
   if (nir_shader_alu_pass(nir, read_past_round_trip, nir_metadata_control_flow, NULL))
      nir_opt_dce(nir);
}

bool
valk_is_half_constant(nir_scalar value)
{
   if (!nir_scalar_is_const(value))
      return false;

   const uint32_t word = nir_scalar_as_uint(value);
   return fui(_mesa_half_to_float(_mesa_float_to_half(uif(word)))) == word;
}

static bool
is_only_narrowed(nir_def *def, nir_op conversion)
{
   nir_foreach_use(use, def) {
      const nir_instr *user = nir_src_parent_instr(use);
      if (!valk_is_op(user, conversion) && user->pass_flags == WIDE)
         return false;
   }
   return true;
}

static bool
holds_half(nir_src *source, void *data)
{
   const nir_scalar value = nir_get_scalar(source->ssa, 0);
   return value.def->bit_size == 1 || value.def->parent_instr->pass_flags != WIDE ||
          (value.def->num_components == 1 &&
           (valk_is_half_constant(value) || valk_is_widened_half(value)));
}

static bool
holds_no_variable_half(nir_src *source, void *data)
{
   return source->ssa->parent_instr->pass_flags != NARROW &&
          !valk_is_widened_half(nir_get_scalar(source->ssa, 0));
}

/* Each gives a carrier that may be narrow its next state. */

static uint8_t
judge_by_uses(nir_instr *instr)
{
   return is_only_narrowed(nir_instr_def(instr), nir_op_f2fmp) ? MAY_BE_NARROW : WIDE;
}

static uint8_t
judge_by_sources(nir_instr *instr)
{
   return nir_foreach_src(instr, holds_half, NULL) ? MAY_BE_NARROW : WIDE;
}

/* What only ever holds constants need not even be a float. */
static uint8_t
confirm_by_sources(nir_instr *instr)
{
   return nir_foreach_src(instr, holds_no_variable_half, NULL) ? MAY_BE_NARROW : NARROW;
}

static uint8_t
confirm(nir_instr *instr)
{
   return NARROW;
}

static void
reconsider_users(nir_instr_worklist *work, nir_def *def)
{
   nir_foreach_use(use, def)
      nir_instr_worklist_push_tail(work, nir_src_parent_instr(use));
}

static void
settle(nir_function_impl *impl, uint8_t (*judge)(nir_instr *))
{
   nir_instr_worklist *work = nir_instr_worklist_create();
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (instr->pass_flags == MAY_BE_NARROW)
            nir_instr_worklist_push_tail(work, instr);
      }
   }

   nir_foreach_instr_in_worklist(instr, work) {
      if (instr->pass_flags == MAY_BE_NARROW &&
          (instr->pass_flags = judge(instr)) != MAY_BE_NARROW) {
         nir_instr_worklist_add_ssa_srcs(work, instr);
         reconsider_users(work, nir_instr_def(instr));
      }
   }
   nir_instr_worklist_destroy(work);
}

static bool
mark_carrier(nir_builder *b, nir_instr *instr, void *data)
{
   const bool carries = instr->type == nir_instr_type_phi || valk_is_op(instr, nir_op_bcsel) ||
                        valk_is_op(instr, nir_op_fneg) || valk_is_op(instr, nir_op_fabs);
   instr->pass_flags = carries && nir_instr_def(instr)->bit_size == 32 ? MAY_BE_NARROW : WIDE;
   return false;
}

static void
narrow_carriers(nir_shader *nir, uint8_t (*judge)(nir_instr *), uint8_t (*then)(nir_instr *))
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_shader_instructions_pass(nir, mark_carrier, nir_metadata_all, NULL);
   settle(impl, judge);
   settle(impl, then);

   struct util_dynarray chosen = {0};
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (instr->pass_flags == NARROW)
            util_dynarray_append(&chosen, nir_def *, nir_instr_def(instr));
      }
   }
   util_dynarray_foreach(&chosen, nir_def *, def)
      valk_set_width(*def, 16);
   if (chosen.size > 0)
      valk_cancel_conversions(nir, nir_op_f2fmp, nir_op_f2f32);
   util_dynarray_fini(&chosen);
}

/* Nothing is lost if all that reads a value narrows it, or if it only ever holds halves.
 * nir_opt_phi_precision knows both rules, but gives up on a phi that feeds another.
 */
void
valk_narrow_carriers(nir_shader *nir)
{
   valk_cancel_conversions(nir, nir_op_f2fmp, nir_op_f2f32);
   narrow_carriers(nir, judge_by_uses, confirm);
   narrow_carriers(nir, judge_by_sources, confirm_by_sources);
}

static bool
move_narrowing(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (alu->op != nir_op_f2fmp)
      return false;

   const struct valk_lanes source = {{nir_get_scalar(alu->src[0].src.ssa, 0)}, 1};
   nir_block *outside = valk_block_outside_loops(alu->instr.block, &source);
   return outside != alu->instr.block &&
          nir_instr_move(nir_after_block_before_jump(outside), &alu->instr);
}

void
valk_narrow_before_loops(nir_shader *nir)
{
   nir_metadata_require(nir_shader_get_entrypoint(nir), nir_metadata_block_index);
   nir_shader_alu_pass(nir, move_narrowing, nir_metadata_control_flow, NULL);
}

static void
repeat_after_loops(nir_shader *nir, nir_alu_instr *alu)
{
   nir_foreach_use_safe(use, &alu->def) {
      const nir_cursor cursor = nir_before_src(use);
      if (valk_block_weight(nir_cursor_current_block(cursor)) <
          valk_block_weight(alu->instr.block)) {
         nir_alu_instr *copy = nir_alu_instr_clone(nir, alu);
         nir_instr_insert(cursor, &copy->instr);
         nir_src_rewrite(use, &copy->def);
      }
   }
   if (nir_def_is_unused(&alu->def))
      nir_instr_remove(&alu->instr);
}

/* A vector is free wherever it is, but would hold its components' conversions in the loop. */
void
valk_widen_after_loops(nir_shader *nir)
{
   nir_foreach_block_reverse(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr_reverse_safe(instr, block) {
         nir_alu_instr *alu = instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr) : NULL;
         if (alu != NULL && alu->def.bit_size == 32 &&
             (alu->op == nir_op_f2f32 || nir_op_is_vec(alu->op)))
            repeat_after_loops(nir, alu);
      }
   }
   valk_tidy(nir);
}

bool
valk_is_float_load(const nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex) {
      const nir_tex_instr *tex = nir_instr_as_tex(instr);
      return nir_alu_type_get_base_type(tex->dest_type) == nir_type_float &&
             tex->op != nir_texop_lod;
   }
   return instr->type == nir_instr_type_intrinsic &&
          nir_instr_as_intrinsic(instr)->intrinsic == nir_intrinsic_load_interpolated_input;
}

bool
valk_narrow_loads(nir_shader *nir, nir_op conversion)
{
   bool progress = false;
   nir_shader_clear_pass_flags(nir);
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         if (valk_is_float_load(instr) && def->bit_size == 32 &&
             is_only_narrowed(def, conversion)) {
            valk_set_width(def, 16);
            progress = true;
         }
      }
   }
   if (progress)
      valk_cancel_conversions(nir, conversion, nir_op_f2f32);
   return progress;
}

bool
valk_stores_halves(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return false;

   const nir_intrinsic_instr *store = nir_instr_as_intrinsic(instr);
   if (store->intrinsic != nir_intrinsic_store_output ||
       nir_intrinsic_src_type(store) != nir_type_float32)
      return false;

   bool has_half = false;
   for (unsigned c = 0; c < store->num_components; c++) {
      const nir_scalar value = nir_scalar_resolved(store->src[0].ssa, c);
      has_half |= valk_is_widened_half(value);
      if (!valk_is_widened_half(value) && !valk_is_half_constant(value))
         return false;
   }
   return has_half;
}

void
valk_narrow_store(nir_intrinsic_instr *store)
{
   nir_builder b = nir_builder_at(nir_before_instr(&store->instr));
   nir_src_rewrite(&store->src[0], convert(&b, store->src[0].ssa, 16));
   nir_intrinsic_set_src_type(store, nir_type_float16);
}
