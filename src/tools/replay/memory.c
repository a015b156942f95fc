/* SPDX-License-Identifier: MIT */

#include "src/tools/replay/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>

#include "hw/model/memory.h"
#include "src/tools/replay/reader.h"

/* More render nodes than a program has open, and fewer than fill the host's addresses. */
#define MAX_SPACES 256

struct replay_space *
replay_find_space(uint32_t id)
{
   static struct replay_space spaces[MAX_SPACES];
   struct replay_space *space = spaces;
   while (space < spaces + MAX_SPACES && space->model && space->id != id)
      space++;

   if (space < spaces + MAX_SPACES && !space->model)
      *space = (struct replay_space){id, model_space_create()};
   if (space == spaces + MAX_SPACES || !space->model)
      replay_refuse("there is no room for another of its address spaces");
   return space;
}

const struct replay_buffer *
replay_find_buffer(const struct replay_space *space, uint64_t address, uint64_t size_B)
{
   util_dynarray_foreach(&space->buffers, struct replay_buffer, buffer) {
      if (buffer->device && address - buffer->address < buffer->size_B &&
          size_B <= buffer->address + buffer->size_B - address)
         return buffer;
   }
   return NULL;
}

static void
take_from_device(struct replay_space *space, uint64_t address, uint64_t size_B)
{
   const struct replay_buffer *buffer = replay_find_buffer(space, address, size_B);
   memcpy(space->model->window + address, buffer->device + (address - buffer->address), size_B);
}

void
replay_keep_private(struct replay_space *space, uint64_t address, uint64_t size_B)
{
   const struct replay_buffer *buffer = replay_find_buffer(space, address, 1);
   if (buffer) {
      const struct replay_range range = {
         address, address + MIN2(size_B, buffer->address + buffer->size_B - address)};
      util_dynarray_append(&space->private, struct replay_range, range);
   }
}

/* A program that restores a descriptor changes only the bytes that the device wrote. */
static void
end_privacy(struct replay_space *space, uint64_t address, uint64_t size_B)
{
   struct replay_range *kept = space->private.data;
   util_dynarray_foreach(&space->private, struct replay_range, range) {
      if (range->start < address + size_B && address < range->end)
         take_from_device(space, range->start, range->end - range->start);
      else
         *kept++ = *range;
   }
   space->private.size = (char *)kept - (char *)space->private.data;
}

static void
create(struct replay_space *space, const struct capture_record *record)
{
   const uint64_t address = record->address;
   const bool is_heap = record->flags & CAPTURE_HEAP;
   const uint32_t unit_B = is_heap ? MODEL_HEAP_CHUNK_B : MODEL_PAGE_B;
   bool fits = record->size_B && (address | record->size_B) % unit_B == 0 &&
               address <= (UINT64_C(1) << 32) - record->size_B;
   util_dynarray_foreach(&space->buffers, struct replay_buffer, other)
      fits &=
         other->address + other->size_B <= address || address + record->size_B <= other->address;
   if (!fits)
      replay_refuse("no kernel would put a buffer of %u bytes at 0x%" PRIx64, record->size_B,
                    address);

   const struct replay_buffer buffer = {address, record->size_B,
                                        is_heap ? NULL : calloc(1, record->size_B)};
   if (!is_heap && !buffer.device)
      replay_refuse("there is no memory for its buffers");

   model_space_place(space->model, address, record->size_B,
                     (is_heap ? MODEL_PAGE_HEAP : 0) |
                        ((record->flags & CAPTURE_EXECUTABLE) ? MODEL_PAGE_EXECUTABLE : 0));
   util_dynarray_append(&space->buffers, struct replay_buffer, buffer);
}

static void
destroy(struct replay_space *space, uint64_t address)
{
   util_dynarray_foreach(&space->buffers, struct replay_buffer, buffer) {
      if (buffer->address == address) {
         end_privacy(space, address, buffer->size_B);
         model_space_clear(space->model, address, buffer->size_B);
         free(buffer->device);
         *buffer = util_dynarray_pop(&space->buffers, struct replay_buffer);
         return;
      }
   }
   replay_refuse("it destroys a buffer at 0x%" PRIx64 " that it never created", address);
}

static void
write_bytes(struct replay_space *space, const struct capture_record *record, const uint8_t *data)
{
   const struct replay_buffer *buffer = replay_find_buffer(space, record->address, record->size_B);
   if (!buffer)
      replay_refuse("it writes to 0x%" PRIx64 ", which is in no buffer", record->address);

   /* A record also spans a few bytes that have not changed, and those say nothing of the CPU. */
   uint8_t *device = buffer->device + (record->address - buffer->address);
   for (uint32_t start = 0, end; start < record->size_B; start = end + 1) {
      for (end = start; end < record->size_B && device[end] != data[end]; end++)
         device[end] = data[end];

      if (record->kind == CAPTURE_CPU_WRITE && end > start) {
         take_from_device(space, record->address + start, end - start);
         end_privacy(space, record->address + start, end - start);
      }
   }
}

void
replay_apply(struct replay_space *space, const struct capture_record *record, const uint8_t *data)
{
   if (record->kind == CAPTURE_CREATE)
      create(space, record);
   else if (record->kind == CAPTURE_DESTROY)
      destroy(space, record->address);
   else
      write_bytes(space, record, data);
}

static int
compare_starts(const void *a, const void *b)
{
   const struct replay_range *first = a, *second = b;
   return (first->start > second->start) - (first->start < second->start);
}

struct mismatch {
   uint64_t count, address;
   uint32_t device, model;
};

static void
reconcile_range(uint8_t *window, const struct replay_buffer *buffer, uint64_t start, uint64_t end,
                struct mismatch *mismatch)
{
   uint8_t *model = window + buffer->address;
   const uint64_t first_B = start - buffer->address;
   if (start >= end || memcmp(model + first_B, buffer->device + first_B, end - start) == 0)
      return;

   for (uint64_t b = first_B; b < end - buffer->address; b++) {
      if (model[b] == buffer->device[b])
         continue;
      if (!mismatch->count++) {
         mismatch->address = buffer->address + b - b % 4;
         memcpy(&mismatch->device, buffer->device + b - b % 4, sizeof(uint32_t));
         memcpy(&mismatch->model, model + b - b % 4, sizeof(uint32_t));
      }
      model[b] = buffer->device[b];
   }
}

unsigned
replay_reconcile(struct replay_space *space)
{
   if (space->private.size)
      qsort(space->private.data, util_dynarray_num_elements(&space->private, struct replay_range),
            sizeof(struct replay_range), compare_starts);

   unsigned differing = 0;
   util_dynarray_foreach(&space->buffers, struct replay_buffer, buffer) {
      if (!buffer->device)
         continue;

      struct mismatch mismatch = {0};
      uint64_t next = buffer->address;
      util_dynarray_foreach(&space->private, struct replay_range, range) {
         if (range->start - buffer->address < buffer->size_B) {
            reconcile_range(space->model->window, buffer, next, range->start, &mismatch);
            next = MAX2(next, range->end);
         }
      }
      reconcile_range(space->model->window, buffer, next, buffer->address + buffer->size_B,
                      &mismatch);

      if (mismatch.count) {
         printf("   %" PRIu64 " bytes of the buffer at 0x%" PRIx64 " differ; the word at 0x%" PRIx64
                " is 0x%08x, and 0x%08x on the model\n",
                mismatch.count, buffer->address, mismatch.address, mismatch.device, mismatch.model);
         differing++;
      }
   }
   return differing;
}
