/* SPDX-License-Identifier: MIT */

/* Variables of every storage class, each made when the code first uses it. */

#include "translator.h"

struct tr_pointer *
tr_variable_pointer(struct translator *t, nir_variable *variable, const struct vspv_type *type)
{
   struct tr_pointer *pointer = tr_new_pointer(t, TR_STEP_VARIABLE, variable->data.mode, type);
   pointer->variable = variable;
   return pointer;
}

struct tr_pointer *
tr_temporary(struct translator *t, const struct vspv_type *type, const char *name)
{
   nir_variable *variable = nir_local_variable_create(t->b.impl, tr_bare_type(t, type), name);
   return tr_variable_pointer(t, variable, type);
}

/* An array of buffers is one of descriptors, and has no stride. */
static const glsl_type *
buffer_type(struct translator *t, const struct vspv_type *type)
{
   return vspv_type_is_array(type) ? glsl_array_type(buffer_type(t, type->element), type->length, 0)
                                   : tr_layout(t, type, true).type;
}

static struct tr_pointer *
declare_resource(struct translator *t, const struct vspv_def *def, nir_variable_mode mode,
                 const char *name)
{
   const struct vspv_type *type = def->type->element, *leaf = vspv_type_without_arrays(type);
   const bool is_buffer = mode & (nir_var_mem_ubo | nir_var_mem_ssbo);
   const glsl_type *glsl = is_buffer ? buffer_type(t, type) : tr_bare_type(t, type);

   nir_variable *variable = nir_variable_create(t->shader, mode, glsl, name);
   variable->data.descriptor_set = def->decorations->set;
   variable->data.binding = def->decorations->binding;
   variable->data.explicit_binding = true;
   variable->data.index = def->decorations->flags & VSPV_DEC_INPUT_ATTACHMENT
                             ? def->decorations->input_attachment
                             : (unsigned)NIR_VARIABLE_NO_INDEX;
   variable->data.access = tr_decorated_access(def->decorations);
   t->has_aliased_resources |= !!(def->decorations->flags & VSPV_DEC_ALIASED);
   if (is_buffer)
      variable->interface_type = glsl_without_array(glsl);
   if (mode == nir_var_image)
      variable->data.image.format = tr_image_format(leaf);

   if (variable->data.descriptor_set != def->decorations->set) {
      tr_refuse_as(t, VSPV_OVER_LIMIT, "descriptor-layout", "no device has a descriptor set %u",
                   def->decorations->set);
   }

   struct tr_pointer *pointer = tr_variable_pointer(t, variable, type);
   pointer->is_descriptor = is_buffer || leaf->kind == VSPV_TYPE_ACCELERATION_STRUCTURE;
   return pointer;
}

static struct tr_pointer *
declare_shader_record(struct translator *t, const struct vspv_type *type)
{
   nir_builder top = nir_builder_at(nir_before_instr(t->prologue_end));
   struct tr_pointer *pointer = tr_new_pointer(t, TR_STEP_ADDRESS, nir_var_mem_constant, type);

   pointer->operand = tr_leaf(t, nir_load_shader_record_ptr(&top));
   pointer->operand->arm = t->flow.root;
   return pointer;
}

static struct tr_pointer *
declare_storage(struct translator *t, const struct vspv_def *def, nir_variable_mode mode,
                const char *name)
{
   const struct vspv_type *type = def->type->element;
   const bool is_explicit = tr_mode_is_explicit(t, mode);
   const struct tr_layout layout = tr_layout(t, type, is_explicit);

   nir_variable *variable = mode == nir_var_function_temp
                               ? nir_local_variable_create(t->b.impl, layout.type, name)
                               : nir_variable_create(t->shader, mode, layout.type, name);
   variable->data.ray_query = (type->holds & VSPV_HOLDS_RAY_QUERY) != 0;
   tr_relax_variable(t, variable, def->id);

   /* Workgroup blocks all start at 0: SPV_KHR_workgroup_memory_explicit_layout. */
   if (mode == nir_var_mem_shared && is_explicit)
      t->shader->info.shared_size = CLAMP(layout.size_B, t->shader->info.shared_size, INT32_MAX);

   struct tr_pointer *pointer = tr_variable_pointer(t, variable, type);
   tr_hold(t, pointer);
   return pointer;
}

static struct tr_pointer *
declare(struct translator *t, const struct vspv_def *def)
{
   char buffer[TR_NAME_SIZE_B];
   const char *name = tr_name(t, buffer, def->name, NULL);
   const nir_variable_mode mode = vspv_variable_mode(def->type);

   if (vspv_storage(def->type->storage_class)->flags & VSPV_STORAGE_DESCRIPTOR)
      return declare_resource(t, def, mode, name);
   if (mode & (nir_var_shader_in | nir_var_shader_out))
      return tr_declare_io(t, def);
   if (mode == nir_var_mem_constant)
      return declare_shader_record(t, def->type->element);
   if (mode)
      return tr_declare_table(t, def) ?: declare_storage(t, def, mode, name);

   tr_refuse(t, "storage-class", "%s variables are not supported",
             vspv_storage_class_name(def->type->storage_class));
   return tr_temporary(t, def->type->element, name);
}

