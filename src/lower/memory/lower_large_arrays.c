/* SPDX-License-Identifier: MIT */
/*
 * The hardware finds a thread's scratch by its core id and its slot in the core. So one invocation
 * with an array of 33 KB would take 64 KiB for each of 1,024 slots and 19 ids: over a gigabyte.
 * A compute shader's large arrays therefore go to ordinary memory, found by the workgroup's number,
 * and the driver runs as many workgroups at once as it has memory for.
 *
 * The invocations of a workgroup take turns by 16 bytes, as in packed scratch, so that a warp's
 * access touches few lines. This runs once accesses are split, when none crosses such a boundary.
 */

#include "src/lower/memory/access.h"

/* Scratch of this size takes 38 MiB on the chips with the most core ids. */
#define MOST_SCRATCH_B 2048

#define CHUNK_B G57_MAX_ACCESS_B

struct placement {
   nir_def *start; /* of the invocation's first chunk */
   uint32_t threads;

   /* The offset of the last chunk, where the size is dynamic and so nothing has clamped yet. */
   nir_def *last_chunk;
};

static nir_def *
flatten(nir_builder *b, nir_def *id, nir_def *size)
{
   nir_def *number = nir_channel(b, id, 2);
   for (int axis = 1; axis >= 0; axis--) {
      number = nir_imul(b, number, nir_channel(b, size, axis));
      number = nir_iadd(b, number, nir_channel(b, id, axis));
   }
   return number;
}

static nir_def *
find_start(nir_builder *b, nir_def *workgroup_B)
{
   const uint16_t *size = b->shader->info.workgroup_size;
   nir_def *workgroup = nir_load_workgroup_id(b);
   workgroup = flatten(b, workgroup, valk_system_value(b, 3, num_workgroups));
   nir_def *thread = nir_load_local_invocation_id(b);
   thread = flatten(b, thread, nir_imm_ivec3(b, size[0], size[1], size[2]));

   nir_def *start = valk_system_value(b, 1, arrays_address);
   start = nir_iadd(b, start, nir_imul(b, workgroup, workgroup_B));
   return nir_iadd(b, start, nir_imul_imm(b, thread, CHUNK_B));
}

static bool
lower_access(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   const struct placement *placement = data;
   if (valk_space_of(intr->intrinsic) != G57_SPACE_SCRATCH)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   nir_def *offset = nir_get_io_offset_src(intr)->ssa;
   nir_def *chunk = nir_iand_imm(b, offset, ~(CHUNK_B - 1));
   if (placement->last_chunk != NULL)
      chunk = nir_umin(b, chunk, placement->last_chunk);
   chunk = nir_imul_imm(b, chunk, placement->threads);
   nir_def *within = nir_iadd(b, chunk, nir_iand_imm(b, offset, CHUNK_B - 1));
   nir_intrinsic_instr *access =
      valk_redirect(b, intr, G57_SPACE_GLOBAL, nir_iadd(b, placement->start, within));

   const uint32_t alignment_B = MIN2(nir_intrinsic_align_mul(access), CHUNK_B);
   nir_intrinsic_set_align(access, alignment_B, nir_intrinsic_align_offset(access) % alignment_B);
   return true;
}

bool
valk_lower_large_arrays(nir_shader *nir, struct valk_lowering *state)
{
   if (!state->key->places_large_arrays || state->stage != MESA_SHADER_COMPUTE ||
       (nir->scratch_size <= MOST_SCRATCH_B && !state->has_dynamic_stack))
      return false;

   const uint16_t *size = nir->info.workgroup_size;
   struct placement placement = {.threads = size[0] * size[1] * size[2]};
   state->demands.arrays_B = align(MAX2(nir->scratch_size, 1), CHUNK_B);
   nir->scratch_size = 0;

   nir_builder b = nir_builder_at(nir_before_impl(nir_shader_get_entrypoint(nir)));
   nir_def *arrays_B = nir_imm_int(&b, state->demands.arrays_B);
   if (state->has_dynamic_stack) {
      arrays_B = valk_system_value(&b, 1, launch.arrays_B);
      placement.last_chunk = nir_iadd_imm(&b, arrays_B, -CHUNK_B);
   }
   placement.start = find_start(&b, nir_imul_imm(&b, arrays_B, placement.threads));
   nir_shader_intrinsics_pass(nir, lower_access, nir_metadata_control_flow, &placement);
   return true;
}
