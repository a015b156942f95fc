/* SPDX-License-Identifier: MIT */

/* The scene's defaults, which follow Panfrost's pan_cmdstream.c, pan_jm.c and pan_desc.c. */

#include "src/tools/probe/scene.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "pan_samples.h"

#define TILE_BUFFER_B 4096
#define SHARED_B      128
#define MAX_SAMPLES   16

/* Four slices, and room for each layer to start a row later. */
#define LEVEL_B (5 * PROBE_SLICE_B)

#define IDENTITY_SWIZZLE \
   (MALI_CHANNEL_R | MALI_CHANNEL_G << 3 | MALI_CHANNEL_B << 6 | MALI_CHANNEL_A << 9)

static void
init_memory(struct probe_scene *scene, const struct valk_gpu_info *info)
{
   probe_memory_init(scene->gpu);
   scene->data = probe_allocate(PROBE_SLICE_B);
   scene->texels = probe_allocate(PROBE_LEVELS * LEVEL_B);
   scene->results = probe_allocate(4 * PROBE_SLICE_B);
   scene->colour = probe_allocate(MAX_SAMPLES * PROBE_SLICE_B);
   scene->depth = probe_allocate(4 * PROBE_SLICE_B);
   scene->stencil = probe_allocate(4 * PROBE_SLICE_B);
   scene->sample_locations = probe_allocate(panfrost_sample_positions_buffer_size());
   scene->heap = scene->gpu->allocate(PROBE_HEAP_B, VALK_BO_GROWS);
   probe_fill_with_noise(scene->texels.map, PROBE_LEVELS * LEVEL_B);
   panfrost_upload_sample_positions(scene->sample_locations.map);

   /* There is an instance for every workgroup, on every core id. */
   const unsigned instances = PROBE_THREADS / PROBE_SIDE;
   const size_t shared_B =
      ALIGN_POT(SHARED_B * instances * info->core_id_range, VALK_KERNEL_PAGE_B);
   scene->storage = (struct MALI_LOCAL_STORAGE){
      .wls_instances = instances,
      .wls_size_scale = util_logbase2(SHARED_B) + 1,
      .wls_base_pointer = scene->gpu->allocate(shared_B, 0).address,
   };
}

static void
init_shaders(struct probe_scene *scene)
{
   for (enum probe_stage stage = 0; stage < PROBE_STAGES; stage++) {
      scene->shaders[stage] = (struct MALI_SHADER_PROGRAM){
         MALI_SHADER_PROGRAM_header,
         .stage = MALI_SHADER_STAGE_VERTEX,
         .preload = {.r59 = true, .r60 = true, .r61 = true},
      };
   }
   scene->shaders[PROBE_COMPUTE].stage = MALI_SHADER_STAGE_COMPUTE;
   scene->shaders[PROBE_POSITION].vertex_warp_limit = MALI_WARP_LIMIT_HALF;
   scene->shaders[PROBE_FRAGMENT].stage = MALI_SHADER_STAGE_FRAGMENT;
   scene->shaders[PROBE_FRAGMENT].fragment_coverage_bitmask_type = MALI_COVERAGE_BITMASK_TYPE_GL;
   scene->shaders[PROBE_FRAGMENT].requires_helper_threads = true;

   probe_use_program(scene, &program_copy);
   probe_use_program(scene, &program_place);
   probe_use_program(scene, &program_pass_position);
   probe_use_program(scene, &program_paint);

   scene->uniforms = (struct probe_uniforms){
      .results = scene->results.address,
      .data = scene->data.address,
      .narrow_handles = PROBE_TEXTURES << 27 | PROBE_SAMPLERS << 11,
      .sampler_handle = PROBE_HANDLE(PROBE_SAMPLERS, PROBE_ENTRY_MAIN),
      .texture_handle = PROBE_HANDLE(PROBE_TEXTURES, PROBE_ENTRY_MAIN),
      .conversion = MALI_RGBA8_TB << 12 | MALI_REGISTER_FILE_FORMAT_F32 << 24,
      .colour = {1, 0.2f, 0, 1},
   };
   scene->dispatch = (struct MALI_COMPUTE_PAYLOAD){
      .workgroup_size_x = PROBE_SIDE,
      .workgroup_size_y = 1,
      .workgroup_size_z = 1,
      .workgroup_count_x = PROBE_SIDE,
      .workgroup_count_y = 1,
      .workgroup_count_z = 1,
      .task_increment = 1,
      .task_axis = MALI_TASK_AXIS_Z,
   };
}

