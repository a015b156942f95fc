/* SPDX-License-Identifier: MIT */
/*
 * Copies a shader into the kernel, and ties it to that place: its words, its frame, its built-ins,
 * and what its calls do.
 */

#include "src/lower/ray_stages/kernel.h"
#include "util/hash_table.h"

#define RESOURCE_MODES \
   (nir_var_uniform | nir_var_image | nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_push_const)

static bool
are_alike(const nir_variable *a, const nir_variable *b)
{
   return a->type == b->type && a->data.mode == b->data.mode && a->data.access == b->data.access &&
          a->data.descriptor_set == b->data.descriptor_set && a->data.binding == b->data.binding &&
          a->data.precision == b->data.precision && a->data.image.format == b->data.image.format;
}

/* NIR searches all variables for each access, so hundreds of shaders must not bring one each. */
static nir_variable *
share_resource(struct valk_ray_kernel *k, const nir_variable *variable)
{
   util_dynarray_foreach(&k->resources, nir_variable *, known) {
      if (are_alike(*known, variable))
         return *known;
   }

   nir_variable *copy = nir_variable_clone(variable, k->b.shader);
   nir_shader_add_variable(k->b.shader, copy);
   util_dynarray_append(&k->resources, nir_variable *, copy);
   return copy;
}

/* NULL for words on the stack, whose accesses are moved there one by one. */
static nir_variable *
find_words(struct valk_ray_kernel *k, const struct valk_activation *activation,
           const nir_variable *words)
{
   switch ((enum valk_words)words->data.location) {
   case VALK_WORDS_OUTGOING:
      return k->has_data_on_stack ? NULL
                                  : valk_local_words(&k->b, glsl_get_length(words->type), "data");
   case VALK_WORDS_INCOMING:
      return activation->call.data.words;
   case VALK_WORDS_ATTRIBUTES:
      return activation->attributes;
   case VALK_WORDS_DISTANCE:
      return activation->search->distance;
   case VALK_WORDS_HAS_ENDED:
      return activation->search->has_ended;
   }
   unreachable("no such words");
}

static void
copy_body(struct valk_ray_kernel *k, const struct valk_activation *activation,
          const nir_shader *part)
{
   struct hash_table *variables = _mesa_pointer_hash_table_create(NULL);
   nir_foreach_variable_in_shader(variable, part) {
      nir_variable *own = variable->data.mode & RESOURCE_MODES ? share_resource(k, variable)
                          : valk_is_words(variable)            ? find_words(k, activation, variable)
                                                               : NULL;
      if (own != NULL)
         _mesa_hash_table_insert(variables, variable, own);
   }
   nir_inline_function_impl(&k->b, nir_shader_get_entrypoint(part), NULL, variables);
   _mesa_hash_table_destroy(variables, NULL);
}

static struct valk_call_data
find_data(nir_builder *b, const struct valk_activation *activation, nir_variable *words)
{
   if (words->data.mode == nir_var_function_temp)
      return (struct valk_call_data){.words = words};
   if (words->data.location == VALK_WORDS_INCOMING && activation->call.data.offset != NULL)
      return activation->call.data;

   nir_def *frame = valk_frame_of(b, &activation->call);
   return (struct valk_call_data){.offset = nir_iadd_imm(b, frame, words->data.driver_location)};
}

/* Frames and data are aligned, so a constant offset tells which accesses can be merged. */
static void
rebase(nir_builder *b, nir_intrinsic_instr *access, nir_def *base)
{
   nir_src *src = nir_get_io_offset_src(access);
   const nir_scalar offset = nir_get_scalar(src->ssa, 0);
   const bool is_known = nir_scalar_is_const(offset);
   const uint32_t align_mul = is_known
                                 ? VALK_FRAME_ALIGNMENT_B
                                 : MIN2(nir_intrinsic_align_mul(access), VALK_FRAME_ALIGNMENT_B);
   const uint32_t within_B =
      is_known ? nir_scalar_as_uint(offset) : nir_intrinsic_align_offset(access);
   nir_intrinsic_set_align(access, align_mul, within_B % align_mul);

   b->cursor = nir_before_instr(&access->instr);
   nir_src_rewrite(src, nir_iadd(b, base, src->ssa));
}

static void
move_word_to_stack(nir_builder *b, const struct valk_activation *activation,
                   nir_intrinsic_instr *intr)
{
   nir_deref_instr *deref = nir_src_as_deref(intr->src[0]);
   nir_variable *words =
      deref->modes & VALK_CALL_DATA_MODES ? nir_deref_instr_get_variable(deref) : NULL;
   if (words == NULL || words->data.mode == nir_var_function_temp)
      return;

   nir_def *base = find_data(b, activation, words).offset;
   nir_def *offset = nir_src_is_const(deref->arr.index)
                        ? nir_imm_int(b, nir_src_as_uint(deref->arr.index) * sizeof(uint32_t))
                        : nir_imul_imm(b, deref->arr.index.ssa, sizeof(uint32_t));
   nir_intrinsic_instr *access;
   if (intr->intrinsic == nir_intrinsic_load_deref) {
      access = nir_instr_as_intrinsic(nir_load_scratch(b, 1, 32, offset)->parent_instr);
      nir_def_rewrite_uses(&intr->def, &access->def);
   } else {
      access = nir_store_scratch(b, intr->src[1].ssa, offset);
   }
   nir_instr_remove(&intr->instr);
   rebase(b, access, base);
}

