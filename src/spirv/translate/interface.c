/* SPDX-License-Identifier: MIT */

/* Inputs and outputs. A block becomes one variable for each member that the code uses. */

#include "compiler/nir/nir_xfb_info.h"

#include "translator.h"

#define MAX_LOCATIONS       32
#define MAX_COLOR_LOCATIONS 8
#define MAX_DISTANCES       8

#define INTERPOLATION                                                               \
   (VSPV_DEC_FLAT | VSPV_DEC_NO_PERSPECTIVE | VSPV_DEC_CENTROID | VSPV_DEC_SAMPLE | \
    VSPV_DEC_PER_VERTEX)

struct tr_io_block {
   const struct vspv_def *def;
   struct vspv_decorations *decorations; /* each member's, with what it inherits */
   struct tr_pointer **members;

   /* There is a block for each vertex, and so each member becomes an array. */
   bool is_per_vertex;
};

#define SYSTEM(builtin, value) {SpvBuiltIn##builtin, true, SYSTEM_VALUE_##value}
#define SLOT(builtin, slot)    {SpvBuiltIn##builtin, false, slot}

struct builtin {
   SpvBuiltIn builtin;
   bool is_system_value;
   int location;
};

static const struct builtin builtins[] = {
   SYSTEM(GlobalInvocationId, GLOBAL_INVOCATION_ID),
   SYSTEM(LocalInvocationId, LOCAL_INVOCATION_ID),
   SYSTEM(LocalInvocationIndex, LOCAL_INVOCATION_INDEX),
   SYSTEM(WorkgroupId, WORKGROUP_ID),
   SYSTEM(NumWorkgroups, NUM_WORKGROUPS),
   SYSTEM(WorkgroupSize, WORKGROUP_SIZE),
   SYSTEM(NumSubgroups, NUM_SUBGROUPS),
   SYSTEM(SubgroupId, SUBGROUP_ID),
   SYSTEM(SubgroupSize, SUBGROUP_SIZE),
   SYSTEM(SubgroupLocalInvocationId, SUBGROUP_INVOCATION),
   SYSTEM(SubgroupEqMask, SUBGROUP_EQ_MASK),
   SYSTEM(SubgroupGeMask, SUBGROUP_GE_MASK),
   SYSTEM(SubgroupGtMask, SUBGROUP_GT_MASK),
   SYSTEM(SubgroupLeMask, SUBGROUP_LE_MASK),
   SYSTEM(SubgroupLtMask, SUBGROUP_LT_MASK),
   SYSTEM(DeviceIndex, DEVICE_INDEX),
   SYSTEM(ViewIndex, VIEW_INDEX),

   SYSTEM(VertexIndex, VERTEX_ID),
   SYSTEM(VertexId, VERTEX_ID),
   SYSTEM(InstanceIndex, INSTANCE_INDEX),
   SYSTEM(BaseVertex, FIRST_VERTEX),
   SYSTEM(BaseInstance, BASE_INSTANCE),
   SYSTEM(DrawIndex, DRAW_ID),
   SLOT(Position, VARYING_SLOT_POS),
   SLOT(PointSize, VARYING_SLOT_PSIZ),
   SLOT(ClipDistance, VARYING_SLOT_CLIP_DIST0),
   SLOT(CullDistance, VARYING_SLOT_CULL_DIST0),
   SLOT(Layer, VARYING_SLOT_LAYER),
   SLOT(ViewportIndex, VARYING_SLOT_VIEWPORT),
   SLOT(PrimitiveShadingRateKHR, VARYING_SLOT_PRIMITIVE_SHADING_RATE),

   SYSTEM(InvocationId, INVOCATION_ID),
   SYSTEM(PatchVertices, VERTICES_IN),
   SYSTEM(TessCoord, TESS_COORD),
   SLOT(TessLevelOuter, VARYING_SLOT_TESS_LEVEL_OUTER),
   SLOT(TessLevelInner, VARYING_SLOT_TESS_LEVEL_INNER),

   SYSTEM(FragCoord, FRAG_COORD),
   SYSTEM(PointCoord, POINT_COORD),
   SYSTEM(FrontFacing, FRONT_FACE),
   SYSTEM(HelperInvocation, HELPER_INVOCATION),
   SYSTEM(SampleId, SAMPLE_ID),
   SYSTEM(SamplePosition, SAMPLE_POS),
   SYSTEM(SampleMask, SAMPLE_MASK_IN),
   SYSTEM(ShadingRateKHR, FRAG_SHADING_RATE),
   SYSTEM(FullyCoveredEXT, FULLY_COVERED),
   SYSTEM(FragSizeEXT, FRAG_SIZE),
   SYSTEM(FragInvocationCountEXT, FRAG_INVOCATION_COUNT),
   SYSTEM(BaryCoordKHR, BARYCENTRIC_PERSP_COORD),
   SYSTEM(BaryCoordNoPerspKHR, BARYCENTRIC_LINEAR_COORD),
   SLOT(FragDepth, FRAG_RESULT_DEPTH),
   SLOT(FragStencilRefEXT, FRAG_RESULT_STENCIL),

   SYSTEM(PrimitiveId, PRIMITIVE_ID),
   SYSTEM(InstanceId, INSTANCE_ID),
   SYSTEM(LaunchIdKHR, RAY_LAUNCH_ID),
   SYSTEM(LaunchSizeKHR, RAY_LAUNCH_SIZE),
   SYSTEM(WorldRayOriginKHR, RAY_WORLD_ORIGIN),
   SYSTEM(WorldRayDirectionKHR, RAY_WORLD_DIRECTION),
   SYSTEM(ObjectRayOriginKHR, RAY_OBJECT_ORIGIN),
   SYSTEM(ObjectRayDirectionKHR, RAY_OBJECT_DIRECTION),
   SYSTEM(ObjectToWorldKHR, RAY_OBJECT_TO_WORLD),
   SYSTEM(WorldToObjectKHR, RAY_WORLD_TO_OBJECT),
   SYSTEM(RayTminKHR, RAY_T_MIN),
   SYSTEM(RayTmaxKHR, RAY_T_MAX),
   SYSTEM(HitTNV, RAY_T_MAX),
   SYSTEM(HitKindKHR, RAY_HIT_KIND),
   SYSTEM(IncomingRayFlagsKHR, RAY_FLAGS),
   SYSTEM(InstanceCustomIndexKHR, RAY_INSTANCE_CUSTOM_INDEX),
   SYSTEM(RayGeometryIndexKHR, RAY_GEOMETRY_INDEX),
   SYSTEM(CullMaskKHR, CULL_MASK),
   SYSTEM(HitTriangleVertexPositionsKHR, RAY_TRIANGLE_VERTEX_POSITIONS),
};

