/* SPDX-License-Identifier: MIT */
/* Lists a module's entry points and specialization constants. */

#include "src/compiler/report/module_summary.h"

#include <inttypes.h>
#include <math.h>

#include "src/compiler/frontend.h"
#include "src/spirv/module.h"
#include "util/strtod.h"
#include "util/u_dynarray.h"

/* Enough for any double to be read back as itself. */
#define MOST_DIGITS 17

/* glslang names no constant that sizes a workgroup, and these are what the author wrote. */
static const char *const size_names[] = {"local_size_x", "local_size_y", "local_size_z"};

/* Writes the fewest digits that give the same bits, with a point whatever the locale has. */
static void
write_float(char *text, size_t size_B, uint64_t bits, unsigned bit_size)
{
   const double value =
      nir_const_value_as_float(nir_const_value_for_raw_uint(bits, bit_size), bit_size);
   for (int digits = 1; digits <= MOST_DIGITS; digits++) {
      /* So that a hundred is not 1e+02. */
      const int whole = fabs(value) >= 1 && fabs(value) < 1e9 ? (int)log10(fabs(value)) + 1 : 0;
      snprintf(text, size_B, "%.*g", MAX2(digits, whole), value);
      if (strchr(text, ','))
         *strchr(text, ',') = '.';

      const nir_const_value read = nir_const_value_for_float(_mesa_strtod(text, NULL), bit_size);
      if (nir_const_value_as_uint(read, bit_size) == bits)
         return;
   }
}

static void
write_value(char *text, size_t size_B, const struct vspv_type *type, uint64_t bits)
{
   if (type->kind == VSPV_TYPE_BOOL)
      snprintf(text, size_B, "%s", bits ? "true" : "false");
   else if (type->kind == VSPV_TYPE_FLOAT)
      write_float(text, size_B, bits, type->bit_size);
   else if (type->is_signed)
      snprintf(text, size_B, "%" PRId64, util_mask_sign_extend(bits, type->bit_size));
   else
      snprintf(text, size_B, "%" PRIu64, bits);
}

/* The module has been specialized, so only the instruction still has these. */
static uint64_t
default_bits(const struct vspv_def *def)
{
   const struct vspv_inst *inst = def->inst;
   if (inst->opcode != SpvOpSpecConstant)
      return inst->opcode == SpvOpSpecConstantTrue;
   return (inst->words[3] | (inst->word_count > 4 ? (uint64_t)inst->words[4] << 32 : 0)) &
          BITFIELD64_MASK(def->type->bit_size);
}

/* The ids of the three constants that size a workgroup, or NULL. */
static const uint32_t *
find_size_ids(const struct vspv_module *module)
{
   for (uint32_t id = 0; id < module->id_bound; id++) {
      const struct vspv_def *def = vspv_def(module, id);
      if (def && def->kind == VSPV_DEF_CONSTANT && def->inst->word_count == 6 &&
          (def->decorations->flags & VSPV_DEC_BUILTIN) &&
          def->decorations->builtin == SpvBuiltInWorkgroupSize)
         return &def->inst->words[3];
   }

   for (uint32_t i = 0; i < module->entry_point_count; i++) {
      const struct vspv_entry_point *entry = &module->entry_points[i];
      const struct vspv_mode *mode =
         entry->function ? vspv_find_mode(entry, SpvExecutionModeLocalSizeId) : NULL;
      if (mode && mode->inst->word_count == 6)
         return &mode->inst->words[3];
   }
   return NULL;
}

static struct valk_constant
describe_constant(const struct vspv_def *def, const uint32_t *size_ids,
                  const struct valk_spirv_source *source)
{
   const struct vspv_type *type = def->type;
   struct valk_constant constant = {
      .id = def->decorations->spec_id,
      .name = def->name && def->name[0] ? def->name : NULL,
      .type = "bool",
   };
   for (size_t i = 0; size_ids && !constant.name && i < ARRAY_SIZE(size_names); i++)
      constant.name = size_ids[i] == def->id ? size_names[i] : NULL;
   for (size_t i = 0; i < source->specialization_count; i++)
      constant.is_set |= source->specializations[i].id == constant.id;

   const char *kind = type->kind == VSPV_TYPE_FLOAT ? "float" : type->is_signed ? "int" : "uint";
   if (type->kind != VSPV_TYPE_BOOL)
      snprintf(constant.type, sizeof(constant.type), "%s%u", kind, type->bit_size % 100);
   write_value(constant.default_value, sizeof(constant.default_value), type, default_bits(def));
   write_value(constant.value, sizeof(constant.value), type, def->constant->bits);
   return constant;
}

