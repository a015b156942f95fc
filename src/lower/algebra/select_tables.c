/* SPDX-License-Identifier: MIT */
/*
 * A small table of constants needs no load: each component has few different values, and a mask
 * says which elements have each. An index outside the table gives one of those values.
 */

#include "src/lower/algebra/algebra.h"
#include "src/lower/lower.h"
#include "src/lower/memory/index_facts.h"

/* A load is a message and four instructions, and then has to be waited for. */
#define MOST_SELECTS 8

#define MOST_ELEMENTS 32

/* Element number `index + skew` starts `first_B` into a stride. */
struct table {
   nir_scalar index;
   int32_t skew;
   uint32_t first_B, stride_B, length;
};

/* The different values of one component, and a bit for each element that has one. */
struct column {
   uint32_t values[MOST_ELEMENTS], masks[MOST_ELEMENTS];
   unsigned count;
};

static bool
find_table(const nir_intrinsic_instr *load, struct table *table)
{
   const uint32_t range_B = nir_intrinsic_range(load), size_B = 4 * load->def.num_components;
   uint32_t added_B = 0, bound_B;
   table->index = nir_scalar_resolved(load->src[0].ssa, 0);
   valk_match_constant(table->index, nir_op_umin, &table->index, &bound_B);
   valk_match_constant(table->index, nir_op_iadd, &table->index, &added_B);
   if (!valk_match_multiple(table->index, &table->index, &table->stride_B) ||
       table->stride_B < size_B || table->stride_B > range_B || added_B > range_B)
      return false;

   table->skew = (int32_t)(added_B / table->stride_B);
   table->first_B = added_B % table->stride_B;
   if (table->first_B + size_B > range_B)
      return false;
   table->length = (range_B - table->first_B - size_B) / table->stride_B + 1;
   return table->length <= MOST_ELEMENTS;
}

static void
read_column(const uint8_t *data, const struct table *table, struct column *column)
{
   column->count = 0;
   for (size_t element = 0; element < table->length; element++) {
      unsigned i = 0;
      memcpy(&column->values[column->count], data + element * table->stride_B, sizeof(uint32_t));
      while (column->values[i] != column->values[column->count])
         i++;
      if (i == column->count)
         column->masks[column->count++] = 0;
      column->masks[i] |= BITFIELD_BIT(element);
   }
}

/* Only the low bits of `element` count: NIR drops what the product with the stride would lose. */
static nir_def *
select_value(nir_builder *b, const struct column *column, nir_def *element)
{
   unsigned commonest = 0;
   for (unsigned i = 1; i < column->count; i++) {
      if (util_bitcount(column->masks[i]) > util_bitcount(column->masks[commonest]))
         commonest = i;
   }

   nir_def *value = nir_imm_int(b, (int32_t)column->values[commonest]);
   for (unsigned i = 0; i < column->count; i++) {
      const int32_t mask = (int32_t)column->masks[i];
      if (i == commonest)
         continue;

      nir_def *has_it =
         util_bitcount(mask) == 1
            ? nir_ieq_imm(b, nir_iand_imm(b, element, MOST_ELEMENTS - 1), ffs(mask) - 1)
            : nir_test_mask(b, nir_ushr(b, nir_imm_int(b, mask), element), 1);
      value = nir_bcsel(b, has_it, nir_imm_int(b, (int32_t)column->values[i]), value);
   }
   return value;
}

/* NIR's rules for trees merge a factor of the index into the stride. An odd one can wrap to a place
 * between two strides.
 */
static bool
may_wrap_between(const struct table *table, const nir_def *result)
{
   return !util_is_power_of_two_nonzero(table->stride_B) &&
          table->stride_B != 4 * result->num_components;
}

static bool
select_element(nir_builder *b, nir_intrinsic_instr *load, void *data)
{
   const struct valk_lowering *state = data;
   struct table table;
   if (load->intrinsic != nir_intrinsic_load_constant || load->def.bit_size != 32 ||
       load->def.num_components > 4 || !find_table(load, &table) ||
       (state->has_applied_all_rules && may_wrap_between(&table, &load->def)))
      return false;

   const uint8_t *first = (uint8_t *)b->shader->constant_data + nir_intrinsic_base(load);
   struct column columns[4];
   unsigned selects = 0;
   for (size_t c = 0; c < load->def.num_components; c++) {
      read_column(first + table.first_B + 4 * c, &table, &columns[c]);
      selects += columns[c].count - 1;
   }
   if (selects > MOST_SELECTS)
      return false;

   b->cursor = nir_before_instr(&load->instr);
   nir_def *element =
      nir_iadd_imm(b, nir_channel(b, table.index.def, table.index.comp), table.skew);
   nir_def *components[4];
   for (unsigned c = 0; c < load->def.num_components; c++)
      components[c] = select_value(b, &columns[c], element);
   nir_def_replace(&load->def, nir_vec(b, components, load->def.num_components));
   return true;
}

bool
valk_select_from_tables(nir_shader *nir, struct valk_lowering *state)
{
   return nir->constant_data_size > 0 &&
          nir_shader_intrinsics_pass(nir, select_element, nir_metadata_control_flow, state);
}
