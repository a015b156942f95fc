/* SPDX-License-Identifier: MIT */

#include "hw/model/raster/shading.h"
#include "hw/model/raster/vertex.h"

const model_message_fn model_raster_messages[MODEL_OP_COUNT] = {
   [MODEL_OP_LD_ATTR] = raster_ld_attr,
   [MODEL_OP_LD_ATTR_IMM] = raster_ld_attr,
   [MODEL_OP_LEA_ATTR] = raster_lea_attr,
   [MODEL_OP_LEA_ATTR_IMM] = raster_lea_attr,
   [MODEL_OP_LEA_BUF_IMM] = raster_lea_buf_imm,

   [MODEL_OP_LD_VAR] = raster_ld_var,
   [MODEL_OP_LD_VAR_IMM] = raster_ld_var,
   [MODEL_OP_LD_VAR_FLAT] = raster_ld_var,
   [MODEL_OP_LD_VAR_FLAT_IMM] = raster_ld_var,
   [MODEL_OP_LD_VAR_BUF_F32] = raster_ld_var_buf,
   [MODEL_OP_LD_VAR_BUF_F16] = raster_ld_var_buf,
   [MODEL_OP_LD_VAR_BUF_IMM_F32] = raster_ld_var_buf,
   [MODEL_OP_LD_VAR_BUF_IMM_F16] = raster_ld_var_buf,
   [MODEL_OP_LD_VAR_SPECIAL] = raster_ld_var_special,

   [MODEL_OP_ATEST] = raster_atest,
   [MODEL_OP_ZS_EMIT] = raster_zs_emit,
   [MODEL_OP_BLEND] = raster_blend,
   [MODEL_OP_LD_TILE] = raster_ld_tile,
   [MODEL_OP_ST_TILE] = raster_st_tile,
};
