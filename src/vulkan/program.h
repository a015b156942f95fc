/* SPDX-License-Identifier: MIT */
/* A binary in GPU memory, ready to be dispatched. */

#pragma once

#include "src/compiler/compiler.h"
#include "src/vulkan/heap.h"

struct valk_program {
   struct valk_binary *binary;

   /* The binary's image, and after it the Shader Program descriptor. */
   struct valk_block block;
   uint64_t descriptor_address;
};

/* Takes the binary over, also if it fails. */
VkResult valk_program_init(struct valk_heap *code_heap, struct valk_binary *binary,
                           struct valk_program *program);

/* Does nothing to a program of zeros. */
void valk_program_finish(struct valk_heap *code_heap, struct valk_program *program);
