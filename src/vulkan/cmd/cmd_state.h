/* SPDX-License-Identifier: MIT */
/* What a command buffer remembers while it is recorded, and no longer. */

#pragma once

#include "src/jobs/geometry/geometry.h"
#include "src/vulkan/driver_limits.h"
#include "src/vulkan/resource/descriptor_set.h"
#include "src/vulkan/shader/shader.h"
#include "vk_graphics_state.h"

struct valk_tile_copy;
struct vk_image_view;

/* Mesa 26 pads the array to a multiple of this on v9 (MALI_RESOURCE_TABLE_SIZE_ALIGNMENT). */
#define VALK_TABLE_GROUP 4

struct valk_bound_set {
   struct valk_block table;
   struct valk_buffer_range dynamic_buffers[VALK_MAX_DYNAMIC_BUFFERS];
};

/* The array of resource tables and the driver's own, which are laid out for a shader. */
struct valk_stage_tables {
   /* What was uploaded for the last dispatch or draw, or 0 if it has gone stale. */
   uint32_t resources;
   struct valk_block driver;

   /* Of the descriptor tables in `resources`. */
   struct valk_table_view views[VALK_TABLE_COUNT];
   uint32_t addresses[VALK_TABLE_COUNT];

   /* Those that only the host reads, so that `resources` outlasts a change to them. */
   uint32_t host_table_mask;
   bool has_new_dynamic_buffers;

   struct mali_sampler_packed driver_slots[VALK_FIRST_DYNAMIC_SLOT + VALK_MAX_DYNAMIC_BUFFERS];
};

/* What the shaders of one bind point read. A table's `map` is the host's copy, if it has one. */
struct valk_bindings {
   struct valk_bound_set sets[VALK_MAX_SETS];
   uint8_t push_constants[VALK_MAX_PUSH_CONSTANTS_B];

   /* A layout has one set of pushed descriptors at most. */
   uint8_t pushed_slots[VALK_MAX_PLANES * VALK_PLANE_SLOTS * VALK_MAX_PUSH_DESCRIPTORS *
                        G57_DESCRIPTOR_SIZE_B];

   struct valk_stage_tables tables;
   uint32_t push_constants_address; /* or 0 if it has gone stale */

   /* Whether the FAUs of the last draw still hold, but perhaps for their push constants. */
   bool uniforms_are_current, has_new_push_constants;

   /* Only draws have these. */
   struct valk_block attributes, vertex_buffers, varyings;
};

struct valk_attachment {
   const struct vk_image_view *view; /* or NULL */
   VkAttachmentLoadOp load_op;
   VkAttachmentStoreOp store_op;
   VkClearValue clear_value;

   const struct vk_image_view *resolve_view; /* or NULL */
   VkResolveModeFlagBits resolve_mode;

   /* The program's view, if `view` has become a stand-in for it: see cmd_resolve.c. */
   const struct vk_image_view *origin;

   /* Shaders may sample it at any pixel while it is drawn to. */
   bool is_in_loop;
};

/* What an input attachment is, if not a render target. */
enum valk_input {
   VALK_INPUT_DEPTH_STENCIL = VALK_MAX_RENDER_TARGETS,
   VALK_INPUT_UNATTACHED,
   VALK_INPUT_UNKNOWN,
};

/* Arrays are by render target. Only merged subpasses number their colour attachments otherwise. */
struct valk_rendering {
   /* A secondary command buffer that continues a pass knows only these. */
   uint32_t view_mask;
   uint32_t samples; /* 0 without attachments */
   uint32_t colour_count;
   VkFormat colour_formats[VALK_MAX_RENDER_TARGETS];
   VkFormat depth_format, stencil_format;
   VkRect2D area;
   uint8_t locations[VALK_MAX_RENDER_TARGETS]; /* of the outputs, or MESA_VK_ATTACHMENT_UNUSED */
   uint8_t blend_indices[VALK_MAX_RENDER_TARGETS]; /* in the colour blend state */
   uint8_t inputs[VALK_TILE_INPUTS];               /* a render target or an enum valk_input */
   bool dithers;

   /* Whether this command buffer began the pass, and so knows the rest. */
   bool is_own;
   uint32_t layer_count;
   VkExtent2D extent;
   struct valk_attachment colours[VALK_MAX_RENDER_TARGETS];
   struct valk_attachment depth, stencil;

   /* The area cuts through tiles, whose other pixels must be loaded to survive. */
   bool cuts_tiles;

   /* Whether a shader may read what the pass clears: as an input attachment, or as any texture. */
   bool clears_inputs, clears_textures;

   /* The next subpass or a resumption may go on in the same tiles, under these barriers. */
   bool is_held;
   uint32_t barriers;

   uint32_t first_draw, end_draw;

   /* What the area starts with, if the pass is a copy of the driver's. */
   const struct valk_tile_copy *copy;
};

