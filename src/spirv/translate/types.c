/* SPDX-License-Identifier: MIT */

/* SPIR-V's types as NIR's, with an explicit layout or with none. */

#include "translator.h"

/* Structs can share members, so a small module can declare a type that takes for ever to walk. */
#define MAX_TYPE_NODES (1u << 20)
#define MAX_SIZE_B     (1ull << 32)

static const struct vspv_decorations no_decorations;

nir_alu_type
tr_alu_type(const struct vspv_type *type)
{
   switch (type->scalar_kind) {
   case VSPV_TYPE_BOOL:
      return nir_type_bool1;
   case VSPV_TYPE_FLOAT:
      return nir_type_float | type->bit_size;
   default:
      return (type->is_signed ? nir_type_int : nir_type_uint) | type->bit_size;
   }
}

static enum glsl_base_type
base_type(const struct vspv_type *type)
{
   return nir_get_glsl_base_type_for_nir_type(tr_alu_type(type));
}

enum gl_access_qualifier
tr_decorated_access(const struct vspv_decorations *decorations)
{
   const uint64_t flags = decorations->flags;

   /* Volatile implies Coherent: GLSL 4.60 section 4.10, which SPIR-V's decorations follow. */
   return (flags & VSPV_DEC_COHERENT ? ACCESS_COHERENT : 0) |
          (flags & VSPV_DEC_VOLATILE ? ACCESS_VOLATILE | ACCESS_COHERENT : 0) |
          (flags & VSPV_DEC_RESTRICT ? ACCESS_RESTRICT : 0) |
          (flags & VSPV_DEC_NON_WRITABLE ? ACCESS_NON_WRITEABLE : 0) |
          (flags & VSPV_DEC_NON_READABLE ? ACCESS_NON_READABLE : 0) |
          (flags & VSPV_DEC_NON_UNIFORM ? ACCESS_NON_UNIFORM : 0);
}

bool
tr_mode_is_explicit(const struct translator *t, nir_variable_mode mode)
{
   if (mode == nir_var_mem_shared)
      return t->shader->info.shared_memory_explicit_layout;

   return mode & (nir_var_mem_ubo | nir_var_mem_ssbo | nir_var_mem_global | nir_var_mem_push_const |
                  nir_var_mem_constant);
}

nir_address_format
tr_address_format(const struct translator *t, nir_variable_mode mode)
{
   switch (mode) {
   case nir_var_mem_ubo:
      return t->options->ubo_format;
   case nir_var_mem_ssbo:
      return t->options->ssbo_format;
   case nir_var_mem_global:
   case nir_var_uniform: /* an acceleration structure */
      return nir_address_format_64bit_global;
   default:
      return nir_address_format_32bit_offset;
   }
}

enum glsl_sampler_dim
tr_image_dim(const struct vspv_type *image)
{
   switch (image->image.dim) {
   case SpvDim1D:
      return GLSL_SAMPLER_DIM_1D;
   case SpvDim3D:
      return GLSL_SAMPLER_DIM_3D;
   case SpvDimCube:
      return GLSL_SAMPLER_DIM_CUBE;
   case SpvDimRect:
      return GLSL_SAMPLER_DIM_RECT;
   case SpvDimBuffer:
      return GLSL_SAMPLER_DIM_BUF;
   case SpvDimSubpassData:
      return image->image.multisampled ? GLSL_SAMPLER_DIM_SUBPASS_MS : GLSL_SAMPLER_DIM_SUBPASS;
   default:
      return image->image.multisampled ? GLSL_SAMPLER_DIM_MS : GLSL_SAMPLER_DIM_2D;
   }
}

