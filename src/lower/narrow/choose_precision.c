/* SPDX-License-Identifier: MIT */
/*
 * Translation does every RelaxedPrecision operation on halves, between an f2fmp of each operand and
 * an f2f32 of the result. That pays only where operations pair up, and the conversions at the edges
 * are few. So this takes each region of connected halves, trims it, and widens it again unless it
 * then takes fewer instructions than words would.
 *
 * Most float instructions widen a half for nothing, and varyings, texels and colours can be halves
 * as they are. That is apart from how a varying lies in memory: see pack_varyings.c.
 */

#include "src/lower/narrow/narrow.h"

/* In instructions. A channel of 16 bits takes the varying unit half as long. */
#define VARYING_WORTH 0.5f

/* With so many uniform operations, their conversions either hide behind a busier unit or are
 * enough for a pilot.
 */
#define PILOT_OPERATIONS 24

struct region {
   float gain;
   bool is_relaxed;
   bool has_declared_halves; /* which must be rounded as such */
};

struct choice {
   struct valk_groups groups;
   bool can_blend_halves;
   bool has_free_uniforms;

   /* By a value's index. A region is found at its set's. */
   uint32_t *sets;
   struct region *regions;
   bool *is_widened;
};

/* What reads a half, as the choice stands. */
struct readers {
   unsigned halves;
   float conversions; /* weighted for loops */
   bool has_wide_sum;
};

static bool
is_half(const nir_def *def)
{
   return def != NULL && def->bit_size == 16 &&
          def->parent_instr->type != nir_instr_type_load_const;
}

static bool
is_sign(const nir_instr *instr)
{
   return valk_is_op(instr, nir_op_fneg) || valk_is_op(instr, nir_op_fabs) ||
          valk_is_op(instr, nir_op_mov);
}

static bool
widens_its_sources(const nir_instr *instr)
{
   switch (instr->type == nir_instr_type_alu ? nir_instr_as_alu(instr)->op : nir_num_opcodes) {
   case nir_op_fadd:
   case nir_op_fmul:
   case nir_op_ffma:
   case nir_op_fsat:
   case nir_op_fmin:
   case nir_op_fmax:
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_fround_even:
   case nir_op_fceil:
   case nir_op_ffloor:
   case nir_op_ftrunc:
   case nir_op_flt:
   case nir_op_fge:
   case nir_op_feq:
   case nir_op_fneu:
      return true;
   default:
      return false;
   }
}

static bool
is_marked(const nir_instr *instr)
{
   return valk_is_op(instr, nir_op_f2fmp) || valk_is_op(instr, nir_op_u2fmp) ||
          valk_is_op(instr, nir_op_i2fmp) || valk_is_float_load(instr);
}

static bool
has_either_width(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_alu)
      return instr->type == nir_instr_type_phi || is_marked(instr);

   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   const nir_op_info *info = &nir_op_infos[alu->op];
   const bool is_arithmetic = info->output_type == nir_type_float &&
                              info->input_types[info->num_inputs - 1] == nir_type_float;
   return alu->def.num_components == 1 && (is_arithmetic || is_marked(instr) || is_sign(instr) ||
                                           alu->op == nir_op_bcsel || alu->op == nir_op_b2f16);
}

static struct region *
region_of(const struct choice *choice, const nir_def *def)
{
   return &choice->regions[valk_find_set(choice->sets, def->index)];
}

static bool
is_optional(const struct choice *choice, const nir_def *def)
{
   return is_half(def) && region_of(choice, def)->is_relaxed &&
          !region_of(choice, def)->has_declared_halves;
}

static bool
is_colour(const struct choice *choice, const nir_instr *instr)
{
   return choice->can_blend_halves && valk_stores_halves(instr);
}

/* A colour is narrowed as a whole, so this puts its halves in one region. Returns one of them. */
static const nir_def *
join_colour(struct choice *choice, const nir_intrinsic_instr *store)
{
   const nir_def *first = NULL;
   for (unsigned c = 0; c < store->num_components; c++) {
      const nir_scalar value = nir_scalar_resolved(store->src[0].ssa, c);
      if (valk_is_widened_half(value)) {
         first = first ?: valk_source(value, 0).def;
         valk_join_sets(choice->sets, valk_source(value, 0).def->index, first->index);
      }
   }
   return first;
}

