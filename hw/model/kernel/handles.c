/* SPDX-License-Identifier: MIT */

#include "hw/model/host.h"
#include "hw/model/kernel/device.h"

uint32_t
model_handle_add(struct util_dynarray *table, void *object)
{
   const uint32_t count = util_dynarray_num_elements(table, void *);
   void **slots = table->data;
   for (uint32_t i = 0; i < count; i++) {
      if (!slots[i]) {
         slots[i] = object;
         return i + 1;
      }
   }

   *(void **)model_must_have(util_dynarray_grow(table, void *, 1)) = object;
   return count + 1;
}

void *
model_handle_find(const struct util_dynarray *table, uint32_t handle)
{
   return handle - 1 < util_dynarray_num_elements(table, void *)
             ? ((void **)table->data)[handle - 1]
             : NULL;
}

void *
model_handle_remove(struct util_dynarray *table, uint32_t handle)
{
   void *object = model_handle_find(table, handle);
   if (object)
      ((void **)table->data)[handle - 1] = NULL;
   return object;
}
