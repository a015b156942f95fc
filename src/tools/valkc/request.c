/* SPDX-License-Identifier: MIT */

#include "request.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char usage[] =
   "Usage: valkc [OPTION...] FILE.spv\n"
   "       valkc --link [OPTION...] VERTEX.spv FRAGMENT.spv\n"
   "\n"
   "Compiles a SPIR-V module for the Mali-G57, and reports what it costs. A FILE or OUT of - is\n"
   "standard input or output. FILE may also be a binary that -o wrote.\n"
   "\n"
   "  --report          print cycles by unit, registers and so on; the default\n"
   "  --lines           print the cycles of each source line\n"
   "  --annotate        print the machine code with units, branch targets and source lines\n"
   "  --constants       list the specialization constants; alone, compile nothing\n"
   "  --json            print all that as JSON\n"
   "  --standalone      report on code that needs no pilot, as the next options always do\n"
   "\n"
   "  --validate        enforce every rule; alone, check a module of any stage and compile nothing\n"
   "  --stats           print the code's size, registers and so on\n"
   "  --disasm          print the machine code\n"
   "  --dump=STEP       print the shader as STEP leaves it; `all` for each step, `help` for a list\n"
   "  -o, --output=OUT  write the binary\n"
   "\n"
   "  --link            compile a vertex and a fragment shader together, from one file or two\n"
   "  --entry=NAME      choose among several entry points; with --link, vertex then fragment\n"
   "  --stage=STAGE     likewise: vertex, fragment, compute, ...\n"
   "  --spec=ID=VALUE   set a specialization constant: 64, -1, 0xff, 0.5 or true\n"
   "  --binding=SET:BINDING=TYPE[:COUNT][:update-after-bind]\n"
   "                    describe a binding, such as 0:1=uniform-buffer-dynamic; the others are\n"
   "                    taken from the module\n"
   "  --robust=LIST     any of buffers, buffers2, images and null-descriptors, with commas between\n"
   "  --dispatch-base   allow for vkCmdDispatchBase\n"
   "  --version         print the version\n"
   "\n"
   "Exits with 0 when done, 1 if the module is refused, and 2 for a wrong argument or file.\n";

/* Each table ends with a NULL name. */
struct word {
   const char *name;
   uint32_t value;
};

/* The short names are glslang's. */
static const struct word stages[] = {
   {"vertex", VALK_STAGE_VERTEX},
   {"vert", VALK_STAGE_VERTEX},
   {"tessellation-control", VALK_STAGE_TESSELLATION_CONTROL},
   {"tesc", VALK_STAGE_TESSELLATION_CONTROL},
   {"tessellation-evaluation", VALK_STAGE_TESSELLATION_EVALUATION},
   {"tese", VALK_STAGE_TESSELLATION_EVALUATION},
   {"geometry", VALK_STAGE_GEOMETRY},
   {"geom", VALK_STAGE_GEOMETRY},
   {"fragment", VALK_STAGE_FRAGMENT},
   {"frag", VALK_STAGE_FRAGMENT},
   {"compute", VALK_STAGE_COMPUTE},
   {"comp", VALK_STAGE_COMPUTE},
   {"task", VALK_STAGE_TASK},
   {"mesh", VALK_STAGE_MESH},
   {"ray-generation", VALK_STAGE_RAY_GENERATION},
   {"rgen", VALK_STAGE_RAY_GENERATION},
   {"any-hit", VALK_STAGE_ANY_HIT},
   {"rahit", VALK_STAGE_ANY_HIT},
   {"closest-hit", VALK_STAGE_CLOSEST_HIT},
   {"rchit", VALK_STAGE_CLOSEST_HIT},
   {"miss", VALK_STAGE_MISS},
   {"rmiss", VALK_STAGE_MISS},
   {"intersection", VALK_STAGE_INTERSECTION},
   {"rint", VALK_STAGE_INTERSECTION},
   {"callable", VALK_STAGE_CALLABLE},
   {"rcall", VALK_STAGE_CALLABLE},
   {0},
};

static const struct word descriptor_types[] = {
   {"sampler", VALK_DESCRIPTOR_SAMPLER},
   {"combined-image-sampler", VALK_DESCRIPTOR_COMBINED_IMAGE_SAMPLER},
   {"sampled-image", VALK_DESCRIPTOR_SAMPLED_IMAGE},
   {"storage-image", VALK_DESCRIPTOR_STORAGE_IMAGE},
   {"uniform-texel-buffer", VALK_DESCRIPTOR_UNIFORM_TEXEL_BUFFER},
   {"storage-texel-buffer", VALK_DESCRIPTOR_STORAGE_TEXEL_BUFFER},
   {"uniform-buffer", VALK_DESCRIPTOR_UNIFORM_BUFFER},
   {"storage-buffer", VALK_DESCRIPTOR_STORAGE_BUFFER},
   {"uniform-buffer-dynamic", VALK_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC},
   {"storage-buffer-dynamic", VALK_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC},
   {"input-attachment", VALK_DESCRIPTOR_INPUT_ATTACHMENT},
   {"inline-uniform-block", VALK_DESCRIPTOR_INLINE_UNIFORM_BLOCK},
   {0},
};

