/* SPDX-License-Identifier: MIT */

/* Packing the scene as it stands into jobs. */

#include <string.h>

#include "src/tools/probe/scene.h"

#define DESCRIPTOR_B 32

#define PACK_AT(address, T, fields) \
   MALI_##T##_pack((MALI_##T##_PACKED_T *)probe_host(address), fields)

/* Packs a descriptor into new memory, and gives its address. */
#define PACK(T, fields)                                             \
   ({                                                               \
      const uint64_t packed_ = probe_allocate(pan_size(T)).address; \
      PACK_AT(packed_, T, fields);                                  \
      packed_;                                                      \
   })

#define PACK_SECTION(job, A, S, fields)                                                     \
   MALI_##A##_SECTION_##S##_pack(                                                           \
      (MALI_##A##_SECTION_##S##_PACKED_TYPE *)probe_host((job) + pan_section_offset(A, S)), \
      fields)

static uint64_t
pack_planes(const struct probe_scene *scene, uint64_t pointer)
{
   const struct MALI_TEXTURE *texture = &scene->texture;
   const unsigned faces = texture->dimension == MALI_TEXTURE_DIMENSION_CUBE ? 6 : 1;
   const unsigned count = texture->array_size * faces * texture->levels;
   const uint64_t planes = probe_allocate(count * DESCRIPTOR_B).address;

   for (unsigned i = 0; i < count; i++) {
      struct MALI_PLANE plane = scene->plane;
      plane.pointer =
         pointer + i % texture->levels * plane.size + i / texture->levels * PROBE_ROW_B;
      PACK_AT(planes + i * DESCRIPTOR_B, PLANE, &plane);
   }
   return planes;
}

static uint64_t
pack_tables(const struct probe_scene *scene)
{
   const uint64_t tables = probe_allocate(PROBE_TABLES * pan_size(RESOURCE)).address;
   uint64_t entries[PROBE_TABLES];
   for (unsigned t = 0; t < PROBE_TABLES; t++) {
      entries[t] = probe_allocate((PROBE_ENTRY_BEYOND + 1) * DESCRIPTOR_B).address;
      PACK_AT(tables + t * pan_size(RESOURCE), RESOURCE,
              (&(struct MALI_RESOURCE){MALI_RESOURCE_header, .address = entries[t],
                                       .size = PROBE_ENTRY_BEYOND * DESCRIPTOR_B}));
   }

   for (unsigned entry = 0; entry <= PROBE_ENTRY_BEYOND; entry++) {
      if (entry == PROBE_ENTRY_NULL)
         continue;

      const bool is_other = entry == PROBE_ENTRY_OTHER;
      struct MALI_BUFFER buffer = scene->buffer;
      if (is_other) {
         buffer.address = probe_upload(scene->vertices, sizeof(scene->vertices));
         buffer.size = sizeof(scene->vertices);
      }
      struct MALI_TEXTURE texture = scene->texture;
      texture.surfaces = pack_planes(scene, scene->plane.pointer + (is_other ? PROBE_ROW_B : 0));

      PACK_AT(entries[PROBE_BUFFERS] + entry * DESCRIPTOR_B, BUFFER, &buffer);
      PACK_AT(entries[PROBE_TEXTURES] + entry * DESCRIPTOR_B, TEXTURE, &texture);
      PACK_AT(entries[PROBE_SAMPLERS] + entry * DESCRIPTOR_B, SAMPLER, &scene->sampler);
   }

   PACK_AT(entries[PROBE_ATTRIBUTES], ATTRIBUTE, &scene->position);
   PACK_AT(entries[PROBE_ATTRIBUTES] + DESCRIPTOR_B, ATTRIBUTE, &scene->attribute);
   PACK_AT(entries[PROBE_ATTRIBUTES] + 2 * DESCRIPTOR_B, ATTRIBUTE, &scene->varying);
   return tables | PROBE_TABLES;
}

/* All but the shader, which each stage adds. */
static struct MALI_SHADER_ENVIRONMENT
pack_environment(const struct probe_scene *scene)
{
   struct probe_uniforms uniforms = scene->uniforms;
   uniforms.operands = probe_upload(scene->operands, sizeof(scene->operands));

   /* Only compute jobs have workgroup storage. */
   const struct MALI_LOCAL_STORAGE none = {MALI_LOCAL_STORAGE_header};
   return (struct MALI_SHADER_ENVIRONMENT){
      .fau = probe_upload(&uniforms, sizeof(uniforms)),
      .fau_count = sizeof(uniforms) / sizeof(uint64_t),
      .resources = pack_tables(scene),
      .thread_storage =
         PACK(LOCAL_STORAGE, scene->stage == PROBE_COMPUTE ? &scene->storage : &none),
   };
}

static uint64_t
pack_shader(const struct probe_scene *scene, enum probe_stage stage)
{
   if (!scene->code[stage])
      return 0;

   struct MALI_SHADER_PROGRAM program = scene->shaders[stage];
   program.binary = probe_upload_code(scene->code[stage]);
   return PACK(SHADER_PROGRAM, &program);
}

uint64_t
probe_job(struct probe_scene *scene, enum mali_job_type type)
{
   const uint64_t job = probe_allocate(pan_size(MALLOC_VERTEX_JOB)).address;
   scene->header.type = type;
   scene->header.index++;
   PACK_AT(job, JOB_HEADER, &scene->header);
   return job;
}

uint64_t
probe_write_job(struct probe_scene *scene, enum mali_write_value_type type, uint64_t address,
                uint64_t value)
{
   const uint64_t job = probe_job(scene, MALI_JOB_TYPE_WRITE_VALUE);
   PACK_SECTION(job, WRITE_VALUE_JOB, PAYLOAD,
                (&(struct MALI_WRITE_VALUE_JOB_PAYLOAD){address, type, value}));
   return job;
}