static const struct builtin *
find_builtin(gl_shader_stage stage, SpvBuiltIn builtin, nir_variable_mode mode)
{
   static const struct builtin coverage = SLOT(SampleMask, FRAG_RESULT_SAMPLE_MASK);
   static const struct builtin primitive = SLOT(PrimitiveId, VARYING_SLOT_PRIMITIVE_ID);

   if (builtin == SpvBuiltInSampleMask && mode == nir_var_shader_out)
      return &coverage;
   if (builtin == SpvBuiltInPrimitiveId &&
       stage == (mode == nir_var_shader_out ? MESA_SHADER_GEOMETRY : MESA_SHADER_FRAGMENT))
      return &primitive;

   for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
      if (builtins[i].builtin == builtin)
         return builtins[i].is_system_value && mode == nir_var_shader_out ? NULL : &builtins[i];
   }
   return NULL;
}

static bool
has_vertex_arrays(const struct translator *t, nir_variable_mode mode)
{
   const gl_shader_stage stage = t->shader->info.stage;
   return stage == MESA_SHADER_TESS_CTRL ||
          (mode == nir_var_shader_in &&
           (stage == MESA_SHADER_TESS_EVAL || stage == MESA_SHADER_GEOMETRY));
}

/* What the variable holds for one vertex. */
static const glsl_type *
type_of_one(struct translator *t, const nir_variable *variable)
{
   if (variable->data.patch || !has_vertex_arrays(t, variable->data.mode))
      return variable->type;
   if (glsl_type_is_array(variable->type))
      return glsl_get_array_element(variable->type);

   tr_refuse_as(t, VSPV_INVALID, "interface", "this needs to be an array, by vertex");
   return variable->type;
}

static bool
is_float_array(const glsl_type *type, uint32_t longest)
{
   return glsl_type_is_array(type) && glsl_get_array_element(type) == glsl_float_type() &&
          glsl_get_length(type) <= longest;
}

