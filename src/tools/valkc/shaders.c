/* SPDX-License-Identifier: MIT */

#include "shaders.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Past any module that the compiler takes, so that an endless stream is refused too. */
#define MOST_READ_B ((size_t)257 << 20)

#define LOCATIONS 32

/* Returns the bytes to free. */
static char *
read_file(const char *path, struct shader *shader)
{
   char *data = NULL;
   FILE *file = is_standard_stream(path) ? stdin : fopen(path, "rb");
   FILE *copy = file ? open_memstream(&data, &shader->size_B) : NULL;
   shader->name = is_standard_stream(path) ? "standard input" : path;

   bool is_whole = copy != NULL;
   for (size_t read_B = 0; is_whole && !feof(file) && read_B < MOST_READ_B;) {
      char chunk[BUFSIZ];
      const size_t chunk_B = fread(chunk, 1, sizeof(chunk), file);
      is_whole = !ferror(file) && fwrite(chunk, 1, chunk_B, copy) == chunk_B;
      read_B += chunk_B;
   }
   if (!is_whole || fclose(copy) != 0)
      give_up("cannot read %s: %s", shader->name, strerror(errno));
   fclose(file);
   shader->data = data;
   return data;
}

static bool
is_binary(const struct shader *shader)
{
   return strcmp(shader->data, VALK_BINARY_MAGIC) == 0;
}

/* Passes the status on, and complains of an error. */
static enum valk_status
check(enum valk_status status, const struct shader *shader,
      const struct valk_diagnostic *diagnostic)
{
   if (status != VALK_OK) {
      fflush(stdout);
      complain("%s: %s", shader->name, diagnostic->text);
   }
   return status;
}

static enum valk_status
load_binary(const struct request *request, struct shader *shader)
{
   const struct valk_compile_options *options = &request->options;
   if ((request->outputs & (OUTPUT_DUMP | OUTPUT_CONSTANTS | OUTPUT_LINES)) || request->links ||
       request->value_count || options->flags || request->entry_count || options->stage ||
       options->binding_count)
      give_up("%s is compiled already, so only --report, --json, --annotate, --stats, --disasm "
              "and -o apply",
              shader->name);

   struct valk_diagnostic diagnostic;
   return check(valk_binary_deserialize(shader->data, shader->size_B, &shader->binary, &diagnostic),
                shader, &diagnostic);
}

/* Lists the module as its options now are. */
static enum valk_status
summarize(struct shader *shader)
{
   struct valk_diagnostic diagnostic;
   free(shader->module);
   return check(valk_summarize_module(shader->data, shader->size_B, &shader->options,
                                      &shader->module, &diagnostic),
                shader, &diagnostic);
}

static bool
has_stage(const struct shader *shader, enum valk_stage stage)
{
   for (size_t i = 0; i < shader->module->entry_point_count; i++) {
      if (shader->module->entry_points[i].stage == stage)
         return true;
   }
   return false;
}

static bool
has_constant(const struct shader *shader, uint32_t id)
{
   for (size_t i = 0; i < shader->module->constant_count; i++) {
      if (shader->module->constants[i].id == id)
         return true;
   }
   return false;
}

static bool
is_in_order(const struct shader *vertex, const struct shader *fragment)
{
   return has_stage(vertex, VALK_STAGE_VERTEX) && has_stage(fragment, VALK_STAGE_FRAGMENT);
}

/* The files may come in either order, as they do from shader.*.spv. */
static enum valk_status
arrange_pair(const struct request *request, struct shaders *shaders)
{
   struct shader *first = &shaders->each[0], *second = &shaders->each[1];
   const enum valk_status status = summarize(first) ?: summarize(second);
   if (status != VALK_OK)
      return status;

   if (!is_in_order(first, second) && is_in_order(second, first)) {
      const struct shader other = *first;
      *first = *second;
      *second = other;
   }
   if (!is_in_order(first, second)) {
      const bool has_vertex =
         has_stage(first, VALK_STAGE_VERTEX) || has_stage(second, VALK_STAGE_VERTEX);
      give_up("--link needs a vertex and a fragment shader, and there is no %s shader in %s%s%s",
              has_vertex ? "fragment" : "vertex", first->name,
              request->input_count > 1 ? " or " : "", request->input_count > 1 ? second->name : "");
   }

   first->options.stage = VALK_STAGE_VERTEX;
   second->options.stage = VALK_STAGE_FRAGMENT;
   first->options.entry_point = request->entries[0];
   return VALK_OK;
}

/* In a pair, a constant need only be in one of the modules. */
static enum valk_status
specialize(const struct request *request, struct shader *shader, const struct shader *other)
{
   struct valk_diagnostic diagnostic;
   shader->values = allocate(request->value_count, sizeof(*shader->values));
   shader->options.specializations = shader->values;

   enum valk_status status = VALK_OK;
   for (size_t i = 0; status == VALK_OK && i < request->value_count; i++) {
      const struct typed_value *value = &request->values[i];
      if (other && !has_constant(shader, value->id) && has_constant(other, value->id))
         continue;
      status = valk_parse_specialization(shader->data, shader->size_B, value->id, value->text,
                                         &shader->values[shader->options.specialization_count++],
                                         &diagnostic);
   }
   return check(status, shader, &diagnostic);
}