static void
build_call(struct valk_ray_kernel *k, const struct valk_activation *caller,
           nir_intrinsic_instr *intr)
{
   nir_builder *b = &k->b;
   struct valk_call call = caller->call;
   call.data = find_data(b, caller, nir_src_as_deref(*valk_call_data_src(intr))->var);
   call.stack_offset_B += caller->stage->frame_B;

   /* A trace beyond the pipeline's depth is undefined, and so is left out. */
   if (k->loop != NULL) {
      valk_leave_for_call(k, caller->stage, intr, &call);
   } else if (intr->intrinsic == nir_intrinsic_execute_callable) {
      valk_build_callable(k, intr->src[0].ssa, &call);
   } else if (call.depth++ < k->pipeline->max_recursion) {
      const struct valk_trace trace = valk_describe_trace(b, intr);
      valk_build_trace(k, &trace, &call);
   }
   nir_instr_remove(&intr->instr);
}

static void
tie_intrinsic(struct valk_ray_kernel *k, const struct valk_activation *activation,
              nir_intrinsic_instr *intr)
{
   nir_builder *b = &k->b;
   b->cursor = nir_before_instr(&intr->instr);
   nir_def *value = NULL;

   switch (intr->intrinsic) {
   case nir_intrinsic_load_deref:
   case nir_intrinsic_store_deref:
      move_word_to_stack(b, activation, intr);
      break;
   case nir_intrinsic_load_scratch:
   case nir_intrinsic_store_scratch:
      rebase(b, intr, valk_frame_of(b, &activation->call));
      break;
   case nir_intrinsic_load_constant:
      nir_intrinsic_set_base(intr,
                             nir_intrinsic_base(intr) + activation->stage->constants_offset_B);
      break;
   case nir_intrinsic_ignore_ray_intersection:
   case nir_intrinsic_terminate_ray:
      if (activation->search == NULL)
         break;
      valk_build_verdict(b, activation->search, intr->intrinsic == nir_intrinsic_terminate_ray);
      FALLTHROUGH;
   case nir_intrinsic_rt_resume:
      nir_instr_remove(&intr->instr);
      break;
   case nir_intrinsic_report_ray_intersection:
      if (activation->stage->nir->info.stage == MESA_SHADER_INTERSECTION)
         value = valk_build_report(k, activation, intr->src[0].ssa, intr->src[1].ssa);
      break;
   default:
      if (valk_call_data_src(intr) == NULL)
         value = valk_build_ray_builtin(k, activation, intr);
      else if (activation->search == NULL)
         build_call(k, activation, intr);
   }

   if (value != NULL)
      nir_def_replace(&intr->def, value);
}

/*
 * An index that is the same in all invocations that made one call can still differ in a warp, whose
 * lanes may come from different calls or different turns of a loop.
 */
static void
distrust_handles(nir_instr *instr)
{
   if (instr->type == nir_instr_type_tex) {
      nir_tex_instr *tex = nir_instr_as_tex(instr);
      tex->texture_non_uniform = tex->sampler_non_uniform = true;
   } else if (nir_intrinsic_has_image_dim(nir_instr_as_intrinsic(instr))) {
      nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
      nir_intrinsic_set_access(intr, nir_intrinsic_access(intr) | ACCESS_NON_UNIFORM);
   }
}

static nir_instr *
next_instr(nir_instr *instr)
{
   nir_instr *next = nir_instr_next(instr);
   for (nir_block *block = instr->block; next == NULL; next = nir_block_first_instr(block))
      block = nir_block_cf_tree_next(block);
   return next;
}

void
valk_place_stage(struct valk_ray_kernel *k, const struct valk_activation *activation,
                 const nir_shader *part)
{
   nir_instr *start = &nir_nop(&k->b)->instr;
   copy_body(k, activation, part);
   nir_instr *end = &nir_nop(&k->b)->instr;
   k->flat_stack_B =
      MAX2(k->flat_stack_B, activation->call.stack_offset_B + activation->stage->frame_B);

   /* What is built for an instruction goes before it, and so is not visited. */
   const bool mixes_lanes = k->loop != NULL || part->info.stage != MESA_SHADER_RAYGEN;
   for (nir_instr *instr = next_instr(start), *next; instr != end; instr = next) {
      next = next_instr(instr);
      if (mixes_lanes &&
          (instr->type == nir_instr_type_tex || instr->type == nir_instr_type_intrinsic))
         distrust_handles(instr);
      if (instr->type == nir_instr_type_intrinsic)
         tie_intrinsic(k, activation, nir_instr_as_intrinsic(instr));
   }

   nir_instr_remove(start);
   k->b.cursor = nir_instr_remove(end);
}
