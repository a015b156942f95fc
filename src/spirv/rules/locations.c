/* SPDX-License-Identifier: MIT */
/* Vulkan 1.3, "Location and Component Assignment". Only the full level asks. */

#include "src/spirv/rules/rules.h"

/* Well past any device's limit. Later locations are not compared. */
#define LOCATION_COUNT 256
#define STREAM_COUNT   4

/* Likewise, for a variable with a part for each vertex. Empty structs would take no location. */
#define MOST_LEAVES 4096

/* The variables of one space may not overlap. */
enum space {
   INPUTS,
   PATCH_INPUTS,
   PATCH_OUTPUTS,
   SECOND_COLORS,
   FIRST_STREAM,
   SPACE_COUNT = FIRST_STREAM + STREAM_COUNT,
};

struct cursor {
   uint8_t *taken; /* for each location, a bit for each component */
   uint64_t location;
   bool is_input;
};

static bool
occupy(struct vspv_reader *r, struct cursor *cursor, const struct vspv_type *type,
       uint32_t component)
{
   if (type->kind >= VSPV_TYPE_MATRIX && type->kind <= VSPV_TYPE_STRUCT) {
      for (uint32_t i = 0; i < type->length && cursor->location < LOCATION_COUNT; i++)
         TRY(occupy(r, cursor, vspv_type_part(type, i), component));
      return true;
   }

   REQUIRE(vspv_fits(type, NUMBERS), "interface", "the type %%%u cannot have a location", type->id);
   uint32_t wanted = BITFIELD_MASK(type->components << (type->bit_size == 64)) << component % 4;
   for (; wanted && cursor->location < LOCATION_COUNT; wanted >>= 4, cursor->location++) {
      REQUIRE(!(cursor->taken[cursor->location] & wanted),
              cursor->is_input ? "OpEntryPoint-08721" : "OpEntryPoint-08722",
              "location %u is taken twice", (uint32_t)cursor->location);
      cursor->taken[cursor->location] |= wanted & 0xf;
   }
   return true;
}

static enum space
space_of(const struct vspv_decorations *decorations, bool is_input)
{
   if (decorations->flags & VSPV_DEC_PATCH)
      return is_input ? PATCH_INPUTS : PATCH_OUTPUTS;
   return is_input             ? INPUTS
          : decorations->index ? SECOND_COLORS
                               : FIRST_STREAM + decorations->stream % STREAM_COUNT;
}

static bool
has_each_vertex(SpvExecutionModel model, uint64_t flags, bool is_input)
{
   if (model == SpvExecutionModelTessellationControl ||
       (model == SpvExecutionModelTessellationEvaluation && is_input))
      return !(flags & VSPV_DEC_PATCH);
   return is_input && (model == SpvExecutionModelGeometry || (flags & VSPV_DEC_PER_VERTEX));
}

static bool
place_variable(struct vspv_reader *r, SpvExecutionModel model, const struct vspv_def *variable,
               uint8_t taken[SPACE_COUNT][LOCATION_COUNT])
{
   const struct vspv_decorations *decorations = variable->decorations;
   const bool is_input = variable->type->storage_class == SpvStorageClassInput;
   const struct vspv_type *type = vspv_variable_data(r, variable);
   if ((decorations->flags & VSPV_DEC_BUILTIN) || (type->holds & VSPV_HOLDS_BUILTIN) ||
       type->leaves > MOST_LEAVES)
      return true;
   if (vspv_type_is_array(type) && has_each_vertex(model, decorations->flags, is_input))
      type = type->element;

   struct cursor cursor = {taken[space_of(decorations, is_input)], decorations->location, is_input};
   if (decorations->flags & VSPV_DEC_LOCATION) {
      for (uint32_t i = 0; type->kind == VSPV_TYPE_STRUCT && i < type->length; i++)
         REQUIRE(!(type->members[i].decorations->flags & VSPV_DEC_LOCATION), "Location-04918",
                 "both the variable and member %u have a Location", i);
      return occupy(r, &cursor, type, decorations->component);
   }

   REQUIRE(vspv_is_block(type),
           type->kind == VSPV_TYPE_STRUCT ? "Location-04917" : "Location-04916",
           "the variable needs a Location");
   for (uint32_t i = 0; i < type->length; i++) {
      const struct vspv_member *member = &type->members[i];
      REQUIRE(member->decorations->flags & VSPV_DEC_LOCATION, "Location-04919",
              "member %u needs a Location", i);
      cursor.location = member->decorations->location;
      TRY(occupy(r, &cursor, member->type, member->decorations->component));
   }
   return true;
}

bool
vspv_check_locations(struct vspv_reader *r, const struct vspv_entry_point *entry,
                     const struct vspv_def **variables, uint32_t count)
{
   uint8_t taken[SPACE_COUNT][LOCATION_COUNT] = {0};
   for (uint32_t i = 0; entry->model <= SpvExecutionModelFragment && i < count; i++) {
      vspv_visit(r, variables[i]->inst);
      if (vspv_storage(variables[i]->type->storage_class)->flags & VSPV_STORAGE_INTERFACE)
         TRY(place_variable(r, entry->model, variables[i], taken));
   }
   return true;
}
