/* SPDX-License-Identifier: MIT */
/*
 * An array that is passed by value is copied to a variable, and if that is indexed it goes to
 * scratch. This sends each read of such a copy to the original, for as long as neither changes. The
 * variable then has no reader left, and dies with its copy.
 *
 * nir_opt_copy_prop_vars does this too, but compares each access with every other. Here one walk
 * backwards finds the next write after each copy, and one forwards moves the reads before it.
 */

#include "src/lower/memory/copies.h"
#include "util/hash_table.h"

#define READ_ONLY_MODES (nir_var_mem_ubo | nir_var_mem_push_const)

/* Places are instruction indices. */
struct copy {
   nir_intrinsic_instr *instr;
   uint32_t next_overwrite, next_source_write;
};

struct variable {
   uint32_t next_write;
   struct copy *copy; /* the latest that filled all of it, or NULL */

   /* To something other than a load, a store or a copy, such as a trace that writes its payload. */
   bool is_passed;
};

struct pass {
   struct hash_table *variables, *copies, *bounds;
   uint32_t next_memory_write;
};

/* NULL unless it is a function's. */
static struct variable *
variable_of(struct pass *pass, nir_deref_instr *deref)
{
   if (deref == NULL || !nir_deref_mode_is(deref, nir_var_function_temp))
      return NULL;

   const nir_variable *key = nir_deref_instr_get_variable(deref);
   struct hash_entry *entry = _mesa_hash_table_search(pass->variables, key);
   if (entry == NULL) {
      struct variable *variable = ralloc(pass->variables, struct variable);
      *variable = (struct variable){UINT32_MAX};
      entry = _mesa_hash_table_insert(pass->variables, key, variable);
   }
   return entry->data;
}

static bool
note_passing(nir_builder *b, nir_instr *instr, void *pass)
{
   nir_deref_instr *deref = instr->type == nir_instr_type_deref ? nir_instr_as_deref(instr) : NULL;
   if (deref != NULL && deref->deref_type == nir_deref_type_var &&
       deref->modes == nir_var_function_temp && nir_deref_instr_has_complex_use(deref, 0))
      variable_of(pass, deref)->is_passed = true;
   return false;
}

/* A small array from a buffer is better off in registers, which is why programs copy one. */
static bool
is_worth_following(const nir_intrinsic_instr *copy)
{
   nir_deref_instr *to = nir_src_as_deref(copy->src[0]);
   while (to->deref_type == nir_deref_type_array_wildcard)
      to = nir_deref_instr_parent(to);
   if (to->deref_type != nir_deref_type_var || !glsl_type_is_array(to->type) ||
       !nir_deref_mode_is(to, nir_var_function_temp) ||
       (nir_intrinsic_src_access(copy) & (ACCESS_COHERENT | ACCESS_VOLATILE)))
      return false;

   unsigned size_B, align_B;
   glsl_get_natural_size_align_bytes(to->type, &size_B, &align_B);
   const nir_variable_mode mode = nir_src_as_deref(copy->src[1])->modes;
   return (mode & (READ_ONLY_MODES | nir_var_function_temp)) ||
          ((mode & (nir_var_mem_ssbo | nir_var_mem_global | nir_var_mem_shared)) &&
           size_B > VALK_LARGEST_ARRAY_IN_REGISTERS_B);
}

static void
note_copy(struct pass *pass, nir_intrinsic_instr *instr)
{
   nir_deref_instr *from = nir_src_as_deref(instr->src[1]);
   const struct variable *source = variable_of(pass, from);
   struct variable *target = variable_of(pass, nir_src_as_deref(instr->src[0]));
   if (source == target || target->is_passed || (source != NULL && source->is_passed))
      return;

   struct copy *copy = ralloc(pass->copies, struct copy);
   *copy = (struct copy){instr, target->next_write,
                         source != NULL                    ? source->next_write
                         : (from->modes & READ_ONLY_MODES) ? UINT32_MAX
                                                           : pass->next_memory_write};
   _mesa_hash_table_insert(pass->copies, instr, copy);
}

/* A barrier counts as a write, since it lets those of other invocations in. */
static void
note_writes(struct pass *pass, nir_intrinsic_instr *instr)
{
   if (instr->intrinsic == nir_intrinsic_copy_deref && is_worth_following(instr))
      note_copy(pass, instr);
   if (nir_intrinsic_infos[instr->intrinsic].flags & NIR_INTRINSIC_CAN_ELIMINATE)
      return;

   const bool is_move =
      instr->intrinsic == nir_intrinsic_store_deref || instr->intrinsic == nir_intrinsic_copy_deref;
   struct variable *target = is_move ? variable_of(pass, nir_src_as_deref(instr->src[0])) : NULL;
   *(target != NULL ? &target->next_write : &pass->next_memory_write) = instr->instr.index;
}

/* A read in a loop that the copy is outside of may come after all else in that loop. */
static uint32_t
latest_place(const nir_instr *read, const nir_instr *copy)
{
   uint32_t place = read->index;
   for (nir_cf_node *node = read->block->cf_node.parent; node != NULL; node = node->parent) {
      if (node->type != nir_cf_node_loop)
         continue;
      if (nir_loop_first_block(nir_cf_node_as_loop(node))->start_ip < copy->index)
         break;
      place = nir_loop_last_block(nir_cf_node_as_loop(node))->end_ip;
   }
   return place;
}