static void
place_distances(struct translator *t, nir_variable *variable)
{
   shader_info *info = &t->shader->info;
   const bool is_input = variable->data.mode == nir_var_shader_in;
   const glsl_type *type = type_of_one(t, variable);
   if (!is_float_array(type, MAX_DISTANCES - t->distance_counts[is_input])) {
      tr_refuse_as(t, VSPV_OVER_LIMIT,
                   "VUID-VkPipelineShaderStageCreateInfo-"
                   "maxCombinedClipAndCullDistances-00710",
                   "there may be %u clip and cull distances in all", MAX_DISTANCES);
      return;
   }
   variable->data.compact = true;
   t->distance_counts[is_input] += glsl_get_length(type);

   if (is_input != (info->stage == MESA_SHADER_FRAGMENT))
      return;
   if (variable->data.location == VARYING_SLOT_CLIP_DIST0)
      info->clip_distance_array_size = glsl_get_length(type);
   else
      info->cull_distance_array_size = glsl_get_length(type);
}

static void
place_levels(struct translator *t, nir_variable *variable, uint32_t count)
{
   variable->data.compact = variable->data.patch = true;
   if (!is_float_array(variable->type, count))
      tr_refuse_as(t, VSPV_INVALID, "builtin", "these levels are an array of %u floats", count);
}

static void
place_builtin(struct translator *t, nir_variable *variable, SpvBuiltIn builtin)
{
   const struct builtin *row = find_builtin(t->shader->info.stage, builtin, variable->data.mode);
   if (!row) {
      tr_refuse(t, "builtin", "the built-in %s is not supported", vspv_builtin_name(builtin));
      return;
   }

   tr_require_builtin(t, builtin);
   variable->data.location = row->location;
   if (row->is_system_value)
      variable->data.mode = nir_var_system_value;
   else if (builtin == SpvBuiltInClipDistance || builtin == SpvBuiltInCullDistance)
      place_distances(t, variable);
   else if (builtin == SpvBuiltInTessLevelOuter || builtin == SpvBuiltInTessLevelInner)
      place_levels(t, variable, builtin == SpvBuiltInTessLevelOuter ? 4 : 2);
   else if (variable->data.mode == nir_var_shader_in)
      variable->data.interpolation = INTERP_MODE_FLAT;
}

static uint32_t
count_locations(const glsl_type *type)
{
   return glsl_count_attribute_slots(type, false);
}

static void
place_user(struct translator *t, nir_variable *variable, const struct vspv_decorations *decorations)
{
   const gl_shader_stage stage = t->shader->info.stage;
   const bool is_input = variable->data.mode == nir_var_shader_in;
   const bool is_color = stage == MESA_SHADER_FRAGMENT && !is_input;
   const uint32_t limit = is_color ? MAX_COLOR_LOCATIONS : MAX_LOCATIONS;

   if (stage > MESA_SHADER_FRAGMENT) {
      tr_refuse_as(t, VSPV_INVALID, "interface", "a %s shader has only built-in inputs",
                   vspv_model_name(t->entry->model));
   } else if (!(decorations->flags & VSPV_DEC_LOCATION)) {
      tr_refuse_as(t, VSPV_INVALID, "VUID-StandaloneSpirv-Location-04916",
                   "an input or output needs a Location or a BuiltIn");
   } else if ((uint64_t)decorations->location + count_locations(type_of_one(t, variable)) > limit ||
              decorations->component > 3 || decorations->index > 1) {
      tr_refuse_as(t, VSPV_OVER_LIMIT, "VUID-RuntimeSpirv-Location-06272",
                   "the variable does not fit in %u locations of 4 components", limit);
   } else {
      const int first = is_color                                  ? FRAG_RESULT_DATA0
                        : stage == MESA_SHADER_VERTEX && is_input ? VERT_ATTRIB_GENERIC0
                        : variable->data.patch                    ? VARYING_SLOT_PATCH0
                                                                  : VARYING_SLOT_VAR0;
      variable->data.location = first + decorations->location;
      variable->data.location_frac = decorations->component;
      variable->data.index = decorations->index;
   }
}

