/* SPDX-License-Identifier: MIT */
/* What each entry point lists and uses. Only the full level asks: the translator goes by the code.
 */

#include "src/spirv/rules/rules.h"

#define RULE "interface"

#define INTERPOLATION \
   (VSPV_DEC_FLAT | VSPV_DEC_NO_PERSPECTIVE | VSPV_DEC_CENTROID | VSPV_DEC_SAMPLE)

/* The classes of which an entry point lists one variable at most. */
static const struct {
   SpvStorageClass class;
   const char *rule;
} singles[] = {
   {SpvStorageClassPushConstant, "OpVariable-06673"},
   {SpvStorageClassIncomingRayPayloadKHR, "IncomingRayPayloadKHR-04700"},
   {SpvStorageClassHitAttributeKHR, "HitAttributeKHR-04702"},
   {SpvStorageClassIncomingCallableDataKHR, "IncomingCallableDataKHR-04706"},
   {SpvStorageClassTaskPayloadWorkgroupEXT, RULE},
};

struct interface {
   const struct vspv_entry_point *entry;
   const struct vspv_def **variables; /* each once */
   uint32_t count;

   bool has_single[ARRAY_SIZE(singles)];
   struct set *builtins; /* of builtin_key() */
   uint32_t workgroup_variables, workgroup_blocks, aliased_blocks;
   const struct vspv_def *push_constants;
};

static bool
must_be_listed(const struct vspv_reader *r, const struct vspv_def *variable)
{
   return r->module->version >= VSPV_VERSION(1, 4) ||
          (vspv_storage(variable->type->storage_class)->flags & VSPV_STORAGE_INTERFACE);
}

static const void *
builtin_key(const struct vspv_builtin_use *use, bool is_input)
{
   return (const char *)vspv_find_term(&vspv_enum_BuiltIn, use->decorations->builtin) + is_input;
}

static bool
check_listed_builtin(struct vspv_reader *r, const struct vspv_builtin_use *use, void *data)
{
   struct interface *interface = data;
   const bool is_input = use->variable->type->storage_class == SpvStorageClassInput;

   const SpvExecutionModel model = interface->entry->model;
   const bool is_mesh_output = !is_input && (use->variable->used_by & VSPV_MODEL_MESH) &&
                               vspv_model_bit(model) == VSPV_MODEL_MESH;

   bool is_repeated;
   _mesa_set_search_or_add(interface->builtins, builtin_key(use, is_input), &is_repeated);
   REQUIRE(!is_repeated, is_input ? "OpEntryPoint-09658" : "OpEntryPoint-09659",
           "the entry point lists %s twice", vspv_builtin_name(use->decorations->builtin));
   return !is_mesh_output || vspv_check_mesh_builtin(r, interface->entry, use);
}

