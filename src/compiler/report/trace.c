/* SPDX-License-Identifier: MIT */

#include "src/compiler/report/trace.h"

#include "util/blob.h"

#define HELD (1u << 31)

/* How far an instruction with no line looks for one. */
#define MOST_STEPS 12

__THREAD_INITIAL_EXEC struct valk_trace *valk_current_trace;

struct valk_trace *
valk_create_trace(void *mem_ctx)
{
   struct valk_trace *trace = rzalloc(mem_ctx, struct valk_trace);
   util_dynarray_init(&trace->lines, trace);
   trace->by_instr = _mesa_pointer_hash_table_create(trace);
   return trace;
}

void
valk_trace_translation(const struct vspv_module *module, const struct vspv_inst *const *inst)
{
   struct valk_trace *trace = valk_current_trace;
   trace->inst = inst;
   trace->words = module->words;
   if (inst != NULL)
      trace->by_word = vspv_list_lines(module, &trace->lines, trace);
}

void
valk_set_line(const nir_instr *instr, uint32_t line, bool is_held)
{
   assert(line < HELD);
   _mesa_hash_table_insert(valk_current_trace->by_instr, instr,
                           (void *)(uintptr_t)(line | (is_held ? HELD : 0)));
}

static uint32_t
look_up(const nir_instr *instr)
{
   const struct hash_entry *entry = _mesa_hash_table_search(valk_current_trace->by_instr, instr);
   return entry != NULL ? (uintptr_t)entry->data : 0;
}

uint32_t
valk_get_line(const nir_instr *instr)
{
   return look_up(instr) & ~HELD;
}

bool
valk_holds_line(const nir_instr *instr)
{
   return look_up(instr) & HELD;
}

static nir_instr *
first_reader(nir_instr *instr)
{
   nir_def *def = nir_instr_def(instr);
   if (def != NULL) {
      nir_foreach_use(use, def)
         return nir_src_parent_instr(use);
   }
   return NULL;
}

static bool
pass_over_constant(nir_src *source, void *found)
{
   if (nir_src_is_const(*source) || nir_src_is_undef(*source))
      return true;
   *(nir_instr **)found = source->ssa->parent_instr;
   return false;
}

static nir_instr *
first_source(nir_instr *instr)
{
   nir_instr *found = NULL;
   nir_foreach_src(instr, pass_over_constant, &found);
   return found;
}

static uint32_t
search(nir_instr *instr, nir_instr *(*step)(nir_instr *instr))
{
   for (unsigned i = 0; i <= MOST_STEPS && instr != NULL; i++, instr = step(instr)) {
      if (valk_get_line(instr) != 0)
         return valk_get_line(instr);
   }
   return 0;
}

uint32_t
valk_trace_line(nir_instr *instr)
{
   return search(instr, first_reader) ?: search(instr, first_source);
}

/* The strings follow the last word's entry. Their offsets are from the block's start, or 0. */
struct valk_lines {
   uint32_t count;
   struct kept_line {
      uint32_t number, file_B, text_B;
   } words[];
};

static uint32_t
keep_string(struct blob *blob, struct hash_table *kept, const char *string)
{
   if (string == NULL)
      return 0;

   const struct hash_entry *entry = _mesa_hash_table_search(kept, string);
   if (entry == NULL) {
      entry = _mesa_hash_table_insert(kept, string, (void *)(uintptr_t)blob->size);
      blob_write_string(blob, string);
   }
   return (uintptr_t)entry->data;
}

struct valk_lines *
valk_keep_lines(const struct util_dynarray *indices)
{
   const uint32_t count = util_dynarray_num_elements(indices, uint32_t);
   struct hash_table *kept = _mesa_pointer_hash_table_create(NULL);
   struct blob blob;
   blob_init(&blob);
   blob_write_uint32(&blob, count);
   const size_t words_B = blob_reserve_bytes(&blob, count * sizeof(struct kept_line));

   for (uint32_t i = 0; i < count; i++) {
      const uint32_t index = *util_dynarray_element(indices, uint32_t, i);
      const struct vspv_line line = index != 0 ? *util_dynarray_element(&valk_current_trace->lines,
                                                                        struct vspv_line, index - 1)
                                               : (struct vspv_line){0};
      const struct kept_line word = {line.number, keep_string(&blob, kept, line.file),
                                     keep_string(&blob, kept, line.text)};
      blob_overwrite_bytes(&blob, words_B + i * sizeof(word), &word, sizeof(word));
   }

   void *lines;
   blob_finish_get_buffer(&blob, &lines, &(size_t){0});
   ralloc_free(kept);
   return lines;
}

struct vspv_line
valk_kept_line(const struct valk_lines *lines, size_t word)
{
   if (lines == NULL || word >= lines->count)
      return (struct vspv_line){0};

   const struct kept_line *kept = &lines->words[word];
   return (struct vspv_line){kept->file_B != 0 ? (const char *)lines + kept->file_B : NULL,
                             kept->number,
                             kept->text_B != 0 ? (const char *)lines + kept->text_B : NULL};
}
