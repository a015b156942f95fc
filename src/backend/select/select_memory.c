/* SPDX-License-Identifier: MIT */
/* Loads, stores and atomics in each address space, and barriers. */

#include "src/backend/select/select.h"

#define BARRIER_SLOT 7

/* By the size in bytes. */
static const struct {
   enum vh_op load, buffer_load, store;
} ops[] = {
   [1] = {VH_LOAD_I8, VH_LD_BUFFER_I8, VH_STORE_I8},
   [2] = {VH_LOAD_I16, VH_LD_BUFFER_I16, VH_STORE_I16},
   [3] = {VH_LOAD_I24, VH_LD_BUFFER_I24, VH_STORE_I24},
   [4] = {VH_LOAD_I32, VH_LD_BUFFER_I32, VH_STORE_I32},
   [6] = {VH_LOAD_I48, VH_LD_BUFFER_I48, VH_STORE_I48},
   [8] = {VH_LOAD_I64, VH_LD_BUFFER_I64, VH_STORE_I64},
   [12] = {VH_LOAD_I96, VH_LD_BUFFER_I96, VH_STORE_I96},
   [16] = {VH_LOAD_I128, VH_LD_BUFFER_I128, VH_STORE_I128},
};

enum segment {
   GLOBAL,
   SHARED,
   SCRATCH
};

struct address {
   struct vh_operand words[2];
   int64_t offset_B;
};

/* Another thread may watch the order of coherent loads, so they wait for each other too. */
void
vh_order_access(struct vh_instr *instr, const nir_intrinsic_instr *intr, bool writes)
{
   const enum gl_access_qualifier flags = nir_intrinsic_access(intr);
   const bool is_watched = flags & (ACCESS_COHERENT | ACCESS_VOLATILE);
   instr->access = writes || is_watched ? VH_WRITES : VH_READS;
   instr->is_ordered = writes || is_watched || !(flags & ACCESS_CAN_REORDER);
}

/* A segment lies within one window of 4 GiB, so only the low word of its base is added to. */
static struct address
address_of(struct vh_selector *sel, const nir_intrinsic_instr *intr, unsigned s,
           enum segment segment)
{
   const struct vh_operand low = vh_component(sel, intr->src[s], 0);
   if (segment == GLOBAL)
      return (struct address){{low, vh_component(sel, intr->src[s], 1)}, nir_intrinsic_base(intr)};

   const struct vh_operand base = segment == SHARED ? vh_special(1, WORKGROUP_LOCAL_POINTER, 0)
                                                    : vh_special(1, THREAD_LOCAL_POINTER, 0);
   struct address address = {{base, vh_next_word(base, 1)}, nir_intrinsic_base(intr)};
   address.offset_B += segment == SCRATCH ? sel->options->arrays_offset_B : 0;
   if (low.kind == VH_IMMEDIATE)
      address.offset_B += low.index;
   else
      address.words[0] = vh_alu(sel, VH_IADD_U32, base, low);
   return address;
}

static struct vh_instr *
begin_access(struct vh_selector *sel, enum vh_op op, const struct vh_operand *data, unsigned count,
             struct address address)
{
   /* An atomic's offset has 8 bits, and no driver is known to use them. */
   const bool is_atomic = vh_replaces_data(op) || op == VH_ATOM1_RETURN_I32;
   const int64_t near_B = is_atomic ? 0 : address.offset_B % (INT16_MAX + 1);
   if (near_B != address.offset_B)
      address.words[0] =
         vh_alu(sel, VH_IADD_U32, address.words[0], vh_immediate(address.offset_B - near_B));
   return vh_with(vh_begin_staged(sel, op, data, count, address.words, 2), VH_FIELD_OFFSET, near_B);
}

/* Leaves out the last words if nothing reads them. */
static unsigned
loaded_size_B(const nir_def *def)
{
   const unsigned read = MAX2(util_last_bit(nir_def_components_read(def)), 1);
   return (def->bit_size == 32 ? read : def->num_components) * def->bit_size / 8;
}

static void
finish_load(struct vh_selector *sel, const nir_intrinsic_instr *intr, struct vh_instr *instr)
{
   vh_set(instr, VH_FIELD_UNSIGNED, true);
   vh_unpack_results(sel, &intr->def,
                     vh_append(sel, instr, DIV_ROUND_UP(loaded_size_B(&intr->def), 4)));
}

static void
select_buffer_load(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   struct vh_instr *instr =
      vh_begin(sel, ops[loaded_size_B(&intr->def)].buffer_load, vh_component(sel, intr->src[1], 0),
               vh_component(sel, intr->src[0], 0));
   if (nir_intrinsic_memory_modes(intr) != nir_var_mem_ubo)
      vh_order_access(instr, intr, false);
   finish_load(sel, intr, instr);
}

static void
select_load(struct vh_selector *sel, const nir_intrinsic_instr *intr, enum segment segment)
{
   struct vh_instr *instr = begin_access(sel, ops[loaded_size_B(&intr->def)].load, NULL, 0,
                                         address_of(sel, intr, 0, segment));
   vh_order_access(instr, intr, false);
   finish_load(sel, intr, instr);
}

