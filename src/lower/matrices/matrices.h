/* SPDX-License-Identifier: MIT */
/*
 * Cooperative matrices. Each lane holds one block of a matrix, as an array of its elements row by
 * row. A warp is a grid of 4 by 4 lanes, a quad to a row, and an accumulator is cut in the same
 * way.
 *
 * The lane at (y, x) needs the y-th quarter of A's rows and the x-th of B's columns. It holds half
 * of each, along the side that is summed over: the first halves if y + x is even, and otherwise the
 * second. Its neighbours at (y, x ^ 1) and (y ^ 1, x) then have the rest, and a read of another
 * lane can take such a mask. So two lanes hold each element of a factor. See docs/matrices.md.
 */

#pragma once

#include "src/lower/lower.h"

#define VALK_GRID_SIDE 4
static_assert(VALK_GRID_SIDE * VALK_GRID_SIDE == G57_WARP_SIZE, "each lane has a block");

#define VALK_LONGEST_MATRIX_SIDE 64
#define VALK_WIDEST_SUMS         (VALK_LONGEST_MATRIX_SIDE / VALK_GRID_SIDE)
#define VALK_LARGEST_BLOCK       (VALK_WIDEST_SUMS * VALK_LONGEST_MATRIX_SIDE / 2)

/* A lane's part of a matrix. */
struct valk_block {
   enum glsl_base_type type;
   enum glsl_cmat_use use;
   unsigned rows, columns;
   nir_def *elements[VALK_LARGEST_BLOCK];
};

static inline unsigned
valk_block_bit_size(const struct valk_block *block)
{
   return glsl_base_type_get_bit_size(block->type);
}

static inline unsigned
valk_block_length(const struct valk_block *block)
{
   return block->rows * block->columns;
}

/* lower_matrices.c */

/* Of a lane's block. */
unsigned valk_matrix_length(struct glsl_cmat_description matrix);

/* transfers.c. These take a cmat_load or a cmat_store, and a block that has its shape. */

void valk_load_block(nir_builder *b, const struct valk_shader_key *key,
                     const nir_intrinsic_instr *load, struct valk_block *block);
void valk_store_block(nir_builder *b, const struct valk_shader_key *key,
                      const nir_intrinsic_instr *store, struct valk_block *block);

/* products.c */

bool valk_can_multiply(const struct valk_block factors[2], const struct valk_block *sums);

/* Adds the product of a cmat_muladd's factors to `sums`. */
void valk_add_product(nir_builder *b, const nir_intrinsic_instr *muladd,
                      const struct valk_block factors[2], struct valk_block *sums);