static void
init_descriptors(struct probe_scene *scene)
{
   scene->buffer = (struct MALI_BUFFER){MALI_BUFFER_header, .address = scene->data.address,
                                        .size = PROBE_SLICE_B};

   /* The pointer is that of layer 0 at level 0. jobs.c derives the others. */
   scene->plane = (struct MALI_PLANE){
      MALI_PLANE_header,
      .plane_type = MALI_PLANE_TYPE_GENERIC,
      .clump_ordering = MALI_CLUMP_ORDERING_LINEAR,
      .clump_format = MALI_CLUMP_FORMAT_RAW32,
      .pointer = scene->texels.address,
      .size = LEVEL_B,
      .row_stride = PROBE_ROW_B,
      .slice_stride = PROBE_SLICE_B,
   };

   scene->texture = (struct MALI_TEXTURE){MALI_TEXTURE_header};
   scene->texture.dimension = MALI_TEXTURE_DIMENSION_2D;
   scene->texture.format = MALI_RGBA8_UNORM << 12;
   scene->texture.swizzle = IDENTITY_SWIZZLE;
   scene->texture.width = scene->texture.height = PROBE_SIDE;

   scene->sampler = (struct MALI_SAMPLER){MALI_SAMPLER_header};
   scene->sampler.minify_nearest = scene->sampler.magnify_nearest = true;
   scene->sampler.maximum_lod = PROBE_LEVELS;

   scene->attribute = (struct MALI_ATTRIBUTE){
      MALI_ATTRIBUTE_header,
      .attribute_type = MALI_ATTRIBUTE_TYPE_1D,
      .format = MALI_RGBA32F << 12,
      .table = PROBE_BUFFERS,
      .stride = 16,
   };
   scene->position = scene->varying = scene->attribute;
   scene->position.buffer_index = PROBE_ENTRY_OTHER;
}

static void
init_draw(struct probe_scene *scene)
{
   static const struct probe_vertex triangles[] = {
      {1.09375f, 0.71875f, 0.25f, 1},      {14.78125f, 2.28125f, 0.25f, 0.5f},
      {3.21875f, 15.09375f, 0.25f, 0.25f}, {15.28125f, 1.21875f, 0.25f, 1},
      {14.59375f, 14.90625f, 0.25f, 1},    {5.40625f, 13.28125f, 0.25f, 1},
      {0.59375f, 5.21875f, 0.25f, 1},      {9.71875f, 9.90625f, 0.25f, 1},
      {1.28125f, 14.40625f, 0.25f, 1},
   };
   memcpy(scene->vertices, triangles, sizeof(triangles));
   scene->instances = 1;
   scene->primitive = (struct MALI_PRIMITIVE){
      .draw_mode = MALI_DRAW_MODE_TRIANGLES,
      .index_count = 3,
      .secondary_shader = true,
   };

   /* The fragment programs store their results, so no test may be taken early. */
   scene->draw = (struct MALI_DRAW){
      .pixel_kill_operation = MALI_PIXEL_KILL_FORCE_LATE,
      .zs_update_operation = MALI_PIXEL_KILL_FORCE_LATE,
      .sample_mask = UINT16_MAX,
      .render_target_mask = 1,
      .vertex_array.packet = true,
      .maximum_z = 1,
      .blend_count = 1,
   };
   scene->depth_stencil =
      (struct MALI_DEPTH_STENCIL){MALI_DEPTH_STENCIL_header, .depth_function = MALI_FUNC_ALWAYS};

   scene->blend = (struct MALI_BLEND){MALI_BLEND_header};
   scene->blend.round_to_fb_precision = true;
   scene->blend.equation.rgb = scene->blend.equation.alpha = (struct MALI_BLEND_FUNCTION){
      .a = MALI_BLEND_OPERAND_A_SRC, .b = MALI_BLEND_OPERAND_B_SRC, .c = MALI_BLEND_OPERAND_C_ZERO};
   scene->blend.equation.color_mask = 0xf;
   scene->blend.internal.mode = MALI_BLEND_MODE_OPAQUE;
   scene->blend.internal.fixed_function = (struct MALI_BLEND_FIXED_FUNCTION){
      .num_comps = 4,
      .conversion = {.memory_format = MALI_RGBA8_TB << 12,
                     .register_format = MALI_REGISTER_FILE_FORMAT_F32},
   };
}