static uint32_t
initializer_of(const struct translator *t, const struct vspv_def *def)
{
   const uint32_t id = def->inst->word_count > 4 ? def->inst->words[4] : 0;
   return id && tr_def_of(t, id)->kind != VSPV_DEF_UNDEF ? id : 0;
}

/* Stores the initializer, or else what `source` holds. For a global variable, in the prologue. */
static void
initialize(struct translator *t, const struct vspv_def *def, struct tr_pointer *pointer,
           struct tr_value *initializer, struct tr_pointer *source)
{
   const nir_cursor cursor = t->b.cursor;
   struct tr_arm *arm = t->flow.arm;
   if (!def->block) {
      t->b.cursor = nir_before_instr(t->prologue_end);
      t->flow.arm = t->flow.root;
   }
   tr_store(t, pointer, initializer ?: tr_load(t, source));
   if (!def->block) {
      t->b.cursor = cursor;
      t->flow.arm = arm;
   }
}

void
tr_declare(struct translator *t, const struct vspv_def *def)
{
   struct tr_pointer *pointer = declare(t, def);
   pointer->access |= tr_decorated_access(def->decorations);
   if (def->is_written_input) {
      struct tr_pointer *input = pointer;
      pointer = tr_temporary(t, input->type, "input");
      initialize(t, def, pointer, NULL, input);
   }
   tr_bind(t, def->id, tr_pointer_value(t, pointer));

   if (!initializer_of(t, def))
      return;
   if (pointer->mode == nir_var_mem_shared) {
      t->shader->info.zero_initialize_shared_memory = true;
      return;
   }

   /* The prologue comes before any deref that the code has built. */
   struct tr_value *initializer = tr_value(t, initializer_of(t, def));
   if (initializer->kind == TR_VALUE_POINTER)
      initializer->pointer->deref = NULL;
   initialize(t, def, pointer, initializer, NULL);
}

void
tr_begin_variable(struct translator *t, const struct vspv_def *def)
{
   tr_bind(t, def->id, NULL);
   if (!def->obstacle && initializer_of(t, def))
      tr_declare(t, def);
}

static bool
is_workgroup_block(const struct translator *t, const struct vspv_def *def)
{
   return def->type->storage_class == SpvStorageClassWorkgroup && def->type->element &&
          (vspv_type_without_arrays(def->type->element)->decorations->flags & VSPV_DEC_BLOCK) &&
          vspv_has_capability(t->module, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
}

/* An output that is captured takes room in its buffer, whether or not the shader writes it. */
static void
declare_captured(struct translator *t, const struct vspv_def *def)
{
   const struct vspv_type *type = def->type->element;
   if (def->decorations->flags & VSPV_DEC_OFFSET)
      tr_value(t, def->id);

   for (uint32_t i = 0; type->kind == VSPV_TYPE_STRUCT && i < type->length && tr_may_continue(t);
        i++) {
      if (type->members[i].decorations->flags & VSPV_DEC_OFFSET)
         tr_pointer_part(t, tr_value(t, def->id)->pointer, i);
   }
}

void
tr_declare_interface(struct translator *t)
{
   shader_info *info = &t->shader->info;
   const bool has_outputs = info->stage <= MESA_SHADER_FRAGMENT;
   bool initializes_outputs = false;

   for (uint32_t i = 0; i < t->entry->interface_count && tr_may_continue(t); i++) {
      const struct vspv_def *def = tr_def_of(t, t->entry->interface[i]);
      if (def->kind != VSPV_DEF_VARIABLE || def->block || def->obstacle)
         continue;

      const SpvStorageClass class = def->type->storage_class;
      t->inst = def->inst;

      /* A block that no code names may still clear the memory that it shares with the others. */
      if (info->stage == MESA_SHADER_COMPUTE && is_workgroup_block(t, def)) {
         info->shared_memory_explicit_layout = true;
         tr_value(t, def->id);
      } else if (has_outputs && class == SpvStorageClassOutput && def->type->element &&
                 initializer_of(t, def)) {
         tr_value(t, def->id);
         initializes_outputs = true;
      } else if (info->has_transform_feedback_varyings && class == SpvStorageClassOutput &&
                 def->type->element) {
         declare_captured(t, def);
      } else if (info->stage == MESA_SHADER_FRAGMENT && class == SpvStorageClassInput) {
         info->fs.uses_sample_shading |= tr_input_is_per_sample(def);
      }
   }
   t->inst = NULL;

   /* A control shader's invocations share their outputs, and each initializes them all. */
   if (initializes_outputs && info->stage == MESA_SHADER_TESS_CTRL)
      nir_barrier(&t->b, SCOPE_WORKGROUP, SCOPE_WORKGROUP, NIR_MEMORY_ACQ_REL, nir_var_shader_out);
}