static bool
check_input_or_output(struct vspv_reader *r, struct interface *interface,
                      const struct vspv_def *variable)
{
   const SpvExecutionModel model = interface->entry->model;
   const struct vspv_type *type = vspv_variable_data(r, variable);
   const uint64_t flags = variable->decorations->flags;
   const bool is_input = variable->type->storage_class == SpvStorageClassInput;
   const bool is_fragment = model == SpvExecutionModelFragment;

   REQUIRE(!(type->holds & VSPV_HOLDS_PHYSICAL_POINTER), "Input-09557",
           "an input or an output cannot hold a pointer");
   REQUIRE(!(type->holds & VSPV_HOLDS_BUILTIN) || vspv_is_block(vspv_type_without_arrays(type)),
           "Location-04919", "a struct of built-ins must be a Block");
   REQUIRE(!(flags & INTERPOLATION) || !is_input || model != SpvExecutionModelVertex, "Flat-06202",
           "a vertex input is not interpolated");
   REQUIRE(!(flags & INTERPOLATION) || is_input || !is_fragment, "Flat-06201",
           "a fragment output is not interpolated");
   REQUIRE((flags & VSPV_DEC_FLAT) || !is_input || !is_fragment ||
              !(vspv_fits(type, INTS) || vspv_fits(type, FLOAT | WIDTH(64))),
           "Flat-04744", "an integer or 64-bit input must be Flat");
   REQUIRE(!(flags & VSPV_DEC_INDEX) || (is_fragment && !is_input), RULE,
           "only a fragment output has an Index");
   REQUIRE(!(flags & VSPV_DEC_PER_VERTEX) || is_fragment, "PerVertexKHR-06777",
           "only a fragment input is PerVertexKHR");
   REQUIRE(!(flags & VSPV_DEC_PER_VERTEX) || vspv_type_is_array(type), "Input-06778",
           "a PerVertexKHR input is an array");
   REQUIRE(model != SpvExecutionModelMeshEXT || is_input || (flags & VSPV_DEC_BUILTIN) ||
              vspv_type_is_array(type),
           RULE, "a mesh shader's output must be an array");
   REQUIRE(model != SpvExecutionModelMeshEXT || !is_input || !(flags & VSPV_DEC_PER_PRIMITIVE),
           "VUID-PrimitiveId-PrimitiveId-04336", "a mesh shader has no PerPrimitiveEXT inputs");
   return vspv_for_each_builtin(r, variable, check_listed_builtin, interface);
}

static bool
check_listed(struct vspv_reader *r, struct interface *interface, const struct vspv_def *variable)
{
   const SpvStorageClass class = variable->type->storage_class;
   for (size_t i = 0; i < ARRAY_SIZE(singles); i++) {
      REQUIRE(class != singles[i].class || !interface->has_single[i], singles[i].rule,
              "the entry point lists another %s variable", vspv_storage_class_name(class));
      interface->has_single[i] |= class == singles[i].class;
   }

   if (class == SpvStorageClassWorkgroup) {
      interface->workgroup_variables++;
      interface->workgroup_blocks += vspv_is_block(vspv_variable_data(r, variable));
      interface->aliased_blocks += !!(variable->decorations->flags & VSPV_DEC_ALIASED);
   }
   return !(vspv_storage(class)->flags & VSPV_STORAGE_INTERFACE) ||
          check_input_or_output(r, interface, variable);
}

static bool
check_list(struct vspv_reader *r, struct interface *interface)
{
   const struct vspv_entry_point *entry = interface->entry;
   for (uint32_t i = 0; i < entry->interface_count; i++) {
      const struct vspv_def *variable = vspv_def(r->module, entry->interface[i]);
      struct vspv_notes *notes = vspv_notes(r, variable);

      vspv_visit(r, entry->inst);
      REQUIRE(must_be_listed(r, variable), RULE,
              "before SPIR-V 1.4, only inputs and outputs are listed");
      REQUIRE(notes->last_entry != entry || r->module->version < VSPV_VERSION(1, 4), RULE,
              "%%%u is listed twice", variable->id);
      if (notes->last_entry == entry)
         continue;

      notes->last_entry = entry;
      interface->variables[interface->count++] = variable;
      vspv_visit(r, variable->inst);
      TRY(check_listed(r, interface, variable));
   }

   vspv_visit(r, entry->inst);
   const uint32_t blocks =
      vspv_can(r, SpvCapabilityUntypedPointersKHR) ? 0 : interface->workgroup_blocks;
   REQUIRE(interface->workgroup_blocks == 0 ||
              vspv_can(r, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR),
           "capability", "a Workgroup block needs the WorkgroupMemoryExplicitLayoutKHR capability");
   REQUIRE(blocks == 0 || blocks == interface->workgroup_variables, RULE,
           "either all Workgroup variables are blocks, or none is");
   REQUIRE(blocks <= 1 || blocks == interface->aliased_blocks, RULE,
           "Workgroup blocks overlap, so must be Aliased");
   return true;
}