/* Narrowings are left out, since any two can share an instruction. */
static void
join_users(struct choice *choice, nir_def *def)
{
   const struct valk_group *group = valk_group_of(&choice->groups, def);
   if (group != NULL && !valk_is_op(def->parent_instr, nir_op_f2fmp))
      valk_join_sets(choice->sets, group->members[0]->index, def->index);

   nir_foreach_use(use, def) {
      const nir_def *result = nir_instr_def(nir_src_parent_instr(use));
      if (is_half(result))
         valk_join_sets(choice->sets, result->index, def->index);
   }
}

static void
find_regions(struct choice *choice, nir_function_impl *impl)
{
   for (uint32_t i = 0; i < impl->ssa_alloc; i++)
      choice->sets[i] = i;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (is_half(nir_instr_def(instr)))
            join_users(choice, nir_instr_def(instr));
         else if (is_colour(choice, instr))
            join_colour(choice, nir_instr_as_intrinsic(instr));
      }
   }

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (is_half(nir_instr_def(instr))) {
            struct region *region = region_of(choice, nir_instr_def(instr));
            region->is_relaxed |= is_marked(instr);
            region->has_declared_halves |= !has_either_width(instr);
         }
      }
   }
}

static bool
makes_only_colours(const struct choice *choice, nir_instr *instr)
{
   if (!valk_is_op(instr, nir_op_vec4))
      return false;

   nir_foreach_use(use, nir_instr_def(instr)) {
      if (!is_colour(choice, nir_src_parent_instr(use)))
         return false;
   }
   return true;
}

/* Returns whether the user needs the word itself. */
static bool
note_wide_reader(const struct choice *choice, nir_instr *user, struct readers *readers)
{
   bool needs_word = false;
   if (is_sign(user)) {
      nir_foreach_use(use, nir_instr_def(user))
         needs_word |= note_wide_reader(choice, nir_src_parent_instr(use), readers);
   } else if (makes_only_colours(choice, user)) {
      readers->halves++;
   } else {
      readers->has_wide_sum |= valk_is_op(user, nir_op_fadd);
      needs_word = !widens_its_sources(user) && !valk_is_op(user, nir_op_f2f32);
   }
   return needs_word;
}

static struct readers
readers_of(const struct choice *choice, nir_def *def)
{
   struct readers readers = {0};
   const nir_instr *previous = NULL;
   nir_foreach_use(use, def) {
      nir_instr *user = nir_src_parent_instr(use);
      nir_def *result = nir_instr_def(user);
      bool needs_word = false;
      if (valk_is_op(user, nir_op_f2f32)) {
         nir_foreach_use(wide_use, result)
            needs_word |= note_wide_reader(choice, nir_src_parent_instr(wide_use), &readers);
      } else if (is_half(result) && choice->is_widened[result->index]) {
         needs_word = note_wide_reader(choice, user, &readers);
      } else {
         readers.halves += user != previous;
      }
      const float weight = needs_word ? valk_block_weight(user->block) : 0;
      readers.conversions =
         def->num_components > 1 ? readers.conversions + weight : MAX2(readers.conversions, weight);
      previous = user;
   }
   return readers;
}

static bool
is_word_already(const struct choice *choice, const nir_def *def)
{
   return choice->is_widened[def->index] || valk_is_op(def->parent_instr, nir_op_f2fmp);
}

static bool
is_free_uniform(const struct choice *choice, const nir_def *def)
{
   return choice->has_free_uniforms && choice->groups.is_uniform[def->index];
}

static bool
can_trim(const struct choice *choice, nir_instr *instr)
{
   return (widens_its_sources(instr) || is_sign(instr)) &&
          is_optional(choice, nir_instr_def(instr));
}

static void
widen(struct choice *choice, nir_def *def)
{
   struct valk_group *group = valk_group_of(&choice->groups, def);
   choice->is_widened[def->index] = true;
   if (group != NULL)
      valk_dissolve(&choice->groups, group);
}

/* Whether a source is a word that is narrowed for this operation alone. */
static bool
is_narrowed_for(const struct choice *choice, const nir_alu_instr *alu, unsigned s)
{
   nir_def *source = alu->src[s].src.ssa;
   if (is_free_uniform(choice, source) || source->num_components > 1 ||
       (!is_word_already(choice, source) && !is_sign(source->parent_instr)) ||
       valk_has_more_uses(source, VALK_MOST_WEIGHED) || readers_of(choice, source).halves != 1)
      return false;
   return is_word_already(choice, source) ||
          is_narrowed_for(choice, nir_instr_as_alu(source->parent_instr), 0);
}