static void
qualify(struct translator *t, nir_variable *variable, const struct vspv_decorations *decorations)
{
   const uint64_t flags = decorations->flags;
   const bool is_per_vertex =
      (flags & VSPV_DEC_PER_VERTEX) && t->shader->info.stage == MESA_SHADER_FRAGMENT;

   if (is_per_vertex)
      tr_require(t, SpvCapabilityFragmentBarycentricKHR);

   variable->data.interpolation = is_per_vertex                     ? INTERP_MODE_EXPLICIT
                                  : flags & VSPV_DEC_FLAT           ? INTERP_MODE_FLAT
                                  : flags & VSPV_DEC_NO_PERSPECTIVE ? INTERP_MODE_NOPERSPECTIVE
                                                                    : INTERP_MODE_NONE;
   variable->data.per_vertex = is_per_vertex;
   variable->data.patch = (flags & VSPV_DEC_PATCH) && has_vertex_arrays(t, variable->data.mode) &&
                          t->shader->info.stage != MESA_SHADER_GEOMETRY;
   variable->data.centroid = !!(flags & VSPV_DEC_CENTROID);
   variable->data.sample = !!(flags & VSPV_DEC_SAMPLE);
   variable->data.invariant = !!(flags & VSPV_DEC_INVARIANT);
   variable->data.precision = (flags & VSPV_DEC_RELAXED_PRECISION) && t->narrows
                                 ? GLSL_PRECISION_MEDIUM
                                 : GLSL_PRECISION_NONE;
   t->has_invariant_outputs |= variable->data.invariant;
}

/* Vulkan 1.3, "Output Variable Transform Feedback": an output is captured if it has an Offset. */
static void
qualify_output(struct translator *t, nir_variable *variable,
               const struct vspv_decorations *decorations)
{
   const uint64_t needed = VSPV_DEC_OFFSET | VSPV_DEC_XFB_BUFFER;
   variable->data.stream = tr_stream(t, decorations->stream);
   if ((decorations->flags & needed) != needed || !t->shader->info.has_transform_feedback_varyings)
      return;

   if (decorations->xfb_buffer >= NIR_MAX_XFB_BUFFERS || decorations->xfb_stride > UINT16_MAX) {
      tr_refuse_as(t, VSPV_OVER_LIMIT, "VUID-RuntimeSpirv-XfbStride-06313",
                   "there are %u buffers for transform feedback, with strides below 64 KiB",
                   NIR_MAX_XFB_BUFFERS);
   }
   variable->data.explicit_offset = variable->data.explicit_xfb_buffer = true;
   variable->data.offset = decorations->offset;
   variable->data.xfb.buffer = decorations->xfb_buffer;
   variable->data.xfb.stride = decorations->xfb_stride;
}

static bool
is_array_builtin(const struct vspv_decorations *decorations)
{
   return decorations->builtin == SpvBuiltInSampleMask ||
          decorations->builtin == SpvBuiltInClipDistance ||
          decorations->builtin == SpvBuiltInCullDistance;
}

static const struct vspv_type *
array_of(struct translator *t, const struct vspv_type *element, uint32_t length)
{
   struct vspv_type *array = linear_alloc(t->arena, struct vspv_type);
   *array = (struct vspv_type){VSPV_TYPE_ARRAY, element->id, element->decorations, .length = length,
                               .element = element};
   return array;
}

static struct tr_pointer *
declare(struct translator *t, nir_variable_mode mode, const struct vspv_type *type,
        const struct vspv_decorations *decorations, const char *name)
{
   /* A scalar stands for an array of one. */
   if (type->components == 1 && is_array_builtin(decorations))
      return tr_pointer_part(t, declare(t, mode, array_of(t, type, 1), decorations, name), 0);

   char buffer[TR_NAME_SIZE_B];
   nir_variable *variable =
      nir_variable_create(t->shader, mode, tr_bare_type(t, type), tr_name(t, buffer, name, NULL));

   qualify(t, variable, decorations);
   if (mode == nir_var_shader_out)
      qualify_output(t, variable, decorations);
   if (decorations->flags & VSPV_DEC_BUILTIN)
      place_builtin(t, variable, decorations->builtin);
   else if (!t->failed)
      place_user(t, variable, decorations);
   return tr_variable_pointer(t, variable, type);
}