static const struct word binding_flags[] = {
   {"update-after-bind", VALK_BINDING_UPDATE_AFTER_BIND},
   {0},
};

static const struct word robustness[] = {
   {"buffers", VALK_COMPILE_ROBUST_BUFFERS},
   {"buffers2", VALK_COMPILE_ROBUST_BUFFERS_2},
   {"images", VALK_COMPILE_ROBUST_IMAGES},
   {"null-descriptors", VALK_COMPILE_NULL_DESCRIPTORS},
   {0},
};

const char *
stage_name(enum valk_stage stage)
{
   const struct word *word = stages;
   while (word->name && word->value != stage)
      word++;
   return word->name ?: "unknown";
}

/* Cuts off the text up to a separator, less the spaces around it. Gives "" after the end. */
static char *
take_field(char **rest, const char *separators)
{
   char *field = strsep(rest, separators) ?: "";
   while (isspace((unsigned char)*field))
      field++;
   for (size_t length = strlen(field); length > 0 && isspace((unsigned char)field[length - 1]);)
      field[--length] = '\0';
   return field;
}

/* Vulkan's spelling, UNIFORM_BUFFER, is as good as ours. */
static uint32_t
look_up(const struct word *words, char *name, const char *what)
{
   for (char *underscore = name; (underscore = strchr(underscore, '_'));)
      *underscore = '-';
   for (const struct word *word = words; word->name; word++) {
      if (strcasecmp(word->name, name) == 0)
         return word->value;
   }

   char list[512];
   int used_B = 0;
   for (const struct word *word = words; word->name; word++) {
      if (word == words || word->value != word[-1].value)
         used_B +=
            snprintf(list + used_B, sizeof(list) - used_B, "%s%s", used_B ? ", " : "", word->name);
   }
   give_up("\"%s\" is not %s; use %s", name, what, list);
}

static uint32_t
read_number(const char *text, const char *what)
{
   char *end;
   const unsigned long long value = strtoull(text, &end, 10);
   if (!isdigit((unsigned char)text[0]) || *end != '\0' || value > UINT32_MAX)
      give_up("%s must be a whole number, not \"%s\"; see valkc --help", what, text);
   return value;
}

static void
add_value(struct request *request, char *rest)
{
   const uint32_t id = read_number(take_field(&rest, "="), "the ID in --spec=ID=VALUE");
   for (size_t i = 0; i < request->value_count; i++) {
      if (request->values[i].id == id)
         give_up("--spec sets constant %u twice", id);
   }
   request->values[request->value_count++] = (struct typed_value){id, take_field(&rest, "")};
}

static void
add_binding(struct request *request, char *rest)
{
   struct valk_binding *binding = &request->bindings[request->options.binding_count++];
   binding->set = read_number(take_field(&rest, ":"), "the SET in --binding=SET:BINDING=TYPE");
   binding->binding =
      read_number(take_field(&rest, "="), "the BINDING in --binding=SET:BINDING=TYPE");
   binding->type = look_up(descriptor_types, take_field(&rest, ":"), "a type of descriptor");
   binding->count = 1;
   for (const struct valk_binding *earlier = request->bindings; earlier < binding; earlier++) {
      if (earlier->set == binding->set && earlier->binding == binding->binding)
         give_up("--binding describes %u:%u twice", binding->set, binding->binding);
   }

   while (rest) {
      char *field = take_field(&rest, ":");
      if (isalpha((unsigned char)field[0]))
         binding->flags |= look_up(binding_flags, field, "a flag of a binding");
      else
         binding->count = read_number(field, "a binding's COUNT");
   }
}

static void
choose_step(struct request *request, const char *wanted)
{
   const char *name, *summary;
   if (request->outputs & OUTPUT_DUMP)
      give_up("--dump is given twice; --dump=all shows every step");

   if (strcmp(wanted, "help") == 0) {
      for (size_t i = 0; (name = valk_step_name(i, &summary)); i++)
         printf("%-16s %s\n", name, summary);
      exit(EXIT_SUCCESS);
   }

   for (size_t i = 0; (name = valk_step_name(i, NULL)); i++) {
      if (strcasecmp(name, wanted) == 0)
         request->options.dump_step = name;
   }
   if (!request->options.dump_step && strcasecmp(wanted, "all") != 0)
      give_up("\"%s\" is not a step; --dump=help lists them", wanted);
   request->outputs |= OUTPUT_DUMP;
}

/* Without --link the last one counts. */
static void
add_entry(struct request *request, const char *name)
{
   if (request->entry_count < MOST_SHADERS)
      request->entry_count++;
   request->entries[request->entry_count - 1] = name;
}

