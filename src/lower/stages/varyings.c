/* SPDX-License-Identifier: MIT */
/* The two layouts of src/abi/varyings.h. */

#include "src/lower/stages/io.h"

#define VECTOR_WORDS (VALK_VARYING_VECTOR_B / 4)

static_assert(VARYING_SLOT_MAX - VARYING_SLOT_VAR0 == VALK_MAX_VARYINGS,
              "whatever the frontend accepts has a place");

const gl_varying_slot valk_builtin_locations[VALK_BUILTIN_VARYINGS] = {
   [VALK_VARYING_CLIP_0] = VARYING_SLOT_CLIP_DIST0,
   [VALK_VARYING_CLIP_1] = VARYING_SLOT_CLIP_DIST1,
   [VALK_VARYING_CULL_0] = VARYING_SLOT_CULL_DIST0,
   [VALK_VARYING_CULL_1] = VARYING_SLOT_CULL_DIST1,
   [VALK_VARYING_PRIMITIVE_ID] = VARYING_SLOT_PRIMITIVE_ID,
   [VALK_VARYING_RULER] = VALK_RULER_LOCATION,
   [VALK_VARYING_LINE_ENDS] = VALK_LINE_ENDS_LOCATION,
   [VALK_VARYING_VIEWPORT] = VARYING_SLOT_VIEWPORT,
};

int
valk_builtin_at(unsigned location)
{
   for (int builtin = 0; builtin < VALK_BUILTIN_VARYINGS; builtin++) {
      if (valk_builtin_locations[builtin] == location)
         return builtin;
   }
   return -1;
}

/* Each location of three words leaves a fourth. Where those can take a whole location, a vertex
 * stores one vector less, and a fragment loads one less.
 */
static uint64_t
choose_scattered(const struct valk_varyings *varyings)
{
   uint64_t of_width[VECTOR_WORDS + 1] = {0}, scattered = 0;
   for (unsigned location = 0; location < VARYING_SLOT_MAX; location++)
      of_width[util_bitcount(varyings->components[location])] |= BITFIELD64_BIT(location);
   if (((of_width[2] | of_width[3]) & ~varyings->loaded_together) != 0 ||
       VARYING_SLOT_MAX - util_bitcount64(of_width[0]) > VALK_DIRECT_VECTORS)
      return 0;

   int gaps = (int)util_bitcount64(of_width[3]) - (int)util_bitcount64(of_width[1]);
   for (; gaps >= 1 + 3; gaps -= 1 + 3)
      scattered |= BITFIELD64_BIT(util_last_bit64(of_width[3] & ~scattered) - 1);
   if (gaps >= 2 && util_bitcount64(of_width[2]) % 2 == 1)
      scattered |= BITFIELD64_BIT(util_last_bit64(of_width[2]) - 1);
   return scattered;
}

/* The widest go first, each into the first vector with room. That leaves each aligned to its size.
 */
static void
pack(struct valk_varyings *varyings)
{
   uint8_t filled[VALK_MAX_VARYING_VECTORS] = {0};
   varyings->size_B = 0;
   varyings->scattered = varyings->halves == 0 ? choose_scattered(varyings) : 0;

   for (unsigned width = VECTOR_WORDS; width > 0; width--) {
      for (unsigned location = 0; location < VARYING_SLOT_MAX; location++) {
         const unsigned size_B =
            util_bitcount(varyings->components[location]) * valk_varying_size_B(varyings, location);
         if (DIV_ROUND_UP(size_B, 4) != width || (varyings->scattered & BITFIELD64_BIT(location)))
            continue;

         unsigned vector = 0;
         while (filled[vector] + width > VECTOR_WORDS)
            vector++;
         assert(vector < VALK_MAX_VARYING_VECTORS);
         varyings->offset_B[location] = vector * VALK_VARYING_VECTOR_B + filled[vector] * 4;
         varyings->size_B = MAX2(varyings->size_B, (vector + 1) * VALK_VARYING_VECTOR_B);
         filled[vector] += width;
      }
   }

   unsigned vector = 0;
   u_foreach_bit64(location, varyings->scattered) {
      while (filled[vector] == VECTOR_WORDS)
         vector++;
      varyings->offset_B[location] = (vector + 1) * VALK_VARYING_VECTOR_B - 4;
      vector += util_bitcount(varyings->components[location]);
      assert(filled[vector - 1] == VECTOR_WORDS - 1);
   }
}

/* A descriptor reads a whole vector as words, so halves must be within reach of an offset. */
static void
pack_tightest(struct valk_varyings *varyings)
{
   pack(varyings);
   if (varyings->halves == 0)
      return;

   struct valk_varyings words = *varyings;
   words.halves = 0;
   pack(&words);
   if (words.size_B <= varyings->size_B ||
       varyings->size_B > VALK_DIRECT_VECTORS * VALK_VARYING_VECTOR_B)
      *varyings = words;
   varyings->loaded_together &= ~((uint64_t)varyings->halves << VARYING_SLOT_VAR0);
}

static void
place_by_location(struct valk_varyings *varyings)
{
   for (unsigned vector = 0; vector < VALK_MAX_VARYINGS; vector++) {
      uint8_t *components = &varyings->components[VARYING_SLOT_VAR0 + vector];
      if (*components == 0)
         continue;

      *components = BITFIELD_MASK(util_last_bit(*components));
      varyings->offset_B[VARYING_SLOT_VAR0 + vector] = vector * VALK_VARYING_VECTOR_B;
      varyings->size_B = (vector + 1) * VALK_VARYING_VECTOR_B;
   }
}

void
valk_place_varyings(struct valk_lowering *state)
{
   assert(state->varyings.builtins_follow || !state->key->is_separate);
   assert(state->varyings.halves == 0 || !state->key->is_separate);
   if (state->key->is_separate)
      place_by_location(&state->varyings);
   else
      pack_tightest(&state->varyings);
}

unsigned
valk_varying_offset_B(const struct valk_varyings *varyings, unsigned location, unsigned component)
{
   const unsigned stride_B = varyings->scattered & BITFIELD64_BIT(location)
                                ? VALK_VARYING_VECTOR_B
                                : valk_varying_size_B(varyings, location);
   return varyings->offset_B[location] +
          stride_B * util_bitcount(varyings->components[location] & BITFIELD_MASK(component));
}
