/* SPDX-License-Identifier: MIT */
/* A binary in GPU memory, ready to be run. */

#pragma once

#include "pan_earlyzs.h"
#include "src/abi/uniforms.h"
#include "src/jobs/estimate.h"
#include "src/jobs/heap.h"

struct valk_program {
   struct valk_binary *binary;

   /* The binary's image, its Shader Program descriptor, and that of any varying shader. */
   struct valk_block block;
   uint64_t descriptor_address;

   /* Or NULL. Its binary belongs to ours. */
   struct valk_program *pilot;

   /* Of uniform buffers, at the start of the FAU and of the pilot's inputs. */
   uint8_t vec4_count, input_vec4_count;

   struct valk_stage_words words;
   struct pan_earlyzs_lut early_tests;

   /* For each thread, of its own or of its pilot. */
   uint32_t scratch_B;

   /* Of a warp, unless its workload is dynamic. */
   struct valk_cycles cycles;
   struct valk_history history;

   /* The second is for the pilot's inputs, if there is one. */
   struct valk_uniform_writer fau_writer, input_writer;
   uint16_t recorded_words; /* those of both */
};

/* All else in a program is constant. */
static inline struct valk_history *
valk_history_of(const struct valk_program *program)
{
   return (struct valk_history *)&program->history;
}

static inline struct valk_cycles
valk_cycles_of(const struct valk_program *program, const void *push_constants,
               const uint32_t *counts)
{
   return unlikely(program->binary->demands.workload.is_dynamic)
             ? valk_evaluate_cycles(program->binary, push_constants, counts)
             : program->cycles;
}

static inline void
valk_relocate(uint32_t *fau, const struct valk_stage_words *words,
              const uint32_t values[VALK_RELOCATION_COUNT])
{
   for (unsigned r = 0; !words->is_shared && r < VALK_RELOCATION_COUNT; r++) {
      if (words->relocations[r] >= 0)
         fau[words->relocations[r]] = values[r];
   }
}

/* Takes the binary over, also if it fails. The program must then stay where it is. */
VkResult valk_program_init(struct valk_heap *code_heap, struct valk_binary *binary,
                           struct valk_program *program);

/* Does nothing to a program of zeros. */
void valk_program_finish(struct valk_heap *code_heap, struct valk_program *program);