static void
init_frame(struct probe_scene *scene)
{
   scene->tiler = (struct MALI_TILER_CONTEXT){.hierarchy_mask = 0xff, .layer_count = 1};
   scene->framebuffer = (struct MALI_FRAMEBUFFER_PARAMETERS){
      .sample_locations = scene->sample_locations.address,
      .sample_count = 1,
      .tie_break_rule = MALI_TIE_BREAK_RULE_MINUS_180_IN_0_OUT,
      .effective_tile_size = PROBE_THREADS,
      .render_target_count = 1,
      .color_buffer_allocation = TILE_BUFFER_B,
      .z_internal_format = MALI_Z_INTERNAL_FORMAT_D24,
      .z_clear = 1,
   };
   scene->target = (struct MALI_RENDER_TARGET){
      .write_enable = true,
      .clean_pixel_write_enable = true,
      .dithering_enable = true,
      .swizzle = IDENTITY_SWIZZLE,
      .internal_format = MALI_COLOR_BUFFER_INTERNAL_FORMAT_R8G8B8A8,
      .writeback_format = MALI_COLOR_FORMAT_R8G8B8A8,
      .writeback_block_format = MALI_BLOCK_FORMAT_LINEAR,
      .rgb = {.base = scene->colour.address, .row_stride = PROBE_ROW_B},
   };
   probe_resize_frame(scene, PROBE_SIDE, PROBE_SIDE);
}

void
probe_scene_init(struct probe_scene *scene, const struct probe_gpu *gpu,
                 const struct valk_gpu_info *info)
{
   *scene = (struct probe_scene){.gpu = gpu};
   init_memory(scene, info);
   init_shaders(scene);
   init_descriptors(scene);
   init_draw(scene);
   init_frame(scene);
}

void
probe_name_trial(struct probe_scene *scene, const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(scene->trial, sizeof(scene->trial), format, arguments);
   va_end(arguments);
}

void
probe_use_program(struct probe_scene *scene, const struct probe_program *program)
{
   scene->code[program->stage] = &program->forms[0];
}

void
probe_resize_frame(struct probe_scene *scene, unsigned width, unsigned height)
{
   scene->tiler.fb_width = scene->framebuffer.width = width;
   scene->tiler.fb_height = scene->framebuffer.height = height;
   scene->framebuffer.bound_max_x = width - 1;
   scene->framebuffer.bound_max_y = height - 1;
   scene->fragment.bound_max_x = (width - 1) / PROBE_SIDE;
   scene->fragment.bound_max_y = (height - 1) / PROBE_SIDE;
   scene->target.rgb.surface_stride = height * PROBE_ROW_B;
}

void
probe_cover_frame(struct probe_scene *scene)
{
   scene->vertices[0].x = scene->vertices[0].y = scene->vertices[1].y = scene->vertices[2].x = -1;
   scene->vertices[1].x = 3 * scene->framebuffer.width;
   scene->vertices[2].y = 3 * scene->framebuffer.height;
}

void
probe_multisample(struct probe_scene *scene, enum mali_sample_pattern pattern)
{
   const unsigned samples = pattern == MALI_SAMPLE_PATTERN_D3D_16X_GRID  ? 16
                            : pattern == MALI_SAMPLE_PATTERN_D3D_8X_GRID ? 8
                                                                         : 4;
   scene->tiler.sample_pattern = scene->framebuffer.sample_pattern = pattern;
   scene->framebuffer.sample_count = samples;
   scene->framebuffer.sample_locations =
      scene->sample_locations.address + panfrost_sample_positions_offset(pattern);
   scene->framebuffer.effective_tile_size = TILE_BUFFER_B / (4 * samples);
   scene->draw.multisample_enable = true;
   scene->target.writeback_msaa = MALI_MSAA_LAYERED;
}

void
probe_paint_levels(struct probe_scene *scene)
{
   scene->texture.levels = PROBE_LEVELS;
   scene->texture.maximum_lod = PROBE_LEVELS - 1;
   for (size_t level = 0; level < PROBE_LEVELS; level++)
      memset((char *)scene->texels.map + level * LEVEL_B, (int)(85 * level), LEVEL_B);
}
