/* SPDX-License-Identifier: MIT */
/*
 * OpTraceRayKHR: a traversal, with the any-hit and intersection shaders where it stops, and then a
 * closest-hit or a miss shader. See Vulkan's "Ray Traversal", and "Indexing Rules" for the tables.
 */

#include "compiler/spirv/spirv.h"
#include "src/lower/ray_stages/kernel.h"

#define FRONT_FACING_TRIANGLE 0xfe
#define BACK_FACING_TRIANGLE  0xff

/* The fields of valk_trace::selectors, as a first bit and a width. Vulkan ignores any more bits. */
#define TABLE_OFFSET 0, 4
#define TABLE_STRIDE 4, 4
#define CULL_MASK    8, 8
#define MISS_INDEX   16, 16

static nir_def *
to_field(nir_builder *b, nir_src value, unsigned first, unsigned width)
{
   return nir_ishl_imm(b, nir_iand_imm(b, value.ssa, BITFIELD_MASK(width)), first);
}

static nir_def *
selector(nir_builder *b, const struct valk_trace *trace, unsigned first, unsigned width)
{
   return nir_iand_imm(b, nir_ushr_imm(b, trace->selectors, first), BITFIELD_MASK(width));
}

struct valk_trace
valk_describe_trace(nir_builder *b, const nir_intrinsic_instr *intr)
{
   nir_def *selectors = to_field(b, intr->src[2], CULL_MASK);
   selectors = nir_ior(b, selectors, to_field(b, intr->src[3], TABLE_OFFSET));
   selectors = nir_ior(b, selectors, to_field(b, intr->src[4], TABLE_STRIDE));
   selectors = nir_ior(b, selectors, to_field(b, intr->src[5], MISS_INDEX));
   return (struct valk_trace){
      .structure = nir_u2u32(b, nir_channel(b, intr->src[0].ssa, 0)),
      .flags = intr->src[1].ssa,
      .selectors = selectors,
      .origin = intr->src[6].ssa,
      .t_min = intr->src[7].ssa,
      .direction = intr->src[8].ssa,
      .t_max = intr->src[9].ssa,
   };
}

static nir_def *
get(nir_builder *b, nir_variable *word)
{
   return nir_load_array_var_imm(b, word, 0);
}

static void
set(nir_builder *b, nir_variable *word, nir_def *value)
{
   nir_store_array_var_imm(b, word, 0, value, 1);
}

static void
copy_words(nir_builder *b, nir_variable *to, nir_variable *from)
{
   for (unsigned i = 0; i < glsl_get_length(to->type); i++)
      nir_store_array_var_imm(b, to, i, nir_load_array_var_imm(b, from, i), 1);
}

/* So that the words do not stay alive from the turn before of some loop. */
static void
forget_words(nir_builder *b, nir_variable *words)
{
   for (unsigned i = 0; i < glsl_get_length(words->type); i++)
      nir_store_array_var_imm(b, words, i, nir_undef(b, 1, 32), 1);
}

static bool
has_choices(const struct valk_ray_kernel *k, enum valk_choice_list list)
{
   return k->choices[list].size > 0;
}

/* With these the traversal does not stop where the pipeline has no shader to ask. */
static nir_def *
flags_for_traversal(struct valk_ray_kernel *k, nir_def *flags)
{
   nir_builder *b = &k->b;
   flags = nir_ior_imm(b, flags, k->pipeline->ray_flags);
   if (!has_choices(k, VALK_AABB_GROUPS))
      flags = nir_ior_imm(b, flags, SpvRayFlagsSkipAABBsKHRMask);
   if (k->has_any_hits)
      return flags;

   nir_def *culls =
      nir_test_mask(b, flags, SpvRayFlagsCullOpaqueKHRMask | SpvRayFlagsCullNoOpaqueKHRMask);
   nir_def *opaque =
      nir_ior_imm(b, nir_iand_imm(b, flags, ~SpvRayFlagsNoOpaqueKHRMask), SpvRayFlagsOpaqueKHRMask);
   return nir_bcsel(b, culls, flags, opaque);
}

static nir_def *
find_hit_record(nir_builder *b, const struct valk_trace *trace,
                const struct valk_activation *activation)
{
   nir_def *index = valk_hit_value(b, activation->ray, activation->hit,
                                   nir_ray_query_value_intersection_geometry_index, 0);
   index = nir_imul(b, index, selector(b, trace, TABLE_STRIDE));
   index = nir_iadd(b, index, selector(b, trace, TABLE_OFFSET));
   index = nir_iadd(b, index,
                    valk_hit_value(b, activation->ray, activation->hit,
                                   nir_ray_query_value_intersection_instance_sbt_index, 0));
   return valk_find_record(b, valk_launch_value(b, 2, hit), index);
}

