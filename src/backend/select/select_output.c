/* SPDX-License-Identifier: MIT */
/* How a vertex or a fragment leaves its shader. */

#include "panfrost/util/pan_ir.h"
#include "src/backend/select/select.h"

/* LEA_BUF_IMM finds a vertex's entry from this register, in table 61 as four bits name it. */
#define VERTEX_ENTRY     59
#define VERTEX_TABLE     13
#define POINT_SIZE_ENTRY 4

/* LD_TILE's first source is four bytes: a sample, a target, X, and this for the lane's own pixel.
 */
#define OWN_PIXEL 0xff

#define FIRST_FRAGMENT_PRELOAD 58
#define FIRST_EPILOG_PRELOAD   59

/* With more, the allocator could have no register left to move a word through. */
#define MOST_HANDED_IN_HALF_FILE 28

static unsigned
location_of(const nir_intrinsic_instr *intr)
{
   return nir_intrinsic_io_semantics(intr).location;
}

static struct vh_operand
append_in_order(struct vh_selector *sel, struct vh_instr *instr, unsigned dest_count)
{
   instr->is_ordered = true;
   return vh_append(sel, instr, dest_count);
}

static struct vh_operand
entry_address(struct vh_selector *sel, unsigned entry)
{
   struct vh_operand index = vh_preload(sel, VERTEX_ENTRY);
   if (entry != 0)
      index = vh_alu(sel, VH_IADD_U32, index, vh_immediate(entry));
   return vh_append(sel,
                    vh_with(vh_begin(sel, VH_LEA_BUF_IMM, index), VH_FIELD_TABLE, VERTEX_TABLE), 2);
}

/* All stores but a point size's are in the last block, so they can share an address. */
static void
select_vertex_store(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   static const enum vh_op ops[] = {VH_STORE_I32, VH_STORE_I64, VH_STORE_I96, VH_STORE_I128};
   const bool is_size = location_of(intr) == VARYING_SLOT_PSIZ;
   if (!is_size && sel->output_address.kind == VH_NOTHING)
      sel->output_address = entry_address(sel, 0);

   const struct vh_operand first =
      is_size ? entry_address(sel, POINT_SIZE_ENTRY) : sel->output_address;
   struct vh_instr *instr =
      vh_begin_staged(sel, is_size ? VH_STORE_I16 : ops[intr->num_components - 1],
                      sel->components[intr->src[0].ssa->index], intr->num_components,
                      (struct vh_operand[]){first, vh_next_word(first, 1)}, 2);
   vh_set(instr, VH_FIELD_OFFSET, nir_intrinsic_base(intr));
   vh_set(instr, VH_FIELD_MEMORY_ACCESS,
          location_of(intr) >= VARYING_SLOT_VAR0 ? VH_MEMORY_ACCESS_ESTREAM
                                                 : VH_MEMORY_ACCESS_ISTREAM);
   instr->access = VH_WRITES;
   append_in_order(sel, instr, 0);
}

static struct vh_operand
coverage(struct vh_selector *sel)
{
   return sel->coverage.kind != VH_NOTHING ? sel->coverage : vh_preload(sel, VH_COVERAGE_REGISTER);
}

/* A preload shader's tests are forced early, unless it writes what they test. */
static void
select_tests(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const unsigned written = nir_intrinsic_component(intr) & (PAN_WRITEOUT_Z | PAN_WRITEOUT_S);
   if (sel->options->is_preload_shader && written == 0)
      return;

   struct vh_instr *test =
      vh_begin(sel, VH_ATEST, coverage(sel), vh_component(sel, intr->src[0], 3),
               vh_special(0, ATEST_DATUM, 0));
   sel->coverage = append_in_order(sel, test, 1);
   if (written == 0)
      return;

   struct vh_instr *emit = vh_begin(sel, VH_ZS_EMIT, vh_component(sel, intr->src[2], 0),
                                    vh_component(sel, intr->src[3], 0), sel->coverage);
   vh_set(emit, VH_FIELD_Z, (written & PAN_WRITEOUT_Z) != 0);
   vh_set(emit, VH_FIELD_STENCIL, (written & PAN_WRITEOUT_S) != 0);
   sel->coverage = append_in_order(sel, emit, 1);
}

static void
send_colour(struct vh_selector *sel, const nir_intrinsic_instr *intr, enum vh_op op,
            const struct vh_operand sources[3])
{
   const unsigned bits = nir_src_bit_size(intr->src[0]), lanes = 32 / bits;
   struct vh_operand words[4];
   for (size_t i = 0; i < 4 / lanes; i++)
      words[i] = vh_whole(sel, &sel->components[intr->src[0].ssa->index][i * lanes], lanes, bits);

   struct vh_instr *instr = vh_begin_staged(sel, op, words, 4 / lanes, sources, 3);
   vh_set(instr, VH_FIELD_REGISTER_FORMAT, vh_format_of(nir_intrinsic_src_type(intr)));
   vh_set(instr, VH_FIELD_VECTOR_SIZE, VH_VECTOR_SIZE_V4);
   append_in_order(sel, instr, 0);
}