/* The caller fills in the members' decorations. */
static struct tr_pointer *
split_by_member(struct translator *t, const struct vspv_def *def, nir_variable_mode mode)
{
   const uint32_t count = vspv_type_without_arrays(def->type->element)->length;
   struct tr_pointer *pointer = tr_new_pointer(t, TR_STEP_VARIABLE, mode, def->type->element);
   pointer->block = linear_alloc(t->arena, struct tr_io_block);
   *pointer->block = (struct tr_io_block){
      def,
      linear_alloc_array(t->arena, struct vspv_decorations, count + 1),
      linear_zalloc_array(t->arena, struct tr_pointer *, count + 1),
   };
   return pointer;
}

static void
inherit_capture(struct vspv_decorations *member, const struct vspv_decorations *block)
{
   if (!(member->flags & VSPV_DEC_XFB_BUFFER))
      member->xfb_buffer = block->xfb_buffer;
   if (!(member->flags & VSPV_DEC_XFB_STRIDE))
      member->xfb_stride = block->xfb_stride;
   if (!(member->flags & VSPV_DEC_STREAM))
      member->stream = block->stream;
}

/* Vulkan 1.3, "Location Assignment": a member with no Location follows the one before it. */
static struct tr_pointer *
declare_block(struct translator *t, const struct vspv_def *def, nir_variable_mode mode)
{
   const struct vspv_type *type = vspv_type_without_arrays(def->type->element);
   struct tr_pointer *pointer = split_by_member(t, def, mode);
   pointer->block->is_per_vertex = type != def->type->element;

   uint64_t inherited = def->decorations->flags & ~(VSPV_DEC_BUILTIN | VSPV_DEC_OFFSET);
   uint64_t location = def->decorations->location;
   for (uint32_t i = 0; i < type->length && !t->failed; i++) {
      struct vspv_decorations *member = &pointer->block->decorations[i];
      *member = *type->members[i].decorations;
      if (member->flags & VSPV_DEC_LOCATION) {
         inherited |= VSPV_DEC_LOCATION;
         location = member->location;
      }

      inherit_capture(member, def->decorations);
      member->flags |= inherited;
      member->location = MIN2(location, UINT32_MAX);
      const glsl_type *bare = tr_bare_type(t, type->members[i].type);
      location += t->failed ? 0 : count_locations(bare);
   }
   return pointer;
}

static uint64_t
flags_of_members(const struct vspv_type *type)
{
   uint64_t flags = 0;
   for (uint32_t i = 0; type->kind == VSPV_TYPE_STRUCT && i < type->length; i++)
      flags |= type->members[i].decorations->flags;
   return flags;
}

/* Each block goes to a buffer of its own. The interface type has the offsets, or -1 for none. */
static void
capture_blocks(struct translator *t, nir_variable *variable, const struct vspv_def *def)
{
   const struct vspv_type *block = vspv_type_without_arrays(def->type->element);
   const glsl_type *bare = glsl_without_array(variable->type);
   glsl_struct_field *fields = linear_alloc_array(t->arena, glsl_struct_field, block->length);
   for (uint32_t i = 0; i < block->length; i++) {
      struct vspv_decorations member = *block->members[i].decorations;
      inherit_capture(&member, def->decorations);
      member.flags |= def->decorations->flags & VSPV_DEC_XFB_BUFFER;
      qualify_output(t, variable, &member);

      fields[i] = *glsl_get_struct_field_data(bare, i);
      fields[i].offset = member.flags & VSPV_DEC_OFFSET ? (int)MIN2(member.offset, INT32_MAX) : -1;
   }
   variable->interface_type = glsl_struct_type(fields, block->length, "captured", false);
}

/* An array of blocks may be indexed at run time, so it stays one variable. That has one way of
 * interpolation, so an input whose members differ is declared whole for each of them.
 */
