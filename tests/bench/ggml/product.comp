// SPDX-License-Identifier: MIT
// A product of square matrices, straight from their buffers. Each warp has one tile of the sums.
// products.py defines the types, SIDE and DEPTH.
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require

layout(local_size_x = 16) in;
layout(binding = 0) readonly buffer Left { LEFT left[]; };
layout(binding = 1) readonly buffer Right { RIGHT right[]; };
layout(binding = 2) writeonly buffer Sums { SUM sums[]; };

void main() {
   const uvec2 corner = gl_WorkGroupID.xy * 16;
   coopmat<LEFT, gl_ScopeSubgroup, 16, DEPTH, gl_MatrixUseA> a;
   coopmat<RIGHT, gl_ScopeSubgroup, DEPTH, 16, gl_MatrixUseB> b;
   coopmat<SUM, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator> c =
      coopmat<SUM, gl_ScopeSubgroup, 16, 16, gl_MatrixUseAccumulator>(0);

   for (uint k = 0; k < SIDE; k += DEPTH) {
      coopMatLoad(a, left, corner.y * SIDE + k, SIDE, gl_CooperativeMatrixLayoutRowMajor);
      coopMatLoad(b, right, corner.x * SIDE + k, SIDE, gl_CooperativeMatrixLayoutColumnMajor);
      c = coopMatMulAdd(a, b, c);
   }
   coopMatStore(c, sums, corner.y * SIDE + corner.x, SIDE, gl_CooperativeMatrixLayoutRowMajor);
}