/* No target has a blend shader, so no call follows and the colour may be anywhere, as in one. */
static void
select_blend(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const struct vh_operand descriptor =
      vh_special(0, BLEND_DESCRIPTOR_0, 2 * (location_of(intr) - FRAG_RESULT_DATA0));
   send_colour(sel, intr, VH_BLEND,
               (struct vh_operand[]){descriptor, vh_next_word(descriptor, 1), coverage(sel)});
}

static struct vh_operand
place_in_tile(const nir_intrinsic_instr *intr, nir_src sample)
{
   return vh_immediate((uint32_t)OWN_PIXEL << 24 | (location_of(intr) - FRAG_RESULT_DATA0) << 8 |
                       nir_src_as_uint(sample));
}

/* It writes its sample only if that is covered. */
static void
select_sample_store(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const struct vh_operand sources[] = {place_in_tile(intr, intr->src[1]), coverage(sel),
                                        vh_immediate(nir_intrinsic_base(intr))};
   send_colour(sel, intr, VH_ST_TILE, sources);
}

static struct vh_instr *
begin_target_load(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   struct vh_operand place = place_in_tile(intr, intr->src[0]);
   if (sel->nir->info.fs.uses_sample_shading)
      place = vh_alu(sel, VH_IADD_U32, vh_sample_id(sel), place);
   return vh_begin(sel, VH_LD_TILE, place, coverage(sel), vh_immediate(nir_intrinsic_base(intr)));
}

/* An input attachment brings its own place and conversion: see lower_input_attachments.c. */
static void
select_tile_load(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const struct vh_operand *given = sel->components[intr->src[0].ssa->index];
   struct vh_instr *instr = location_of(intr) == FRAG_RESULT_COLOR
                               ? vh_begin(sel, VH_LD_TILE, given[0], coverage(sel), given[1])
                               : begin_target_load(sel, intr);
   vh_set(instr, VH_FIELD_REGISTER_FORMAT, vh_format_of(nir_intrinsic_dest_type(intr)));
   vh_set(instr, VH_FIELD_VECTOR_SIZE, intr->def.num_components - 1);
   vh_unpack_results(sel, &intr->def, append_in_order(sel, instr, intr->def.num_components));
}

/* The next part can only find a word in a register. */
static void
select_passing(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   struct vh_operand word = vh_plain(sel, vh_component(sel, intr->src[0], 0));
   if (word.kind != VH_VALUE)
      word = vh_append(sel, vh_create_move(sel->shader, word), 1);
   sel->passed[nir_intrinsic_base(intr)] = word;
   sel->shader->handed_words |= BITFIELD64_BIT(nir_intrinsic_base(intr));
}

/* A main part may read any of a fragment's preloads, and an epilog only the last three. */
static void
select_handover(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const unsigned first = sel->options->is_prolog ? FIRST_FRAGMENT_PRELOAD : FIRST_EPILOG_PRELOAD;
   const unsigned preloads = VH_SAMPLES_REGISTER + 1 - first;
   const unsigned count = preloads + util_bitcount64(sel->shader->handed_words);

   struct vh_operand samples = vh_preload(sel, VH_SAMPLES_REGISTER);
   if (sel->options->is_prolog) {
      const struct vh_operand covered = vh_half(sel, vh_component(sel, intr->src[0], 0), 0);
      samples = vh_pack(sel, (struct vh_operand[]){covered, vh_half(sel, samples, 1)}, 2, 16);
   }

   struct vh_instr *instr = vh_create(sel->shader, VH_HANDOVER, count);
   struct vh_operand *source = instr->sources;
   for (unsigned reg = first; reg < VH_COVERAGE_REGISTER; reg++)
      *source++ = vh_preload(sel, reg);
   *source++ = coverage(sel);
   *source++ = samples;
   u_foreach_bit64(word, sel->shader->handed_words)
      *source++ = sel->passed[word];

   instr->word = preloads;
   sel->shader->needs_all_registers |= count > MOST_HANDED_IN_HALF_FILE;
   append_in_order(sel, instr, 0);
}

static void
select_store(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   if (sel->shader->stage == MESA_SHADER_VERTEX) {
      if (vh_belongs_to(location_of(intr), sel->options->outputs))
         select_vertex_store(sel, intr);
   } else if (location_of(intr) == FRAG_RESULT_SAMPLE_MASK) {
      sel->coverage = vh_component(sel, intr->src[0], 0);
   } else if (nir_intrinsic_base(intr) != 0) {
      select_sample_store(sel, intr);
   } else {
      select_blend(sel, intr);
   }
}

bool
vh_select_output(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_store_output:
      select_store(sel, intr);
      return true;
   case nir_intrinsic_store_combined_output_pan:
      select_tests(sel, intr);
      return true;
   case nir_intrinsic_pass_output_g57:
      select_passing(sel, intr);
      return true;
   case nir_intrinsic_hand_over_g57:
      select_handover(sel, intr);
      return true;
   case nir_intrinsic_load_output:
      select_tile_load(sel, intr);
      return true;
   case nir_intrinsic_load_sample_mask:
      vh_unpack_results(sel, &intr->def, coverage(sel));
      return true;
   case nir_intrinsic_demote:
      append_in_order(sel, vh_begin(sel, VH_DISCARD_F32, vh_zero(), vh_zero()), 0);
      return true;
   case nir_intrinsic_demote_if:
      append_in_order(sel, vh_discard_if(sel, intr->src[0]), 0);
      return true;
   default:
      return false;
   }
}
