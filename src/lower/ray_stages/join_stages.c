/* SPDX-License-Identifier: MIT */
/*
 * Makes one compute shader of a ray pipeline: see kernel.h. It runs before every other pass, which
 * then need not know the ray stages.
 */

#include "src/lower/ray_stages/kernel.h"

/* About what a traversal has, in NIR's instructions. */
#define TRAVERSAL_SIZE 600

/* A flat kernel may be twice as large as the loop, and then a few traversals larger still. */
#define FLAT_GROWTH    2
#define FLAT_ALLOWANCE (4 * TRAVERSAL_SIZE)

/* The sums over the shaders of a stage, and the largest frame. Doubles cannot overflow here. */
struct totals {
   double instructions, traces, calls;
   uint32_t frame_B;
};

static struct totals
add_up(const struct valk_ray_kernel *k, uint32_t stage_mask)
{
   struct totals totals = {0};
   for (uint32_t i = 0; i < k->pipeline->shader_count; i++) {
      const struct valk_ray_stage *stage = &k->stages[i];
      if (stage_mask & BITFIELD_BIT(stage->nir->info.stage)) {
         totals.instructions += stage->instructions;
         totals.traces += stage->traces;
         totals.calls += stage->calls;
         totals.frame_B = MAX2(totals.frame_B, stage->frame_B);
      }
   }
   return totals;
}

#define ONLY(stage) BITFIELD_BIT(MESA_SHADER_##stage)
#define LAST_STAGES (ONLY(CLOSEST_HIT) | ONLY(MISS))

static bool
can_be_flat(const struct valk_ray_kernel *k)
{
   const struct totals first = add_up(k, ONLY(RAYGEN)), last = add_up(k, LAST_STAGES);
   const struct totals callables = add_up(k, ONLY(CALLABLE));
   if (k->pipeline->keeps_calls || callables.calls + callables.traces > 0)
      return false;

   const double traversal =
      TRAVERSAL_SIZE + add_up(k, ONLY(ANY_HIT) | ONLY(INTERSECTION)).instructions;
   double trace = 0;
   for (uint32_t depth = 0; depth < k->pipeline->max_recursion; depth++)
      trace =
         traversal + last.instructions + last.calls * callables.instructions + last.traces * trace;

   const double flat =
      first.instructions + first.calls * callables.instructions + first.traces * trace;
   return flat <= FLAT_GROWTH * (add_up(k, ~0u).instructions + TRAVERSAL_SIZE) + FLAT_ALLOWANCE;
}

/* Vulkan, "Ray Tracing Pipeline Stack". It bounds the stack unless callables call callables. */
static uint32_t
default_stack_B(const struct valk_ray_kernel *k)
{
   const uint32_t depth = k->pipeline->max_recursion, last_B = add_up(k, LAST_STAGES).frame_B;
   const uint32_t search_B =
      add_up(k, ONLY(INTERSECTION)).frame_B + add_up(k, ONLY(ANY_HIT)).frame_B;
   const uint32_t traces_B = depth > 0 ? MAX2(last_B, search_B) + (depth - 1) * last_B : 0;
   return add_up(k, ONLY(RAYGEN)).frame_B + traces_B + 2 * add_up(k, ONLY(CALLABLE)).frame_B;
}

static void
add_choice(struct valk_ray_kernel *k, enum valk_choice_list list, uint64_t id, uint32_t index)
{
   assert((uint32_t)id != 0);
   util_dynarray_append(&k->choices[list], struct valk_choice, ((struct valk_choice){id, index}));
}

static void
list_choices(struct valk_ray_kernel *k)
{
   static const gl_shader_stage stages[] = {
      [VALK_RAY_GENERATION_SHADERS] = MESA_SHADER_RAYGEN,
      [VALK_CLOSEST_HIT_SHADERS] = MESA_SHADER_CLOSEST_HIT,
      [VALK_MISS_SHADERS] = MESA_SHADER_MISS,
      [VALK_CALLABLE_SHADERS] = MESA_SHADER_CALLABLE,
   };
   const struct valk_ray_pipeline *pipeline = k->pipeline;
   for (unsigned list = 0; list < VALK_CHOICE_LISTS; list++) {
      util_dynarray_init(&k->choices[list], k->mem_ctx);
      for (uint32_t i = 0; list < ARRAY_SIZE(stages) && i < pipeline->shader_count; i++) {
         if (pipeline->shaders[i].nir->info.stage == stages[list])
            add_choice(k, list, pipeline->shaders[i].id, i);
      }
   }

   for (uint32_t i = 0; i < pipeline->candidate_count; i++) {
      const struct valk_candidate_group *group = &pipeline->candidates[i];
      const bool is_procedural = group->intersection != VALK_NO_RAY_SHADER;
      add_choice(k, is_procedural ? VALK_AABB_GROUPS : VALK_TRIANGLE_GROUPS, group->id, i);
      k->has_any_hits |= group->any_hit != VALK_NO_RAY_SHADER;
   }
   for (unsigned list = 0; list < VALK_CHOICE_LISTS; list++)
      valk_sort_choices(&k->choices[list]);
}

