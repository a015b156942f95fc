/* SPDX-License-Identifier: MIT */
/* The first pass: cuts the words into instructions, and finds which one defines each id. */

#include <stdlib.h>
#include <string.h>

#include "util/u_math.h"

#include "src/spirv/read/reader.h"

#define HEADER_WORDS 5
#define SNIFFED_B    4096

/* From here on, an unknown opcode may be one that is newer than the grammar. */
#define FIRST_EXTENSION_OPCODE 4096

static bool
mentions(const void *data, size_t size_B, const char *text)
{
   return memmem(data, MIN2(size_B, SNIFFED_B), text, strlen(text)) != NULL;
}

static const char *
guess_contents(const void *data, size_t size_B)
{
   if (size_B == 0)
      return "the input is empty; check that the compiler which was to write it succeeded";
   if (size_B < sizeof(uint32_t))
      return "the input is cut off in its first word; copy or compile it again";
   if (mentions(data, size_B, "OpCapability") || mentions(data, size_B, "; SPIR-V"))
      return "this is SPIR-V assembly, not a binary; assemble it with spirv-as";
   if (mentions(data, size_B, "#version") || mentions(data, size_B, "void main"))
      return "this is GLSL or HLSL source, not SPIR-V; compile it with glslangValidator -V or glslc";
   if (mentions(data, size_B, "0x07230203"))
      return "this is SPIR-V written out as text, not a binary; compile it with no hexadecimal output";
   return "this is not SPIR-V: it does not start with the magic number 0x07230203";
}

static bool
copy_words(struct vspv_reader *r, const void *data, size_t size_B)
{
   uint32_t magic = 0;
   if (size_B >= sizeof(magic))
      memcpy(&magic, data, sizeof(magic));

   if (magic != SpvMagicNumber && magic != util_bswap32(SpvMagicNumber))
      return vspv_fail_as(r, VSPV_NOT_SPIRV, "magic-number", "%s", guess_contents(data, size_B));
   if (size_B > VSPV_MAX_MODULE_SIZE_B)
      return vspv_fail_as(r, VSPV_OVER_LIMIT, "module-size",
                          "the module is over the limit of %u bytes", VSPV_MAX_MODULE_SIZE_B);
   if ((size_B % 4 != 0 && r->is_strict) || size_B < (HEADER_WORDS + 1) * 4)
      return vspv_fail_as(r, VSPV_NOT_SPIRV, "cut-off",
                          "the module is cut off after %zu bytes; copy or compile it again",
                          size_B);

   uint32_t *words = ralloc_size(r->module, size_B);
   if (!words)
      return vspv_fail_as(r, VSPV_OUT_OF_MEMORY, "memory", "out of memory");

   memcpy(words, data, size_B);
   for (size_t i = 0; magic != SpvMagicNumber && i < size_B / 4; i++)
      words[i] = util_bswap32(words[i]);
   r->module->words = words;
   r->module->word_count = size_B / 4;
   return true;
}

static bool
read_header(struct vspv_reader *r)
{
   struct vspv_module *module = r->module;
   module->version = module->words[1];
   module->generator = module->words[2];
   const uint32_t bound = module->words[3];

   REQUIRE((module->version & ~0x700) == VSPV_VERSION(1, 0) &&
              module->version <= VSPV_VERSION(1, 6),
           "version", "the version is 0x%08x, and Valk reads SPIR-V 1.0 to 1.6", module->version);
   if (bound > VSPV_MAX_ID_BOUND)
      return vspv_fail_as(r, VSPV_OVER_LIMIT, "id-bound", "the id bound is %u, and the limit is %u",
                          bound, VSPV_MAX_ID_BOUND);

   module->defs = calloc(bound + 1, sizeof(*module->defs));
   if (!module->defs)
      return vspv_fail_as(r, VSPV_OUT_OF_MEMORY, "memory", "out of memory");
   module->id_bound = bound;
   return true;
}

/* Programs pass a file's buffer with its padding, or with a string's terminator. */
static void
drop_stray_words(struct vspv_module *module)
{
   const uint32_t *words = module->words;
   uint32_t end = module->word_count;
   for (uint32_t at = HEADER_WORDS; at < module->word_count && words[at] >> 16 != 0;
        at += words[at] >> 16) {
      if (words[at] == (1 << 16 | SpvOpFunctionEnd))
         end = at + 1;
   }
   module->word_count = end;
}