/* Vulkan 1.3, "Compatibility Between SPIR-V Image Formats and Vulkan Formats". */
static const enum pipe_format image_formats[] = {
   [SpvImageFormatUnknown] = PIPE_FORMAT_NONE,
   [SpvImageFormatR8] = PIPE_FORMAT_R8_UNORM,
   [SpvImageFormatR8Snorm] = PIPE_FORMAT_R8_SNORM,
   [SpvImageFormatR8ui] = PIPE_FORMAT_R8_UINT,
   [SpvImageFormatR8i] = PIPE_FORMAT_R8_SINT,
   [SpvImageFormatRg8] = PIPE_FORMAT_R8G8_UNORM,
   [SpvImageFormatRg8Snorm] = PIPE_FORMAT_R8G8_SNORM,
   [SpvImageFormatRg8ui] = PIPE_FORMAT_R8G8_UINT,
   [SpvImageFormatRg8i] = PIPE_FORMAT_R8G8_SINT,
   [SpvImageFormatRgba8] = PIPE_FORMAT_R8G8B8A8_UNORM,
   [SpvImageFormatRgba8Snorm] = PIPE_FORMAT_R8G8B8A8_SNORM,
   [SpvImageFormatRgba8ui] = PIPE_FORMAT_R8G8B8A8_UINT,
   [SpvImageFormatRgba8i] = PIPE_FORMAT_R8G8B8A8_SINT,
   [SpvImageFormatRgb10A2] = PIPE_FORMAT_R10G10B10A2_UNORM,
   [SpvImageFormatRgb10a2ui] = PIPE_FORMAT_R10G10B10A2_UINT,
   [SpvImageFormatR11fG11fB10f] = PIPE_FORMAT_R11G11B10_FLOAT,
   [SpvImageFormatR16] = PIPE_FORMAT_R16_UNORM,
   [SpvImageFormatR16Snorm] = PIPE_FORMAT_R16_SNORM,
   [SpvImageFormatR16ui] = PIPE_FORMAT_R16_UINT,
   [SpvImageFormatR16i] = PIPE_FORMAT_R16_SINT,
   [SpvImageFormatR16f] = PIPE_FORMAT_R16_FLOAT,
   [SpvImageFormatRg16] = PIPE_FORMAT_R16G16_UNORM,
   [SpvImageFormatRg16Snorm] = PIPE_FORMAT_R16G16_SNORM,
   [SpvImageFormatRg16ui] = PIPE_FORMAT_R16G16_UINT,
   [SpvImageFormatRg16i] = PIPE_FORMAT_R16G16_SINT,
   [SpvImageFormatRg16f] = PIPE_FORMAT_R16G16_FLOAT,
   [SpvImageFormatRgba16] = PIPE_FORMAT_R16G16B16A16_UNORM,
   [SpvImageFormatRgba16Snorm] = PIPE_FORMAT_R16G16B16A16_SNORM,
   [SpvImageFormatRgba16ui] = PIPE_FORMAT_R16G16B16A16_UINT,
   [SpvImageFormatRgba16i] = PIPE_FORMAT_R16G16B16A16_SINT,
   [SpvImageFormatRgba16f] = PIPE_FORMAT_R16G16B16A16_FLOAT,
   [SpvImageFormatR32ui] = PIPE_FORMAT_R32_UINT,
   [SpvImageFormatR32i] = PIPE_FORMAT_R32_SINT,
   [SpvImageFormatR32f] = PIPE_FORMAT_R32_FLOAT,
   [SpvImageFormatRg32ui] = PIPE_FORMAT_R32G32_UINT,
   [SpvImageFormatRg32i] = PIPE_FORMAT_R32G32_SINT,
   [SpvImageFormatRg32f] = PIPE_FORMAT_R32G32_FLOAT,
   [SpvImageFormatRgba32ui] = PIPE_FORMAT_R32G32B32A32_UINT,
   [SpvImageFormatRgba32i] = PIPE_FORMAT_R32G32B32A32_SINT,
   [SpvImageFormatRgba32f] = PIPE_FORMAT_R32G32B32A32_FLOAT,
   [SpvImageFormatR64ui] = PIPE_FORMAT_R64_UINT,
   [SpvImageFormatR64i] = PIPE_FORMAT_R64_SINT,
};

enum pipe_format
tr_image_format(const struct vspv_type *image)
{
   const uint32_t format = image->image.format;
   return format < ARRAY_SIZE(image_formats) ? image_formats[format] : PIPE_FORMAT_NONE;
}

