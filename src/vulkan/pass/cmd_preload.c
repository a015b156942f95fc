/* SPDX-License-Identifier: MIT */
/* The Draw descriptors of a batch's two loads. Their settings are those of Panfrost's. */

#include "src/vulkan/draw/blend.h"
#include "src/vulkan/meta/meta.h"
#include "src/vulkan/pass/cmd_rendering.h"
#include "src/vulkan/pass/preload_shader.h"
#include "src/vulkan/resource/image.h"
#include "src/vulkan/resource/sampler.h"
#include "src/vulkan/resource/view.h"

enum preload_shader {
   COLOURS,
   DEPTH_STENCIL,
   AFTER_FRAME,
   PRELOAD_SHADER_COUNT
};

struct preload {
   struct valk_cmd_buffer *cmd;
   const struct valk_load *loads;
   const struct pan_fb_info *framebuffer;
   uint32_t layer;
   const struct valk_tile_copy *copy;
};

static enum valk_load_type
load_type_of(const struct pan_image_view *view, unsigned load)
{
   if (load >= VALK_MAX_RENDER_TARGETS)
      return load == VALK_LOAD_DEPTH ? VALK_LOAD_FLOAT : VALK_LOAD_UINT;
   return util_format_is_pure_uint(view->format)   ? VALK_LOAD_UINT
          : util_format_is_pure_sint(view->format) ? VALK_LOAD_INT
                                                   : VALK_LOAD_FLOAT;
}

void
valk_cmd_pack_layers(struct valk_cmd_buffer *cmd, const struct pan_image_view *view, uint32_t layer,
                     uint32_t count, struct mali_texture_packed *out)
{
   struct pan_image image;
   const struct pan_image_view isolated = valk_isolate_layers(view, layer, count, &image);
   const struct valk_block planes =
      valk_cmd_alloc(cmd, GENX(panfrost_estimate_texture_payload_size)(&isolated));
   if (planes.map != NULL)
      valk_pack_texture(&isolated, planes, out);
}

uint32_t
valk_cmd_upload_textures(struct valk_cmd_buffer *cmd, const struct mali_texture_packed *textures,
                         uint32_t count)
{
   struct mali_sampler_packed sampler;
   valk_pack_fetch_sampler(&sampler);
   const struct valk_block tables[] = {
      [VALK_DRIVER_TABLE] = valk_cmd_upload(cmd, &sampler, sizeof(sampler)),
      [VALK_SET_TABLE(0)] = valk_cmd_upload(cmd, textures, count * sizeof(textures[0])),
   };
   struct mali_resource_packed resources[VALK_TABLE_GROUP] = {0};
   for (unsigned table = 0; table < ARRAY_SIZE(tables); table++) {
      pan_pack(&resources[table], RESOURCE, cfg)
      {
         cfg.address = tables[table].address;
         cfg.size = tables[table].size_B;
      }
   }
   return valk_cmd_upload(cmd, resources, sizeof(resources)).address | VALK_TABLE_GROUP;
}

static bool
loads_samples(const struct preload *preload, unsigned first_load, unsigned end)
{
   for (unsigned load = first_load; load < end; load++) {
      if (preload->loads[load].view != NULL && preload->loads[load].view->nr_samples > 1)
         return true;
   }
   return false;
}

static uint64_t
upload_uniforms(const struct preload *preload, const struct valk_program *program)
{
   const struct valk_uniform_map *map = &program->binary->info.uniforms;
   if (map->count == 0)
      return 0;

   const struct pan_fb_info *framebuffer = preload->framebuffer;
   union {
      struct valk_preload_arguments arguments;
      uint8_t bytes[VALK_MAX_PUSH_CONSTANTS_B];
   } pushed = {.arguments = {{framebuffer->extent.minx, framebuffer->extent.miny},
                             {framebuffer->extent.maxx, framebuffer->extent.maxy}}};
   for (unsigned load = 0; load < VALK_LOAD_COUNT; load++) {
      const uint32_t *inside = preload->loads[load].inside;
      for (unsigned c = 0; inside != NULL && c < valk_load_components(load); c++)
         pushed.arguments.inside[load][c] = inside[c];
   }
   pushed.arguments.inside[VALK_LOAD_STENCIL][0] &= UINT8_MAX;
   if (preload->copy != NULL) {
      pushed.arguments.copy = preload->copy->arguments;
      pushed.arguments.copy.address += preload->layer * preload->copy->layer_stride_B;
   }

   const struct valk_block fau =
      valk_cmd_alloc(preload->cmd, align(map->count, 2) * sizeof(uint32_t));
   if (fau.map != NULL)
      valk_write_uniforms(&program->fau_writer, &(struct valk_uniform_values){pushed.bytes},
                          fau.map);
   return fau.address;
}

