/* SPDX-License-Identifier: MIT */
/*
 * What a binary costs. It is read from the machine code, so compiling pays nothing for it, and a
 * file of any version has it.
 */

#include "hw/g57/rates.h"
#include "src/compiler/compiler.h"
#include "src/compiler/report/decode.h"
#include "src/compiler/report/paths.h"
#include "src/compiler/report/trace.h"

#define WORD_B sizeof(uint64_t)

static const double rates[VALK_UNIT_NONE] = {
   [VALK_UNIT_FMA] = G57_FMA_RATE,         [VALK_UNIT_CVT] = G57_CVT_RATE,
   [VALK_UNIT_SFU] = G57_SFU_RATE,         [VALK_UNIT_LOAD_STORE] = G57_LOAD_STORE_RATE,
   [VALK_UNIT_VARYING] = G57_VARYING_RATE, [VALK_UNIT_TEXTURE] = G57_TEXTURE_RATE,
};

static const enum valk_unit units[] = {
   [VH_UNIT_PSEUDO] = VALK_UNIT_NONE,   [VH_UNIT_FMA] = VALK_UNIT_FMA,
   [VH_UNIT_CVT] = VALK_UNIT_CVT,       [VH_UNIT_SFU] = VALK_UNIT_SFU,
   [VH_UNIT_LS] = VALK_UNIT_LOAD_STORE, [VH_UNIT_V] = VALK_UNIT_VARYING,
   [VH_UNIT_T] = VALK_UNIT_TEXTURE,     [VH_UNIT_VT] = VALK_UNIT_TEXTURE,
   [VH_UNIT_NONE] = VALK_UNIT_NONE,
};

static uint64_t
word_at(const struct valk_binary *binary, size_t offset_B)
{
   uint64_t word;
   memcpy(&word, binary->image + offset_B, sizeof(word));
   return word;
}

/* A word of zeros is padding. */
static struct valk_program_report
find_program(const struct valk_binary *binary, const char *name, size_t start_B, size_t end_B,
             uint32_t registers)
{
   struct valk_program_report program = {
      .name = name,
      .offset = start_B,
      .registers = registers,
      .occupancy = registers > G57_FULL_OCCUPANCY_REGISTERS ? 0.5 : 1,
   };
   for (size_t at_B = start_B; at_B < end_B && word_at(binary, at_B) != 0; at_B += WORD_B)
      program.instructions++;
   return program;
}

static void
find_programs(const struct valk_binary *binary, struct valk_report *report)
{
   const struct valk_binary_info *info = &binary->info;
   const uint32_t second_B = info->vertex.varying_code_offset_B ?: info->code_size_B;
   const bool is_split =
      info->stage == MESA_SHADER_VERTEX && !(info->flags & VALK_BINARY_WRITES_RECORDS);

   report->programs[report->program_count++] =
      find_program(binary, is_split ? "position" : "main", 0, second_B, info->code.registers);
   if (second_B < info->code_size_B)
      report->programs[report->program_count++] = find_program(
         binary, "varying", second_B, info->code_size_B, info->vertex.varying_registers);
}

/* Of instruction `index` among `count`. Only a damaged file branches out of them. */
static uint32_t
target_of(const struct vh_decoded *decoded, size_t index, size_t count)
{
   const size_t target = index + 1 + decoded->offset;
   return decoded->branches && target < count ? target : VALK_NO_TARGET;
}

static void
read_steps(const struct valk_binary *binary, struct valk_program_report *program,
           struct valk_step *steps)
{
   uint64_t registers = 0;
   for (uint32_t i = 0; i < program->instructions; i++) {
      const struct vh_decoded decoded = vh_decode(word_at(binary, program->offset + i * WORD_B));
      steps[i] = (struct valk_step){units[decoded.unit], decoded.work, decoded.goes_on,
                                    target_of(&decoded, i, program->instructions)};
      registers |= decoded.registers;
      program->loops += steps[i].target <= i;
      program->arithmetic += decoded.computes;
      program->narrow_arithmetic += decoded.is_narrow;
   }
   program->registers_used = util_bitcount64(registers);
}

