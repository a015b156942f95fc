/* SPDX-License-Identifier: MIT */

/* The texture unit, samplers and storage images. */

#include <string.h>

#include "util/u_math.h"

#include "src/tools/probe/experiment.h"

/* Enough for a normalised byte that has passed through a half. */
#define AS_TEXELS PROBE_ROUGHLY(1e-3f)

#define FACE_SHIFT 29

static void
scale_coordinates(struct probe_scene *scene, unsigned axis, float scale, float offset)
{
   for (unsigned t = 0; t < PROBE_THREADS; t++)
      scene->operands[t][axis] = fui(uif(scene->operands[t][axis]) * scale + offset);
}

static void
on_image(struct probe_scene *scene)
{
   scene->uniforms.argument = scene->uniforms.texture_handle;
   scene->plane.pointer = scene->data.address;
   probe_try(scene);
}

/* Signed and unsigned registers hold all of its values. */
static void
on_integer_image(struct probe_scene *scene)
{
   scene->texture.format = MALI_RGBA8UI << 12;
   on_image(scene);
}

/* So that every lane is a pixel with operands of its own. */
static void
on_whole_frame(struct probe_scene *scene)
{
   probe_cover_frame(scene);
   probe_try(scene);
}

static void
on_levels(struct probe_scene *scene)
{
   probe_paint_levels(scene);
   on_whole_frame(scene);
}

static void
gradients(struct probe_scene *scene)
{
   if (strstr(scene->trial, ".1d")) {
      scene->texture.dimension = MALI_TEXTURE_DIMENSION_1D;
      scene->texture.height = 1;
   }
   scale_coordinates(scene, 0, 4, 0);
   on_levels(scene);
}

static void
lod_bias(struct probe_scene *scene)
{
   scene->sampler.lod_bias = 2;
   on_levels(scene);
}

static void
minimum_lod(struct probe_scene *scene)
{
   scene->texture.minimum_lod = 2;
   on_levels(scene);
}

static void
anisotropy(struct probe_scene *scene)
{
   scale_coordinates(scene, 0, 4, 0);
   scene->sampler.minify_nearest = scene->sampler.magnify_nearest = false;
   scene->sampler.lod_algorithm = MALI_LOD_ALGORITHM_ANISOTROPIC;
   scene->sampler.maximum_anisotropy = 4;
   on_levels(scene);
}

/* Each quad has its left pixels at the right edge of face +X, and the others just round it on -Z.
 */
static void
cube_edge(struct probe_scene *scene)
{
   for (unsigned t = 0; t < PROBE_THREADS; t++) {
      const uint32_t face = t % 2 ? 5 : 0;
      const float s = t % 2 ? 0.5f / PROBE_SIDE : 1 - 0.5f / PROBE_SIDE;
      scene->operands[t][0] = face << FACE_SHIFT | (fui(s) & BITFIELD_MASK(FACE_SHIFT));
   }
   scene->texture.dimension = MALI_TEXTURE_DIMENSION_CUBE;
   on_levels(scene);
}

/* Each coordinate is a thousandth of a texel short of the next texel. */
static void
truncation(struct probe_scene *scene)
{
   scale_coordinates(scene, 0, 1, 0.249f / PROBE_SIDE);
   scene->sampler.round_to_nearest_even = false;
   probe_try(scene);
}

static void
mirrored_border(struct probe_scene *scene)
{
   scene->texture.dimension = MALI_TEXTURE_DIMENSION_3D;
   scene->texture.width = scene->texture.height = scene->texture.depth = 4;
   for (unsigned axis = 0; axis < 3; axis++)
      scale_coordinates(scene, axis, 3, -1.5f);
   scene->sampler.wrap_mode_s = scene->sampler.wrap_mode_t = scene->sampler.wrap_mode_r =
      MALI_WRAP_MODE_MIRRORED_CLAMP_TO_BORDER;
   probe_try(scene);
}

static void
mirrored_offsets(struct probe_scene *scene)
{
   scene->texture.width = 4;
   scene->sampler.wrap_mode_s = MALI_WRAP_MODE_MIRRORED_REPEAT;
   for (unsigned t = 0; t < PROBE_THREADS; t++)
      scene->operands[t][2] = (uint8_t)(t / PROBE_SIDE - 8);
   probe_try(scene);
}

static void
srgb_override(struct probe_scene *scene)
{
   scene->texture.format |= 1 << 20;
   scene->sampler.srgb_override = true;
   probe_try(scene);
}

static void
narrow_texture(struct probe_scene *scene)
{
   scene->texture.width = 6;
   on_image(scene);
}

static void
clamped_fetch(struct probe_scene *scene)
{
   scene->sampler.clamp_integer_coordinates = true;
   narrow_texture(scene);
}

static void
unclamped_layers(struct probe_scene *scene)
{
   scene->texture.array_size = 2;
   scene->sampler.clamp_integer_array_indices = false;
   for (unsigned t = 0; t < PROBE_THREADS; t++)
      scene->operands[t][2] = t % 4;
   probe_try(scene);
}

static void
short_texel_buffer(struct probe_scene *scene)
{
   scene->texture.dimension = MALI_TEXTURE_DIMENSION_1D;
   scene->texture.height = 1;
   scene->texture.width /= 2;
   probe_name_trial(scene, "with alpha");
   probe_try(scene);

   scene->texture.format = MALI_RG16_UNORM << 12 | MALI_RGB_COMPONENT_ORDER_RGB1;
   probe_name_trial(scene, "without alpha");
   probe_try(scene);
}

