/* SPDX-License-Identifier: MIT */
/* Shaders, which Mesa's runtime builds pipelines and pipeline caches from. */

#pragma once

#include "src/compiler/compiler.h"
#include "src/jobs/program.h"
#include "util/simple_mtx.h"
#include "vk_shader.h"

struct valk_shader {
   struct vk_shader vk;
   struct valk_program program;

   /* Of each set in the layout. They follow each other in the driver's table. */
   uint8_t dynamic_buffer_counts[VALK_MAX_SETS];

   /* What draws have made of it, for state that it was compiled without. NULL until one does. */
   struct hash_table *variants;
   simple_mtx_t variants_lock;
};

/* Whether two shaders find their dynamic buffers in the same slots. */
static inline bool
valk_share_tables(const struct valk_shader *a, const struct valk_shader *b)
{
   return memcmp(a->dynamic_buffer_counts, b->dynamic_buffer_counts, VALK_MAX_SETS) == 0;
}

extern const struct vk_device_shader_ops valk_device_shader_ops;

/* Takes the binary over, also if it fails. */
VkResult valk_create_shader(struct vk_device *device, struct valk_binary *binary,
                            const uint8_t *dynamic_buffer_counts,
                            const VkAllocationCallbacks *allocator, struct vk_shader **shader);

/* Fills in what the layout, the robustness and the device give a key. `info->nir` may be NULL. */
void valk_describe_shader(const struct vk_device *device, const struct vk_shader_compile_info *info,
                          struct valk_shader_key *key,
                          uint8_t dynamic_buffer_counts[VALK_MAX_SETS]);

/* shader_binary.c: a shader's form in caches and in vkGetShaderBinaryDataEXT. */

bool valk_serialize_shader(struct vk_device *device, const struct vk_shader *shader,
                           struct blob *blob);
VkResult valk_deserialize_shader(struct vk_device *device, struct blob_reader *blob,
                                 uint32_t version, const VkAllocationCallbacks *allocator,
                                 struct vk_shader **shader);

/* variants.c. A key is hashed whole, so it starts as zeros. */

union valk_variant_key {
   struct valk_vertex_variant vertex;
   struct valk_parts_key parts; /* of a fragment shader */
};

/* Any thread may ask. The variant lasts as long as the shader. */
VkResult valk_get_variant(const struct valk_shader *shader, const union valk_variant_key *key,
                          const struct valk_program **program);
void valk_free_variants(struct valk_shader *shader);

/* spirv.c: tells the user why a shader is refused, and returns the pipeline's error. */
VkResult valk_report_refusal(struct vk_device *device, const struct valk_diagnostic *diagnostic);

/* The runtime makes VK_ERROR_UNKNOWN of any failure to translate, whatever its cause. */
VkResult valk_explain_translation(VkResult result);

/* executable.c: VK_KHR_pipeline_executable_properties. */

VkResult valk_get_executables(struct vk_device *device, const struct vk_shader *shader,
                              uint32_t *count, VkPipelineExecutablePropertiesKHR *properties);
VkResult valk_get_statistics(struct vk_device *device, const struct vk_shader *shader,
                             uint32_t executable, uint32_t *count,
                             VkPipelineExecutableStatisticKHR *statistics);
VkResult valk_get_representations(struct vk_device *device, const struct vk_shader *shader,
                                  uint32_t executable, uint32_t *count,
                                  VkPipelineExecutableInternalRepresentationKHR *representations);