static void
select_store(struct vh_selector *sel, const nir_intrinsic_instr *intr, enum segment segment)
{
   const unsigned bits = MIN2(nir_src_bit_size(intr->src[0]), 32), lanes = 32 / bits;
   const unsigned size_B = intr->num_components * nir_src_bit_size(intr->src[0]) / 8;
   const unsigned part_count = size_B * 8 / bits;
   const struct vh_operand *parts = sel->components[intr->src[0].ssa->index];

   struct vh_operand words[4];
   for (unsigned first = 0; first < part_count; first += lanes) {
      const unsigned count = MIN2(part_count - first, lanes);
      words[first / lanes] = vh_whole(sel, &parts[first], count, bits);
   }

   struct vh_instr *instr = begin_access(sel, ops[size_B].store, words, DIV_ROUND_UP(size_B, 4),
                                         address_of(sel, intr, 1, segment));
   vh_order_access(instr, intr, true);

   /* Otherwise a helper lane's store is dropped. */
   if (segment == SCRATCH)
      vh_set(instr, VH_FIELD_MEMORY_ACCESS, VH_MEMORY_ACCESS_FORCE);
   vh_append(sel, instr, 0);
}

/* Each returns the old value, wanted or not: nothing shows that a G57 runs the other form. */
static void
select_atomic(struct vh_selector *sel, const nir_intrinsic_instr *intr, enum segment segment)
{
   static const enum vh_atomic_operation operations[] = {
      [nir_atomic_op_iadd] = VH_ATOMIC_OPERATION_AADD,
      [nir_atomic_op_imin] = VH_ATOMIC_OPERATION_ASMIN,
      [nir_atomic_op_umin] = VH_ATOMIC_OPERATION_AUMIN,
      [nir_atomic_op_imax] = VH_ATOMIC_OPERATION_ASMAX,
      [nir_atomic_op_umax] = VH_ATOMIC_OPERATION_AUMAX,
      [nir_atomic_op_iand] = VH_ATOMIC_OPERATION_AAND,
      [nir_atomic_op_ior] = VH_ATOMIC_OPERATION_AOR,
      [nir_atomic_op_ixor] = VH_ATOMIC_OPERATION_AXOR,
      [nir_atomic_op_xchg] = VH_ATOMIC_OPERATION_AXCHG,
      [nir_atomic_op_cmpxchg] = VH_ATOMIC_OPERATION_AXCHG,
   };
   const nir_atomic_op op = nir_intrinsic_atomic_op(intr);
   const bool compares = op == nir_atomic_op_cmpxchg;
   const struct address address = address_of(sel, intr, 0, segment);

   /* The new value, and then any that is expected. */
   const unsigned words = intr->def.bit_size / 32;
   struct vh_operand data[4] = {0};
   for (unsigned i = 0; i < words; i++) {
      data[i] = vh_component(sel, intr->src[1 + compares], i);
      data[words + i] = vh_component(sel, intr->src[1], i);
   }

   struct vh_instr *instr;
   if (op == nir_atomic_op_iadd && words == 1 && data[0].kind == VH_IMMEDIATE &&
       (data[0].index == 1 || data[0].index == UINT32_MAX)) {
      instr = begin_access(sel, VH_ATOM1_RETURN_I32, NULL, 0, address);
      vh_set(instr, VH_FIELD_ATOMIC_OPERATION_WITH_1,
             data[0].index == 1 ? VH_ATOMIC_OPERATION_WITH_1_AINC
                                : VH_ATOMIC_OPERATION_WITH_1_ADEC);
   } else {
      instr = begin_access(sel, words == 1 ? VH_ATOM_RETURN_I32 : VH_ATOM_RETURN_I64, data,
                           words << compares, address);
      vh_set(instr, VH_FIELD_ATOMIC_OPERATION, operations[op]);
      vh_set(instr, VH_FIELD_COMPARE, compares);
   }
   vh_order_access(instr, intr, true);
   vh_unpack_results(sel, &intr->def, vh_append(sel, instr, words));
}

static void
select_barrier(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const bool gathers_warps = nir_intrinsic_execution_scope(intr) == SCOPE_WORKGROUP;
   struct vh_instr *instr = vh_create(sel->shader, gathers_warps ? VH_BARRIER : VH_FENCE, 0);
   instr->is_ordered = true;
   if (gathers_warps)
      vh_set(instr, VH_FIELD_SLOT, BARRIER_SLOT);
   vh_append(sel, instr, 0);
}

bool
vh_select_memory(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   static const struct {
      nir_intrinsic_op op;
      void (*select)(struct vh_selector *, const nir_intrinsic_instr *, enum segment);
      enum segment segment;
   } accesses[] = {
      {nir_intrinsic_load_global_g57, select_load, GLOBAL},
      {nir_intrinsic_load_shared_g57, select_load, SHARED},
      {nir_intrinsic_load_scratch_g57, select_load, SCRATCH},
      {nir_intrinsic_store_global_g57, select_store, GLOBAL},
      {nir_intrinsic_store_shared_g57, select_store, SHARED},
      {nir_intrinsic_store_scratch_g57, select_store, SCRATCH},
      {nir_intrinsic_global_atomic_g57, select_atomic, GLOBAL},
      {nir_intrinsic_global_atomic_swap_g57, select_atomic, GLOBAL},
      {nir_intrinsic_shared_atomic_g57, select_atomic, SHARED},
      {nir_intrinsic_shared_atomic_swap_g57, select_atomic, SHARED},
   };

   for (size_t i = 0; i < ARRAY_SIZE(accesses); i++) {
      if (accesses[i].op == intr->intrinsic) {
         accesses[i].select(sel, intr, accesses[i].segment);
         return true;
      }
   }

   if (intr->intrinsic == nir_intrinsic_load_buffer_g57)
      select_buffer_load(sel, intr);
   else if (intr->intrinsic == nir_intrinsic_barrier)
      select_barrier(sel, intr);
   else
      return false;
   return true;
}