static bool
allocate_instructions(struct vspv_reader *r)
{
   const struct vspv_module *module = r->module;
   uint32_t count = 0;
   if (!r->is_strict)
      drop_stray_words(r->module);

   for (uint32_t at = HEADER_WORDS; at < module->word_count;
        at += module->words[at] >> 16, count++) {
      REQUIRE(module->words[at] >> 16 != 0, "word-count", "the instruction at word %u has no words",
              at);
      if (module->words[at] >> 16 > module->word_count - at) {
         return vspv_fail_as(
            r, VSPV_NOT_SPIRV, "cut-off",
            "the module is cut off in the instruction at word %u; copy or compile it again", at);
      }
   }

   r->insts = ralloc_array(r->module, struct vspv_inst, count);
   r->first_use = ralloc_array(r->scratch, uint32_t, count + 1);
   r->uses = ralloc_array(r->scratch, uint32_t, module->word_count);
   r->faults = rzalloc_array(r->scratch, const struct vspv_obstacle *, count);
   return (r->insts && r->first_use && r->uses && r->faults) ||
          vspv_fail_as(r, VSPV_OUT_OF_MEMORY, "memory", "out of memory");
}

static enum vspv_import
classify_import(const char *name)
{
   if (strcmp(name, "GLSL.std.450") == 0)
      return VSPV_IMPORT_GLSL;

   /* Its versions after 100, which glslang writes, keep the instructions that give lines. */
   if (strncmp(name, "NonSemantic.Shader.DebugInfo.", strlen("NonSemantic.Shader.DebugInfo.")) == 0)
      return VSPV_IMPORT_DEBUG_INFO;
   if (strncmp(name, "NonSemantic.", strlen("NonSemantic.")) == 0 ||
       strcmp(name, "OpenCL.DebugInfo.100") == 0 || strcmp(name, "DebugInfo") == 0)
      return VSPV_IMPORT_NON_SEMANTIC;
   return VSPV_IMPORT_OTHER;
}

static bool
define(struct vspv_reader *r, uint32_t id, bool has_meaning)
{
   struct vspv_module *module = r->module;
   REQUIRE(id != 0 && id < module->id_bound, "id-bound",
           "the result is not below the module's id bound of %u", module->id_bound);
   REQUIRE(!module->defs[id], "id-unique", "the result has been defined before");

   struct vspv_def *def = module->defs[id] = linear_alloc(r->arena, struct vspv_def);
   *def = (struct vspv_def){
      .kind = has_meaning ? VSPV_DEF_PENDING : VSPV_DEF_OTHER,
      .id = id,
      .index = module->def_count++,
      .inst = has_meaning
                 ? r->inst
                 : memcpy(linear_alloc(r->arena, struct vspv_inst), r->inst, sizeof(*r->inst)),
      .type = &vspv_no_type,
      .decorations = &vspv_no_decorations,
   };

   if (r->inst->opcode == SpvOpExtInstImport) {
      def->kind = VSPV_DEF_IMPORT;
      const char *name = (const char *)&r->inst->words[2];
      def->import = classify_import(name);
      EXPECT(def->import != VSPV_IMPORT_OTHER || strncmp(name, "SPV_", strlen("SPV_")) == 0,
             "import", "Vulkan has no instruction set of that name");
   }
   return true;
}

static bool
has_meaning(const struct vspv_reader *r)
{
   const SpvOp opcode = r->inst->opcode;
   if (opcode != SpvOpExtInst && opcode != SpvOpExtInstWithForwardRefsKHR)
      return opcode != SpvOpNop && opcode != SpvOpLine && opcode != SpvOpNoLine;

   const struct vspv_def *set = vspv_word(r, 3) < r->module->id_bound ? vspv_operand(r, 3) : NULL;
   return !set || set->kind != VSPV_DEF_IMPORT || set->import == VSPV_IMPORT_GLSL ||
          set->import == VSPV_IMPORT_OTHER;
}

/* It stays as an OpNop with a fault. Outside a function it matters only if its result is used, and
 * that then seems never to be defined.
 */
static bool
read_unknown_instruction(struct vspv_reader *r)
{
   vspv_note_fault(r, r->inst->opcode >= FIRST_EXTENSION_OPCODE ? VSPV_UNSUPPORTED : VSPV_INVALID,
                   "opcode", "Valk knows no instruction with the opcode %u", r->inst->opcode);
   r->unknown_declaration = r->unknown_declaration ?: r->fault;
   r->faults[r->inst_count] = r->fault;
   r->insts[r->inst_count++].opcode = SpvOpNop;
   return !r->is_strict;
}