static bool
check_used_builtin(struct vspv_reader *r, const struct vspv_builtin_use *use, void *data)
{
   const struct vspv_entry_point *entry = ((struct interface *)data)->entry;
   return use->decorations->builtin != SpvBuiltInFragDepth ||
          entry->model != SpvExecutionModelFragment ||
          use->variable->type->storage_class != SpvStorageClassOutput ||
          vspv_find_mode(entry, SpvExecutionModeDepthReplacing) ||
          vspv_refuse_builtin(r, SpvBuiltInFragDepth, 4216, "needs the execution mode ",
                              "DepthReplacing");
}

static bool
check_used(struct vspv_reader *r, struct interface *interface, const struct vspv_def *variable)
{
   vspv_visit(r, variable->inst);
   REQUIRE(!must_be_listed(r, variable) || vspv_notes(r, variable)->last_entry == interface->entry,
           RULE, "an entry point uses the variable, and does not list it");

   if (variable->type->storage_class == SpvStorageClassPushConstant) {
      REQUIRE(!interface->push_constants || interface->push_constants == variable,
              "OpEntryPoint-06674", "the entry point uses another PushConstant variable");
      interface->push_constants = variable;
   }
   return vspv_for_each_builtin(r, variable, check_used_builtin, interface);
}

/* The depth of calls has been limited. */
static bool
check_code(struct vspv_reader *r, struct interface *interface, const struct vspv_function *function)
{
   const struct vspv_entry_point *entry = interface->entry;
   struct vspv_notes *notes = vspv_notes(r, function->def);
   if (notes->last_entry == entry)
      return true;
   notes->last_entry = entry;

   vspv_visit(r, notes->implicit_lod);
   REQUIRE(!notes->implicit_lod || !(vspv_model_bit(entry->model) & VSPV_MODELS_WORKGROUP) ||
              vspv_find_mode(entry, SpvExecutionModeDerivativeGroupQuadsKHR) ||
              vspv_find_mode(entry, SpvExecutionModeDerivativeGroupLinearKHR),
           "execution-mode", "the model %s needs a derivative group for this",
           vspv_model_name(entry->model));
   TRY(entry->model != SpvExecutionModelMeshEXT || vspv_check_mesh_size(r, entry, function));

   const struct vspv_variable_use *uses = r->variable_uses.data;
   for (uint32_t i = notes->first_variable_use; i < notes->variable_use_end; i++)
      TRY(uses[i].variable == r->workgroup_size || check_used(r, interface, uses[i].variable));
   for (const struct vspv_call *call = function->calls; call; call = call->next)
      TRY(check_code(r, interface, call->callee));
   return true;
}

static uint32_t
hash_name(const void *entry)
{
   return _mesa_hash_string(((const struct vspv_entry_point *)entry)->name);
}

static bool
are_namesakes(const void *a, const void *b)
{
   const struct vspv_entry_point *first = a, *second = b;
   return first->model == second->model && _mesa_key_string_equal(first->name, second->name);
}

bool
vspv_check_interfaces(struct vspv_reader *r)
{
   const struct vspv_module *module = r->module;
   struct set *names = _mesa_set_create(r->scratch, hash_name, are_namesakes);
   const struct vspv_def **variables =
      ralloc_array(r->scratch, const struct vspv_def *, module->variable_count + 1);
   struct set *builtins = _mesa_pointer_set_create(r->scratch);

   for (const struct vspv_entry_point *entry = module->entry_points;
        entry < module->entry_points + module->entry_point_count; entry++) {
      vspv_visit(r, entry->inst);
      REQUIRE(_mesa_set_search_or_add(names, entry, NULL)->key == entry, "entry-point",
              "another entry point has this name and model");

      struct interface interface = {entry, variables, .builtins = builtins};
      _mesa_set_clear(builtins, NULL);
      TRY(vspv_check_modes(r, entry) && check_list(r, &interface) &&
          vspv_check_locations(r, entry, variables, interface.count) &&
          check_code(r, &interface, entry->function));
   }
   return true;
}
