/* SPDX-License-Identifier: MIT */

#include "src/spirv/image_ops.h"

struct vspv_image_op
vspv_image_op(SpvOp opcode)
{
   /* The sparse instructions repeat the others in the same order, but for the read. */
   const bool is_sparse =
      (opcode >= SpvOpImageSparseSampleImplicitLod && opcode <= SpvOpImageSparseDrefGather) ||
      opcode == SpvOpImageSparseRead;
   if (is_sparse)
      opcode = opcode == SpvOpImageSparseRead
                  ? SpvOpImageRead
                  : opcode - SpvOpImageSparseSampleImplicitLod + SpvOpImageSampleImplicitLod;

   /* The eight ways to sample count in binary. */
   const uint32_t way = opcode - SpvOpImageSampleImplicitLod;
   if (way < 8)
      return (struct vspv_image_op){VSPV_IMAGE_SAMPLE, way & 1, way & 2, way & 4, is_sparse};

   const enum vspv_image_action action =
      opcode == SpvOpImageFetch                                      ? VSPV_IMAGE_FETCH
      : opcode == SpvOpImageGather || opcode == SpvOpImageDrefGather ? VSPV_IMAGE_GATHER
      : opcode == SpvOpImageRead                                     ? VSPV_IMAGE_READ
      : opcode == SpvOpImageWrite                                    ? VSPV_IMAGE_WRITE
                                                                     : VSPV_IMAGE_NONE;
   return (struct vspv_image_op){action, .compares = opcode == SpvOpImageDrefGather,
                                 .is_sparse = is_sparse};
}

uint32_t
vspv_image_operand_word(uint32_t mask_word, SpvImageOperandsMask mask, SpvImageOperandsMask operand)
{
   const uint32_t before = mask & (operand - 1) & (2 * SpvImageOperandsMakeTexelVisibleMask - 1);
   return mask & operand
             ? mask_word + 1 + __builtin_popcount(before) + !!(before & SpvImageOperandsGradMask)
             : 0;
}