static const glsl_type *
image_type(struct translator *t, const struct vspv_type *type)
{
   const struct vspv_type *image = tr_image_type(type);
   const enum glsl_sampler_dim dim = tr_image_dim(image);
   const enum glsl_base_type texel = base_type(image->element);
   const bool is_storage = image->image.sampled == 2;
   const glsl_type *result = &glsl_type_builtin_error;

   if (image->element->bit_size == 64)
      tr_require(t, SpvCapabilityInt64ImageEXT);
   if (is_storage && dim == GLSL_SAMPLER_DIM_MS)
      tr_require(t, SpvCapabilityStorageImageMultisample);
   if (dim == GLSL_SAMPLER_DIM_RECT)
      tr_require(t, SpvCapabilitySampledRect);

   if (type->kind == VSPV_TYPE_IMAGE && is_storage)
      result = glsl_image_type(dim, image->image.arrayed, texel);
   else if (type->kind == VSPV_TYPE_IMAGE)
      result = glsl_texture_type(dim, image->image.arrayed, texel);
   else if (!is_storage)
      result = glsl_sampler_type(dim, false, image->image.arrayed, texel);

   if (glsl_type_is_error(result) || image->image.dim == SpvDimTileImageDataEXT)
      tr_refuse(t, "image-type", "images of the type %%%u are not supported", type->id);
   return result;
}

static const glsl_type *
cooperative_type(struct translator *t, const struct vspv_type *type)
{
   const SpvCooperativeMatrixUse use = type->cooperative.use;
   const struct glsl_cmat_description description = {
      .element_type = base_type(type),
      .scope = type->cooperative.scope == SpvScopeWorkgroup ? SCOPE_WORKGROUP : SCOPE_SUBGROUP,
      .rows = type->cooperative.rows,
      .cols = type->cooperative.columns,
      .use = use == SpvCooperativeMatrixUseMatrixAKHR   ? GLSL_CMAT_USE_A
             : use == SpvCooperativeMatrixUseMatrixBKHR ? GLSL_CMAT_USE_B
                                                        : GLSL_CMAT_USE_ACCUMULATOR,
   };

   tr_require(t, SpvCapabilityCooperativeMatrixKHR);
   if (t->shader->info.stage == MESA_SHADER_COMPUTE)
      t->shader->info.cs.has_cooperative_matrix = true;
   else if (t->options->capabilities)
      tr_refuse(t, "cooperative-matrix", "only a compute shader can have cooperative matrices");
   return glsl_cmat_type(&description);
}

static const glsl_type *
leaf_type(struct translator *t, const struct vspv_type *type)
{
   switch (type->kind) {
   case VSPV_TYPE_BOOL:
   case VSPV_TYPE_INT:
   case VSPV_TYPE_FLOAT:
   case VSPV_TYPE_VECTOR:
      return glsl_vector_type(base_type(type), type->components);
   case VSPV_TYPE_POINTER:
      return nir_address_format_to_glsl_type(
         tr_address_format(t, vspv_storage(type->storage_class)->mode));
   case VSPV_TYPE_IMAGE:
   case VSPV_TYPE_SAMPLED_IMAGE:
      return image_type(t, type);
   case VSPV_TYPE_SAMPLER:
      return glsl_bare_sampler_type();
   case VSPV_TYPE_ACCELERATION_STRUCTURE:
   case VSPV_TYPE_RAY_QUERY:
      tr_require(t, gl_shader_stage_is_rt(t->shader->info.stage) ? SpvCapabilityRayTracingKHR
                                                                 : SpvCapabilityRayQueryKHR);
      return glsl_uint64_t_type();
   case VSPV_TYPE_COOPERATIVE_MATRIX:
      return cooperative_type(t, type);
   default:
      tr_refuse(t, "type", "the type %%%u holds no data that can be translated", type->id);
      return glsl_uint_type();
   }
}

/* Below, `member` is NULL for no layout. Otherwise it decorates the member that `type` is, or is an
 * element of, since that is where a matrix gets its layout.
 */