/* Subpasses that share their tiles: see cmd_subpasses.c. Attachments are the render pass's. */
struct valk_subpass_run {
   uint32_t first, end;
   uint32_t target_count;
   uint32_t targets[VALK_MAX_RENDER_TARGETS];
   uint32_t depth_stencil;
};

/* Where the bound fragment shader finds its input attachments. */
struct valk_input_reads {
   bool tile_colours, tile_depth_stencil;

   /* It reads from memory what the pass may have in the tile. */
   bool memory;
};

enum valk_dirty {
   VALK_DIRTY_SHADERS = 1 << 0,
   VALK_DIRTY_RENDERING = 1 << 1,
   VALK_DIRTY_OCCLUSION = 1 << 2,
   VALK_DIRTY_LAYERS = 1 << 3,
   VALK_DIRTY_DEPTH_FIX = 1 << 4,
   VALK_DIRTY_PREDICATE = 1 << 5,
   VALK_DIRTY_ALL = BITFIELD_MASK(6),
};

struct valk_index_buffer {
   uint32_t address;
   uint32_t capacity; /* in indices */
   uint32_t index_B;
};

struct valk_occlusion {
   uint64_t counters;
   enum mali_occlusion_mode mode;
};

/* What blending comes to for the bound fragment shader. Masks have a bit for each target. */
struct valk_blending {
   uint64_t descriptors;
   uint32_t count;
   uint32_t attached_targets, written_targets, loaded_targets;
   uint32_t blended_targets; /* by the shader */
};

/* How the tests get a fragment's depth if the viewport's range is narrow: see cmd_viewport.c. */
struct valk_depth_fix {
   bool takes_minimum, takes_maximum;
   float bias;
};

struct valk_graphics_state {
   struct valk_bindings bindings;
   const struct valk_shader *vertex_shader, *fragment_shader;

   /* Those between, by stage, and a bit for each that is bound. */
   const struct valk_shader *later_shaders[VALK_GEOMETRY_STAGES];
   uint32_t later_stages;

   /* While a draw of records is prepared, what stands in for the vertex shader. */
   const struct valk_program *copy_program;

   struct vk_vertex_input_state vertex_input;
   struct valk_buffer_range vertex_buffers[VALK_MAX_VERTEX_BUFFERS];
   struct valk_index_buffer index_buffer;
   struct valk_occlusion occlusion;
   struct valk_predicate predicate;

   /* The driver's own draws each reach one layer. */
   bool has_only_layer;
   uint16_t only_layer;

   uint32_t dirty; /* enum valk_dirty */

   /* What the last draw made of all that. */
   bool has_dynamic_workload;
   const struct valk_program *vertex_program;
   const struct valk_program *chosen_fragment_program; /* or NULL */
   const struct valk_program *fragment_program; /* that, or NULL if it would have no effect */
   struct valk_fragment_info fragment_info;
   struct valk_blending blending;
   struct valk_input_reads input_reads;
   struct valk_depth_fix depth_fix;
   uint64_t depth_stencil;
   bool writes_depth_stencil, always_passes;
   struct valk_system_values system;
   struct valk_draw next_draw;

   /* The programs that the words of `next_draw` were recorded for. */
   const struct valk_program *vertex_words_owner, *fragment_words_owner;

   /* For a fragment shader that cannot share the vertex shader's, as it had another layout. */
   bool has_fragment_tables;
   struct valk_stage_tables fragment_tables;
};

struct valk_ray_state {
   struct valk_bindings bindings;
   const struct valk_shader *kernel;
   uint32_t stack_B; /* the dynamic state */
};

struct valk_cmd_state {
   struct valk_bindings compute_bindings;
   const struct valk_shader *compute_shader;

   /* It follows this structure if the device has ray pipelines, and is otherwise NULL. */
   struct valk_ray_state *rays;

   struct valk_graphics_state graphics;
   struct valk_rendering rendering;

   /* A pass that has ended but has no jobs yet, if its `is_held` says so. */
   struct valk_rendering held;
   struct valk_subpass_run subpass_run;

   /* The program's. The graphics state has it too, except for the driver's own draws. */
   struct valk_predicate predicate;

   /* Where active queries count, and a bit for each counter that a draw's compute jobs add to. */
   struct valk_occlusion occlusion_query;
   uint32_t counters[VALK_COUNTERS], draw_counters;

   struct valk_capture_buffers capture_buffers;
   bool is_capturing;

   /* They are always the standard ones, but the runtime copies each pipeline's. */
   struct vk_sample_locations_state sample_locations;

   /* The struct valk_jobs that were recorded in the pass, and run after it. */
   struct util_dynarray jobs_after_pass;

   struct valk_block stand_in_memory, twin_memory;

   /* The addresses of the bound descriptor buffers. */
   uint32_t descriptor_buffers[VALK_MAX_SETS];

   /* Whether the device is known to have compiled VALK_META_PUSH_UBOS. */
   bool has_ubo_push;

   /* The program's state, while the driver draws. */
   struct valk_saved_state *saved;
   uint32_t meta_depth;
};
