/* SPDX-License-Identifier: MIT */
/* valkc: the offline compiler. docs/valkc.md describes it. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "request.h"

/* Past any module that the compiler takes, so that an endless stream is refused too. */
#define MOST_READ_B ((size_t)257 << 20)

struct bytes {
   char *data;
   size_t size_B;
};

static bool
is_standard_stream(const char *path)
{
   return strcmp(path, "-") == 0;
}

static const char *
input_name(const struct request *request)
{
   return is_standard_stream(request->input) ? "standard input" : request->input;
}

static struct bytes
read_input(const struct request *request)
{
   struct bytes input = {0};
   FILE *file = is_standard_stream(request->input) ? stdin : fopen(request->input, "rb");
   FILE *copy = file ? open_memstream(&input.data, &input.size_B) : NULL;

   bool is_whole = copy != NULL;
   for (size_t read_B = 0; is_whole && !feof(file) && read_B < MOST_READ_B;) {
      char chunk[BUFSIZ];
      const size_t chunk_B = fread(chunk, 1, sizeof(chunk), file);
      is_whole = !ferror(file) && fwrite(chunk, 1, chunk_B, copy) == chunk_B;
      read_B += chunk_B;
   }
   if (!is_whole || fclose(copy) != 0)
      give_up("cannot read %s: %s", input_name(request), strerror(errno));
   fclose(file);
   return input;
}

static void
protect_input(const struct request *request)
{
   struct stat input, output;
   if (request->output && stat(request->input, &input) == 0 && S_ISREG(input.st_mode) &&
       stat(request->output, &output) == 0 && input.st_dev == output.st_dev &&
       input.st_ino == output.st_ino)
      give_up("-o would overwrite the input, %s", request->input);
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
      give_up("%s", strerror(ENOMEM));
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

static bool
wants_binary(const struct request *request)
{
   return request->output || request->prints_code || request->prints_statistics;
}

/* Stops at the step if it can, so that a shader can be seen up to the step that refuses it. */
static int
print_step(void *user, const char *step, const char *text)
{
   const struct request *request = user;
   if (!request->options.dump_step)
      printf("==== %s ====\n", step);
   fputs(text, stdout);
   return request->options.dump_step && !wants_binary(request);
}

static enum valk_status
compile(struct request *request, struct bytes module, struct valk_binary **binary,
        struct valk_diagnostic *diagnostic)
{
   struct valk_specialization *values = calloc(request->value_count + 1, sizeof(*values));
   if (!values)
      give_up("%s", strerror(ENOMEM));

   struct valk_compile_options options = request->options;
   options.specializations = values;
   options.specialization_count = request->value_count;
   options.dump = request->dumps ? print_step : NULL;
   options.dump_user = request;

   enum valk_status status = VALK_OK;
   for (size_t i = 0; status == VALK_OK && i < request->value_count; i++)
      status = valk_parse_specialization(module.data, module.size_B, request->values[i].id,
                                         request->values[i].text, &values[i], diagnostic);

   const bool only_validates =
      (options.flags & VALK_COMPILE_VALIDATE) && !wants_binary(request) && !request->dumps;
   if (status == VALK_OK)
      status = only_validates
                  ? valk_validate(module.data, module.size_B, &options, diagnostic)
                  : valk_compile(module.data, module.size_B, &options, binary, diagnostic);
   free(values);
   return status;
}

static enum valk_status
load_binary(const struct request *request, struct bytes input, struct valk_binary **binary,
            struct valk_diagnostic *diagnostic)
{
   const struct valk_compile_options *options = &request->options;
   if (request->dumps || request->value_count || options->flags || options->entry_point ||
       options->stage || options->binding_count)
      give_up("%s is compiled already, so only --stats, --disasm and -o apply",
              input_name(request));
   return valk_binary_deserialize(input.data, input.size_B, binary, diagnostic);
}

int
main(int argc, char **argv)
{
   /* A message is then one write, even where several compilers share a terminal. */
   setvbuf(stderr, NULL, _IOLBF, 0);

   struct request request;
   read_request(&request, argc, argv);
   protect_input(&request);

   const struct bytes input = read_input(&request);
   struct valk_binary *binary = NULL;
   struct valk_diagnostic diagnostic;
   const enum valk_status status = strcmp(input.data, VALK_BINARY_MAGIC) == 0
                                      ? load_binary(&request, input, &binary, &diagnostic)
                                      : compile(&request, input, &binary, &diagnostic);

   if (binary && request.prints_code)
      print_code(binary);
   if (binary && request.prints_statistics)
      print_statistics(binary);
   if (binary && request.output)
      write_binary(request.output, binary);
   if (fflush(stdout) != 0 || ferror(stdout))
      give_up("cannot write standard output: %s", strerror(errno));
   if (status != VALK_OK)
      complain("%s: %s", input_name(&request), diagnostic.text);

   valk_binary_destroy(binary);
   free(input.data);
   finish_request(&request);
   return status == VALK_OK              ? EXIT_SUCCESS
          : status == VALK_ERROR_OPTIONS ? STATUS_USAGE
                                         : STATUS_REFUSED;
}
