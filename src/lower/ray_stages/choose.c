/* SPDX-License-Identifier: MIT */
/*
 * From a record to its shader. Lanes may go to different ones, which rules out a computed branch,
 * so this is a binary search. It looks at an id's high word only where two ids share their low one.
 */

#include "src/lower/memory/access.h"
#include "src/lower/ray_stages/kernel.h"

struct search {
   struct valk_ray_kernel *k;
   nir_def *low, *high;
   valk_case_fn *build_case;
   const void *data;
};

static int
compare_choices(const void *first, const void *second)
{
   const uint64_t a = ((const struct valk_choice *)first)->id;
   const uint64_t b = ((const struct valk_choice *)second)->id;
   if ((uint32_t)a != (uint32_t)b)
      return (uint32_t)a < (uint32_t)b ? -1 : 1;
   return (a > b) - (a < b);
}

/* Equal ids are equal shaders, of which one is enough. */
void
valk_sort_choices(struct util_dynarray *choices)
{
   struct valk_choice *each = choices->data;
   const size_t count = util_dynarray_num_elements(choices, struct valk_choice);
   if (count == 0)
      return;

   qsort(each, count, sizeof(*each), compare_choices);
   size_t kept = 1;
   for (size_t i = 1; i < count; i++) {
      if (each[i].id != each[kept - 1].id)
         each[kept++] = each[i];
   }
   choices->size = kept * sizeof(*each);
}

static nir_def *
is_before(const struct search *search, const struct valk_choice *choice)
{
   nir_builder *b = &search->k->b;
   const uint32_t low = choice->id;
   nir_def *is_lower = nir_ult_imm(b, search->low, low);
   if ((uint32_t)choice[-1].id != low)
      return is_lower;

   nir_def *wins_tie = nir_ult_imm(b, search->high, choice->id >> 32);
   return nir_ior(b, is_lower, nir_iand(b, nir_ieq_imm(b, search->low, low), wins_tie));
}

static void
build_search(const struct search *search, const struct valk_choice *choices, size_t count)
{
   nir_builder *b = &search->k->b;
   const size_t half = count / 2;
   nir_if *branch = nir_push_if(b, count == 1 ? nir_ieq_imm(b, search->low, (uint32_t)choices->id)
                                              : is_before(search, &choices[half]));
   if (count == 1) {
      search->build_case(search->k, choices->index, search->data);
   } else {
      build_search(search, choices, half);
      nir_push_else(b, branch);
      build_search(search, choices + half, count - half);
   }
   nir_pop_if(b, branch);
}

void
valk_choose(struct valk_ray_kernel *k, const struct util_dynarray *choices, nir_def *id,
            valk_case_fn *build_case, const void *data)
{
   const struct search search = {k, nir_channel(&k->b, id, 0), nir_channel(&k->b, id, 1),
                                 build_case, data};
   if (choices->size > 0)
      build_search(&search, choices->data, util_dynarray_num_elements(choices, struct valk_choice));
}

nir_def *
valk_load_id(nir_builder *b, nir_def *record, unsigned offset_B)
{
   nir_def *words[2];
   for (unsigned i = 0; i < ARRAY_SIZE(words); i++) {
      nir_def *address = nir_iadd_imm(b, record, offset_B + i * sizeof(uint32_t));
      words[i] = nir_build_load_global(b, 1, 32, valk_widen_address(b, address),
                                       .access = ACCESS_NON_WRITEABLE | ACCESS_CAN_REORDER);
   }
   return nir_vec(b, words, ARRAY_SIZE(words));
}

nir_def *
valk_find_record(nir_builder *b, nir_def *table, nir_def *index)
{
   return nir_iadd(b, nir_channel(b, table, 0), nir_imul(b, index, nir_channel(b, table, 1)));
}

static void
start_stage(struct valk_ray_kernel *k, uint32_t index, const void *data)
{
   struct valk_activation activation = *(const struct valk_activation *)data;
   activation.stage = &k->stages[index];
   valk_place_stage(k, &activation, activation.stage->nir);
}

void
valk_run_record(struct valk_ray_kernel *k, enum valk_choice_list list,
                const struct valk_activation *activation)
{
   nir_def *id = valk_load_id(&k->b, activation->record, offsetof(struct valk_group_handle, main));
   valk_choose(k, &k->choices[list], id, start_stage, activation);
}
