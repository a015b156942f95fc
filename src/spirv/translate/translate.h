/* SPDX-License-Identifier: MIT */
/* Translates one entry point of a validated SPIR-V module to NIR. */

#pragma once

#include "compiler/nir/nir.h"

struct vspv_diagnostic;
struct vspv_module;

/* The value of one specialization constant. Bits beyond the constant's width are ignored, and a
 * Boolean is true if the low 32 bits are not all zero. An id that the module lacks is ignored. */
struct vspv_specialization {
   uint32_t id; /* the SpecId decoration */
   uint64_t bits;
};

struct vspv_translate_options {
   gl_shader_stage stage;
   const char *entry_point;

   const struct vspv_specialization *specializations;
   uint32_t specialization_count;

   /* The SpvCapability values that the target supports. A module that declares another is refused
    * with a message that names it. NULL stands for all that the translator knows. */
   const uint32_t *capabilities;
   uint32_t capability_count;

   /* The shape of a pointer of each mode, and so of vulkan_resource_index, load_vulkan_descriptor
    * and the derefs cast from them. Lower each mode with the format given here.
    * PhysicalStorageBuffer pointers are always nir_address_format_64bit_global. */
   nir_address_format ubo_format;
   nir_address_format ssbo_format;
   nir_address_format shared_format;

   /* What the base of a bound buffer is aligned to: a power of two, or 0 if unknown. */
   uint32_t ubo_alignment_B;
   uint32_t ssbo_alignment_B;

   enum gl_subgroup_size subgroup_size;

   const nir_shader_compiler_options *nir_options;
};

/* Returns a shader owned by mem_ctx (which may be NULL), or NULL with *diagnostic filled in and
 * nothing left allocated. The module must have passed validation, at either level. It is only
 * read, so several threads may translate it at once. The caller holds a reference to NIR's types
 * (glsl_type_singleton_init_or_ref).
 *
 * The shader is in the state in which vk_spirv_to_nir leaves one, so run none of its passes again:
 *
 *  - It has one function, with every call inlined and no return. Initializers have become stores,
 *    except that a Workgroup one sets info.zero_initialize_shared_memory.
 *  - Input and output blocks are split into one variable a member. Only variables that the entry
 *    point uses exist. Clip and cull distances are combined.
 *  - A UBO or SSBO access is a deref chain of explicit types, cast from load_vulkan_descriptor of
 *    vulkan_resource_index. Images and samplers are derefs of variables.
 *  - Workgroup blocks set info.shared_memory_explicit_layout and info.shared_size.
 *  - A large constant that is indexed at run time is in nir->constant_data, and is read with
 *    load_constant, as after nir_opt_large_constants.
 *  - Coherent and volatile accesses, however the module says so, carry ACCESS_COHERENT and
 *    ACCESS_VOLATILE. Ordering, availability and visibility are scoped barriers.
 */
nir_shader *vspv_translate(const struct vspv_module *module,
                           const struct vspv_translate_options *options, void *mem_ctx,
                           struct vspv_diagnostic *diagnostic);
