/* SPDX-License-Identifier: MIT */
/* A binary in GPU memory, ready to be run. */

#pragma once

#include "pan_earlyzs.h"
#include "src/compiler/compiler.h"
#include "src/vulkan/draw.h"
#include "src/vulkan/heap.h"

struct valk_program {
   struct valk_binary *binary;

   /* The binary's image, its Shader Program descriptor, and that of any varying shader. */
   struct valk_block block;
   uint64_t descriptor_address;

   struct valk_stage_words words;
   struct pan_earlyzs_lut early_tests;
};

/* Takes the binary over, also if it fails. */
VkResult valk_program_init(struct valk_heap *code_heap, struct valk_binary *binary,
                           struct valk_program *program);

/* Does nothing to a program of zeros. */
void valk_program_finish(struct valk_heap *code_heap, struct valk_program *program);