/* An operation that only words read can give a word. A pair then takes an instruction more, unless
 * that spares a conversion, or the operation is part of the next.
 */
static void
trim_exit(struct choice *choice, nir_alu_instr *alu)
{
   const struct readers readers = readers_of(choice, &alu->def);
   if (readers.halves > 0)
      return;

   bool is_no_worse = valk_group_of(&choice->groups, &alu->def) == NULL ||
                      readers.conversions > 0 || is_sign(&alu->instr) ||
                      (readers.has_wide_sum && alu->op == nir_op_fmul);
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs && !is_no_worse; s++)
      is_no_worse = is_narrowed_for(choice, alu, s);
   if (is_no_worse)
      widen(choice, &alu->def);
}

/* Whether as a word it would be part of the instruction that its source comes from. */
static bool
would_fuse_with(const nir_alu_instr *alu, unsigned s)
{
   nir_scalar source = valk_source(nir_get_scalar((nir_def *)&alu->def, 0), s);
   const bool is_narrowed = valk_is_op(source.def->parent_instr, nir_op_f2fmp);
   if (is_narrowed)
      source = valk_source(source, 0);
   if (alu->op == nir_op_fadd)
      return is_narrowed && valk_is_op(source.def->parent_instr, nir_op_fmul);

   const bool clamps =
      alu->op == nir_op_fsat ||
      ((alu->op == nir_op_fmin || alu->op == nir_op_fmax) && nir_src_is_const(alu->src[!s].src));
   return clamps && nir_scalar_is_alu(source);
}

/* An operation can take the word that was narrowed for it alone, and have its result narrowed. */
static void
trim_entry(struct choice *choice, nir_alu_instr *alu)
{
   const struct valk_group *group = valk_group_of(&choice->groups, &alu->def);
   for (unsigned s = 0; s < nir_op_infos[alu->op].num_inputs; s++) {
      if ((group == NULL || would_fuse_with(alu, s)) && is_narrowed_for(choice, alu, s))
         widen(choice, &alu->def);
   }
}

/* Records have their position among the other stores, and their traffic would hide any gain. */
static void
keep_coordinates_wide(struct choice *choice, nir_shader *nir, bool writes_records)
{
   const bool *is_in_coordinate = valk_find_coordinates(nir, choice->groups.memory);
   nir_foreach_block(block, nir_shader_get_entrypoint(nir)) {
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         if (is_optional(choice, def) && (writes_records || is_in_coordinate[def->index]) &&
             !valk_is_op(instr, nir_op_f2fmp))
            widen(choice, def);
      }
   }
}

static void
trim_regions(struct choice *choice, nir_function_impl *impl)
{
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse(instr, block) {
         if (can_trim(choice, instr))
            trim_exit(choice, nir_instr_as_alu(instr));
      }
   }
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (can_trim(choice, instr))
            trim_entry(choice, nir_instr_as_alu(instr));
      }
   }
}

static float
gain_of(const struct choice *choice, nir_def *def)
{
   const nir_instr *instr = def->parent_instr;
   const struct valk_group *group = valk_group_of(&choice->groups, def);
   const float share = group != NULL ? group->gain / (float)group->count : 0;
   const float weight = valk_block_weight(instr->block);
   const struct readers readers = readers_of(choice, def);

   if (is_free_uniform(choice, def))
      return 0;
   if (is_word_already(choice, def))
      return readers.halves > 0 ? share - weight : 0;
   if (instr->type == nir_instr_type_intrinsic)
      return weight * VARYING_WORTH * (float)def->num_components - readers.conversions;
   return share - readers.conversions;
}

static bool
is_kept(const struct choice *choice, const nir_def *def)
{
   return !is_optional(choice, def) || region_of(choice, def)->gain > 0;
}

