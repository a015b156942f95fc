/* SPDX-License-Identifier: MIT */
/*
 * A ray stage has no machine code but in a kernel. So one that is compiled alone, as by valkc, gets
 * the least that keeps all of it alive: a caller whose operands cannot be foreseen, and a
 * closest-hit shader that gives its rays a result.
 */

#include "src/lower/ray_stages/stage.h"

#define MOST_SHADERS 3

static nir_builder
add_shader(struct valk_ray_pipeline *pipeline, gl_shader_stage stage, const nir_shader *like)
{
   const nir_builder b = nir_builder_init_simple_shader(stage, like->options, "stand-in");
   ralloc_steal(pipeline, b.shader);
   pipeline->shaders[pipeline->shader_count] =
      (struct valk_ray_shader){b.shader, pipeline->shader_count + 1};
   pipeline->shader_count++;
   return b;
}

static void
build_caller(nir_builder b, bool traces)
{
   nir_def *record = nir_load_shader_record_ptr(&b), *words[14];
   record = nir_iadd(&b, record, nir_u2u64(&b, nir_channel(&b, nir_load_ray_launch_id(&b), 0)));
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++)
      words[i] = nir_build_load_global(&b, 1, 32, nir_iadd_imm(&b, record, i * sizeof(uint32_t)));

   nir_variable *data = nir_local_variable_create(b.impl, glsl_uint_type(), "data");
   nir_def *deref = &nir_build_deref_var(&b, data)->def;
   if (!traces) {
      nir_execute_callable(&b, words[0], deref);
      return;
   }

   nir_def *structure = nir_u2u64(&b, words[0]), *origin = nir_vec(&b, &words[6], 3);
   nir_trace_ray(&b, structure, words[1], words[2], words[3], words[4], words[5], origin, words[9],
                 nir_vec(&b, &words[10], 3), words[13], deref);
}

static void
build_closest_hit(nir_builder b)
{
   nir_variable *payload =
      nir_variable_create(b.shader, nir_var_shader_call_data, glsl_vec_type(3), "payload");
   nir_variable *attributes =
      nir_variable_create(b.shader, nir_var_ray_hit_attrib, glsl_vec_type(2), "attributes");
   nir_def *result = nir_pad_vector(&b, nir_load_var(&b, attributes), 3);
   nir_store_var(&b, payload, nir_vector_insert_imm(&b, result, nir_load_ray_t_max(&b), 2), 0x7);
}

struct valk_ray_pipeline *
valk_surround_ray_stage(const nir_shader *nir, void *mem_ctx)
{
   const gl_shader_stage stage = nir->info.stage;
   struct valk_ray_pipeline *pipeline = ralloc(mem_ctx, struct valk_ray_pipeline);
   struct valk_candidate_group *group = ralloc(pipeline, struct valk_candidate_group);
   *group = (struct valk_candidate_group){
      .id = 1,
      .intersection = stage == MESA_SHADER_INTERSECTION ? 0 : VALK_NO_RAY_SHADER,
      .any_hit = stage == MESA_SHADER_ANY_HIT ? 0 : VALK_NO_RAY_SHADER,
   };
   *pipeline = (struct valk_ray_pipeline){
      .shaders = ralloc_array(pipeline, struct valk_ray_shader, MOST_SHADERS),
      .shader_count = 1,
      .candidates = group,
      .candidate_count = stage == MESA_SHADER_INTERSECTION || stage == MESA_SHADER_ANY_HIT,
      .max_recursion = 1,
      .keeps_calls = true,
   };
   pipeline->shaders[0] = (struct valk_ray_shader){nir_shader_clone(pipeline, nir), 1};

   if (stage != MESA_SHADER_RAYGEN)
      build_caller(add_shader(pipeline, MESA_SHADER_RAYGEN, nir), stage != MESA_SHADER_CALLABLE);
   if (stage != MESA_SHADER_CLOSEST_HIT)
      build_closest_hit(add_shader(pipeline, MESA_SHADER_CLOSEST_HIT, nir));
   return pipeline;
}