/* Returns how many textures there now are. */
static uint32_t
add_copy(const struct preload *preload, struct valk_preload_shader_key *key,
         struct mali_texture_packed *textures)
{
   const struct valk_tile_copy *copy = preload->copy;
   key->skips_area[0] = true;
   key->copied_element_B = copy->element_B;
   key->copies_texture = copy->texture != NULL;
   key->merges = copy->merges;
   if (copy->texture != NULL)
      valk_cmd_pack_layers(preload->cmd, copy->texture, preload->layer, 1,
                           &textures[VALK_COPIED_TEXTURE_SLOT]);
   return VALK_COPIED_TEXTURE_SLOT + 1;
}

static struct MALI_SHADER_ENVIRONMENT
upload_environment(const struct preload *preload, unsigned first_load, unsigned end)
{
   struct valk_cmd_buffer *cmd = preload->cmd;
   struct valk_preload_shader_key key = {.is_multisampled =
                                            loads_samples(preload, first_load, end)};
   struct mali_texture_packed textures[VALK_LOAD_COUNT] = {0};
   for (unsigned load = first_load; load < end; load++) {
      const struct pan_image_view *view = preload->loads[load].view;
      if (view != NULL) {
         key.types[load] = load_type_of(view, load);
         key.has_one_sample[load] = view->nr_samples == 1;
         key.skips_area[load] = preload->loads[load].inside != NULL;
         valk_cmd_pack_layers(cmd, view, preload->layer, 1, &textures[load]);
      }
   }
   const uint32_t texture_count = preload->copy != NULL ? add_copy(preload, &key, textures) : end;

   const struct valk_program *program = valk_get_preload_shader(cmd, &key);
   if (program == NULL)
      return (struct MALI_SHADER_ENVIRONMENT){0};
   assert(program->words.piloted == NULL && program->binary->info.code.scratch_B == 0);

   struct mali_local_storage_packed storage;
   GENX(pan_emit_tls)(&(struct pan_tls_info){0}, &storage);
   return (struct MALI_SHADER_ENVIRONMENT){
      .shader = program->descriptor_address,
      .resources = valk_cmd_upload_textures(cmd, textures, texture_count),
      .thread_storage = valk_cmd_upload(cmd, &storage, sizeof(storage)).address,
      .fau = upload_uniforms(preload, program),
      .fau_count = DIV_ROUND_UP(program->words.count, 2),
   };
}

static uint64_t
upload_depth_stencil(struct valk_cmd_buffer *cmd, bool writes_depth, bool writes_stencil)
{
   struct mali_depth_stencil_packed descriptor;
   pan_pack(&descriptor, DEPTH_STENCIL, cfg)
   {
      cfg.depth_cull_enable = false;
      cfg.depth_function = MALI_FUNC_ALWAYS;
      cfg.depth_write_enable = writes_depth;
      if (writes_depth)
         cfg.depth_source = MALI_DEPTH_SOURCE_SHADER;

      cfg.stencil_test_enable = cfg.stencil_from_shader = writes_stencil;
      cfg.front_compare_function = cfg.back_compare_function = MALI_FUNC_ALWAYS;
      cfg.front_depth_pass = cfg.back_depth_pass = MALI_STENCIL_OP_REPLACE;
      cfg.front_write_mask = cfg.back_write_mask = UINT8_MAX;
   }
   return valk_cmd_upload(cmd, &descriptor, sizeof(descriptor)).address;
}

/* A loaded tile stays clean, so it is not written back unless something is drawn in it. */
static void
set_common_fields(struct MALI_DRAW *draw, const struct preload *preload, enum mali_pixel_kill tests)
{
   draw->zs_update_operation = draw->pixel_kill_operation = tests;
   draw->allow_forward_pixel_to_be_killed = true;
   draw->clean_fragment_write = true;
   draw->sample_mask = UINT16_MAX;
   draw->multisample_enable = preload->framebuffer->nr_samples > 1;
   draw->maximum_z = 1;
}