static uint32_t
all_work(struct valk_step *steps, uint32_t count, unsigned unit)
{
   uint32_t work = 0;
   for (uint32_t i = 0; i < count; i++)
      work += steps[i].unit == unit ? steps[i].work : 0;
   return work;
}

static struct valk_cost
cost_by(__typeof__(all_work) *measure, struct valk_step *steps, uint32_t count)
{
   struct valk_cost cost = {.bound = VALK_UNIT_NONE};
   double most = 0;
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++) {
      cost.cycles[unit] = measure(steps, count, unit) / rates[unit];
      if (cost.cycles[unit] > most) {
         most = cost.cycles[unit];
         cost.bound = unit;
      }
   }
   return cost;
}

static bool
measure_program(const struct valk_binary *binary, struct valk_program_report *program)
{
   struct valk_step *steps = calloc(program->instructions + 1, sizeof(*steps));
   if (steps == NULL)
      return false;

   read_steps(binary, program, steps);
   program->total = cost_by(all_work, steps, program->instructions);
   program->shortest_path = cost_by(valk_least_work, steps, program->instructions);
   program->longest_path = cost_by(valk_most_work, steps, program->instructions);
   free(steps);
   return true;
}

enum valk_status
valk_binary_report(const struct valk_binary *binary, struct valk_report *report)
{
   static_assert(VALK_STAGE_CALLABLE - VALK_STAGE_VERTEX ==
                    MESA_SHADER_CALLABLE - MESA_SHADER_VERTEX,
                 "both lists of stages are in the same order");
   const struct valk_binary_info *info = &binary->info;
   *report = (struct valk_report){
      .stage =
         info->stage <= MESA_SHADER_CALLABLE ? VALK_STAGE_VERTEX + info->stage : VALK_STAGE_ANY,
      .shared_bytes = info->shared_B,
      .uniform_words = info->uniforms.count,
      .stack_bytes = info->code.scratch_B + binary->demands.arrays_B,
      .spills = info->code.statistics.spills,
      .fills = info->code.statistics.fills,
   };
   if (report->stage == VALK_STAGE_COMPUTE)
      memcpy(report->workgroup_size, info->workgroup_size, sizeof(report->workgroup_size));

   find_programs(binary, report);
   for (uint32_t i = 0; i < report->program_count; i++) {
      if (!measure_program(binary, &report->programs[i]))
         return VALK_ERROR_OUT_OF_MEMORY;
   }
   return VALK_OK;
}

int
valk_binary_instruction(const struct valk_binary *binary, size_t offset,
                        struct valk_instruction *instruction)
{
   if (offset >= binary->info.code_size_B || offset % WORD_B != 0 || word_at(binary, offset) == 0)
      return 0;

   const struct vh_decoded decoded = vh_decode(word_at(binary, offset));
   const uint32_t target = target_of(&decoded, offset / WORD_B, binary->info.code_size_B / WORD_B);
   const struct vspv_line line = valk_kept_line(binary->lines, offset / WORD_B);
   const enum valk_unit unit = units[decoded.unit];
   *instruction = (struct valk_instruction){
      .unit = unit,
      .cycles = unit != VALK_UNIT_NONE ? decoded.work / rates[unit] : 0,
      .is_branch = target != VALK_NO_TARGET,
      .target = target != VALK_NO_TARGET ? target * WORD_B : 0,
      .line = line.number,
      .file = line.file,
      .source = line.text,
   };

   FILE *out = fmemopen(instruction->text, sizeof(instruction->text) - 1, "w");
   if (out == NULL)
      return 0;
   vh_print_word(out, word_at(binary, offset));
   return fclose(out) == 0;
}

const struct valk_binary *
valk_binary_pilot(const struct valk_binary *binary)
{
   return binary->pilot != NULL ? binary->pilot->binary : NULL;
}
