/* SPDX-License-Identifier: MIT */
/*
 * Leaves no cooperative matrix. NIR has them only in variables, each of which becomes an array of
 * the lane's elements. So this runs before any pass that looks at variables or at accesses to
 * memory, and those then treat a matrix like any other array.
 */

#include "src/lower/matrices/matrices.h"

struct context {
   struct valk_lowering *state;

   /* The type that each deref of a matrix had. */
   struct hash_table *types;
};

static unsigned
block_rows(struct glsl_cmat_description matrix)
{
   return matrix.rows / (matrix.use == GLSL_CMAT_USE_B ? 2 : VALK_GRID_SIDE);
}

static unsigned
block_columns(struct glsl_cmat_description matrix)
{
   return matrix.cols / (matrix.use == GLSL_CMAT_USE_A ? 2 : VALK_GRID_SIDE);
}

unsigned
valk_matrix_length(struct glsl_cmat_description matrix)
{
   return block_rows(matrix) * block_columns(matrix);
}

/* Such an array has a word for two neighbours in a row. That is how a product wants its sums, and a
 * loop's phis then say so. Left apart, they would be paired as the shader happens to store them.
 */
static bool
has_pairs(struct glsl_cmat_description matrix)
{
   return glsl_base_type_get_bit_size(matrix.element_type) == 16 && block_columns(matrix) % 2 == 0;
}

static void
check_matrix(struct valk_lowering *state, struct glsl_cmat_description matrix)
{
   if (matrix.scope == SCOPE_SUBGROUP && matrix.rows % VALK_GRID_SIDE == 0 &&
       matrix.cols % VALK_GRID_SIDE == 0 &&
       MAX2(matrix.rows, matrix.cols) <= VALK_LONGEST_MATRIX_SIDE)
      return;

   valk_refuse(state, VALK_ERROR_UNSUPPORTED, "VUID-RuntimeSpirv-OpTypeCooperativeMatrixKHR-10163",
               "a cooperative matrix must belong to a subgroup, with sides that are multiples of "
               "%u up to %u",
               VALK_GRID_SIDE, VALK_LONGEST_MATRIX_SIDE);
}

static const glsl_type *
lower_type(struct valk_lowering *state, const glsl_type *type)
{
   if (glsl_type_is_cmat(type)) {
      const struct glsl_cmat_description matrix = *glsl_get_cmat_description(type);
      check_matrix(state, matrix);
      return has_pairs(matrix)
                ? glsl_array_type(glsl_uint_type(), valk_matrix_length(matrix) / 2, 0)
                : glsl_array_type(glsl_get_cmat_element(type), valk_matrix_length(matrix), 0);
   }
   if (glsl_type_is_array(type)) {
      return glsl_array_type(lower_type(state, glsl_get_array_element(type)), glsl_get_length(type),
                             glsl_get_explicit_stride(type));
   }
   if (!glsl_type_is_struct(type))
      return type;

   const unsigned count = glsl_get_length(type);
   glsl_struct_field *fields = ralloc_array(NULL, glsl_struct_field, count);
   for (unsigned i = 0; i < count; i++) {
      fields[i] = *glsl_get_struct_field_data(type, i);
      fields[i].type = lower_type(state, fields[i].type);
   }
   type = glsl_struct_type(fields, count, glsl_get_type_name(type), type->packed);
   ralloc_free(fields);
   return type;
}

static void
lower_types(struct context *ctx, nir_function_impl *impl)
{
   nir_foreach_function_temp_variable(variable, impl)
      variable->type = lower_type(ctx->state, variable->type);
   nir_foreach_variable_with_modes(variable, impl->function->shader, nir_var_shader_temp)
      variable->type = lower_type(ctx->state, variable->type);

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         nir_deref_instr *deref =
            instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
         if (deref == NULL ||
             !nir_deref_mode_is_one_of(deref, nir_var_function_temp | nir_var_shader_temp))
            continue;

         if (glsl_type_is_cmat(deref->type))
            _mesa_hash_table_insert(ctx->types, deref, (void *)deref->type);
         deref->type = lower_type(ctx->state, deref->type);
      }
   }
}

