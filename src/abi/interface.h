/* SPDX-License-Identifier: MIT */

/*
 * What a shader and its driver agree on: where descriptors are, what is checked, and which words
 * the driver pushes to the FAU. hw/g57/descriptors.h says what goes in a slot.
 */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "hw/g57/limits.h"
#include "src/abi/stages.h"
#include "src/abi/system_values.h"
#include "src/abi/tables.h"
#include "src/abi/workload.h"

#define VALK_MAX_PUSH_CONSTANTS_B 256

#define VALK_MAX_PLANES  3
#define VALK_PLANE_SLOTS 2

enum valk_slot_kind {
   VALK_SLOT_UNUSED,
   VALK_SLOT_BUFFER,
   VALK_SLOT_DYNAMIC_BUFFER,  /* in the driver's table */
   VALK_SLOT_INLINE_BLOCK,    /* a Buffer that describes the slots after it, which hold the data */
   VALK_SLOT_TEXTURE,         /* any image or texel buffer */
   VALK_SLOT_SAMPLER,         /* immutable or not, it is written to the set */
   VALK_SLOT_TEXTURE_SAMPLER, /* two slots for each plane: the Texture, then the Sampler */
   VALK_SLOT_MUTABLE,         /* a Buffer, a Texture or a Sampler: whichever was written last */
};

struct valk_binding_map {
   enum valk_slot_kind kind;

   /* Elements; the most there can be if the count is variable; bytes for an inline block. */
   uint32_t count;

   /* In the set's table. A dynamic buffer's counts from the set's first_dynamic_slot. */
   uint32_t first_slot;

   /* Set with UPDATE_AFTER_BIND, UPDATE_UNUSED_WHILE_PENDING or VARIABLE_DESCRIPTOR_COUNT: the
    * shader then reads the descriptor only when and where it is used, and nothing of it is copied
    * to the FAU.
    */
   bool read_late;

   /* Set with PARTIALLY_BOUND: a descriptor may be followed only where the shader does. */
   bool may_be_invalid;

   /* Its samplers are immutable, and none has mirrored repeat. */
   bool never_mirrors;

   /* The most planes beyond the first that any of its YCbCr conversions has. */
   uint8_t chroma_planes;
};

struct valk_set_map {
   const struct valk_binding_map *bindings;
   uint32_t binding_count;
   uint32_t first_dynamic_slot; /* in the driver's table: VALK_FIRST_DYNAMIC_SLOT or above */

   /* Of the bindings, ascending. NULL if each binding's number is its index. */
   const uint32_t *numbers;
};

enum valk_robustness {
   VALK_ROBUST_NONE,
   VALK_ROBUST_1, /* robustBufferAccess, robustImageAccess */
   VALK_ROBUST_2, /* robustBufferAccess2, robustImageAccess2 */
};

/* All that decides a shader's code, besides the shader. */
struct valk_shader_key {
   struct valk_set_map sets[VALK_MAX_SETS];

   enum valk_robustness uniform_buffers; /* uniform texel buffers too */
   enum valk_robustness storage_buffers; /* storage texel buffers too */
   enum valk_robustness images;
   enum valk_robustness vertex_inputs;
   bool null_descriptors;

   /* Whether a view may hide its first levels. */
   bool view_min_lod;

   /* Whether base_workgroup can be anything but zero. */
   bool dispatch_base;

   /* Whether the caller runs the UBO push and any pilot before the shader. */
   bool runs_pilots;

   /* Whether it gives a compute shader's large private arrays memory, at arrays_address. */
   bool places_large_arrays;

   /* The stage has the fixed layout of varyings, since it does not know the other. */
   bool is_separate;

   struct valk_vertex_key vertex;
   struct valk_fragment_key fragment;
};

/* What a shader asks of a driver that runs it, beyond what a stored binary says. */
struct valk_demands {
   struct valk_workload workload;

   /* For each invocation, at arrays_address. */
   uint32_t arrays_B;

   /* The descriptor tables that the GPU reads. The rest only give the host words for the FAU. */
   uint32_t gpu_table_mask;

   struct valk_linkage linkage;
   struct valk_records_info records;

   /* As the shader declares. A large workgroup has fewer threads. */
   uint32_t workgroup_invocations;
};

/* How many invocations one thread may run: see src/lower/stages/fold_workgroup.c. */
#define VALK_MOST_TURNS UINT64_C(2)

/* Uniform buffers are copied by the vec4, which is also how closely their bounds are kept. */
#define VALK_VEC4_B     G57_UBO_ALIGNMENT_B
#define VALK_VEC4_WORDS (VALK_VEC4_B / 4)

enum valk_uniform_source {
   VALK_UNIFORM_PUSH_CONSTANT,
   VALK_UNIFORM_SYSTEM_VALUE,
   VALK_UNIFORM_TABLE, /* a word of a descriptor or inline block, as it is at recording */

   /* The first word of a vec4. The host writes the vec4's address, or 0 if it is out of bounds, and
    * the UBO push then writes the vec4. A map's vec4s come first, and a pilot's results next.
    */
   VALK_UNIFORM_UBO_VEC4,

   /* The rest of a vec4, a pilot's result, or padding. The host writes 0. */
   VALK_UNIFORM_FROM_GPU,

   VALK_UNIFORM_CONSTANT,
};

struct valk_uniform {
   uint16_t source; /* enum valk_uniform_source */
   uint16_t table;
   union {
      uint32_t offset_B, constant;
      struct {
         uint16_t slot, vec4;
      };
   };
};

/* Where each word of the FAU comes from. Only words that the shader reads are in it. */
struct valk_uniform_map {
   uint32_t count;
   struct valk_uniform words[G57_FAU_WORDS];
};

/* These return the word's index, or -1 if it is not there or would not be below `limit`. */
int valk_find_uniform(const struct valk_uniform_map *map, struct valk_uniform word);
int valk_add_uniform(struct valk_uniform_map *map, struct valk_uniform word, uint32_t limit);

uint32_t valk_count_vec4s(const struct valk_uniform_map *map);

/* The push constants of a pilot, and of the UBO push. Each lane has a record, up to number `last`.
 */
struct valk_pilot_arguments {
   uint32_t records, last;
};

/* A pilot's record is its inputs, then the address for its results, in whole vec4s. */
static inline uint32_t
valk_record_size_B(const struct valk_uniform_map *inputs)
{
   return (inputs->count / VALK_VEC4_WORDS + 1) * VALK_VEC4_B;
}

/* Returns the index in set->bindings, or set->binding_count if none has that number. */
uint32_t valk_binding_index(const struct valk_set_map *set, uint32_t number);

/* How many of set->bindings have a lower number. */
uint32_t valk_bindings_below(const struct valk_set_map *set, uint32_t number);

/* `type` is a VkDescriptorType. */
enum valk_slot_kind valk_slot_kind_of(uint32_t type);

/* Gives a binding, whose kind and count are set, the slots after those that the counters hold. */
void valk_place_binding(struct valk_binding_map *binding, uint32_t *slots, uint32_t *dynamic_slots);

/* The slots of its set's table that a binding takes with this count. */
uint32_t valk_slots_of(const struct valk_binding_map *binding, uint32_t count);

static inline uint32_t
valk_slot_stride(const struct valk_binding_map *binding)
{
   return binding->kind == VALK_SLOT_TEXTURE_SAMPLER
             ? VALK_PLANE_SLOTS * (1 + binding->chroma_planes)
             : 1;
}
