/* SPDX-License-Identifier: MIT */
/* <valk/valk.h>, through the shared library, on the example's shader. */

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <valk/valk.h>

#include "tests/harness/check.h"

#include "window_spv.h"

static enum valk_status
try_compile(const struct valk_compile_options *options, struct valk_binary **binary,
            struct valk_diagnostic *diagnostic)
{
   return valk_compile(window_spv, sizeof(window_spv), options, binary, diagnostic);
}

struct file {
   uint8_t *bytes;
   size_t size_B;
};

static struct file
compile_to_new_file(const struct valk_compile_options *options)
{
   struct valk_binary *binary;
   struct valk_diagnostic diagnostic;
   CHECK_MSG(try_compile(options, &binary, &diagnostic) == VALK_OK, "%s", diagnostic.text);

   struct file file = {.size_B = valk_binary_serialize(binary, NULL, 0)};
   file.bytes = malloc(file.size_B);
   CHECK_EQ(valk_binary_serialize(binary, file.bytes, file.size_B), file.size_B);
   valk_binary_destroy(binary);
   return file;
}

static struct file
compile_to_file(const struct valk_compile_options *options)
{
   const struct file file = compile_to_new_file(options);
   check_keep(file.bytes);
   return file;
}

static int
is_same(struct file a, struct file b)
{
   return a.size_B == b.size_B && memcmp(a.bytes, b.bytes, a.size_B) == 0;
}

TEST(a_binary_survives_being_a_file)
{
   const struct file file = compile_to_file(NULL);
   CHECK_STR((const char *)file.bytes, VALK_BINARY_MAGIC);

   struct valk_binary *binary;
   CHECK_EQ(valk_binary_deserialize(file.bytes, file.size_B, &binary, NULL), VALK_OK);
   CHECK_CONTAINS(check_keep(valk_binary_disassemble(binary)), "LD_BUFFER");

   size_t code_B;
   struct valk_statistic statistic;
   CHECK(valk_binary_code(binary, &code_B) != NULL);
   CHECK(valk_binary_statistic(binary, 0, &statistic));
   CHECK_STR(statistic.name, "Code Size");
   CHECK_EQ(statistic.value, code_B);
   CHECK(!valk_binary_statistic(binary, SIZE_MAX, &statistic));
   valk_binary_destroy(binary);
}

TEST(the_report_adds_up_the_instructions)
{
   struct valk_binary *binary;
   struct valk_report report;
   CHECK_EQ(try_compile(NULL, &binary, NULL), VALK_OK);
   CHECK_EQ(valk_binary_report(binary, &report), VALK_OK);
   CHECK(report.stage == VALK_STAGE_COMPUTE && report.program_count == 1);
   CHECK(valk_binary_pilot(binary) == NULL);

   double cycles[VALK_UNIT_NONE + 1] = {0};
   struct valk_instruction instruction;
   size_t count = 0;
   for (; valk_binary_instruction(binary, 8 * count, &instruction); count++)
      cycles[instruction.unit] += instruction.cycles;

   CHECK_EQ(count, report.programs[0].instructions);
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
      CHECK(cycles[unit] == report.programs[0].total.cycles[unit]);
   CHECK(!valk_binary_instruction(binary, 4, &instruction));
   CHECK(!valk_binary_instruction(binary, SIZE_MAX - 7, &instruction));
   valk_binary_destroy(binary);
}

TEST(a_module_lists_its_entry_point_and_a_pair_names_the_wrong_one)
{
   struct valk_module_summary *summary;
   CHECK_EQ(valk_summarize_module(window_spv, sizeof(window_spv), NULL, &summary, NULL), VALK_OK);
   check_keep(summary);
   CHECK(summary->entry_point_count == 1 && summary->entry_points->stage == VALK_STAGE_COMPUTE);
   CHECK_STR(summary->entry_points->name, "main");
   CHECK_EQ(valk_summarize_module("", 0, NULL, &summary, NULL), VALK_ERROR_NOT_SPIRV);
   CHECK(summary == NULL);

   const struct valk_pair_shader compute = {window_spv, sizeof(window_spv)};
   struct valk_pair pair;
   CHECK(valk_compile_pair(&compute, &compute, &pair, NULL) != VALK_OK);
   CHECK(pair.refused == VALK_STAGE_VERTEX && pair.vertex == NULL && pair.fragment == NULL);
}

TEST(a_file_that_is_cut_off_or_changed_anywhere_is_refused)
{
   const struct file file = compile_to_file(NULL);
   struct valk_binary *binary;
   for (size_t at = 0; at < file.size_B; at++) {
      CHECK_EQ(valk_binary_deserialize(file.bytes, at, &binary, NULL), VALK_ERROR_CORRUPT);
      file.bytes[at] ^= 1;
      CHECK_EQ(valk_binary_deserialize(file.bytes, file.size_B, &binary, NULL), VALK_ERROR_CORRUPT);
      CHECK(binary == NULL);
      file.bytes[at] ^= 1;
   }
}

