/* SPDX-License-Identifier: MIT */
/*
 * Blends, masks and applies the logic operation in the shader, for the targets where the blender
 * cannot. A load of the tile is a load_output whose base is the target's conversion.
 *
 * LD_TILE reads one sample. So a shader that runs once for a pixel of several blends each in turn,
 * and writes it with ST_TILE: a store_output with such a base. The offset of both is the sample.
 */

#include "compiler/nir/nir_format_convert.h"
#include "compiler/nir/nir_lower_blend.h"
#include "src/lower/stages/advanced_blend.h"
#include "src/lower/stages/io.h"

/* NIR takes the channels of a format in the order of memory to be red, green, blue and alpha. */
static enum pipe_format
with_alpha_last(enum pipe_format format)
{
   switch (format) {
   case PIPE_FORMAT_A1B5G5R5_UNORM:
   case PIPE_FORMAT_A1R5G5B5_UNORM:
      return PIPE_FORMAT_R5G5B5A1_UNORM;
   case PIPE_FORMAT_A8_UNORM:
      return PIPE_FORMAT_R8G8B8A8_UNORM;
   default:
      return format;
   }
}

static nir_lower_blend_channel
describe_channel(struct valk_blend_channel channel)
{
   return (nir_lower_blend_channel){channel.function, channel.source, channel.destination};
}

/* Vulkan 1.4, "Blending": a source is clamped to what a fixed-point format can hold. */
static nir_def *
clamp_source(nir_builder *b, nir_def *colour, enum pipe_format format)
{
   return util_format_is_unorm(format)   ? nir_fsat(b, colour)
          : util_format_is_snorm(format) ? nir_fsat_signed(b, colour)
                                         : colour;
}

struct blending {
   const struct valk_fragment_key *key;
   bool visits_samples;

   /* How many of each target's stores a walk has passed, which is the sample that comes next. */
   uint8_t stores[VALK_MAX_RENDER_TARGETS];
};

static bool
stores_first_source(const nir_intrinsic_instr *intr)
{
   return intr->intrinsic == nir_intrinsic_store_output &&
          valk_location(intr) >= FRAG_RESULT_DATA0 &&
          !nir_intrinsic_io_semantics(intr).dual_source_blend_index;
}

static bool
repeat_for_samples(nir_builder *b, nir_intrinsic_instr *store, void *data)
{
   const struct blending *blending = data;
   if (!stores_first_source(store) ||
       !blending->key->targets[valk_location(store) - FRAG_RESULT_DATA0].blends_in_shader)
      return false;

   for (unsigned sample = 1; sample < VALK_MAX_SAMPLES; sample++)
      nir_instr_insert_before(&store->instr, nir_instr_clone(b->shader, &store->instr));
   return true;
}

static nir_def *
load_destination(nir_builder *b, const nir_intrinsic_instr *store, enum pipe_format format,
                 unsigned sample)
{
   nir_def *colour =
      nir_load_output(b, 4, 32, nir_imm_int(b, (int)sample), .dest_type = nir_type_float32,
                      .io_semantics = nir_intrinsic_io_semantics(store));
   u_foreach_bit(c, 0xf & ~util_format_colormask(util_format_description(format)))
      colour = nir_vector_insert_imm(b, colour, nir_imm_float(b, c == 3), c);
   return colour;
}

/* NIR then has only the write mask left to apply. */
static bool
blend_advanced(nir_builder *b, nir_intrinsic_instr *store, void *data)
{
   struct blending *blending = data;
   if (!stores_first_source(store))
      return false;

   const unsigned index = valk_location(store) - FRAG_RESULT_DATA0;
   const struct valk_render_target_key *target = &blending->key->targets[index];
   if (target->advanced_mode == BLEND_NONE)
      return false;

   b->cursor = nir_before_instr(&store->instr);
   nir_def *source = clamp_source(b, store->src[0].ssa, target->format);
   nir_def *destination = load_destination(b, store, target->format, blending->stores[index]++);
   nir_def *result = valk_blend_advanced(b, target->advanced_mode, source, destination);
   nir_src_rewrite(&store->src[0], target->clamps_result ? nir_fsat(b, result) : result);
   return true;
}