static bool
read_instruction(struct vspv_reader *r, uint32_t **uses)
{
   const struct vspv_term *op = vspv_find_op(r->inst->opcode);
   r->first_use[r->inst_count] = *uses - r->uses;
   if (!op)
      return read_unknown_instruction(r);

   TRY(vspv_read_operands(r, op, uses));
   if (r->inst->opcode == SpvOpCapability)
      TRY(vspv_declare_capability(r, vspv_word(r, 1)));
   if (r->inst->opcode == SpvOpExtension)
      util_dynarray_append(&r->extensions, const char *, (const char *)&r->inst->words[1]);

   const bool is_kept = has_meaning(r);
   if (vspv_result_word(op))
      TRY(define(r, vspv_word(r, vspv_result_word(op)), is_kept));

   if (is_kept) {
      r->inst_count++;
   } else {
      *uses = r->uses + r->first_use[r->inst_count];
      r->faults[r->inst_count] = NULL;
   }
   return true;
}

static bool
refuse_as_cut_off(struct vspv_reader *r, const char *sign)
{
   return vspv_fail_as(r, VSPV_NOT_SPIRV, "cut-off",
                       "%s, so the module may be cut off; copy or compile it again", sign);
}

static bool
names_function(const struct vspv_inst *inst, uint32_t id)
{
   return (inst->opcode == SpvOpFunctionCall && inst->words[3] == id) ||
          (inst->opcode == SpvOpEntryPoint && inst->word_count > 2 && inst->words[2] == id);
}

/* The full level stops at its first fault, so it has time to look at the other instructions. */
static bool
refuse_as_undefined(struct vspv_reader *r, uint32_t id)
{
   bool is_function = names_function(r->inst, id);
   for (uint32_t i = 0; r->is_strict && i < r->inst_count; i++)
      is_function |= names_function(&r->insts[i], id);

   if (is_function && id < r->module->id_bound)
      return refuse_as_cut_off(r, "a function is missing");
   r->fault = r->unknown_declaration;
   return !r->fault && vspv_fail(r, "id-defined", "nothing defines %%%u", id);
}

static bool
check_ids_are_defined(struct vspv_reader *r)
{
   const struct vspv_module *module = r->module;
   for (uint32_t i = 0; i < r->inst_count; i++) {
      vspv_visit(r, &r->insts[i]);
      for (uint32_t u = r->first_use[i]; !r->faults[i] && u < r->first_use[i + 1]; u++) {
         const uint32_t id = module->words[r->uses[u]];
         if (id >= module->id_bound || !module->defs[id]) {
            TRY(refuse_as_undefined(r, id) || !r->is_strict);
            r->faults[i] = r->fault;
         }
      }

      const uint32_t word = r->faults[i] ? vspv_result_word(vspv_find_op(r->inst->opcode)) : 0;
      if (word)
         vspv_operand(r, word)->obstacle = r->faults[i];
   }
   return true;
}

/* A module that is cut between two instructions would otherwise be blamed for what it has lost. */
static bool
check_ending(struct vspv_reader *r)
{
   vspv_visit(r, NULL);
   return (r->inst_count > 0 && r->insts[r->inst_count - 1].opcode == SpvOpFunctionEnd) ||
          refuse_as_cut_off(r, "no function ends with the last word");
}

bool
vspv_read_binary(struct vspv_reader *r, const void *data, size_t size_B)
{
   TRY(copy_words(r, data, size_B) && read_header(r) && allocate_instructions(r));
   util_dynarray_init(&r->capabilities, r->module);
   util_dynarray_init(&r->extensions, r->scratch);

   uint32_t *uses = r->uses;
   const uint32_t *end = r->module->words + r->module->word_count;
   for (const uint32_t *words = r->module->words + HEADER_WORDS; words < end;
        words += *words >> 16) {
      r->insts[r->inst_count] = (struct vspv_inst){words, *words & SpvOpCodeMask, *words >> 16};
      vspv_visit(r, &r->insts[r->inst_count]);
      TRY(read_instruction(r, &uses));
   }
   r->first_use[r->inst_count] = uses - r->uses;

   r->notes = rzalloc_array(r->scratch, struct vspv_notes, r->module->def_count);
   if (!r->notes)
      return vspv_fail_as(r, VSPV_OUT_OF_MEMORY, "memory", "out of memory");
   return check_ending(r) && check_ids_are_defined(r) && vspv_check_capability_declarations(r);
}