static struct tr_pointer *
declare_whole(struct translator *t, const struct vspv_def *def, nir_variable_mode mode)
{
   const struct vspv_type *leaf = vspv_type_without_arrays(def->type->element);
   struct vspv_decorations decorations = *def->decorations;
   uint64_t differences = 0;

   for (uint32_t i = 0; leaf->kind == VSPV_TYPE_STRUCT && i < leaf->length; i++) {
      const uint64_t flags = leaf->members[i].decorations->flags;
      if (flags & VSPV_DEC_BUILTIN)
         tr_refuse(t, "interface", "an array of blocks cannot hold a built-in in this stage");
      if (i == 0 && (flags & ~decorations.flags & VSPV_DEC_LOCATION)) {
         decorations.flags |= VSPV_DEC_LOCATION;
         decorations.location = leaf->members[0].decorations->location;
      }
      differences |= flags ^ leaf->members[0].decorations->flags;
      decorations.flags |= flags & (INTERPOLATION | VSPV_DEC_INVARIANT | VSPV_DEC_PATCH);
   }
   if (t->shader->info.stage != MESA_SHADER_FRAGMENT || mode == nir_var_shader_out ||
       !(differences & INTERPOLATION)) {
      struct tr_pointer *whole = declare(t, mode, def->type->element, &decorations, def->name);
      if (mode == nir_var_shader_out && (flags_of_members(leaf) & VSPV_DEC_OFFSET) &&
          (leaf->decorations->flags & VSPV_DEC_BLOCK) && !t->failed)
         capture_blocks(t, whole->variable, def);
      return whole;
   }

   struct tr_pointer *pointer = split_by_member(t, def, mode);
   for (uint32_t i = 0; i < leaf->length; i++) {
      pointer->block->decorations[i] = *def->decorations;
      pointer->block->decorations[i].flags |= leaf->members[i].decorations->flags & INTERPOLATION;
   }
   return pointer;
}

struct tr_pointer *
tr_declare_io(struct translator *t, const struct vspv_def *def)
{
   const nir_variable_mode mode = vspv_variable_mode(def->type);
   const struct vspv_type *type = def->type->element;
   const uint64_t members = flags_of_members(vspv_type_without_arrays(type));
   if (type->kind == VSPV_TYPE_ARRAY && has_vertex_arrays(t, mode) &&
       !((def->decorations->flags | members) & VSPV_DEC_PATCH))
      type = type->element;

   const bool is_block = type->kind == VSPV_TYPE_STRUCT &&
                         ((type->decorations->flags & VSPV_DEC_BLOCK) ||
                          (members & (INTERPOLATION | VSPV_DEC_BUILTIN | VSPV_DEC_LOCATION)));
   return is_block ? declare_block(t, def, mode) : declare_whole(t, def, mode);
}

/* Takes the steps that led to `element` from another variable. */
static struct tr_pointer *
retrace(struct translator *t, const struct tr_pointer *element, struct tr_pointer *variable)
{
   if (!element->parent)
      return variable;

   struct tr_pointer *pointer = tr_pointer_part(t, retrace(t, element->parent, variable), 0);
   pointer->index = element->index;
   pointer->operand = element->operand;
   return pointer;
}

struct tr_pointer *
tr_io_member(struct translator *t, const struct tr_pointer *parent, uint32_t index)
{
   struct tr_io_block *block = parent->block;
   const struct vspv_member *member = &parent->type->members[index];
   const struct vspv_type *whole = block->def->type->element;
   const bool holds_whole = parent->parent != NULL && !block->is_per_vertex;

   if (!block->members[index]) {
      const struct vspv_type *type = holds_whole ? whole
                                     : block->is_per_vertex
                                        ? array_of(t, member->type, whole->length)
                                        : member->type;
      block->members[index] =
         declare(t, parent->mode, type, &block->decorations[index], member->name);
      block->members[index]->access = tr_decorated_access(&block->decorations[index]);
   }

   struct tr_pointer *element = retrace(t, parent, block->members[index]);
   return holds_whole ? tr_pointer_part(t, element, index) : element;
}

static bool
is_per_sample(const struct vspv_decorations *decorations)
{
   return (decorations->flags & VSPV_DEC_SAMPLE) ||
          ((decorations->flags & VSPV_DEC_BUILTIN) &&
           (decorations->builtin == SpvBuiltInSampleId ||
            decorations->builtin == SpvBuiltInSamplePosition));
}

/* Vulkan 1.3, "Sample Shading": the input need only be in the interface. */
bool
tr_input_is_per_sample(const struct vspv_def *def)
{
   const struct vspv_type *leaf =
      def->type->element ? vspv_type_without_arrays(def->type->element) : def->type;

   for (uint32_t i = 0; leaf->kind == VSPV_TYPE_STRUCT && i < leaf->length; i++) {
      if (is_per_sample(leaf->members[i].decorations))
         return true;
   }
   return is_per_sample(def->decorations);
}