/* An index beyond the copy could not fault, so none may beyond the original. */
static nir_deref_instr *
follow_index(nir_builder *b, struct pass *pass, nir_deref_instr *array, nir_deref_instr *step)
{
   if (step->deref_type == nir_deref_type_array_wildcard)
      return nir_build_deref_array_wildcard(b, array);

   nir_def *index = step->arr.index.ssa;
   const uint32_t last = glsl_get_length(array->type) - 1;
   if (!nir_deref_mode_is(array, nir_var_function_temp) &&
       nir_unsigned_upper_bound(b->shader, pass->bounds, nir_get_scalar(index, 0), NULL) > last)
      index = nir_umin(b, index, nir_imm_int(b, last));
   return nir_build_deref_array(b, array, nir_u2uN(b, index, array->def.bit_size));
}

/* The copy's source, with the read's indices for its wildcards. */
static nir_deref_instr *
original_of(nir_builder *b, struct pass *pass, nir_deref_instr *read, const struct copy *copy)
{
   nir_deref_path indices, source;
   nir_deref_path_init(&indices, read, NULL);
   nir_deref_path_init(&source, nir_src_as_deref(copy->instr->src[1]), NULL);

   nir_deref_instr *deref = source.path[0], **index = &indices.path[1];
   for (nir_deref_instr **step = &source.path[1]; *step != NULL; step++) {
      deref = (*step)->deref_type == nir_deref_type_array_wildcard
                 ? follow_index(b, pass, deref, *index++)
                 : nir_build_deref_follower(b, deref, *step);
   }
   assert(*index == NULL);

   nir_deref_path_finish(&indices);
   nir_deref_path_finish(&source);
   return deref;
}

/* Returns the copy that it has gone round, or NULL. */
static const struct copy *
move_read(nir_builder *b, struct pass *pass, nir_intrinsic_instr *read)
{
   const bool is_load = read->intrinsic == nir_intrinsic_load_deref;
   nir_src *source = &read->src[!is_load];
   const struct variable *variable = variable_of(pass, nir_src_as_deref(*source));
   const struct copy *copy = variable != NULL ? variable->copy : NULL;
   if (copy == NULL || !nir_block_dominates(copy->instr->instr.block, read->instr.block) ||
       latest_place(&read->instr, &copy->instr->instr) >=
          MIN2(copy->next_overwrite, copy->next_source_write))
      return NULL;

   b->cursor = nir_before_instr(&read->instr);
   nir_src_rewrite(source, &original_of(b, pass, nir_src_as_deref(*source), copy)->def);
   if (is_load)
      nir_intrinsic_set_access(read, nir_intrinsic_src_access(copy->instr));
   else
      nir_intrinsic_set_src_access(read, nir_intrinsic_src_access(copy->instr));
   return copy;
}

static bool
follow_copies(nir_builder *b, nir_intrinsic_instr *instr, void *data)
{
   if (instr->intrinsic != nir_intrinsic_load_deref && instr->intrinsic != nir_intrinsic_copy_deref)
      return false;

   struct pass *pass = data;
   const struct copy *earlier = move_read(b, pass, instr);
   const struct hash_entry *entry = _mesa_hash_table_search(pass->copies, instr);
   if (entry != NULL) {
      struct copy *copy = entry->data;
      variable_of(pass, nir_src_as_deref(instr->src[0]))->copy = copy;
      if (earlier != NULL)
         copy->next_source_write = earlier->next_source_write;
   }
   return earlier != NULL;
}

static void
move_reads(nir_shader *nir)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_instr_index | nir_metadata_dominance);

   void *memory = ralloc_context(NULL);
   struct pass pass = {_mesa_pointer_hash_table_create(memory),
                       _mesa_pointer_hash_table_create(memory),
                       _mesa_pointer_hash_table_create(memory), UINT32_MAX};
   nir_shader_instructions_pass(nir, note_passing, nir_metadata_all, &pass);
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse(instr, block) {
         if (instr->type == nir_instr_type_intrinsic)
            note_writes(&pass, nir_instr_as_intrinsic(instr));
      }
   }

   nir_shader_intrinsics_pass(nir, follow_copies, nir_metadata_control_flow, &pass);
   ralloc_free(memory);
}

static bool
mark_copy(nir_builder *b, nir_intrinsic_instr *instr, void *has_copies)
{
   instr->instr.pass_flags = true;
   *(bool *)has_copies |= instr->intrinsic == nir_intrinsic_copy_deref;
   return false;
}

static bool
drop_unmarked_copy(nir_builder *b, nir_intrinsic_instr *instr, void *data)
{
   if (instr->intrinsic != nir_intrinsic_copy_deref || instr->instr.pass_flags)
      return false;

   nir_instr_remove(&instr->instr);
   return true;
}

bool
valk_read_in_place(nir_shader *nir)
{
   bool has_copies = false;
   nir_shader_intrinsics_pass(nir, mark_copy, nir_metadata_all, &has_copies);
   if (!has_copies)
      return false;

   NIR_PASS(_, nir, nir_lower_global_vars_to_local);
   NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   NIR_PASS(_, nir, nir_split_struct_vars, nir_var_function_temp);

   /* Before SPIR-V 1.4, an array changes its layout element by element. NIR adds the copy that such
    * stores amount to, which is needed only for as long as reads are being moved.
    */
   NIR_PASS(_, nir, nir_opt_find_array_copies);
   move_reads(nir);
   nir_shader_intrinsics_pass(nir, drop_unmarked_copy, nir_metadata_control_flow, NULL);

   /* The loads for those stores die with the variable, and leave their own source unread. */
   for (unsigned round = 0; round < 2; round++) {
      NIR_PASS(_, nir, nir_opt_dce);
      NIR_PASS(_, nir, nir_remove_dead_variables, nir_var_function_temp, NULL);
   }
   return true;
}
