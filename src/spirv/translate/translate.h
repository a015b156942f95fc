/* SPDX-License-Identifier: MIT */
/* Translates one entry point of a validated SPIR-V module to NIR. */

#pragma once

#include "compiler/nir/nir.h"

#include "src/spirv/vspv.h"

struct vspv_inst;

struct vspv_translate_options {
   /* The SpvCapability values that the target supports. An entry point that needs another is
    * refused with a message that names it. NULL stands for all. */
   const uint32_t *capabilities;
   uint32_t capability_count;

   /* The shape of a pointer of each mode, and so of vulkan_resource_index, load_vulkan_descriptor
    * and the derefs cast from them. Lower each mode with the format given here.
    * PhysicalStorageBuffer pointers are always nir_address_format_64bit_global, and Workgroup
    * pointers nir_address_format_32bit_offset. */
   nir_address_format ubo_format;
   nir_address_format ssbo_format;

   /* What the base of a bound buffer is aligned to: a power of two, or 0 if unknown. */
   uint32_t ubo_alignment_B;
   uint32_t ssbo_alignment_B;

   /* A flag beyond NIR's own, for the accesses that the module wants checked against the bounds of
    * their buffer, whatever the pipeline's robustness. */
   enum gl_access_qualifier checked_access;

   enum gl_subgroup_size subgroup_size;

   /* Float arithmetic that is RelaxedPrecision is done on halves, between f2fmp and f2f32.
    * info.bit_sizes_float then says whether there is any. */
   bool narrows_relaxed;

   /* Nobody will read the NIR, so its variables and types need not have the module's names. */
   bool drops_names;

   const nir_shader_compiler_options *nir_options;

   /* If not NULL, it is told where the translator keeps the instruction in hand, which may be NULL.
    * It is called again with NULL when that ends. */
   void (*watch)(const struct vspv_module *module, const struct vspv_inst *const *inst);
};

/* Returns a shader owned by mem_ctx (which may be NULL), or NULL with *diagnostic filled in and
 * nothing left allocated. The module is only read, so several threads may translate it at once.
 * The caller holds a reference to NIR's types (glsl_type_singleton_init_or_ref).
 *
 * The shader is in the state in which vk_spirv_to_nir leaves one, so run none of its passes again:
 *
 *  - It has one function, with every call inlined and no return. Initializers have become stores,
 *    except that a Workgroup one sets info.zero_initialize_shared_memory.
 *  - Input and output blocks are split into one variable a member. Only variables that the entry
 *    point uses exist. Clip and cull distances stay apart, as compact arrays.
 *  - A UBO or SSBO access is a deref chain of explicit types, cast from load_vulkan_descriptor of
 *    vulkan_resource_index. Images and samplers are derefs of variables.
 *  - Workgroup blocks set info.shared_memory_explicit_layout and info.shared_size.
 *  - A large variable that only ever holds one constant is in nir->constant_data, and is read with
 *    load_constant, as after nir_opt_large_constants.
 *  - Long arrays move by copy_deref, already split as by nir_split_var_copies.
 *  - Coherent and volatile accesses, however the module says so, carry ACCESS_COHERENT and
 *    ACCESS_VOLATILE. Ordering, availability and visibility are scoped barriers.
 */
nir_shader *vspv_translate(const struct vspv_module *module, const struct vspv_entry_point *entry,
                           const struct vspv_translate_options *options, void *mem_ctx,
                           struct vspv_diagnostic *diagnostic);