static void
complete_colour(nir_builder *b, nir_intrinsic_instr *store, const struct valk_fragment_key *key,
                const struct valk_render_target_key *target)
{
   nir_def *colour = store->src[0].ssa;

   /* A logic operation leaves the right low bits, but the blender clamps what does not fit. */
   if (key->has_logic_op && util_format_is_pure_sint(target->format)) {
      unsigned bits[4];
      for (unsigned c = 0; c < 4; c++)
         bits[c] = util_format_description(target->format)->channel[c].size;
      colour = nir_format_sign_extend_ivec(b, colour, bits);
   }

   store->num_components = 4;
   nir_intrinsic_set_write_mask(store, 0xf);
   nir_src_rewrite(&store->src[0], nir_pad_vector_imm_int(b, colour, 0, 4));
}

/* NIR has put each of its loads just before its store, and all after those of blend_advanced(). */
static bool
finish_access(nir_builder *b, nir_intrinsic_instr *intr, void *data)
{
   struct blending *blending = data;
   const bool is_load = intr->intrinsic == nir_intrinsic_load_output;
   if ((!is_load && intr->intrinsic != nir_intrinsic_store_output) ||
       valk_location(intr) < FRAG_RESULT_DATA0)
      return false;

   const unsigned index = valk_location(intr) - FRAG_RESULT_DATA0;
   const struct valk_render_target_key *target = &blending->key->targets[index];
   if (!target->blends_in_shader)
      return false;

   b->cursor = nir_before_instr(&intr->instr);
   if (blending->stores[index] > 0)
      nir_src_rewrite(nir_get_io_offset_src(intr), nir_imm_int(b, blending->stores[index]));
   if (is_load || blending->visits_samples)
      nir_intrinsic_set_base(intr, (int)target->conversion);
   if (!is_load) {
      complete_colour(b, intr, blending->key, target);
      blending->stores[index]++;
   }
   return true;
}

bool
valk_lower_blending(nir_shader *nir, struct valk_lowering *state)
{
   if (nir->info.stage != MESA_SHADER_FRAGMENT)
      return false;

   const struct valk_fragment_key *key = &state->key->fragment;
   nir_lower_blend_options options = {
      .logicop_enable = key->has_logic_op,
      .logicop_func = key->logic_op,
   };
   for (unsigned i = 0; i < VALK_MAX_RENDER_TARGETS; i++) {
      const struct valk_render_target_key *target = &key->targets[i];
      if (target->blends_in_shader) {
         state->demands.linkage.blended_targets |= BITFIELD_BIT(i);
         options.format[i] = with_alpha_last(target->format);
         options.rt[i] = (nir_lower_blend_rt){describe_channel(target->colour),
                                              describe_channel(target->alpha), target->write_mask};
      }
   }

   const bool runs_per_sample = nir->info.fs.uses_sample_shading;
   struct blending blending = {key, key->is_multisampled && !runs_per_sample};
   if (blending.visits_samples)
      nir_shader_intrinsics_pass(nir, repeat_for_samples, nir_metadata_control_flow, &blending);

   nir_shader_intrinsics_pass(nir, blend_advanced, nir_metadata_control_flow,
                              &(struct blending){key});
   if (!nir_lower_blend(nir, &options))
      return false;

   /* NIR multiplies an undefined destination by zero, and may later make it a NaN. */
   NIR_PASS(_, nir, nir_lower_undef_to_zero);

   nir->info.fs.uses_sample_shading = runs_per_sample;
   nir_shader_intrinsics_pass(nir, finish_access, nir_metadata_control_flow, &blending);
   return true;
}