/* Writes its attributes, and returns its HitKind. */
static nir_def *
describe_triangle(nir_builder *b, const struct valk_hit *hit, nir_variable *attributes)
{
   for (unsigned i = 0; i < 2; i++)
      nir_store_array_var_imm(b, attributes, i, nir_channel(b, hit->barycentrics, i), 1);
   nir_def *front = nir_imm_int(b, FRONT_FACING_TRIANGLE);
   return nir_bcsel(b, hit->is_front, front, nir_imm_int(b, BACK_FACING_TRIANGLE));
}

void
valk_build_verdict(nir_builder *b, const struct valk_search *search, bool ends_ray)
{
   set(b, ends_ray ? search->has_ended : search->is_accepted, nir_imm_int(b, ends_ray));
}

static void
ask_any_hit(struct valk_ray_kernel *k, const struct valk_activation *reporter, nir_def *t,
            nir_def *hit_kind)
{
   nir_builder *b = &k->b;
   struct valk_hit hit = *reporter->hit;
   hit.t = t;

   struct valk_activation any_hit = *reporter;
   any_hit.stage = reporter->search->any_hit;
   any_hit.call.stack_offset_B += reporter->stage->frame_B;
   any_hit.hit = &hit;
   any_hit.hit_kind = hit_kind;

   nir_def *is_opaque = valk_hit_value(b, reporter->ray, &hit,
                                       nir_ray_query_value_intersection_candidate_aabb_opaque, 0);
   nir_if *branch = nir_push_if(b, nir_inot(b, is_opaque));
   valk_place_stage(k, &any_hit, any_hit.stage->nir);
   nir_pop_if(b, branch);
}

static void
commit_aabb(nir_builder *b, const struct valk_activation *reporter, nir_def *t, nir_def *hit_kind)
{
   const struct valk_search *search = reporter->search;
   valk_traversal_commit_aabb(b, nir_build_deref_var(b, search->state), t);
   copy_words(b, search->committed_attributes, search->attributes);
   set(b, search->committed_kind, hit_kind);
   set(b, search->distance, t);

   nir_def *is_first_enough =
      nir_test_mask(b, reporter->ray->flags, SpvRayFlagsTerminateOnFirstHitKHRMask);
   nir_def *has_ended = get(b, search->has_ended);
   set(b, search->has_ended, nir_ior(b, has_ended, nir_b2i32(b, is_first_enough)));
}

nir_def *
valk_build_report(struct valk_ray_kernel *k, const struct valk_activation *reporter, nir_def *t,
                  nir_def *hit_kind)
{
   nir_builder *b = &k->b;
   const struct valk_search *search = reporter->search;
   nir_def *is_near_enough = nir_fge(b, get(b, search->distance), t);
   nir_def *is_within = nir_iand(b, is_near_enough, nir_fge(b, t, reporter->ray->t_min));
   set(b, search->is_accepted, nir_b2i32(b, is_within));

   if (search->any_hit != NULL) {
      nir_if *branch = nir_push_if(b, is_within);
      ask_any_hit(k, reporter, t, hit_kind);
      nir_pop_if(b, branch);
   }

   nir_def *is_accepted = nir_ine_imm(b, get(b, search->is_accepted), 0);
   nir_push_if(b, is_accepted);
   commit_aabb(b, reporter, t, hit_kind);
   nir_pop_if(b, NULL);
   return is_accepted;
}

static void
start_candidate_group(struct valk_ray_kernel *k, uint32_t index, const void *data)
{
   const struct valk_candidate_group *group = &k->pipeline->candidates[index];
   struct valk_activation activation = *(const struct valk_activation *)data;
   struct valk_search search = *activation.search;
   search.any_hit = group->any_hit != VALK_NO_RAY_SHADER ? &k->stages[group->any_hit] : NULL;

   activation.search = &search;
   activation.stage =
      group->intersection != VALK_NO_RAY_SHADER ? &k->stages[group->intersection] : search.any_hit;
   valk_place_stage(k, &activation, activation.stage->nir);
}

static void
decide_on_triangle(struct valk_ray_kernel *k, struct valk_activation candidate, nir_def *id)
{
   nir_builder *b = &k->b;
   const struct valk_search *search = candidate.search;
   candidate.hit_kind = describe_triangle(b, candidate.hit, search->attributes);
   set(b, search->is_accepted, nir_imm_int(b, true));
   valk_choose(k, &k->choices[VALK_TRIANGLE_GROUPS], id, start_candidate_group, &candidate);

   nir_push_if(b, nir_ine_imm(b, get(b, search->is_accepted), 0));
   valk_traversal_commit_triangle(b, nir_build_deref_var(b, search->state));
   nir_pop_if(b, NULL);
}