static struct glsl_cmat_description
describe(const struct context *ctx, nir_src matrix)
{
   const struct hash_entry *entry = _mesa_hash_table_search(ctx->types, nir_src_as_deref(matrix));
   return *glsl_get_cmat_description(entry->data);
}

static void
find_shape(const struct context *ctx, nir_src matrix, struct valk_block *block)
{
   const struct glsl_cmat_description description = describe(ctx, matrix);
   block->type = description.element_type;
   block->use = description.use;
   block->rows = block_rows(description);
   block->columns = block_columns(description);
}

static void
read_block(nir_builder *b, const struct context *ctx, nir_src matrix, struct valk_block *block)
{
   nir_deref_instr *array = nir_src_as_deref(matrix);
   const bool is_paired = has_pairs(describe(ctx, matrix));
   find_shape(ctx, matrix, block);

   nir_def **element = block->elements;
   for (unsigned i = 0; i < glsl_get_length(array->type); i++) {
      nir_def *value = nir_load_deref(b, nir_build_deref_array_imm(b, array, i));
      *element++ = is_paired ? nir_unpack_32_2x16_split_x(b, value) : value;
      if (is_paired)
         *element++ = nir_unpack_32_2x16_split_y(b, value);
   }
}

static void
write_block(nir_builder *b, const struct context *ctx, nir_src matrix,
            const struct valk_block *block)
{
   nir_deref_instr *array = nir_src_as_deref(matrix);
   const bool is_paired = has_pairs(describe(ctx, matrix));
   nir_def *const *elements = block->elements;

   for (size_t i = 0; i < glsl_get_length(array->type); i++) {
      nir_def *value =
         is_paired ? nir_pack_32_2x16_split(b, elements[2 * i], elements[2 * i + 1]) : elements[i];
      nir_store_deref(b, nir_build_deref_array_imm(b, array, (int64_t)i), value, 1);
   }
}

static nir_def *
read_element(nir_builder *b, const struct context *ctx, nir_src matrix, nir_def *index)
{
   nir_deref_instr *array = nir_src_as_deref(matrix);
   if (!has_pairs(describe(ctx, matrix)))
      return nir_load_deref(b, nir_build_deref_array(b, array, index));

   nir_def *word = nir_load_deref(b, nir_build_deref_array(b, array, nir_ushr_imm(b, index, 1)));
   return nir_vector_extract(b, nir_unpack_32_2x16(b, word), nir_iand_imm(b, index, 1));
}

static void
write_element(nir_builder *b, const struct context *ctx, nir_src matrix, nir_def *index,
              nir_def *element)
{
   nir_deref_instr *array = nir_src_as_deref(matrix);
   if (!has_pairs(describe(ctx, matrix))) {
      nir_store_deref(b, nir_build_deref_array(b, array, index), element, 1);
      return;
   }

   nir_deref_instr *word = nir_build_deref_array(b, array, nir_ushr_imm(b, index, 1));
   nir_def *pair = nir_unpack_32_2x16(b, nir_load_deref(b, word));
   pair = nir_vector_insert(b, pair, element, nir_iand_imm(b, index, 1));
   nir_store_deref(b, word, nir_pack_32_2x16(b, pair), 1);
}

static void
lower_product(nir_builder *b, const struct context *ctx, const nir_intrinsic_instr *muladd)
{
   struct valk_block factors[2], sums, result;
   read_block(b, ctx, muladd->src[1], &factors[0]);
   read_block(b, ctx, muladd->src[2], &factors[1]);
   read_block(b, ctx, muladd->src[3], &sums);
   find_shape(ctx, muladd->src[0], &result);
   if (!valk_can_multiply(factors, &sums) ||
       valk_block_bit_size(&result) != valk_block_bit_size(&sums)) {
      valk_refuse(ctx->state, VALK_ERROR_UNSUPPORTED,
                  "VUID-RuntimeSpirv-OpCooperativeMatrixMulAddKHR-10060",
                  "a product of cooperative matrices must be of floats, or of bytes in multiples "
                  "of 8 with sums of 32 bits, and must have its addend's type");
      return;
   }

   valk_add_product(b, muladd, factors, &sums);
   write_block(b, ctx, muladd->src[0], &sums);
}

