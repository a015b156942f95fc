/* SPDX-License-Identifier: MIT */
/*
 * Most indices are inside their arrays because of a branch or a loop: `if (i > 0) a[i - 1]`, or
 * `for (i = id; i < 256; i += 64) a[i]`. nir_unsigned_upper_bound looks at neither, and has no
 * lower bound, without which a subtraction may always wrap.
 *
 * So one walk in the order of the program gives each value an interval. A branch narrows the
 * intervals of what it compares for as long as its outcome is known. A loop's phi gets an interval
 * that one more iteration is shown to keep it in.
 */

#include "src/lower/ranges.h"

#include "hw/g57/limits.h"
#include "util/u_dynarray.h"

/* How far a value is worked out again from its sources, which may have been narrowed since. */
#define DEEPEST_REVISION  3
#define DEEPEST_CONDITION 3

/* The first so many branches of a loop's body are tried as its exits. */
#define MOST_EXITS 4

static const struct valk_range whole = {0, UINT32_MAX}, not_negative = {0, INT32_MAX};

struct narrowing {
   uint32_t index;
   struct valk_range before;
};

struct valk_ranges {
   const shader_info *info;
   struct valk_range *known; /* see find_known */
   uint32_t count;
   struct util_dynarray narrowings;
   valk_range_visitor *visit;
   void *data;
};

static struct valk_range
hull(struct valk_range a, struct valk_range b)
{
   const struct valk_range both = {MIN2(a.least, b.least), MAX2(a.most, b.most)};
   return both.most - both.least < UINT32_MAX ? both : whole;
}

/* Where the two have nothing in common the code never runs, and either will do. */
static struct valk_range
overlap(struct valk_range a, struct valk_range b)
{
   if (a.least < 0 || b.least < 0)
      return a.most - a.least <= b.most - b.least ? a : b;

   const struct valk_range both = {MAX2(a.least, b.least), MIN2(a.most, b.most)};
   return both.least <= both.most ? both : a;
}

/* Of the numbers between two ends, modulo 2^32. */
static struct valk_range
wrap(int64_t one, int64_t other)
{
   const int64_t least = MIN2(one, other), most = MAX2(one, other);
   const int64_t excess = most - (uint32_t)most;
   return most - least < UINT32_MAX ? (struct valk_range){least - excess, most - excess} : whole;
}

static struct valk_range
as_unsigned(struct valk_range range)
{
   return range.least < 0 ? whole : range;
}

static struct valk_range
scale(struct valk_range range, int32_t factor)
{
   return wrap(range.least * factor, range.most * factor);
}

/* A constant keeps only those of its bits that the other word can have. */
static int64_t
most_under(struct valk_range mask, struct valk_range other)
{
   return mask.least == mask.most ? mask.most & BITFIELD_MASK(util_last_bit(other.most))
                                  : mask.most;
}

static struct valk_range
of_unsigned(nir_op op, struct valk_range a, struct valk_range b)
{
   const bool is_shift = b.most < 32;

   switch (op) {
   case nir_op_imul:
   case nir_op_amul:
      return (uint64_t)a.most * b.most <= UINT32_MAX ? wrap(a.least * b.least, a.most * b.most)
                                                     : whole;
   case nir_op_ishl:
      return is_shift ? wrap(a.least << b.least, a.most << b.most) : whole;
   case nir_op_ushr:
      return is_shift ? wrap(a.least >> b.most, a.most >> b.least) : wrap(0, a.most);
   case nir_op_udiv:
      return b.least > 0 ? wrap(a.least / b.most, a.most / b.least) : whole;
   case nir_op_umod:
      return b.least > 0 ? wrap(0, MIN2(a.most, b.most - 1)) : whole;
   case nir_op_iand:
      return wrap(0, MIN2(most_under(a, b), most_under(b, a)));
   case nir_op_ior:
   case nir_op_ixor:
      return wrap(0,
                  MIN2(a.most + b.most, (int64_t)BITFIELD64_MASK(util_last_bit(a.most | b.most))));
   case nir_op_umin:
      return wrap(MIN2(a.least, b.least), MIN2(a.most, b.most));
   case nir_op_umax:
      return wrap(MAX2(a.least, b.least), MAX2(a.most, b.most));
   case nir_op_b2i32:
      return wrap(0, 1);
   case nir_op_extract_u8:
      return wrap(0, UINT8_MAX);
   case nir_op_extract_u16:
      return wrap(0, UINT16_MAX);
   default:
      return whole;
   }
}