static struct tr_layout convert(struct translator *t, const struct vspv_type *type,
                                const struct vspv_decorations *member);

static uint32_t
checked_stride(struct translator *t, const struct vspv_type *type, uint32_t stride_B,
               uint64_t element_B)
{
   if (stride_B == 0 || stride_B < element_B || stride_B > INT32_MAX) {
      tr_refuse_as(t, VSPV_INVALID, "stride",
                   "the type %%%u has a stride of %u, but its elements take %" PRIu64 " bytes",
                   type->id, stride_B, element_B);
      return 1;
   }
   return stride_B;
}

/* With no MatrixStride, all layouts agree only if the vectors fill 16 bytes. */
static uint32_t
matrix_stride_B(struct translator *t, const struct vspv_type *type,
                const struct vspv_decorations *member, uint32_t vector_B)
{
   if (member->flags & VSPV_DEC_MATRIX_STRIDE)
      return checked_stride(t, type, member->matrix_stride, vector_B);

   /* A matrix that a physical pointer points straight at is nobody's member. */
   if (member != &no_decorations && vector_B % 16 != 0) {
      tr_refuse_as(t, VSPV_INVALID, "explicit-layout", "the matrix %%%u needs a MatrixStride",
                   type->id);
   }
   return vector_B;
}

static uint32_t
vectors_of(const struct vspv_type *matrix, const struct vspv_decorations *member)
{
   return member->flags & VSPV_DEC_ROW_MAJOR ? matrix->element->components : matrix->length;
}

static struct tr_layout
convert_matrix(struct translator *t, const struct vspv_type *type,
               const struct vspv_decorations *member)
{
   const uint32_t rows = type->element->components, columns = type->length;
   const glsl_type *bare = glsl_matrix_type(base_type(type), rows, columns);
   if (!member)
      return (struct tr_layout){bare, rows * columns * type->bit_size / 8, 1};

   const bool is_row_major = member->flags & VSPV_DEC_ROW_MAJOR;
   const uint32_t vector_B = (is_row_major ? columns : rows) * type->bit_size / 8;
   const uint32_t vectors = vectors_of(type, member);
   const uint32_t stride_B = matrix_stride_B(t, type, member, vector_B);

   return (struct tr_layout){glsl_explicit_matrix_type(bare, stride_B, is_row_major),
                             (uint64_t)stride_B * (vectors - 1) + vector_B, 1};
}

static struct tr_layout
convert_array(struct translator *t, const struct vspv_type *type,
              const struct vspv_decorations *member)
{
   /* naga leaves the MatrixStride out of arrays of arrays. The vectors divide the element evenly.
    */
   struct vspv_decorations meant;
   if (member && member != &no_decorations && !(member->flags & VSPV_DEC_MATRIX_STRIDE) &&
       type->element->kind == VSPV_TYPE_MATRIX) {
      meant = *member;
      meant.flags |= VSPV_DEC_MATRIX_STRIDE;
      meant.matrix_stride = type->decorations->array_stride / vectors_of(type->element, member);
      member = &meant;
   }

   struct tr_layout layout = convert(t, type->element, member);
   const uint32_t stride_B =
      member ? checked_stride(t, type, type->decorations->array_stride, layout.size_B) : 0;
   const uint64_t step_B = member ? stride_B : layout.size_B;

   layout.type = glsl_array_type(layout.type, type->length, stride_B);
   layout.size_B = MIN2(step_B * (MAX2(type->length, 1) - 1) + layout.size_B, MAX_SIZE_B);
   layout.nodes++;
   return layout;
}