static void
lower_arithmetic(nir_builder *b, const struct context *ctx, const nir_intrinsic_instr *intr)
{
   struct valk_block block, other;
   read_block(b, ctx, intr->src[1], &block);
   if (intr->intrinsic == nir_intrinsic_cmat_binary_op)
      read_block(b, ctx, intr->src[2], &other);

   for (unsigned i = 0; i < valk_block_length(&block); i++) {
      nir_def *second = intr->intrinsic == nir_intrinsic_cmat_binary_op   ? other.elements[i]
                        : intr->intrinsic == nir_intrinsic_cmat_scalar_op ? intr->src[2].ssa
                                                                          : NULL;
      block.elements[i] =
         nir_build_alu(b, nir_intrinsic_alu_op(intr), block.elements[i], second, NULL, NULL);
   }
   write_block(b, ctx, intr->src[0], &block);
}

static void
copy_block(nir_builder *b, const struct context *ctx, nir_src to, nir_src from)
{
   if (to.ssa == from.ssa)
      return;

   struct valk_block block;
   read_block(b, ctx, from, &block);
   write_block(b, ctx, to, &block);
}

static bool
lower_intrinsic(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct context *ctx = data;
   struct valk_block block;
   b->cursor = nir_before_instr(&intr->instr);

   switch (intr->intrinsic) {
   case nir_intrinsic_cmat_construct:
      find_shape(ctx, intr->src[0], &block);
      for (unsigned i = 0; i < valk_block_length(&block); i++)
         block.elements[i] = intr->src[1].ssa;
      write_block(b, ctx, intr->src[0], &block);
      break;
   case nir_intrinsic_cmat_load:
      find_shape(ctx, intr->src[0], &block);
      valk_load_block(b, ctx->state->key, intr, &block);
      write_block(b, ctx, intr->src[0], &block);
      break;
   case nir_intrinsic_cmat_store:
      read_block(b, ctx, intr->src[1], &block);
      valk_store_block(b, ctx->state->key, intr, &block);
      break;
   case nir_intrinsic_cmat_copy:
   case nir_intrinsic_cmat_bitcast:
      copy_block(b, ctx, intr->src[0], intr->src[1]);
      break;
   case nir_intrinsic_cmat_insert:
      copy_block(b, ctx, intr->src[0], intr->src[2]);
      write_element(b, ctx, intr->src[0], intr->src[3].ssa, intr->src[1].ssa);
      break;
   case nir_intrinsic_cmat_extract:
      nir_def_rewrite_uses(&intr->def, read_element(b, ctx, intr->src[0], intr->src[1].ssa));
      break;
   case nir_intrinsic_cmat_length:
      check_matrix(ctx->state, nir_intrinsic_cmat_desc(intr));
      nir_def_rewrite_uses(&intr->def,
                           nir_imm_int(b, (int)valk_matrix_length(nir_intrinsic_cmat_desc(intr))));
      break;
   case nir_intrinsic_cmat_unary_op:
   case nir_intrinsic_cmat_binary_op:
   case nir_intrinsic_cmat_scalar_op:
      lower_arithmetic(b, ctx, intr);
      break;
   case nir_intrinsic_cmat_muladd:
      lower_product(b, ctx, intr);
      break;
   default:
      return false;
   }
   nir_instr_remove(&intr->instr);
   return true;
}

bool
valk_lower_matrices(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_COMPUTE || !nir->info.cs.has_cooperative_matrix)
      return false;

   struct context ctx = {state, _mesa_pointer_hash_table_create(NULL)};
   lower_types(&ctx, nir_shader_get_entrypoint(nir));
   if (state->status == VALK_OK)
      nir_shader_intrinsics_pass(nir, lower_intrinsic, nir_metadata_control_flow, &ctx);
   ralloc_free(ctx.types);
   if (state->status != VALK_OK)
      return false;

   /* The arrays are new to it, even if it has run. */
   nir->info.var_copies_lowered = false;
   valk_promote_variables(nir);
   return true;
}