/* A program has one mode for denormals and rounding, so what one shader asks for, all get. */
static void
take_over_settings(nir_shader *kernel, struct valk_ray_stage *stage)
{
   const nir_shader *nir = stage->nir;
   kernel->info.float_controls_execution_mode |= nir->info.float_controls_execution_mode;
   kernel->info.maximally_reconverges |= nir->info.maximally_reconverges;
   kernel->info.subgroup_size = MAX2(kernel->info.subgroup_size, nir->info.subgroup_size);
   if (nir->constant_data_size == 0)
      return;

   stage->constants_offset_B = align(kernel->constant_data_size, G57_MAX_ACCESS_B);
   const uint32_t size_B = stage->constants_offset_B + nir->constant_data_size;
   kernel->constant_data =
      rerzalloc_size(kernel, kernel->constant_data, kernel->constant_data_size, size_B);
   kernel->constant_data_size = size_B;
   memcpy((uint8_t *)kernel->constant_data + stage->constants_offset_B, nir->constant_data,
          nir->constant_data_size);
}

static void
prepare_stages(struct valk_ray_kernel *k, struct valk_lowering *state)
{
   k->stages = rzalloc_array(k->mem_ctx, struct valk_ray_stage, k->pipeline->shader_count);
   k->attribute_words = 2;
   for (uint32_t i = 0; i < k->pipeline->shader_count; i++) {
      struct valk_ray_stage *stage = &k->stages[i];
      *stage = valk_prepare_ray_stage(k->pipeline->shaders[i].nir, state);
      take_over_settings(k->b.shader, stage);
      k->attribute_words = MAX2(k->attribute_words, stage->attribute_words);
      k->has_data_on_stack |= stage->needs_data_on_stack;
   }
}

static void
lay_out_frames(struct valk_ray_kernel *k, bool is_flat)
{
   k->has_data_on_stack |= !is_flat;
   for (uint32_t i = 0; i < k->pipeline->shader_count; i++) {
      if (k->has_data_on_stack)
         valk_put_data_on_stack(&k->stages[i]);
      if (!is_flat)
         valk_split_ray_stage(&k->stages[i]);
      k->pipeline->shaders[i].frame_B = k->stages[i].frame_B;
   }
}

static nir_def *
find_launch_id(nir_builder *b)
{
   nir_def *bits = valk_launch_value(b, 3, tile_bits), *tile = nir_load_workgroup_id(b);
   tile = nir_iadd(b, tile, valk_launch_value(b, 3, first_tile));

   nir_def *rest = nir_channel(b, nir_load_local_invocation_id(b), 0), *id[3];
   for (unsigned axis = 0; axis < 3; axis++) {
      nir_def *shift = nir_channel(b, bits, axis), *above = nir_ushr(b, rest, shift);
      nir_def *start = nir_ishl(b, nir_isub(b, nir_channel(b, tile, axis), above), shift);
      id[axis] = nir_iadd(b, start, rest);
      rest = above;
   }
   return nir_vec(b, id, 3);
}

static void
build_body(struct valk_ray_kernel *k, bool is_flat)
{
   nir_builder *b = &k->b;
   k->launch_id = find_launch_id(b);
   nir_def *is_inside = nir_ult(b, k->launch_id, valk_launch_value(b, 3, size));
   nir_if *branch = nir_push_if(b, nir_ball(b, is_inside));

   struct valk_activation ray_generation = {.call.stack = nir_load_scratch_base_ptr(b, 1, 32)};
   ray_generation.record = valk_launch_value(b, 1, ray_generation_record);
   if (is_flat)
      valk_run_record(k, VALK_RAY_GENERATION_SHADERS, &ray_generation);
   else
      valk_build_loop(k, &ray_generation);
   nir_pop_if(b, branch);

   /* A shader's words have become the kernel's, which may be more or fewer. */
   nir_fixup_deref_modes(b->shader);
   nir_fixup_deref_types(b->shader);
   nir_index_ssa_defs(b->impl);
   nir_metadata_preserve(b->impl, nir_metadata_none);
   nir_remove_dead_derefs(b->shader);
   nir_remove_dead_variables(b->shader, VALK_CALL_DATA_MODES, NULL);
}

static void
build_kernel(struct valk_ray_kernel *k, struct valk_lowering *state)
{
   const bool is_flat = can_be_flat(k);
   lay_out_frames(k, is_flat);
   list_choices(k);
   build_body(k, is_flat);

   state->has_dynamic_stack = k->pipeline->has_dynamic_stack && add_up(k, ONLY(CALLABLE)).calls > 0;
   state->stack_B = is_flat ? k->flat_stack_B : state->has_dynamic_stack ? 0 : default_stack_B(k);
   state->has_stack = true;
}

bool
valk_join_ray_stages(nir_shader *nir, struct valk_lowering *state)
{
   if (!gl_shader_stage_is_rt(nir->info.stage))
      return false;

   struct valk_ray_kernel k = {
      .b = nir_builder_init_simple_shader(MESA_SHADER_COMPUTE, nir->options, "ray pipeline"),
      .mem_ctx = ralloc_context(NULL),
   };
   k.pipeline = state->ray_pipeline ?: valk_surround_ray_stage(nir, k.mem_ctx);
   k.b.shader->info.workgroup_size[0] = 1 << VALK_LAUNCH_TILE_BITS;
   k.b.shader->info.workgroup_size[1] = k.b.shader->info.workgroup_size[2] = 1;
   util_dynarray_init(&k.resources, k.mem_ctx);

   prepare_stages(&k, state);
   if (state->status == VALK_OK)
      build_kernel(&k, state);
   nir_shader_replace(nir, k.b.shader);
   ralloc_free(k.mem_ctx);
   return true;
}