/* What a signed operation is when neither source is negative. */
static nir_op
unsigned_twin(nir_op op)
{
   switch (op) {
   case nir_op_ishr:
      return nir_op_ushr;
   case nir_op_idiv:
      return nir_op_udiv;
   case nir_op_imod:
   case nir_op_irem:
      return nir_op_umod;
   case nir_op_imin:
      return nir_op_umin;
   case nir_op_imax:
      return nir_op_umax;
   default:
      return op;
   }
}

static struct valk_range
of_operation(nir_op op, struct valk_range a, struct valk_range b)
{
   const bool is_product = op == nir_op_imul || op == nir_op_amul;
   if (op == nir_op_bcsel)
      return hull(a, b);
   if (op == nir_op_iadd)
      return wrap(a.least + b.least, a.most + b.most);
   if (op == nir_op_isub)
      return wrap(a.least - b.most, a.most - b.least);
   if (op == nir_op_ineg)
      return scale(a, -1);
   if (b.least == b.most && (is_product || op == nir_op_ishl))
      return scale(a, is_product ? b.most : BITFIELD_BIT(b.most % 32));

   a = as_unsigned(a);
   b = as_unsigned(b);
   if (MAX2(a.most, b.most) <= INT32_MAX)
      return of_unsigned(unsigned_twin(op), a, b);
   if (op == nir_op_imax && MIN2(a.most, b.most) <= INT32_MAX)
      return not_negative;
   return of_unsigned(op, a, b);
}

static struct valk_range range_of(const struct valk_ranges *ranges, nir_scalar value,
                                  unsigned depth);

static struct valk_range
of_alu(const struct valk_ranges *ranges, nir_scalar value, unsigned depth)
{
   const nir_op op = nir_scalar_alu_op(value);
   const unsigned last = nir_op_infos[op].num_inputs - 1;
   if (nir_op_infos[op].output_size != 0 ||
       nir_alu_type_get_base_type(nir_op_infos[op].output_type) == nir_type_float)
      return whole;

   const nir_scalar first = nir_scalar_chase_alu_src(value, op == nir_op_bcsel);
   if (op == nir_op_u2u32 && first.def->bit_size < 32)
      return wrap(0, BITFIELD_MASK(first.def->bit_size));

   const struct valk_range a = range_of(ranges, first, depth);
   const struct valk_range b = range_of(ranges, nir_scalar_chase_alu_src(value, last), depth);
   return of_operation(op, a, b);
}

static struct valk_range
of_intrinsic(const struct valk_ranges *ranges, nir_scalar value)
{
   switch (nir_scalar_intrinsic_op(value)) {
   case nir_intrinsic_load_local_invocation_id:
      return wrap(0, ranges->info->workgroup_size[value.comp] - 1);
   case nir_intrinsic_load_subgroup_invocation:
      return wrap(0, G57_WARP_SIZE - 1);
   default:
      return whole;
   }
}

/* The components of a vector of ids are compared one by one, so each def has room for three. */
#define SLOTS_PER_DEF 3

static struct valk_range *
find_known(const struct valk_ranges *ranges, nir_scalar value)
{
   const uint64_t index = (uint64_t)value.def->index * SLOTS_PER_DEF + value.comp;
   return value.comp < SLOTS_PER_DEF && index < ranges->count ? &ranges->known[index] : NULL;
}

static struct valk_range
range_of(const struct valk_ranges *ranges, nir_scalar value, unsigned depth)
{
   if (value.def->bit_size != 32)
      return whole;

   value = nir_scalar_chase_movs(value);
   if (nir_scalar_is_const(value))
      return wrap(nir_scalar_as_uint(value), nir_scalar_as_uint(value));

   const struct valk_range known = *(find_known(ranges, value) ?: &whole);
   if (nir_scalar_is_intrinsic(value))
      return overlap(known, of_intrinsic(ranges, value));
   if (depth > 0 && nir_scalar_is_alu(value))
      return overlap(known, of_alu(ranges, value, depth - 1));
   return known;
}

struct valk_range
valk_range_of(const struct valk_ranges *ranges, nir_scalar value)
{
   return as_unsigned(range_of(ranges, value, DEEPEST_REVISION));
}

