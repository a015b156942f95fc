/* SPDX-License-Identifier: MIT */

#include "src/spirv/storage_class.h"

#include "compiler/nir/nir.h"

#include "src/spirv/grammar.h"
#include "src/spirv/models.h"

#define FORBIDDEN VSPV_STORAGE_FORBIDDEN
#define READ_ONLY VSPV_STORAGE_READ_ONLY
#define LAID_OUT  VSPV_STORAGE_EXPLICIT_LAYOUT
#define BOUND     VSPV_STORAGE_DESCRIPTOR
#define SHARED    (VSPV_STORAGE_NON_PRIVATE | VSPV_STORAGE_ATOMICS)
#define INITIAL   VSPV_STORAGE_INITIALIZER
#define POINTERS  VSPV_STORAGE_VARIABLE_POINTERS
#define LOCATED   VSPV_STORAGE_LOCATION
#define INTERFACE (VSPV_STORAGE_INTERFACE | LOCATED)

#define CLASS(name) SpvStorageClass##name

static const struct vspv_storage classes[] = {
   {CLASS(Function), nir_var_function_temp, INITIAL, VSPV_MODELS_ALL},
   {CLASS(Private), nir_var_shader_temp, INITIAL, VSPV_MODELS_ALL},
   {CLASS(StorageBuffer), nir_var_mem_ssbo, LAID_OUT | BOUND | SHARED | POINTERS, VSPV_MODELS_ALL},
   {CLASS(Uniform), nir_var_mem_ubo, LAID_OUT | BOUND | SHARED, VSPV_MODELS_ALL},
   {CLASS(UniformConstant), nir_var_uniform, READ_ONLY | BOUND, VSPV_MODELS_ALL},
   {CLASS(PushConstant), nir_var_mem_push_const, READ_ONLY | LAID_OUT, VSPV_MODELS_ALL},
   {CLASS(PhysicalStorageBuffer), nir_var_mem_global, LAID_OUT | SHARED | POINTERS,
    VSPV_MODELS_ALL},
   {CLASS(Image), nir_var_image, SHARED, VSPV_MODELS_ALL},
   {CLASS(Input), nir_var_shader_in, READ_ONLY | INTERFACE, VSPV_MODELS_ALL},
   {CLASS(Output), nir_var_shader_out, INITIAL | INTERFACE,
    VSPV_MODELS_ALL & ~(VSPV_MODEL_COMPUTE | VSPV_MODELS_RAY), "None-04644"},
   {CLASS(Workgroup), nir_var_mem_shared, SHARED | INITIAL | POINTERS, VSPV_MODELS_WORKGROUP,
    "None-04645"},
   {CLASS(RayPayloadKHR), nir_var_shader_temp, LOCATED, VSPV_MODELS_TRACING, "RayPayloadKHR-04698"},
   {CLASS(IncomingRayPayloadKHR), nir_var_shader_call_data, LOCATED,
    VSPV_MODEL_ANY_HIT | VSPV_MODEL_CLOSEST_HIT | VSPV_MODEL_MISS, "IncomingRayPayloadKHR-04699"},
   {CLASS(HitAttributeKHR), nir_var_ray_hit_attrib, LOCATED, VSPV_MODELS_HIT,
    "HitAttributeKHR-04701"},
   {CLASS(CallableDataKHR), nir_var_shader_temp, LOCATED, VSPV_MODELS_TRACING | VSPV_MODEL_CALLABLE,
    "CallableDataKHR-04704"},
   {CLASS(IncomingCallableDataKHR), nir_var_shader_call_data, LOCATED, VSPV_MODEL_CALLABLE,
    "IncomingCallableDataKHR-04705"},
   {CLASS(ShaderRecordBufferKHR), nir_var_mem_constant, READ_ONLY | LAID_OUT | LOCATED,
    VSPV_MODELS_RAY, "ShaderRecordBufferKHR-07119"},
   {CLASS(TaskPayloadWorkgroupEXT), nir_var_mem_task_payload, VSPV_STORAGE_ATOMICS,
    VSPV_MODEL_TASK | VSPV_MODEL_MESH},
   {CLASS(HitObjectAttributeNV), 0, LOCATED, VSPV_MODELS_TRACING},
   {VSPV_CLASS_HIT_OBJECT_ATTRIBUTE, 0, LOCATED, VSPV_MODELS_TRACING},
   {CLASS(TileImageEXT), 0, LOCATED, VSPV_MODEL_FRAGMENT, "None-08720"},
   {CLASS(CrossWorkgroup), nir_var_mem_global, FORBIDDEN},
   {CLASS(Generic), nir_var_mem_generic, FORBIDDEN},
   {CLASS(AtomicCounter), nir_var_uniform, FORBIDDEN},
};

const struct vspv_storage *
vspv_storage(SpvStorageClass storage_class)
{
   static const struct vspv_storage unlisted = {SpvStorageClassMax, 0, FORBIDDEN};
   for (size_t i = 0; i < ARRAY_SIZE(classes); i++) {
      if (classes[i].storage_class == storage_class)
         return &classes[i];
   }
   return &unlisted;
}

uint32_t
vspv_variable_mode(const struct vspv_type *pointer)
{
   const struct vspv_type *type = vspv_type_without_arrays(pointer->element);
   if (pointer->storage_class == SpvStorageClassUniform &&
       (type->decorations->flags & VSPV_DEC_BUFFER_BLOCK))
      return nir_var_mem_ssbo;
   if (pointer->storage_class == SpvStorageClassUniformConstant && type->kind == VSPV_TYPE_IMAGE &&
       type->image.sampled == 2)
      return nir_var_image;
   return vspv_storage(pointer->storage_class)->mode;
}
