/* SPDX-License-Identifier: MIT */
/*
 * Records the words of a draw's FAUs. A stage whose words are those of the draw before keeps that
 * draw's, and so shares its FAU and the work of the UBO push and of a pilot.
 */

#include "src/vulkan/draw/cmd_draw.h"

/* memcmp's wide loads would stall on words that were just stored one by one. */
static bool
are_equal(const uint32_t *a, const uint32_t *b, size_t vec4_words, size_t count)
{
   /* Of a vec4, only the address is recorded. */
   for (size_t i = 0; i < vec4_words; i += VALK_VEC4_WORDS) {
      if (a[i] != b[i])
         return false;
   }
   while (count > vec4_words && a[count - 1] == b[count - 1])
      count--;
   return count == vec4_words;
}

static void
record_all(struct valk_cmd_buffer *cmd, const struct valk_program *program,
           const struct valk_stage_tables *tables, bool may_share, uint32_t *first_word)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   const struct valk_uniform_values values =
      valk_cmd_gather_uniforms(cmd, &graphics->bindings, tables, program, &graphics->system);
   const uint32_t added = valk_cmd_add_uniforms(cmd, program, &values);
   const size_t count = util_dynarray_num_elements(&cmd->list.words, uint32_t) - added;

   if (may_share && program->words.piloted != NULL && !vk_command_buffer_has_error(&cmd->vk) &&
       are_equal(valk_words_at(&cmd->list, *first_word), valk_words_at(&cmd->list, added),
                 program->fau_writer.vec4_words, count))
      cmd->list.words.size -= count * sizeof(uint32_t);
   else
      *first_word = added;
}

/* Many programs change nothing else between draws, and often for one stage only. */
static void
record_push_constants(struct valk_cmd_buffer *cmd, const struct valk_program *program,
                      uint32_t *first_word)
{
   const void *pushed = cmd->state->graphics.bindings.push_constants;
   const uint32_t *last = valk_words_at(&cmd->list, *first_word);
   const uint32_t fau_words = program->words.count;
   if (valk_holds_push_constants(&program->fau_writer, pushed, last) &&
       valk_holds_push_constants(&program->input_writer, pushed, last + fau_words))
      return;

   const uint32_t added = util_dynarray_num_elements(&cmd->list.words, uint32_t);
   uint32_t *words = valk_cmd_grow(cmd, &cmd->list.words, uint32_t, program->recorded_words);
   if (words == NULL)
      return;

   valk_copy_words(words, valk_words_at(&cmd->list, *first_word), program->recorded_words);
   valk_write_push_constants(&program->fau_writer, pushed, words);
   valk_write_push_constants(&program->input_writer, pushed, words + fau_words);
   *first_word = added;
}

static inline void
update_stage(struct valk_cmd_buffer *cmd, const struct valk_program *program,
             const struct valk_stage_tables *tables, const struct valk_program **last_program,
             uint32_t *first_word)
{
   if (program == NULL || program->words.count == 0)
      return;

   if (cmd->state->graphics.bindings.uniforms_are_current &&
       !(program->binary->info.flags & VALK_BINARY_INDEXES_PUSH_CONSTANTS) &&
       !vk_command_buffer_has_error(&cmd->vk))
      record_push_constants(cmd, program, first_word);
   else
      record_all(cmd, program, tables, program == *last_program, first_word);
   *last_program = program;
}

void
valk_cmd_update_uniforms(struct valk_cmd_buffer *cmd)
{
   struct valk_graphics_state *graphics = &cmd->state->graphics;
   struct valk_bindings *bindings = &graphics->bindings;
   if (bindings->tables.has_new_dynamic_buffers)
      valk_pack_driver_table(bindings, &bindings->tables, graphics->vertex_shader);

   update_stage(cmd, graphics->vertex_program, &bindings->tables, &graphics->vertex_words_owner,
                &graphics->next_draw.first_vertex_word);
   update_stage(cmd, graphics->fragment_program, valk_fragment_tables(graphics),
                &graphics->fragment_words_owner, &graphics->next_draw.first_fragment_word);
   bindings->uniforms_are_current = true;
   bindings->has_new_push_constants = false;
}