static void
pack_colours(const struct preload *preload, uint32_t mask, struct mali_draw_packed *out)
{
   const uint32_t count = util_last_bit(mask);
   struct mali_blend_packed blends[VALK_MAX_RENDER_TARGETS];
   for (uint32_t i = 0; i < count; i++) {
      if (preload->loads[i].view != NULL)
         valk_pack_opaque_blend(&blends[i], i, preload->loads[i].view->format);
      else
         valk_pack_no_blend(&blends[i]);
   }

   pan_pack(out, DRAW, cfg)
   {
      set_common_fields(&cfg, preload, MALI_PIXEL_KILL_FORCE_EARLY);
      cfg.evaluate_per_sample = loads_samples(preload, 0, count);
      cfg.allow_forward_pixel_to_kill = true;
      cfg.render_target_mask = mask;
      cfg.blend = valk_cmd_upload(preload->cmd, blends, count * sizeof(blends[0])).address;
      cfg.blend_count = count;
      cfg.depth_stencil = upload_depth_stencil(preload->cmd, false, false);
      cfg.shader = upload_environment(preload, 0, count);
   }
}

static void
pack_depth_stencil(const struct preload *preload, struct mali_draw_packed *out)
{
   pan_pack(out, DRAW, cfg)
   {
      set_common_fields(&cfg, preload, MALI_PIXEL_KILL_FORCE_LATE);
      cfg.evaluate_per_sample = loads_samples(preload, VALK_LOAD_DEPTH, VALK_LOAD_COUNT);
      cfg.depth_stencil =
         upload_depth_stencil(preload->cmd, preload->loads[VALK_LOAD_DEPTH].view != NULL,
                              preload->loads[VALK_LOAD_STENCIL].view != NULL);
      cfg.shader = upload_environment(preload, VALK_LOAD_DEPTH, VALK_LOAD_COUNT);
   }
}

/*
 * Mesa has the clean tiles of whatever is cleared written back. Then even a tile that no primitive
 * touches must be loaded, and for every attachment: by erratum TSIX-2033, such writes to one break
 * the mode INTERSECT for all (pan_fix_frame_shader_mode in Mesa 26).
 */
static bool
writes_clean_tiles(const struct pan_fb_info *framebuffer)
{
   bool writes = framebuffer->zs.clear.z || framebuffer->zs.clear.s;
   for (uint32_t i = 0; i < framebuffer->rt_count; i++)
      writes |= framebuffer->rts[i].clear;
   return writes;
}

void
valk_cmd_preload(struct valk_cmd_buffer *cmd, const struct valk_loads *loads, uint32_t layer,
                 struct pan_fb_info *framebuffer)
{
   const struct preload preload = {cmd, loads->planes, framebuffer, layer, loads->copy};
   const bool loads_depth_stencil =
      loads->planes[VALK_LOAD_DEPTH].view != NULL || loads->planes[VALK_LOAD_STENCIL].view != NULL;
   uint32_t colour_mask = 0;
   for (uint32_t i = 0; i < VALK_MAX_RENDER_TARGETS; i++)
      colour_mask |= loads->planes[i].view != NULL ? BITFIELD_BIT(i) : 0;

   struct mali_draw_packed draws[PRELOAD_SHADER_COUNT] = {0};
   unsigned *modes = framebuffer->bifrost.pre_post.modes;
   if (colour_mask != 0) {
      pack_colours(&preload, colour_mask, &draws[COLOURS]);
      modes[COLOURS] = writes_clean_tiles(framebuffer) ? MALI_PRE_POST_FRAME_SHADER_MODE_ALWAYS
                                                       : MALI_PRE_POST_FRAME_SHADER_MODE_INTERSECT;
   }
   if (loads_depth_stencil) {
      pack_depth_stencil(&preload, &draws[DEPTH_STENCIL]);
      modes[DEPTH_STENCIL] = MALI_PRE_POST_FRAME_SHADER_MODE_EARLY_ZS_ALWAYS;
   }
   if (colour_mask != 0 || loads_depth_stencil)
      framebuffer->bifrost.pre_post.dcds.gpu = valk_cmd_upload(cmd, draws, sizeof(draws)).address;
}