static void
narrow(struct valk_ranges *ranges, nir_scalar value, struct valk_range range)
{
   struct valk_range *known = find_known(ranges, nir_scalar_chase_movs(value));
   if (known != NULL) {
      util_dynarray_append(&ranges->narrowings, struct narrowing,
                           ((struct narrowing){known - ranges->known, *known}));
      *known = overlap(range, *known);
   }
}

/* `mark` is an earlier size of ranges->narrowings. */
static void
forget_since(struct valk_ranges *ranges, unsigned mark)
{
   while (ranges->narrowings.size > mark) {
      const struct narrowing last = util_dynarray_pop(&ranges->narrowings, struct narrowing);
      ranges->known[last.index] = last.before;
   }
}

/* Takes it that low + gap <= high, where the gap is 0 or 1. */
static void
assume_order(struct valk_ranges *ranges, nir_scalar low, nir_scalar high, uint32_t gap,
             bool is_signed)
{
   const struct valk_range a = as_unsigned(range_of(ranges, low, 1));
   struct valk_range b = as_unsigned(range_of(ranges, high, 1));
   if (is_signed && a.most > INT32_MAX)
      return;
   if (is_signed)
      b = overlap(b, not_negative);
   if (a.least + gap > b.most)
      return;

   narrow(ranges, low, wrap(0, b.most - gap));
   narrow(ranges, high, wrap(a.least + gap, b.most));
}

static void
assume_equality(struct valk_ranges *ranges, nir_scalar x, nir_scalar y, bool holds)
{
   const struct valk_range a = as_unsigned(range_of(ranges, x, 1)), b = range_of(ranges, y, 1);
   if (holds)
      narrow(ranges, x, b);
   else if (b.least == b.most && a.least < a.most)
      narrow(ranges, x, wrap(a.least + (a.least == b.least), a.most - (a.most == b.most)));
}

static void
assume_condition(struct valk_ranges *ranges, nir_scalar condition, bool holds, unsigned depth)
{
   condition = nir_scalar_chase_movs(condition);
   if (depth == 0 || !nir_scalar_is_alu(condition))
      return;

   const nir_op op = nir_scalar_alu_op(condition);
   if (op == nir_op_inot)
      assume_condition(ranges, nir_scalar_chase_alu_src(condition, 0), !holds, depth - 1);
   if (nir_op_infos[op].num_inputs != 2 || nir_op_infos[op].output_size != 0)
      return;

   const nir_scalar x = nir_scalar_chase_alu_src(condition, 0);
   const nir_scalar y = nir_scalar_chase_alu_src(condition, 1);
   const bool is_signed = op == nir_op_ilt || op == nir_op_ige;
   if (op == (holds ? nir_op_iand : nir_op_ior)) {
      assume_condition(ranges, x, holds, depth - 1);
      assume_condition(ranges, y, holds, depth - 1);
   } else if (x.def->bit_size != 32) {
      return;
   } else if (op == nir_op_ieq || op == nir_op_ine) {
      assume_equality(ranges, x, y, holds == (op == nir_op_ieq));
   } else if (is_signed || op == nir_op_ult || op == nir_op_uge) {
      const bool is_less = holds == (op == nir_op_ult || op == nir_op_ilt);
      assume_order(ranges, is_less ? x : y, is_less ? y : x, is_less, is_signed);
   }
}

static void
assume_side(struct valk_ranges *ranges, nir_if *branch, bool is_then)
{
   assume_condition(ranges, nir_get_scalar(branch->condition.ssa, 0), is_then, DEEPEST_CONDITION);
}

/* What follows a branch of which one side jumps away has come through the other. */
static void
assume_passed(struct valk_ranges *ranges, nir_if *branch)
{
   if (nir_block_ends_in_jump(nir_if_last_then_block(branch)))
      assume_side(ranges, branch, false);
   else if (nir_block_ends_in_jump(nir_if_last_else_block(branch)))
      assume_side(ranges, branch, true);
}

/* The value that the loop's last block hands to `phi`, if the phi was within `guess`. */
static struct valk_range
after_iteration(struct valk_ranges *ranges, nir_loop *loop, nir_phi_instr *phi,
                struct valk_range guess)
{
   const unsigned mark = ranges->narrowings.size;
   narrow(ranges, nir_get_scalar(&phi->def, 0), guess);

