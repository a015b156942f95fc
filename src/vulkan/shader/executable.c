/* SPDX-License-Identifier: MIT */

#include "src/vulkan/shader/shader.h"
#include "vk_util.h"

#define SET_TEXT(field, text) snprintf(field, sizeof(field), "%s", text)

/* A shader's second executable is its pilot. */
static const struct valk_binary *
binary_of(const struct vk_shader *shader, uint32_t executable)
{
   const struct valk_binary *binary = container_of(shader, struct valk_shader, vk)->program.binary;
   return executable == 0 ? binary : binary->pilot->binary;
}

static void
describe(VkPipelineExecutablePropertiesKHR *executable, gl_shader_stage stage, bool is_pilot)
{
   executable->stages = mesa_to_vk_shader_stage(stage);
   executable->subgroupSize = G57_WARP_SIZE;
   snprintf(executable->name, sizeof(executable->name), "%s%s", _mesa_shader_stage_to_string(stage),
            is_pilot ? " pilot" : "");
   SET_TEXT(executable->description,
            is_pilot ? "The stage's uniform arithmetic, done once for a draw or a dispatch"
                     : "Valhall code for the Mali-G57");
}

struct statistics_out {
   uint32_t count, capacity;
   VkPipelineExecutableStatisticKHR *each; /* or NULL */
};

static void
add_statistic(struct statistics_out *out, struct valk_statistic found)
{
   if (out->count++ >= out->capacity)
      return;

   VkPipelineExecutableStatisticKHR *statistic = &out->each[out->count - 1];
   SET_TEXT(statistic->name, found.name);
   SET_TEXT(statistic->description, found.description);
   if (found.is_integer) {
      statistic->format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR;
      statistic->value.u64 = (uint64_t)found.value;
   } else {
      statistic->format = VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_FLOAT64_KHR;
      statistic->value.f64 = found.value;
   }
}

static double
bound_of(const struct valk_cost *cost)
{
   return cost->bound != VALK_UNIT_NONE ? cost->cycles[cost->bound] : 0;
}

/* A vertex shader's two programs are added up. Any other shader's second is zeros. */
static void
add_report(struct statistics_out *out, const struct valk_report *report)
{
   static const char *const names[VALK_UNIT_NONE] = {
      "FMA cycles",        "CVT cycles",     "SFU cycles",
      "Load/store cycles", "Varying cycles", "Texture cycles",
   };
   const struct valk_program_report *a = &report->programs[0], *b = &report->programs[1];
   for (unsigned unit = 0; unit < VALK_UNIT_NONE; unit++)
      add_statistic(out, (struct valk_statistic){names[unit],
                                                 "For each thread, with each instruction run once",
                                                 a->total.cycles[unit] + b->total.cycles[unit]});

   const struct valk_statistic others[] = {
      {"Shortest path cycles", "Of the busiest unit, with each loop left as soon as it can be",
       bound_of(&a->shortest_path) + bound_of(&b->shortest_path)},
      {"Longest path cycles", "Of the busiest unit, with one turn of each loop",
       bound_of(&a->longest_path) + bound_of(&b->longest_path)},
      {"Registers used", "Those that the code reads or writes",
       MAX2(a->registers_used, b->registers_used), true},
      {"16-bit arithmetic", "The percentage of arithmetic instructions of 16 bits or fewer",
       100.0 * (a->narrow_arithmetic + b->narrow_arithmetic) /
          MAX2(a->arithmetic + b->arithmetic, 1)},
   };
   for (size_t i = 0; i < ARRAY_SIZE(others); i++)
      add_statistic(out, others[i]);
}

VkResult
valk_get_executables(struct vk_device *device, const struct vk_shader *shader, uint32_t *count,
                     VkPipelineExecutablePropertiesKHR *properties)
{
   VK_OUTARRAY_MAKE_TYPED(VkPipelineExecutablePropertiesKHR, out, properties, count);
   for (unsigned i = 0; i < (binary_of(shader, 0)->pilot != NULL ? 2 : 1); i++) {
      vk_outarray_append_typed(VkPipelineExecutablePropertiesKHR, &out, executable)
         describe(executable, shader->stage, i > 0);
   }
   return vk_outarray_status(&out);
}

VkResult
valk_get_statistics(struct vk_device *device, const struct vk_shader *shader, uint32_t executable,
                    uint32_t *count, VkPipelineExecutableStatisticKHR *statistics)
{
   const struct valk_program *program = &container_of(shader, struct valk_shader, vk)->program;
   const struct valk_binary *binary = binary_of(shader, executable);
   struct valk_report report;
   if (valk_binary_report(binary, &report) != VALK_OK)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   struct statistics_out out = {0, statistics != NULL ? *count : 0, statistics};
   struct valk_statistic found;
   for (size_t i = 0; valk_binary_statistic(binary, i, &found); i++)
      add_statistic(&out, found);
   add_statistic(&out, (struct valk_statistic){
                          "Copied rows",
                          "Rows of 16 bytes that a job copies from uniform buffers before it runs",
                          executable == 0 ? program->vec4_count : program->input_vec4_count, true});
   add_report(&out, &report);

   *count = statistics != NULL ? MIN2(out.count, out.capacity) : out.count;
   return *count < out.count ? VK_INCOMPLETE : VK_SUCCESS;
}

VkResult
valk_get_representations(struct vk_device *device, const struct vk_shader *shader,
                         uint32_t executable, uint32_t *count,
                         VkPipelineExecutableInternalRepresentationKHR *assembly)
{
   if (assembly != NULL && *count == 0)
      return VK_INCOMPLETE;
   *count = 1;
   if (assembly == NULL)
      return VK_SUCCESS;

   char *text = valk_binary_disassemble(binary_of(shader, executable));
   if (text == NULL)
      return VK_ERROR_OUT_OF_HOST_MEMORY;

   const size_t size_B = strlen(text) + 1;
   const bool is_cut = assembly->pData != NULL && assembly->dataSize < size_B;
   SET_TEXT(assembly->name, "Assembly");
   SET_TEXT(assembly->description, "The code, as Mesa's disassembler prints it");
   assembly->isText = true;
   if (!is_cut)
      assembly->dataSize = size_B;
   if (assembly->pData != NULL)
      snprintf(assembly->pData, assembly->dataSize, "%s", text);

   free(text);
   return is_cut ? VK_INCOMPLETE : VK_SUCCESS;
}