/* Four slices of four rows fill the data. */
static void
multisampled_image(struct probe_scene *scene)
{
   scene->texture.sample_count = scene->texture.height = 4;
   scene->plane.slice_stride = 4 * PROBE_ROW_B;
   scene->dispatch.workgroup_count_x = 4;
   on_image(scene);
}

static void
null_sampler(struct probe_scene *scene)
{
   scene->uniforms.narrow_handles |= PROBE_ENTRY_NULL;
   probe_try(scene);
}

static void
null_texture(struct probe_scene *scene)
{
   scene->uniforms.narrow_handles |= PROBE_ENTRY_NULL << 16;
   probe_try(scene);
}

static void
texture_beyond_table(struct probe_scene *scene)
{
   scene->uniforms.narrow_handles |= PROBE_ENTRY_BEYOND << 16;
   probe_try(scene);
}

const struct probe_experiment probe_texture_experiments[] = {
   {"image-loads", PROBE_SAFE, "instr/*", &program_image_loads, on_image,
    .tolerance = {PROBE_F32, 0, 1e-6f}},
   {"integer-image-loads", PROBE_SAFE, "instr/*", &program_integer_image_loads, on_integer_image},
   {"image-stores", PROBE_SAFE, "instr/*", &program_image_stores, on_image, PROBE_COLOURS},
   {"integer-image-stores", PROBE_SAFE, "instr/*", &program_integer_image_stores, on_integer_image,
    PROBE_SMALL_INTEGERS},
   {"fetches", PROBE_SAFE, "instr/*", &program_fetches, on_whole_frame, PROBE_TEXELS, AS_TEXELS},
   {"gathers", PROBE_SAFE, "instr/*", &program_gathers, on_whole_frame, PROBE_COORDINATES,
    AS_TEXELS},
   {"integer-textures", PROBE_SAFE, "instr/*", &program_integer_textures, on_integer_image,
    PROBE_COORDINATES},
   {"gradients", PROBE_SAFE, "instr/*", &program_gradients, gradients, PROBE_COORDINATES,
    PROBE_ROUGHLY(0.02f)},
   {"lod-bias", PROBE_SAFE, "field/Sampler/LOD_bias", &program_sample_by_derivatives, lod_bias,
    PROBE_COORDINATES, AS_TEXELS},
   {"minimum-lod", PROBE_SAFE, "field/Texture/Minimum_LOD", &program_sample_by_derivatives,
    minimum_lod, PROBE_COORDINATES, AS_TEXELS},
   {"anisotropy", PROBE_SAFE, "field/Sampler/*niso*", &program_sample_by_derivatives, anisotropy,
    PROBE_COORDINATES, AS_TEXELS},
   {"anisotropic-taps", PROBE_SAFE, "texture/anisotropic", &program_sample_by_derivatives,
    anisotropy, PROBE_COORDINATES, AS_TEXELS},
   {"cube-edge", PROBE_SAFE, "texture/lod-across-cube-faces", &program_sample_cube, cube_edge,
    PROBE_COORDINATES, AS_TEXELS},
   {"truncation", PROBE_SAFE, "field/Sampler/Round_*", &program_sample, truncation,
    PROBE_COORDINATES, AS_TEXELS},
   {"mirrored-border", PROBE_SAFE, "field/Sampler/Wrap_*", &program_sample_volume, mirrored_border,
    PROBE_COORDINATES, AS_TEXELS},
   {"mirrored-offsets", PROBE_SAFE, "texture/mirrored-repeat-large-offset",
    &program_sample_with_offset, mirrored_offsets, PROBE_COORDINATES, AS_TEXELS},
   {"srgb-override", PROBE_SAFE, "field/Sampler/sRGB_*", &program_sample, srgb_override,
    PROBE_COORDINATES, AS_TEXELS},
   {"clamped-fetch", PROBE_SAFE, "field/Sampler/Clamp_*", &program_fetch, clamped_fetch,
    PROBE_TEXELS, AS_TEXELS},
   {"divergent-image-handle", PROBE_SAFE, "texture/divergent-handle", &program_load_image_by_lane,
    on_image, AS_TEXELS},
   {"multisampled-store", PROBE_SAFE, "texture/multisampled-store", &program_store_to_sample_2,
    multisampled_image, PROBE_COLOURS},
   {"unclamped-layers", PROBE_MAY_FAULT, "field/Sampler/Clamp_*", &program_fetch_from_layer,
    unclamped_layers, PROBE_TEXELS, AS_TEXELS},
   {"fetch-out-of-bounds", PROBE_MAY_FAULT, "texture/read-out-of-bounds", &program_fetch,
    narrow_texture, PROBE_TEXELS, AS_TEXELS},
   {"image-load-out-of-bounds", PROBE_MAY_FAULT, "texture/read-out-of-bounds", &program_load_image,
    narrow_texture, AS_TEXELS},
   {"image-store-out-of-bounds", PROBE_MAY_FAULT, "texture/address-out-of-bounds",
    &program_store_image, narrow_texture, PROBE_COLOURS},
   {"texel-buffer-out-of-bounds", PROBE_MAY_FAULT, "texture/texel-buffer-out-of-bounds",
    &program_fetch_from_buffer, short_texel_buffer, PROBE_TEXELS, AS_TEXELS},
   {"null-sampler", PROBE_MAY_FAULT, "texture/fetch-without-sampler", &program_fetch, null_sampler,
    PROBE_TEXELS},
   {"null-texture", PROBE_MAY_FAULT, "texture/null-descriptor", &program_sample, null_texture,
    PROBE_COORDINATES},
   {"texture-beyond-table", PROBE_MAY_FAULT, "texture/handle-outside-tables", &program_sample,
    texture_beyond_table, PROBE_COORDINATES},
   {0},
};