   unsigned branches = 0;
   foreach_list_typed(nir_cf_node, node, node, &loop->body) {
      if (node->type == nir_cf_node_if)
         assume_passed(ranges, nir_cf_node_as_if(node));
      if (node->type != nir_cf_node_block && ++branches == MOST_EXITS)
         break;
   }

   nir_def *next = nir_phi_get_src_from_block(phi, nir_loop_last_block(loop))->src.ssa;
   const struct valk_range range = range_of(ranges, nir_get_scalar(next, 0), 2);
   forget_since(ranges, mark);
   return range;
}

/* The guesses are that it counts up, and that it counts down. */
static struct valk_range
of_loop_phi(struct valk_ranges *ranges, nir_loop *loop, nir_phi_instr *phi)
{
   nir_block *before = nir_cf_node_as_block(nir_cf_node_prev(&loop->cf_node));
   if (phi->instr.block->predecessors->entries != 2 ||
       nir_block_ends_in_jump(nir_loop_last_block(loop)) || nir_block_ends_in_jump(before))
      return whole;

   nir_def *start = nir_phi_get_src_from_block(phi, before)->src.ssa;
   const struct valk_range first = as_unsigned(range_of(ranges, nir_get_scalar(start, 0), 1));
   const struct valk_range guesses[] = {{first.least, MAX2(first.most, INT32_MAX)},
                                        {0, first.most}};

   for (size_t i = 0; i < ARRAY_SIZE(guesses); i++) {
      const struct valk_range later = after_iteration(ranges, loop, phi, guesses[i]);
      if (later.least >= guesses[i].least && later.most <= guesses[i].most)
         return hull(first, later);
   }
   return whole;
}

static struct valk_range
of_phi(struct valk_ranges *ranges, nir_phi_instr *phi)
{
   nir_cf_node *block = &phi->instr.block->cf_node;
   if (nir_cf_node_is_first(block) && block->parent->type == nir_cf_node_loop)
      return of_loop_phi(ranges, nir_cf_node_as_loop(block->parent), phi);

   struct valk_range range = {UINT32_MAX, 0};
   nir_foreach_phi_src(source, phi)
      range = hull(range, range_of(ranges, nir_get_scalar(source->src.ssa, 0), 0));
   return range.least <= range.most ? range : whole;
}

static void
walk_block(struct valk_ranges *ranges, nir_block *block)
{
   nir_foreach_instr(instr, block) {
      if (instr->type == nir_instr_type_intrinsic) {
         ranges->visit(ranges, nir_instr_as_intrinsic(instr), ranges->data);
         continue;
      }

      nir_def *def = nir_instr_def(instr);
      if (def == NULL || def->num_components != 1 || def->bit_size != 32)
         continue;

      const nir_scalar value = nir_get_scalar(def, 0);
      *find_known(ranges, value) = instr->type == nir_instr_type_phi
                                      ? of_phi(ranges, nir_instr_as_phi(instr))
                                      : range_of(ranges, value, 1);
   }
}

/* `branch` is the one whose side the list is, or NULL. */
static void
walk_list(struct valk_ranges *ranges, struct exec_list *list, nir_if *branch)
{
   const unsigned mark = ranges->narrowings.size;
   if (branch != NULL)
      assume_side(ranges, branch, list == &branch->then_list);

   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         walk_block(ranges, nir_cf_node_as_block(node));
      } else if (node->type == nir_cf_node_loop) {
         walk_list(ranges, &nir_cf_node_as_loop(node)->body, NULL);
      } else {
         nir_if *inner = nir_cf_node_as_if(node);
         walk_list(ranges, &inner->then_list, inner);
         walk_list(ranges, &inner->else_list, inner);
         assume_passed(ranges, inner);
      }
   }
   forget_since(ranges, mark);
}

void
valk_visit_with_ranges(nir_shader *nir, valk_range_visitor *visit, void *data)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_index_ssa_defs(impl);

   struct valk_ranges ranges = {&nir->info, .count = impl->ssa_alloc * SLOTS_PER_DEF,
                                .visit = visit, .data = data};
   ranges.known = ralloc_array(NULL, struct valk_range, ranges.count);
   for (uint32_t i = 0; i < ranges.count; i++)
      ranges.known[i] = whole;

   util_dynarray_init(&ranges.narrowings, ranges.known);
   walk_list(&ranges, &impl->body, NULL);
   ralloc_free(ranges.known);
}
