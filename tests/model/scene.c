/* SPDX-License-Identifier: MIT */

#include "tests/model/scene.h"

#include "util/u_math.h"

#define DESCRIPTOR_B 32
#define HEAP_B       MODEL_HEAP_CHUNK_B
#define SCRATCH_B    32
#define SHARED_B     128

/* Room for the widest pixels that a test asks for, or for four samples of the usual ones. */
#define SURFACE_B (SCENE_SIDE * SCENE_SIDE * 16)

#define RGBA_SWIZZLE \
   (MALI_CHANNEL_R | MALI_CHANNEL_G << 3 | MALI_CHANNEL_B << 6 | MALI_CHANNEL_A << 9)

static void
init_shaders(struct scene *scene)
{
   static const enum mali_shader_stage stages[] = {
      MALI_SHADER_STAGE_COMPUTE, MALI_SHADER_STAGE_VERTEX, MALI_SHADER_STAGE_VERTEX,
      MALI_SHADER_STAGE_FRAGMENT};
   for (unsigned s = 0; s < ARRAY_SIZE(stages); s++) {
      scene->shaders[s] = (struct MALI_SHADER_PROGRAM){
         .type = MALI_DESCRIPTOR_TYPE_SHADER,
         .stage = stages[s],
         .register_allocation = MALI_SHADER_REGISTER_ALLOCATION_32_PER_THREAD,
         .preload = {.r59 = true, .r60 = true, .r61 = true},
         .requires_helper_threads = s == STAGE_FRAGMENT,
      };
   }
   scene->code_flags = MODEL_PAGE_EXECUTABLE;
   scene->programs[STAGE_COMPUTE] = &program_increment;
   scene->programs[STAGE_POSITION] = &program_place;
   scene->programs[STAGE_VARYING] = &program_pass_position;
   scene->programs[STAGE_FRAGMENT] = &program_paint;

   const unsigned cores = util_last_bit(model_options.soc->core_mask);
   scene->storage = (struct MALI_LOCAL_STORAGE){
      .tls_size = util_logbase2(SCRATCH_B / 16),
      .tls_base_pointer = gpu_alloc(SCRATCH_B * MODEL_THREADS_PER_CORE * cores) >> 8,
      .tls_address_mode = MALI_ADDRESS_MODE_PACKED,
      .wls_instances = 1,
      .wls_size_scale = util_logbase2(SHARED_B) + 1,
      .wls_base_pointer = gpu_alloc(SHARED_B * cores),
   };
}

static void
init_resources(struct scene *scene)
{
   scene->data = (struct MALI_BUFFER){MALI_BUFFER_header, .address = gpu_alloc(MODEL_PAGE_B),
                                      .size = MODEL_PAGE_B};
   scene->vertices = scene->data;
   scene->vertices.address = gpu_alloc(MODEL_PAGE_B);
   scene->position = (struct MALI_ATTRIBUTE){
      MALI_ATTRIBUTE_header,        .attribute_type = MALI_ATTRIBUTE_TYPE_1D,
      .format = MALI_RGBA32F << 12, .buffer_index = ENTRY_VERTICES,
      .stride = 4 * sizeof(float),
   };

   scene->plane = (struct MALI_PLANE){
      .type = MALI_DESCRIPTOR_TYPE_PLANE,
      .plane_type = MALI_PLANE_TYPE_GENERIC,
      .clump_ordering = MALI_CLUMP_ORDERING_LINEAR,
      .clump_format = MALI_CLUMP_FORMAT_RAW64,
      .pointer = gpu_alloc(MODEL_PAGE_B),
      .row_stride = 64,
      .size = 4 * 64,
   };
   scene->texture = (struct MALI_TEXTURE){
      MALI_TEXTURE_header,
      .dimension = MALI_TEXTURE_DIMENSION_2D,
      .format = MALI_RGBA16_UNORM << 12,
      .swizzle = RGBA_SWIZZLE,
      .surfaces = gpu_alloc(DESCRIPTOR_B),
   };
   scene->texture.width = scene->texture.height = 4;
   scene->sampler = (struct MALI_SAMPLER){MALI_SAMPLER_header};

   scene->uniforms = (struct scene_uniforms){
      .data = scene->data.address,
      .texture_handles = ENTRY_TEXTURE << 16 | ENTRY_SAMPLER,
      .colour = {1, 0, 1, 1},
      .texture_entry = ENTRY_TEXTURE,
      .position_entry = ENTRY_POSITION,
      .conversion = MALI_RGBA8_TB << 12,
   };
}