static void
build_traversal(struct valk_ray_kernel *k, const struct valk_trace *trace,
                struct valk_activation candidate)
{
   nir_builder *b = &k->b;
   const struct valk_search *search = candidate.search;
   nir_loop *loop = nir_push_loop(b);
   nir_break_if(b, nir_inot(b, valk_traversal_proceed(b, nir_build_deref_var(b, search->state))));

   const struct valk_hit hit = valk_traversal_hit(b, nir_build_deref_var(b, search->state), false);
   candidate.hit = &hit;
   candidate.record = find_hit_record(b, trace, &candidate);
   candidate.attributes = search->attributes;
   forget_words(b, search->attributes);
   set(b, search->has_ended, nir_imm_int(b, false));
   set(b, search->distance, hit.t);

   nir_def *id = valk_load_id(b, candidate.record, offsetof(struct valk_group_handle, candidate));
   nir_if *branch =
      nir_push_if(b, has_choices(k, VALK_AABB_GROUPS) ? nir_ieq_imm(b, hit.kind, VALK_HIT_TRIANGLE)
                                                      : nir_imm_true(b));
   decide_on_triangle(k, candidate, id);
   nir_push_else(b, branch);
   valk_choose(k, &k->choices[VALK_AABB_GROUPS], id, start_candidate_group, &candidate);
   nir_pop_if(b, branch);

   nir_break_if(b, nir_ine_imm(b, get(b, search->has_ended), 0));
   nir_pop_loop(b, loop);
}

static void
run_closest_hit(struct valk_ray_kernel *k, const struct valk_trace *trace,
                const struct valk_search *search, struct valk_activation closest)
{
   nir_builder *b = &k->b;
   nir_push_if(b, has_choices(k, VALK_AABB_GROUPS)
                     ? nir_ieq_imm(b, closest.hit->kind, VALK_HIT_TRIANGLE)
                     : nir_imm_true(b));
   set(b, search->committed_kind, describe_triangle(b, closest.hit, search->committed_attributes));
   nir_pop_if(b, NULL);

   closest.record = find_hit_record(b, trace, &closest);
   closest.hit_kind = get(b, search->committed_kind);
   closest.attributes = search->committed_attributes;
   valk_run_record(k, VALK_CLOSEST_HIT_SHADERS, &closest);
}

static struct valk_search
begin_search(struct valk_ray_kernel *k, struct valk_ray ray)
{
   nir_builder *b = &k->b;
   struct valk_search search = {nir_local_variable_create(b->impl, valk_traversal_type(), "ray")};
   search.attributes = valk_local_words(b, k->attribute_words, "attributes");
   search.committed_attributes = valk_local_words(b, k->attribute_words, "committed_attributes");
   search.committed_kind = valk_local_words(b, 1, "committed_kind");
   search.distance = valk_local_words(b, 1, "distance");
   search.is_accepted = valk_local_words(b, 1, "is_accepted");
   search.has_ended = valk_local_words(b, 1, "has_ended");
   forget_words(b, search.committed_attributes);
   forget_words(b, search.committed_kind);

   ray.flags = flags_for_traversal(k, ray.flags);
   valk_traversal_begin(b, nir_build_deref_var(b, search.state), &ray);
   return search;
}

void
valk_build_trace(struct valk_ray_kernel *k, const struct valk_trace *trace,
                 const struct valk_call *call)
{
   nir_builder *b = &k->b;
   const struct valk_ray ray = {trace->structure, trace->flags,     selector(b, trace, CULL_MASK),
                                trace->origin,    trace->direction, trace->t_min,
                                trace->t_max};
   const struct valk_search search = begin_search(k, ray);
   build_traversal(k, trace,
                   (struct valk_activation){.call = *call, .ray = &ray, .search = &search});

   const struct valk_hit hit = valk_traversal_hit(b, nir_build_deref_var(b, search.state), true);
   struct valk_activation last = {.call = *call, .ray = &ray, .hit = &hit};
   nir_if *misses = nir_push_if(b, nir_ieq_imm(b, hit.kind, VALK_HIT_NONE));
   nir_def *miss_index = selector(b, trace, MISS_INDEX);
   last.record = valk_find_record(b, valk_launch_value(b, 2, miss), miss_index);
   valk_run_record(k, VALK_MISS_SHADERS, &last);
   nir_push_else(b, misses);

   nir_def *skips = nir_test_mask(b, trace->flags, SpvRayFlagsSkipClosestHitShaderKHRMask);
   nir_if *shades = nir_push_if(b, nir_inot(b, skips));
   run_closest_hit(k, trace, &search, last);
   nir_pop_if(b, shades);
   nir_pop_if(b, misses);
}

void
valk_build_callable(struct valk_ray_kernel *k, nir_def *index, const struct valk_call *call)
{
   nir_def *record = valk_find_record(&k->b, valk_launch_value(&k->b, 2, callable), index);
   valk_run_record(k, VALK_CALLABLE_SHADERS,
                   &(struct valk_activation){.call = *call, .record = record});
}