uint64_t
probe_compute_job(struct probe_scene *scene)
{
   scene->dispatch.compute = pack_environment(scene);
   scene->dispatch.compute.shader = pack_shader(scene, PROBE_COMPUTE);

   const uint64_t job = probe_job(scene, MALI_JOB_TYPE_COMPUTE);
   PACK_SECTION(job, COMPUTE_JOB, PAYLOAD, &scene->dispatch);
   return job;
}

static struct MALI_DRAW
complete_draw(const struct probe_scene *scene)
{
   struct MALI_DRAW draw = scene->draw;
   draw.shader = pack_environment(scene);
   draw.shader.shader = pack_shader(scene, PROBE_FRAGMENT);
   draw.depth_stencil = PACK(DEPTH_STENCIL, &scene->depth_stencil);
   draw.blend = PACK(BLEND, &scene->blend);
   return draw;
}

static void
pack_vertex_stages(const struct probe_scene *scene, uint64_t job,
                   struct MALI_SHADER_ENVIRONMENT environment)
{
   const uint32_t varyings_B = scene->primitive.secondary_shader ? PROBE_VARYINGS_B : 0;
   PACK_SECTION(job, MALLOC_VERTEX_JOB, ALLOCATION,
                (&(struct MALI_ALLOCATION){sizeof(struct probe_vertex) + varyings_B, varyings_B}));

   environment.attribute_offset = scene->attribute_offset;
   environment.shader = pack_shader(scene, PROBE_POSITION);
   PACK_SECTION(job, MALLOC_VERTEX_JOB, POSITION, &environment);
   environment.shader = pack_shader(scene, PROBE_VARYING);
   PACK_SECTION(job, MALLOC_VERTEX_JOB, VARYING, &environment);
}

uint64_t
probe_draw_job(struct probe_scene *scene, enum mali_job_type type)
{
   const uint64_t job = probe_job(scene, type);
   const struct MALI_DRAW draw = complete_draw(scene);
   const struct MALI_SCISSOR scissor = {0, 0, scene->framebuffer.width - 1,
                                        scene->framebuffer.height - 1};

   /* A Malloc Vertex job starts with the sections of a Tiler job. */
   PACK_SECTION(job, TILER_JOB, PRIMITIVE, &scene->primitive);
   PACK_SECTION(job, TILER_JOB, INSTANCE_COUNT, &(struct MALI_COUNT){scene->instances});
   PACK_SECTION(job, TILER_JOB, TILER, &(struct MALI_TILER_POINTER){scene->framebuffer.tiler});
   PACK_SECTION(job, TILER_JOB, SCISSOR, &scissor);
   PACK_SECTION(job, TILER_JOB, PRIMITIVE_SIZE, &(struct MALI_PRIMITIVE_SIZE){.constant = 1});
   PACK_SECTION(job, TILER_JOB, DRAW, &draw);
   if (type == MALI_JOB_TYPE_TILER) {
      PACK_SECTION(job, TILER_JOB, VERTEX_COUNT,
                   &(struct MALI_COUNT){scene->primitive.index_count});
   } else {
      pack_vertex_stages(scene, job, draw.shader);
   }
   return job;
}

uint64_t
probe_fragment_job(struct probe_scene *scene)
{
   const bool has_extension = scene->framebuffer.has_zs_crc_extension;
   const uint32_t target_B =
      pan_size(FRAMEBUFFER) + (has_extension ? pan_size(ZS_CRC_EXTENSION) : 0);
   const uint64_t framebuffer = probe_allocate(target_B + pan_size(RENDER_TARGET)).address;
   PACK_AT(framebuffer, FRAMEBUFFER_PARAMETERS, &scene->framebuffer);
   if (has_extension)
      PACK_AT(framebuffer + pan_size(FRAMEBUFFER), ZS_CRC_EXTENSION, &scene->extension);
   PACK_AT(framebuffer + target_B, RENDER_TARGET, &scene->target);

   struct mali_framebuffer_pointer_packed tagged;
   pan_pack(&tagged, FRAMEBUFFER_POINTER, fields)
   {
      fields.zs_crc_extension_present = has_extension;
      fields.render_target_count = 1;
      fields.pointer = framebuffer;
   }
   memcpy(&scene->fragment.framebuffer, &tagged, sizeof(tagged));

   const uint64_t job = probe_job(scene, MALI_JOB_TYPE_FRAGMENT);
   PACK_SECTION(job, FRAGMENT_JOB, PAYLOAD, &scene->fragment);
   return job;
}

void
probe_new_heap(struct probe_scene *scene)
{
   const uint64_t base = scene->heap.address;
   const struct MALI_TILER_HEAP heap = {MALI_TILER_HEAP_header, .size = PROBE_HEAP_B, .base = base,
                                        .bottom = base, .top = base + PROBE_HEAP_B};
   scene->tiler.heap = PACK(TILER_HEAP, &heap);
}

void
probe_new_tiler_context(struct probe_scene *scene)
{
   scene->framebuffer.tiler = PACK(TILER_CONTEXT, &scene->tiler);
}

void
probe_use_draw_as_frame_shader(struct probe_scene *scene)
{
   struct MALI_DRAW draw = complete_draw(scene);
   draw.vertex_array.packet = false;

   scene->framebuffer.frame_shader_dcds = probe_allocate(3 * pan_size(DRAW)).address;
   for (unsigned i = 0; i < 3; i++)
      PACK_AT(scene->framebuffer.frame_shader_dcds + i * pan_size(DRAW), DRAW, &draw);
}
