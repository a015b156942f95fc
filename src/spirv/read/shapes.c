/* SPDX-License-Identifier: MIT */
/* Finds the first type that differs from a given one in decorations at most. */

#include <string.h>

#include "src/spirv/read/reader.h"

/* A pointer's shape is its storage class alone, since its pointee may not be known yet. */
static const struct vspv_type *
part_shape(const struct vspv_type *type, uint32_t index)
{
   if (type->kind == VSPV_TYPE_STRUCT)
      return type->members[index].type->shape;
   if (type->kind == VSPV_TYPE_FUNCTION)
      return index ? type->parameters[index - 1] : type->element;
   return type->element && type->kind != VSPV_TYPE_POINTER ? type->element->shape : NULL;
}

static uint32_t
part_count(const struct vspv_type *type)
{
   return type->kind == VSPV_TYPE_STRUCT     ? type->length
          : type->kind == VSPV_TYPE_FUNCTION ? type->length + 1
                                             : 1;
}

struct traits {
   uint32_t words[7];
};

static struct traits
traits_of(const struct vspv_type *type)
{
   const struct vspv_image_type *image = &type->image;

   switch (type->kind) {
   case VSPV_TYPE_POINTER:
      return (struct traits){{type->kind, type->storage_class}};
   case VSPV_TYPE_IMAGE:
      return (struct traits){{type->kind, image->dim, image->format, image->depth, image->sampled,
                              image->arrayed, image->multisampled}};
   case VSPV_TYPE_COOPERATIVE_MATRIX:
      return (struct traits){{type->kind, type->cooperative.scope, type->cooperative.use,
                              type->cooperative.rows, type->cooperative.columns}};
   case VSPV_TYPE_OTHER:
      return (struct traits){{type->kind, type->id}};
   default:
      return (struct traits){{type->kind, type->length, type->bit_size, type->is_signed}};
   }
}

static uint32_t
hash_shape(const void *type)
{
   const struct traits traits = traits_of(type);
   uint32_t hash = _mesa_hash_data(&traits, sizeof(traits));
   for (uint32_t i = 0; i < part_count(type); i++)
      hash =
         (hash ^ (part_shape(type, i) ? part_shape(type, i)->id : 0)) * 0x9e3779b1 + (hash >> 15);
   return hash;
}

static bool
shapes_equal(const void *a, const void *b)
{
   const struct traits of_a = traits_of(a), of_b = traits_of(b);
   bool are_equal = memcmp(&of_a, &of_b, sizeof(of_a)) == 0;
   for (uint32_t i = 0; are_equal && i < part_count(a); i++)
      are_equal = part_shape(a, i) == part_shape(b, i);
   return are_equal;
}

const struct vspv_type *
vspv_find_shape(struct vspv_reader *r, const struct vspv_type *type)
{
   if (!r->shapes)
      r->shapes = _mesa_set_create(r->scratch, hash_shape, shapes_equal);
   return _mesa_set_search_or_add(r->shapes, type, NULL)->key;
}