static void
read_option(struct request *request, int option, char *argument)
{
   struct valk_compile_options *options = &request->options;

   switch (option) {
   case 'V':
      options->flags |= VALK_COMPILE_VALIDATE;
      break;
   case 'j':
      request->is_json = true;
      break;
   case 'l':
      request->links = true;
      break;
   case 'a':
      request->is_standalone = true;
      break;
   case 'd':
      choose_step(request, argument);
      break;
   case 'o':
      request->output = argument;
      request->outputs |= OUTPUT_BINARY;
      break;
   case 'e':
      add_entry(request, argument);
      break;
   case 't':
      options->stage = look_up(stages, take_field(&argument, ""), "a stage");
      break;
   case 'c':
      add_value(request, argument);
      break;
   case 'b':
      add_binding(request, argument);
      break;
   case 'r':
      while (argument)
         options->flags |= look_up(robustness, take_field(&argument, ","), "a kind of robustness");
      break;
   case 'B':
      options->flags |= VALK_COMPILE_DISPATCH_BASE;
      break;
   case 'h':
      fputs(usage, stdout);
      exit(EXIT_SUCCESS);
   case 'v':
      printf("valkc %s\n", valk_version());
      exit(EXIT_SUCCESS);
   default:
      fputs("See valkc --help.\n", stderr);
      exit(STATUS_USAGE);
   }
}

static void
take_inputs(struct request *request, char **names, int count)
{
   if (count == 0) {
      fputs(usage, stderr);
      exit(STATUS_USAGE);
   }
   if (count > 1 && !request->links)
      give_up("give one file at a time, not both %s and %s; --link takes a vertex and a fragment "
              "shader",
              names[0], names[1]);
   if (count > MOST_SHADERS)
      give_up("--link takes a vertex and a fragment shader, not %d files", count);
   if (count > 1 && strcmp(names[0], "-") == 0 && strcmp(names[1], "-") == 0)
      give_up("only one file can be standard input");

   request->input_count = count;
   memcpy(request->inputs, names, count * sizeof(*names));
}

static void
settle_outputs(struct request *request)
{
   const unsigned asked = request->outputs;
   if (request->is_json && (asked & (OUTPUT_STATISTICS | OUTPUT_CODE | OUTPUT_DUMP)))
      give_up("--stats, --disasm and --dump have no JSON; --json has the figures, and with "
              "--annotate the code");
   if (request->links && ((asked & (OUTPUT_DUMP | OUTPUT_BINARY)) || request->options.stage))
      give_up("--dump, -o and --stage are for one shader, so they do not go with --link");
   if (request->output && strcmp(request->output, "-") == 0 &&
       (asked != OUTPUT_BINARY || request->is_json))
      give_up("the binary and text cannot both go to standard output");

   if (request->is_json ? asked != OUTPUT_CONSTANTS
                        : asked == 0 && !(request->options.flags & VALK_COMPILE_VALIDATE))
      request->outputs |= OUTPUT_REPORT;
   request->is_standalone |= (asked & OUTPUTS_STANDALONE) != 0;
}

void
read_request(struct request *request, int argc, char **argv)
{
   int output;
   const struct option options[] = {
      {"report", no_argument, &output, OUTPUT_REPORT},
      {"lines", no_argument, &output, OUTPUT_LINES},
      {"annotate", no_argument, &output, OUTPUT_ANNOTATED},
      {"constants", no_argument, &output, OUTPUT_CONSTANTS},
      {"stats", no_argument, &output, OUTPUT_STATISTICS},
      {"disasm", no_argument, &output, OUTPUT_CODE},
      {"json", no_argument, NULL, 'j'},
      {"standalone", no_argument, NULL, 'a'},
      {"validate", no_argument, NULL, 'V'},
      {"dump", required_argument, NULL, 'd'},
      {"output", required_argument, NULL, 'o'},
      {"link", no_argument, NULL, 'l'},
      {"entry", required_argument, NULL, 'e'},
      {"stage", required_argument, NULL, 't'},
      {"spec", required_argument, NULL, 'c'},
      {"binding", required_argument, NULL, 'b'},
      {"robust", required_argument, NULL, 'r'},
      {"dispatch-base", no_argument, NULL, 'B'},
      {"help", no_argument, NULL, 'h'},
      {"version", no_argument, NULL, 'v'},
      {0},
   };

   *request = (struct request){
      .values = allocate(argc, sizeof(*request->values)),
      .bindings = allocate(argc, sizeof(*request->bindings)),
      .options = VALK_COMPILE_OPTIONS_INIT,
   };
   request->options.bindings = request->bindings;

   for (int option; (option = getopt_long(argc, argv, "ho:", options, NULL)) != -1;) {
      if (option == 0)
         request->outputs |= output;
      else
         read_option(request, option, optarg);
   }
   take_inputs(request, &argv[optind], argc - optind);
   settle_outputs(request);
}

void
finish_request(struct request *request)
{
   free(request->values);
   free(request->bindings);
}