static void
init_draw(struct scene *scene)
{
   struct scene_draw *draw = &scene->draw;
   *draw = (struct scene_draw){
      .primitive = {.draw_mode = MALI_DRAW_MODE_TRIANGLES,
                    .index_count = 3,
                    .secondary_shader = true},
      .allocation = {.vertex_packet_stride = 32, .vertex_attribute_stride = 16},
      .fields = {.pixel_kill_operation = MALI_PIXEL_KILL_WEAK_EARLY,
                 .zs_update_operation = MALI_PIXEL_KILL_WEAK_EARLY,
                 .sample_mask = 0xffff,
                 .vertex_array.packet = true,
                 .maximum_z = 1,
                 .blend_count = 1},
      .depth_stencil = {MALI_DEPTH_STENCIL_header, .depth_function = MALI_FUNC_ALWAYS},
      .blend = {MALI_BLEND_header},
      .instances = 1,
   };

   const struct MALI_BLEND_FUNCTION replace = {
      .a = MALI_BLEND_OPERAND_A_SRC, .b = MALI_BLEND_OPERAND_B_SRC, .c = MALI_BLEND_OPERAND_C_ZERO};
   draw->blend.equation = (struct MALI_BLEND_EQUATION){replace, replace, 0xf};
   draw->blend.internal.mode = MALI_BLEND_MODE_OPAQUE;
   draw->blend.internal.fixed_function.num_comps = 4;
   draw->blend.internal.fixed_function.conversion.memory_format = MALI_RGBA8_TB << 12;

   scene_set_vertex(scene, 0, 0, 0, 0.5f, 1);
   scene_set_vertex(scene, 1, SCENE_SIDE, 0, 0.5f, 1);
   scene_set_vertex(scene, 2, 0, SCENE_SIDE, 0.5f, 1);
}

static void
init_frame(struct scene *scene)
{
   const uint64_t heap = gpu_map(HEAP_B, MODEL_PAGE_HEAP);
   scene->heap = (struct MALI_TILER_HEAP){MALI_TILER_HEAP_header, .size = HEAP_B, .base = heap,
                                          .bottom = heap, .top = heap + HEAP_B};
   scene->tiler = (struct MALI_TILER_CONTEXT){
      .hierarchy_mask = 0xff,
      .fb_width = SCENE_SIDE,
      .fb_height = SCENE_SIDE,
      .layer_count = 1,
      .heap = gpu_alloc(pan_size(TILER_HEAP)),
   };

   scene->framebuffer = (struct MALI_FRAMEBUFFER_PARAMETERS){
      .width = SCENE_SIDE,
      .height = SCENE_SIDE,
      .bound_max_x = SCENE_SIDE - 1,
      .bound_max_y = SCENE_SIDE - 1,
      .sample_count = 1,
      .tie_break_rule = MALI_TIE_BREAK_RULE_MINUS_180_IN_0_OUT,
      .effective_tile_size = 256,
      .render_target_count = 1,
      .color_buffer_allocation = 4096,
      .z_internal_format = MALI_Z_INTERNAL_FORMAT_D24,
      .z_write_enable = true,
      .z_clear = 1,
      .has_zs_crc_extension = true,
      .tiler = gpu_alloc(pan_size(TILER_CONTEXT)),
   };
   scene->extension = (struct MALI_ZS_CRC_EXTENSION){
      .zs_write_format = MALI_ZS_FORMAT_D24S8,
      .zs_block_format = MALI_BLOCK_FORMAT_LINEAR,
      .zs_clean_pixel_write_enable = true,
      .zs_writeback_base = gpu_alloc(SURFACE_B),
      .zs_writeback_row_stride = SCENE_SIDE * 4,
   };
   scene->target = (struct MALI_RENDER_TARGET){
      .internal_format = MALI_COLOR_BUFFER_INTERNAL_FORMAT_R8G8B8A8,
      .write_enable = true,
      .writeback_format = MALI_COLOR_FORMAT_R8G8B8A8,
      .writeback_block_format = MALI_BLOCK_FORMAT_LINEAR,
      .swizzle = RGBA_SWIZZLE,
      .clean_pixel_write_enable = true,
      .rgb = {.base = gpu_alloc(SURFACE_B), .row_stride = SCENE_SIDE * 4},
   };
   scene->tag = (struct MALI_FRAMEBUFFER_POINTER){
      .type = true,
      .zs_crc_extension_present = true,
      .render_target_count = 1,
      .pointer = gpu_alloc(MODEL_PAGE_B),
   };
   scene->fragment = (struct MALI_FRAGMENT_JOB_PAYLOAD){.bound_max_x = 1, .bound_max_y = 1};
}

