/* SPDX-License-Identifier: MIT */
/* valkc: the offline compiler. docs/valkc.md describes it. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "print.h"

static void
protect_input(const struct request *request)
{
   struct stat input, output;
   if (request->output && stat(request->inputs[0], &input) == 0 && S_ISREG(input.st_mode) &&
       stat(request->output, &output) == 0 && input.st_dev == output.st_dev &&
       input.st_ino == output.st_ino)
      give_up("-o would overwrite the input, %s", request->inputs[0]);
}

static void
write_binary(const char *path, const struct valk_binary *binary)
{
   const size_t size_B = valk_binary_serialize(binary, NULL, 0);
   void *data = malloc(size_B);
   FILE *file = !data ? NULL : is_standard_stream(path) ? stdout : fopen(path, "wb");

   if (!file || fwrite(data, 1, valk_binary_serialize(binary, data, size_B), file) != size_B ||
       (file != stdout && fclose(file) != 0))
      give_up("cannot write %s: %s", path, strerror(errno));
   free(data);
}

static void
print_code(const struct valk_binary *binary)
{
   char *text = valk_binary_disassemble(binary);
   if (!text)
      run_out_of_memory();
   fputs(text, stdout);
   free(text);
}

static void
print_statistics(const struct valk_binary *binary)
{
   struct valk_statistic statistic;
   for (size_t i = 0; valk_binary_statistic(binary, i, &statistic); i++)
      printf("%s: %.*f\n", statistic.name, statistic.is_integer ? 0 : 2, statistic.value);
}

/* Puts an empty line between the parts of the output. */
static void
begin_part(void)
{
   static bool has_begun;
   if (has_begun)
      printf("\n");
   has_begun = true;
}

/* A report names its own file, and the rest needs a name only beside another shader's. */
static void
print_shader(const struct request *request, const struct shader *shader)
{
   if (request->outputs & OUTPUT_REPORT) {
      begin_part();
      print_report(shader);
   } else if (request->links) {
      begin_part();
      print_text(shader->name);
      printf(": %s shader\n", stage_name(shader->options.stage));
   }

   if (shader->module && ((request->outputs & OUTPUT_CONSTANTS) ||
                          ((request->outputs & OUTPUT_REPORT) && shader->module->constant_count))) {
      begin_part();
      print_constants(shader->module);
   }
   if (request->outputs & OUTPUT_LINES) {
      begin_part();
      print_lines(shader);
   }
   if (request->outputs & OUTPUT_ANNOTATED) {
      begin_part();
      print_annotated(shader);
   }

   if (request->outputs & (OUTPUT_CODE | OUTPUT_STATISTICS))
      begin_part();
   if (request->outputs & OUTPUT_CODE)
      print_code(shader->binary);
   if (request->outputs & OUTPUT_STATISTICS)
      print_statistics(shader->binary);
}

static void
write_outputs(const struct request *request, const struct shaders *shaders)
{
   if (request->is_json) {
      print_json(request, shaders);
   } else if (request->outputs != 0) {
      for (size_t i = 0; i < shaders->count; i++)
         print_shader(request, &shaders->each[i]);
      if (request->outputs & OUTPUT_REPORT) {
         begin_part();
         print_notes(request, shaders);
      }
   }

   if (request->output)
      write_binary(request->output, shaders->each[0].binary);
}

int
main(int argc, char **argv)
{
   set_up_text();

   struct request request;
   read_request(&request, argc, argv);
   protect_input(&request);

   struct shaders shaders;
   const enum valk_status status = make_shaders(&request, &shaders);
   if (status == VALK_OK)
      write_outputs(&request, &shaders);
   if (fflush(stdout) != 0 || ferror(stdout))
      give_up("cannot write standard output: %s", strerror(errno));

   free_shaders(&shaders);
   finish_request(&request);
   return status == VALK_OK              ? EXIT_SUCCESS
          : status == VALK_ERROR_OPTIONS ? STATUS_USAGE
                                         : STATUS_REFUSED;
}