static void
apply_choice(struct choice *choice, nir_function_impl *impl)
{
   struct util_dynarray changed;
   util_dynarray_init(&changed, choice->groups.memory);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         const nir_def *def = nir_instr_def(instr);
         if (is_colour(choice, instr)
                ? is_kept(choice, join_colour(choice, nir_instr_as_intrinsic(instr)))
                : is_half(def) && !valk_is_op(instr, nir_op_f2fmp) &&
                     (choice->is_widened[def->index] || !is_kept(choice, def)))
            util_dynarray_append(&changed, nir_instr *, instr);
      }
   }

   util_dynarray_foreach(&changed, nir_instr *, instr) {
      if (nir_instr_def(*instr) != NULL)
         valk_set_width(nir_instr_def(*instr), 32);
      else
         valk_narrow_store(nir_instr_as_intrinsic(*instr));
   }
}

static unsigned
count_uniform_operations(const struct choice *choice, nir_function_impl *impl)
{
   unsigned count = 0;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         count += (widens_its_sources(instr) || valk_is_op(instr, nir_op_f2fmp)) &&
                  choice->groups.is_uniform[nir_instr_def(instr)->index];
      }
   }
   return count;
}

static void
choose(nir_shader *nir, const struct valk_lowering *state, bool can_blend_halves)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   struct choice choice = {valk_find_groups(nir), can_blend_halves};
   choice.sets = ralloc_array(choice.groups.memory, uint32_t, impl->ssa_alloc);
   choice.regions = rzalloc_array(choice.groups.memory, struct region, impl->ssa_alloc);
   choice.is_widened = rzalloc_array(choice.groups.memory, bool, impl->ssa_alloc);
   choice.has_free_uniforms =
      state->allows_pilot && count_uniform_operations(&choice, impl) >= PILOT_OPERATIONS;

   find_regions(&choice, impl);
   keep_coordinates_wide(&choice, nir, state->writes_records);
   trim_regions(&choice, impl);
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_def *def = nir_instr_def(instr);
         if (is_optional(&choice, def))
            region_of(&choice, def)->gain += gain_of(&choice, def);
      }
   }
   apply_choice(&choice, impl);
   ralloc_free(choice.groups.memory);

   valk_cancel_conversions(nir, nir_op_f2fmp, nir_op_f2f32);
   valk_cancel_conversions(nir, nir_op_f2f32, nir_op_f2fmp);
}

static bool
note_mark(nir_builder *b, nir_alu_instr *alu, void *has_marks)
{
   *(bool *)has_marks |= is_marked(&alu->instr);
   return false;
}

static bool
remove_mark(nir_builder *b, nir_alu_instr *alu, void *data)
{
   if (!is_marked(&alu->instr))
      return false;

   alu->op = alu->op == nir_op_f2fmp   ? nir_op_f2f16
             : alu->op == nir_op_u2fmp ? nir_op_u2f16
                                       : nir_op_i2f16;
   return true;
}

static bool
has_relaxed(nir_shader *nir)
{
   bool has_marks = false;
   nir_shader_alu_pass(nir, note_mark, nir_metadata_all, &has_marks);
   return has_marks;
}

void
valk_relax_phis(nir_shader *nir)
{
   if (has_relaxed(nir))
      valk_narrow_carriers(nir);
}

/* A main part hands its colours over as words, for an epilog that it does not know. */
void
valk_choose_precision(nir_shader *nir, const struct valk_lowering *state)
{
   const unsigned modes = nir->info.float_controls_execution_mode;
   const bool can_blend_halves =
      nir->info.stage == MESA_SHADER_FRAGMENT && state->key->fragment.part != VALK_PART_MAIN;
   const bool has_marks = has_relaxed(nir);

   if (has_marks) {
      valk_narrow_before_loops(nir);
      valk_narrow_carriers(nir);
      valk_widen_after_loops(nir);
      valk_narrow_loads(nir, nir_op_f2fmp);
   }
   if (has_marks || can_blend_halves)
      choose(nir, state, can_blend_halves);
   if (has_marks)
      nir_shader_alu_pass(nir, remove_mark, nir_metadata_control_flow, NULL);

   /* Nothing says how a varying or a texel is rounded, or whether it is flushed. */
   if (!nir_is_rounding_mode_rtz(modes, 16) && !nir_is_rounding_mode_rtne(modes, 16) &&
       !nir_is_denorm_flush_to_zero(modes, 16) && !nir_is_denorm_preserve(modes, 16))
      valk_narrow_loads(nir, nir_op_f2f16);
}