void
scene_init(struct scene *scene)
{
   *scene = (struct scene){
      .compute = {.workgroup_size_x = SCENE_THREADS,
                  .workgroup_size_y = 1,
                  .workgroup_size_z = 1,
                  .workgroup_count_x = 1,
                  .workgroup_count_y = 1,
                  .workgroup_count_z = 1,
                  .task_increment = 1},
   };
   init_shaders(scene);
   init_resources(scene);
   init_draw(scene);
   init_frame(scene);
}

static uint64_t
upload_program(const struct scene *scene, const struct program *program)
{
   const uint64_t address = gpu_map(program->count * sizeof(uint64_t), scene->code_flags);
   memcpy(gpu_host(address), program->words, program->count * sizeof(uint64_t));
   return address;
}

void
scene_use(struct scene *scene, const struct program *program)
{
   scene->programs[program->stage] = program;
   if (program->stage == STAGE_BLEND) {
      scene->draw.blend.internal = (struct MALI_INTERNAL_BLEND){
         .mode = MALI_BLEND_MODE_SHADER,
         .shader.pc = upload_program(scene, program),
         .fixed_function.num_comps = 1,
      };
   }
}

void
scene_set_vertex(const struct scene *scene, unsigned vertex, float x, float y, float z, float w)
{
   const float position[] = {x, y, z, 1 / w};
   memcpy(gpu_host(scene->vertices.address + vertex * sizeof(position)), position,
          sizeof(position));
}

void
scene_multisample(struct scene *scene)
{
   static const uint16_t locations[4][2] = {{64, 64}, {192, 64}, {64, 192}, {192, 192}};
   scene->framebuffer.sample_count = 4;
   scene->framebuffer.sample_pattern = MALI_SAMPLE_PATTERN_ORDERED_4X_GRID;
   scene->framebuffer.sample_locations = gpu_upload(locations, sizeof(locations));
   scene->draw.fields.multisample_enable = true;
   scene->target.writeback_msaa = MALI_MSAA_AVERAGE;
}

static uint64_t
pack_resources(const struct scene *scene)
{
   const uint64_t entries = gpu_alloc(ENTRY_COUNT * DESCRIPTOR_B);
   GPU_PACK(entries + ENTRY_DATA * DESCRIPTOR_B, BUFFER, &scene->data);
   GPU_PACK(entries + ENTRY_TEXTURE * DESCRIPTOR_B, TEXTURE, &scene->texture);
   GPU_PACK(entries + ENTRY_SAMPLER * DESCRIPTOR_B, SAMPLER, &scene->sampler);
   GPU_PACK(entries + ENTRY_POSITION * DESCRIPTOR_B, ATTRIBUTE, &scene->position);
   GPU_PACK(entries + ENTRY_VERTICES * DESCRIPTOR_B, BUFFER, &scene->vertices);
   GPU_PACK(scene->texture.surfaces, PLANE, &scene->plane);

   const uint64_t tables = gpu_alloc(pan_size(RESOURCE));
   const struct MALI_RESOURCE table = {MALI_RESOURCE_header, .address = entries,
                                       .size = ENTRY_COUNT * DESCRIPTOR_B};
   GPU_PACK(tables, RESOURCE, &table);
   return tables | 1;
}

static struct MALI_SHADER_ENVIRONMENT
environment(const struct scene *scene, enum stage stage)
{
   const struct MALI_SHADER_ENVIRONMENT result = {
      .fau = gpu_upload(&scene->uniforms, sizeof(scene->uniforms)),
      .fau_count = sizeof(scene->uniforms) / sizeof(uint64_t),
      .resources = pack_resources(scene),
      .shader = gpu_alloc(pan_size(SHADER_PROGRAM)),
      .thread_storage = gpu_alloc(pan_size(LOCAL_STORAGE)),
   };

   struct MALI_SHADER_PROGRAM shader = scene->shaders[stage];
   shader.binary = upload_program(scene, scene->programs[stage]);
   GPU_PACK(result.shader, SHADER_PROGRAM, &shader);
   GPU_PACK(result.thread_storage, LOCAL_STORAGE, &scene->storage);
   return result;
}

uint64_t
scene_job(enum mali_job_type type)
{
   const uint64_t job = gpu_alloc(pan_size(MALLOC_VERTEX_JOB));
   EDIT_HEADER(job, header.type = type, header.index = 1);
   return job;
}

uint64_t
scene_write_job(uint64_t address, uint64_t value, enum mali_write_value_type type)
{
   const uint64_t job = scene_job(MALI_JOB_TYPE_WRITE_VALUE);
   const struct MALI_WRITE_VALUE_JOB_PAYLOAD payload = {address, type, value};
   GPU_PACK_SECTION(job, WRITE_VALUE_JOB, PAYLOAD, &payload);
   return job;
}