static void *
compile_in_thread(void *file)
{
   *(struct file *)file = compile_to_new_file(NULL);
   return NULL;
}

TEST(threads_get_the_same_bytes)
{
   pthread_t threads[4];
   struct file files[4];
   for (unsigned i = 0; i < 4; i++)
      CHECK_EQ(pthread_create(&threads[i], NULL, compile_in_thread, &files[i]), 0);
   for (unsigned i = 0; i < 4; i++) {
      CHECK_EQ(pthread_join(threads[i], NULL), 0);
      check_keep(files[i].bytes);
      CHECK(is_same(files[i], files[0]));
   }
}

TEST(flags_and_bindings_reach_the_code)
{
   const struct file plain = compile_to_file(NULL);
   struct valk_compile_options options = VALK_COMPILE_OPTIONS_INIT;
   options.bindings = &(struct valk_binding){0, 1, VALK_DESCRIPTOR_STORAGE_BUFFER, 1};
   options.binding_count = 1;
   CHECK(is_same(compile_to_file(&options), plain));

   options.flags = VALK_COMPILE_ROBUST_BUFFERS;
   CHECK(!is_same(compile_to_file(&options), plain));

   options.flags = 0;
   options.bindings = &(struct valk_binding){0, 1, VALK_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC, 1};
   CHECK(!is_same(compile_to_file(&options), plain));
}

#define SIZED .struct_size = sizeof(struct valk_compile_options)

static const struct valk_binding sampler = {0, 0, VALK_DESCRIPTOR_SAMPLER, 1},
                                 no_type = {0, 0, 77, 1},
                                 far_set = {8, 0, VALK_DESCRIPTOR_SAMPLER, 1};

static const struct {
   const char *name;
   struct valk_compile_options options;
   enum valk_status status;
   const char *cause;
} wrong_options[] = {
   {"no_size", {0}, VALK_ERROR_OPTIONS, "VALK_COMPILE_OPTIONS_INIT"},
   {"unknown_flag", {SIZED, .flags = 1u << 31}, VALK_ERROR_OPTIONS, "a flag"},
   {"unknown_stage", {SIZED, .stage = 99}, VALK_ERROR_OPTIONS, "the stage"},
   {"unknown_step", {SIZED, .dump_step = "polish"}, VALK_ERROR_OPTIONS, "names no step"},
   {"binding_of_another_kind", {SIZED, .bindings = &sampler, 1}, VALK_ERROR_OPTIONS, "as a buffer"},
   {"binding_of_no_type", {SIZED, .bindings = &no_type, 1}, VALK_ERROR_OPTIONS, "77 is not a type"},
   {"binding_past_the_sets", {SIZED, .bindings = &far_set, 1}, VALK_ERROR_LIMIT, "set 8"},
};

TEST_EACH(options_are_refused_with, wrong_options)
{
   struct valk_binary *binary;
   struct valk_diagnostic diagnostic;
   CHECK_EQ(try_compile(&row->options, &binary, &diagnostic), row->status);
   CHECK_EQ(diagnostic.status, row->status);
   CHECK_CONTAINS(diagnostic.text, row->cause);
   CHECK(binary == NULL);
   CHECK_EQ(try_compile(&row->options, &binary, NULL), row->status);
}

TEST(options_of_a_later_version_serve_while_its_fields_are_zero)
{
   struct {
      struct valk_compile_options known;
      uint64_t added;
   } later = {{.struct_size = sizeof(later)}};
   CHECK(is_same(compile_to_file(&later.known), compile_to_file(NULL)));

   later.added = 1;
   CHECK_EQ(try_compile(&later.known, &(struct valk_binary *){NULL}, NULL), VALK_ERROR_OPTIONS);
}

static int
follow_steps(void *user, const char *step, const char *text)
{
   size_t *count = user;
   CHECK_STR(step, valk_step_name((*count)++, NULL));
   CHECK(text[0] != '\0');
   return 0;
}

static int
stop_at_buffers(void *user, const char *step, const char *text)
{
   CHECK_CONTAINS(text, "@load_buffer_g57");
   return ++*(size_t *)user;
}

TEST(a_watcher_sees_every_step_in_order_and_can_stop_the_compiler)
{
   size_t count = 0;
   struct valk_compile_options options = {SIZED, .dump = follow_steps, .dump_user = &count};
   compile_to_file(&options);
   CHECK(count > 0 && valk_step_name(count, NULL) == NULL);

   struct valk_binary *binary;
   count = 0;
   options.dump = stop_at_buffers;
   options.dump_step = "buffers";
   CHECK_EQ(try_compile(&options, &binary, NULL), VALK_OK);
   CHECK(count == 1 && binary == NULL);
}