static struct tr_layout
convert_member(struct translator *t, const struct vspv_type *type, uint32_t index, bool is_explicit,
               glsl_struct_field *field)
{
   const struct vspv_member *member = &type->members[index];
   const struct vspv_decorations *decorations = member->decorations;

   /* slots.c keeps the images and samplers in a struct, and NIR never looks at their members. */
   struct tr_layout layout = vspv_type_without_arrays(member->type)->holds == VSPV_HOLDS_HANDLE
                                ? (struct tr_layout){glsl_uint_type(), 4, 1}
                                : convert(t, member->type, is_explicit ? decorations : NULL);

   char name[TR_NAME_SIZE_B];
   *field = (glsl_struct_field){
      .type = layout.type,
      .name = linear_strdup(t->arena, tr_name(t, name, member->name, "field")),
      .location = -1,
      .component = -1,
      .offset = is_explicit ? (int)(decorations->offset & INT32_MAX) : -1,
   };

   if (is_explicit &&
       (decorations->offset > INT32_MAX || !(decorations->flags & VSPV_DEC_OFFSET))) {
      tr_refuse_as(t, VSPV_INVALID, "offset",
                   "member %u of the type %%%u needs an Offset below 2^31", index, type->id);
   }

   return layout;
}

static struct tr_layout
convert_struct(struct translator *t, const struct vspv_type *type, bool is_explicit)
{
   glsl_struct_field *fields = linear_alloc_array(t->arena, glsl_struct_field, type->length + 1);
   struct tr_layout layout = {.nodes = 1};

   for (uint32_t i = 0; i < type->length; i++) {
      const struct tr_layout member = convert_member(t, type, i, is_explicit, &fields[i]);
      const uint64_t end_B = (is_explicit ? fields[i].offset : layout.size_B) + member.size_B;

      layout.size_B = CLAMP(end_B, layout.size_B, MAX_SIZE_B);
      layout.nodes = MIN2(layout.nodes + member.nodes, MAX_TYPE_NODES);
   }

   /* NIR cannot step through an array of something that has no size. */
   const bool needs_filler = type->length == 0 && !is_explicit;
   if (needs_filler)
      fields[0] = (glsl_struct_field){glsl_uint_type(), "filler", .location = -1, .offset = -1};

   if (layout.nodes == MAX_TYPE_NODES) {
      tr_refuse_as(t, VSPV_OVER_LIMIT, "type-size",
                   "the type %%%u has %u members or more, counting those within them", type->id,
                   MAX_TYPE_NODES);
   }

   char buffer[TR_NAME_SIZE_B];
   const char *name = tr_name(t, buffer, tr_def_of(t, type->id)->name, "struct");
   const bool is_block = type->decorations->flags & (VSPV_DEC_BLOCK | VSPV_DEC_BUFFER_BLOCK);

   layout.type = is_explicit && is_block
                    ? glsl_interface_type(fields, type->length, 0, false, name)
                    : glsl_struct_type(fields, type->length + needs_filler, name, false);
   return layout;
}

static struct tr_layout
convert(struct translator *t, const struct vspv_type *type, const struct vspv_decorations *member)
{
   if (type->kind == VSPV_TYPE_MATRIX)
      return convert_matrix(t, type, member);
   if (vspv_type_is_array(type))
      return convert_array(t, type, member);

   if (type->kind == VSPV_TYPE_STRUCT) {
      struct tr_layout **known = &t->structs[member != NULL][tr_def_of(t, type->id)->index];
      if (!*known) {
         *known = linear_alloc(t->arena, struct tr_layout);
         **known = convert_struct(t, type, member);
      }
      return **known;
   }

   const glsl_type *leaf = leaf_type(t, type);
   const bool is_number = glsl_type_is_vector_or_scalar(leaf);
   if (member && !is_number) {
      tr_refuse_as(t, VSPV_INVALID, "layout", "the type %%%u cannot have an explicit layout",
                   type->id);
   }

   /* In a buffer a Boolean is a word, as in GLSL and HLSL. */
   const uint32_t bits = !is_number                                      ? 0
                         : member && type->scalar_kind == VSPV_TYPE_BOOL ? 32
                                                                         : glsl_get_bit_size(leaf);
   const uint32_t size_B = leaf->vector_elements * DIV_ROUND_UP(bits, 8);
   return (struct tr_layout){leaf, size_B, 1};
}

struct tr_layout
tr_layout(struct translator *t, const struct vspv_type *type, bool is_explicit)
{
   return convert(t, type, is_explicit ? &no_decorations : NULL);
}