uint64_t
scene_compute_job(const struct scene *scene)
{
   const uint64_t job = scene_job(MALI_JOB_TYPE_COMPUTE);
   struct MALI_COMPUTE_PAYLOAD payload = scene->compute;
   payload.compute = environment(scene, STAGE_COMPUTE);
   GPU_PACK_SECTION(job, COMPUTE_JOB, PAYLOAD, &payload);
   return job;
}

uint64_t
scene_draw_job(const struct scene *scene)
{
   const struct scene_draw *draw = &scene->draw;
   struct MALI_DRAW fields = draw->fields;
   fields.shader = environment(scene, STAGE_FRAGMENT);
   fields.depth_stencil = gpu_alloc(pan_size(DEPTH_STENCIL));
   fields.blend = gpu_alloc(pan_size(BLEND));
   GPU_PACK(fields.depth_stencil, DEPTH_STENCIL, &draw->depth_stencil);
   GPU_PACK(fields.blend, BLEND, &draw->blend);

   const struct MALI_SHADER_ENVIRONMENT position = environment(scene, STAGE_POSITION);
   const struct MALI_SHADER_ENVIRONMENT varying = environment(scene, STAGE_VARYING);
   const struct MALI_SCISSOR scissor = {0, 0, UINT16_MAX, UINT16_MAX};
   const struct MALI_COUNT instances = {draw->instances};
   const struct MALI_TILER_POINTER tiler = {scene->framebuffer.tiler};
   const struct MALI_PRIMITIVE_SIZE size = {.constant = 1};

   const uint64_t job = scene_job(MALI_JOB_TYPE_MALLOC_VERTEX);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, PRIMITIVE, &draw->primitive);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, INSTANCE_COUNT, &instances);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, ALLOCATION, &draw->allocation);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, TILER, &tiler);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, SCISSOR, &scissor);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, PRIMITIVE_SIZE, &size);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, INDICES, &draw->indices);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, DRAW, &fields);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, POSITION, &position);
   GPU_PACK_SECTION(job, MALLOC_VERTEX_JOB, VARYING, &varying);
   return job;
}

uint64_t
scene_fragment_job(const struct scene *scene)
{
   const uint64_t extension = scene->tag.pointer + pan_size(FRAMEBUFFER);
   GPU_PACK(scene->tag.pointer, FRAMEBUFFER_PARAMETERS, &scene->framebuffer);
   GPU_PACK(extension, ZS_CRC_EXTENSION, &scene->extension);
   GPU_PACK(extension + pan_size(ZS_CRC_EXTENSION), RENDER_TARGET, &scene->target);

   struct mali_framebuffer_pointer_packed pointer;
   struct MALI_FRAGMENT_JOB_PAYLOAD payload = scene->fragment;
   MALI_FRAMEBUFFER_POINTER_pack(&pointer, &scene->tag);
   memcpy(&payload.framebuffer, &pointer, sizeof(pointer));

   const uint64_t job = scene_job(MALI_JOB_TYPE_FRAGMENT);
   GPU_PACK_SECTION(job, FRAGMENT_JOB, PAYLOAD, &payload);
   return job;
}

void
scene_reset_tiler(const struct scene *scene)
{
   GPU_PACK(scene->framebuffer.tiler, TILER_CONTEXT, &scene->tiler);
   GPU_PACK(scene->tiler.heap, TILER_HEAP, &scene->heap);
}

void
scene_link(uint64_t first, uint64_t second)
{
   uint32_t index;
   EDIT_HEADER(first, header.next = second, index = header.index);
   EDIT_HEADER(second, header.index = index + 1);
}

void
scene_clear_status(uint64_t job)
{
   EDIT_HEADER(job, header.exception_status = header.first_incomplete_task = 0,
               header.fault_pointer = 0);
}

void
scene_check_triangle(const struct scene *scene, uint32_t inside, uint32_t outside)
{
   for (unsigned p = 0; p < SCENE_SIDE * SCENE_SIDE; p++) {
      const unsigned x = p % SCENE_SIDE, y = p / SCENE_SIDE;
      CHECK_EQ(scene_pixel(scene, x, y), x + y < SCENE_SIDE - 1 ? inside : outside);
   }
}

const struct model_outcome *
scene_compute(const struct scene *scene)
{
   return gpu_run_chain(scene_compute_job(scene));
}

const struct model_outcome *
scene_render(const struct scene *scene)
{
   scene_reset_tiler(scene);
   const struct model_outcome *outcome = gpu_run_chain(scene_draw_job(scene));
   return outcome->status == MODEL_STATUS_DONE ? gpu_run_chain(scene_fragment_job(scene)) : outcome;
}
