/* SPDX-License-Identifier: MIT */
/*
 * Loads and stores of a lane's block. Memory holds a matrix as lines, which are its rows or its
 * columns, so a block is a run of elements in each of several lines.
 */

#include "src/lower/matrices/matrices.h"

struct transfer {
   nir_deref_instr *bytes;
   nir_def *start_B, *stride_B;
   bool is_row_major;
   unsigned lines, run;

   /* What one access moves. */
   const glsl_type *piece;
   unsigned element_B, alignment_B;
};

/* Under robustBufferAccess2 an element inside the buffer must not fail with its neighbour. */
static unsigned
piece_length(const struct valk_shader_key *key, const nir_deref_instr *pointer, unsigned run,
             unsigned element_B)
{
   if (key->storage_buffers == VALK_ROBUST_2 && nir_deref_mode_is(pointer, nir_var_mem_ssbo))
      return 1;
   return MIN2(run & -run, G57_MAX_ACCESS_B / element_B);
}

/* A word's alignment lets one access move 16 bytes. VUID 08986 promises it, but for where a shared
 * variable or its member starts, in which a program has no say. So this aligns the variable.
 */
static bool
secure_alignment(const nir_shader *nir, nir_deref_instr *pointer)
{
   if (!nir_deref_mode_is(pointer, nir_var_mem_shared) || nir->info.shared_memory_explicit_layout)
      return true;

   while (pointer->deref_type == nir_deref_type_array)
      pointer = nir_deref_instr_parent(pointer);
   if (pointer->deref_type != nir_deref_type_var)
      return false;

   pointer->var->data.alignment = MAX2(pointer->var->data.alignment, sizeof(uint32_t));
   return true;
}

static struct transfer
plan_transfer(nir_builder *b, const struct valk_shader_key *key, const nir_intrinsic_instr *intr,
              const struct valk_block *block)
{
   nir_deref_instr *pointer =
      nir_src_as_deref(intr->src[intr->intrinsic == nir_intrinsic_cmat_load]);
   const unsigned component_B = glsl_get_bit_size(pointer->type) / 8;
   const bool is_row_major = nir_intrinsic_matrix_layout(intr) == GLSL_MATRIX_LAYOUT_ROW_MAJOR;
   struct transfer transfer = {
      .bytes = nir_build_deref_cast(b, &pointer->def, pointer->modes, glsl_uint8_t_type(), 1),
      .is_row_major = is_row_major,
      .lines = is_row_major ? block->rows : block->columns,
      .run = is_row_major ? block->columns : block->rows,
      .element_B = valk_block_bit_size(block) / 8,
   };

   const unsigned length = piece_length(key, pointer, transfer.run, transfer.element_B);
   transfer.piece = glsl_vector_type(block->type, length);
   transfer.alignment_B =
      MIN2(secure_alignment(b->shader, pointer) ? sizeof(uint32_t) : component_B,
           length * transfer.element_B);

   nir_def *lane = nir_load_subgroup_invocation(b);
   nir_def *y = nir_udiv_imm(b, lane, VALK_GRID_SIDE), *x = nir_umod_imm(b, lane, VALK_GRID_SIDE);
   nir_def *half = nir_iand_imm(b, nir_ixor(b, y, x), 1);
   nir_def *row = block->use == GLSL_CMAT_USE_B ? half : y;
   nir_def *column = block->use == GLSL_CMAT_USE_A ? half : x;

   /* SPV_KHR_cooperative_matrix: the stride counts what the pointer points to. */
   transfer.stride_B =
      nir_imul_imm(b, intr->src[2].ssa, component_B * glsl_get_vector_elements(pointer->type));
   nir_def *first_line = nir_imul_imm(b, is_row_major ? row : column, transfer.lines);
   transfer.start_B =
      nir_iadd(b, nir_imul(b, first_line, transfer.stride_B),
               nir_imul_imm(b, is_row_major ? column : row, transfer.run * transfer.element_B));
   return transfer;
}

static nir_deref_instr *
find_piece(nir_builder *b, const struct transfer *transfer, unsigned line, unsigned first)
{
   /* Sums are shared between the lines, and take a quarter of a product's time. */
   nir_def *line_B = transfer->start_B;
   for (unsigned i = 0; i < line; i++)
      line_B = nir_iadd(b, line_B, transfer->stride_B);

   nir_def *offset_B = nir_iadd_imm(b, line_B, first * transfer->element_B);
   nir_deref_instr *byte = nir_build_deref_ptr_as_array(
      b, transfer->bytes, nir_u2uN(b, offset_B, transfer->bytes->def.bit_size));
   return nir_build_deref_cast_with_alignment(b, &byte->def, byte->modes, transfer->piece, 0,
                                              transfer->alignment_B, 0);
}

static nir_def **
find_element(const struct transfer *transfer, struct valk_block *block, unsigned line, unsigned i)
{
   return &block->elements[transfer->is_row_major ? line * block->columns + i
                                                  : i * block->columns + line];
}

void
valk_load_block(nir_builder *b, const struct valk_shader_key *key, const nir_intrinsic_instr *load,
                struct valk_block *block)
{
   const struct transfer transfer = plan_transfer(b, key, load, block);
   const unsigned length = glsl_get_vector_elements(transfer.piece);

   for (unsigned line = 0; line < transfer.lines; line++) {
      for (unsigned first = 0; first < transfer.run; first += length) {
         nir_def *piece = nir_load_deref(b, find_piece(b, &transfer, line, first));
         for (unsigned i = 0; i < length; i++)
            *find_element(&transfer, block, line, first + i) = nir_channel(b, piece, i);
      }
   }
}

void
valk_store_block(nir_builder *b, const struct valk_shader_key *key,
                 const nir_intrinsic_instr *store, struct valk_block *block)
{
   const struct transfer transfer = plan_transfer(b, key, store, block);
   const unsigned length = glsl_get_vector_elements(transfer.piece);

   for (unsigned line = 0; line < transfer.lines; line++) {
      for (unsigned first = 0; first < transfer.run; first += length) {
         nir_def *elements[NIR_MAX_VEC_COMPONENTS];
         for (unsigned i = 0; i < length; i++)
            elements[i] = *find_element(&transfer, block, line, first + i);
         nir_def *piece = nir_vec(b, elements, length);
         nir_store_deref(b, find_piece(b, &transfer, line, first), piece, ~0u);
      }
   }
}