static bool
needs_code(const struct request *request)
{
   return request->outputs & ~(OUTPUT_CONSTANTS | OUTPUT_DUMP);
}

/* Stops at the step if it can, so that a shader can be seen up to the step that refuses it. */
static int
print_step(void *user, const char *step, const char *text)
{
   const struct request *request = user;
   if (!request->options.dump_step)
      printf("==== %s ====\n", step);
   fputs(text, stdout);
   return request->options.dump_step && !needs_code(request);
}

static struct valk_compile_options
options_of(const struct request *request)
{
   struct valk_compile_options options = request->options;
   if (!request->is_standalone)
      options.flags |= VALK_COMPILE_FOR_DRIVER;
   if (request->outputs & OUTPUTS_WITH_LINES)
      options.flags |= VALK_COMPILE_SOURCE_LINES;
   options.entry_point = request->entry_count ? request->entries[request->entry_count - 1] : NULL;
   options.dump = request->outputs & OUTPUT_DUMP ? print_step : NULL;
   options.dump_user = (void *)request;
   return options;
}

static enum valk_status
compile_one(struct shader *shader)
{
   struct valk_diagnostic diagnostic;
   return check(
      valk_compile(shader->data, shader->size_B, &shader->options, &shader->binary, &diagnostic),
      shader, &diagnostic);
}

static enum valk_status
compile_pair(struct shaders *shaders)
{
   struct shader *vertex = &shaders->each[0], *fragment = &shaders->each[1];
   struct valk_diagnostic diagnostic;
   struct valk_pair pair;
   const enum valk_status status = valk_compile_pair(
      &(struct valk_pair_shader){vertex->data, vertex->size_B, &vertex->options},
      &(struct valk_pair_shader){fragment->data, fragment->size_B, &fragment->options}, &pair,
      &diagnostic);
   vertex->binary = pair.vertex;
   fragment->binary = pair.fragment;
   shaders->is_apart = pair.is_apart;

   for (unsigned location = 0; location < LOCATIONS; location++) {
      if (pair.unwritten_locations >> location & 1)
         complain("warning: %s reads location %u, which %s does not write", fragment->name,
                  location, vertex->name);
   }
   if (status == VALK_OK || pair.refused != VALK_STAGE_ANY || vertex->data == fragment->data)
      return check(status, pair.refused == VALK_STAGE_FRAGMENT ? fragment : vertex, &diagnostic);

   complain("%s with %s: %s", vertex->name, fragment->name, diagnostic.text);
   return status;
}

static enum valk_status
validate(const struct shader *shader)
{
   struct valk_diagnostic diagnostic;
   return check(valk_validate(shader->data, shader->size_B, &shader->options, &diagnostic), shader,
                &diagnostic);
}

static enum valk_status
read_modules(const struct request *request, struct shaders *shaders)
{
   const bool compiles = request->outputs & ~OUTPUT_CONSTANTS;
   enum valk_status status = request->links ? arrange_pair(request, shaders) : VALK_OK;
   for (size_t i = 0; status == VALK_OK && i < shaders->count; i++) {
      struct shader *shader = &shaders->each[i];
      status = specialize(request, shader, request->links ? &shaders->each[!i] : NULL);
      if (status == VALK_OK && !compiles && (shader->options.flags & VALK_COMPILE_VALIDATE))
         status = validate(shader);
      if (status == VALK_OK && (request->outputs & (OUTPUT_REPORT | OUTPUT_CONSTANTS)))
         status = summarize(shader);
   }

   if (status != VALK_OK || !compiles)
      return status;
   return request->links ? compile_pair(shaders) : compile_one(&shaders->each[0]);
}

enum valk_status
make_shaders(const struct request *request, struct shaders *shaders)
{
   *shaders = (struct shaders){.count = request->links ? 2 : 1};
   for (size_t i = 0; i < shaders->count; i++) {
      struct shader *shader = &shaders->each[i];
      if (i < request->input_count)
         shaders->files[i] = read_file(request->inputs[i], shader);
      else
         *shader = shaders->each[0];

      shader->options = options_of(request);
      if (is_binary(shader))
         return load_binary(request, shader);
   }
   return read_modules(request, shaders);
}

void
free_shaders(struct shaders *shaders)
{
   for (size_t i = 0; i < shaders->count; i++) {
      valk_binary_destroy(shaders->each[i].binary);
      free(shaders->each[i].module);
      free(shaders->each[i].values);
      free(shaders->files[i]);
   }
}

const char *
entry_name(const struct shader *shader, enum valk_stage stage)
{
   if (shader->options.entry_point)
      return shader->options.entry_point;

   for (size_t i = 0; shader->module && i < shader->module->entry_point_count; i++) {
      if (shader->module->entry_points[i].stage == stage)
         return shader->module->entry_points[i].name;
   }
   return NULL;
}