static bool
has_spec_id(const struct vspv_def *def)
{
   return def && def->kind == VSPV_DEF_CONSTANT && (def->decorations->flags & VSPV_DEC_SPEC_ID) &&
          def->inst->opcode >= SpvOpSpecConstantTrue && def->inst->opcode <= SpvOpSpecConstant;
}

/* Those that share an id stay in the module's order. */
static int
compare_defs(const void *first, const void *second)
{
   const struct vspv_def *a = *(const struct vspv_def *const *)first;
   const struct vspv_def *b = *(const struct vspv_def *const *)second;
   const uint64_t a_key = (uint64_t)a->decorations->spec_id << 32 | a->index;
   const uint64_t b_key = (uint64_t)b->decorations->spec_id << 32 | b->index;
   return (a_key > b_key) - (a_key < b_key);
}

static struct util_dynarray
find_constants(const struct vspv_module *module)
{
   struct util_dynarray defs;
   util_dynarray_init(&defs, NULL);
   for (uint32_t id = 0; id < module->id_bound; id++) {
      if (has_spec_id(vspv_def(module, id)))
         util_dynarray_append(&defs, const struct vspv_def *, vspv_def(module, id));
   }
   if (defs.size > 0)
      qsort(defs.data, util_dynarray_num_elements(&defs, void *), sizeof(void *), compare_defs);
   return defs;
}

static size_t
size_names_B(const struct vspv_module *module, const struct util_dynarray *defs)
{
   size_t size_B = 0;
   for (uint32_t i = 0; i < module->entry_point_count; i++)
      size_B += strlen(module->entry_points[i].name) + 1;
   util_dynarray_foreach(defs, const struct vspv_def *, def)
      size_B += (*def)->name ? strlen((*def)->name) + 1 : 0;
   return size_B;
}

static const char *
keep_name(char **names, const char *name)
{
   char *kept = *names;
   *names = stpcpy(kept, name) + 1;
   return kept;
}

static struct valk_module_summary *
summarize(const struct vspv_module *module, const struct util_dynarray *defs,
          const struct valk_spirv_source *source)
{
   const size_t count = util_dynarray_num_elements(defs, void *);
   struct valk_module_summary *summary =
      malloc(sizeof(*summary) + module->entry_point_count * sizeof(*summary->entry_points) +
             count * sizeof(*summary->constants) + size_names_B(module, defs));
   struct valk_entry_point *entries = (void *)(summary + 1);
   struct valk_constant *constants = (void *)(entries + module->entry_point_count);
   char *names = (char *)(constants + count);
   *summary = (struct valk_module_summary){entries, module->entry_point_count, constants, count};

   for (uint32_t i = 0; i < module->entry_point_count; i++)
      entries[i] = (struct valk_entry_point){keep_name(&names, module->entry_points[i].name),
                                             valk_stage_of_model(module->entry_points[i].model)};

   const uint32_t *size_ids = find_size_ids(module);
   util_dynarray_foreach(defs, const struct vspv_def *, def) {
      *constants = describe_constant(*def, size_ids, source);
      if (constants->name && constants->name == (*def)->name)
         constants->name = keep_name(&names, constants->name);
      constants++;
   }
   return summary;
}

struct valk_module_summary *
valk_list_contents(const struct valk_spirv_source *source, struct valk_diagnostic *diagnostic)
{
   struct vspv_module *module = valk_read_module(source, diagnostic);
   if (module == NULL)
      return NULL;

   struct util_dynarray defs = find_constants(module);
   struct valk_module_summary *summary = summarize(module, &defs, source);
   util_dynarray_fini(&defs);
   vspv_module_destroy(module);
   return summary;
}
