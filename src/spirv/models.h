/* SPDX-License-Identifier: MIT */
/* Sets of execution models. */

#pragma once

#include "src/spirv/vspv.h"

enum {
   VSPV_MODEL_VERTEX = 1 << 0,
   VSPV_MODEL_CONTROL = 1 << 1,
   VSPV_MODEL_EVALUATION = 1 << 2,
   VSPV_MODEL_GEOMETRY = 1 << 3,
   VSPV_MODEL_FRAGMENT = 1 << 4,
   VSPV_MODEL_COMPUTE = 1 << 5,
   VSPV_MODEL_TASK = 1 << 6,
   VSPV_MODEL_MESH = 1 << 7,
   VSPV_MODEL_RAY_GENERATION = 1 << 8,
   VSPV_MODEL_INTERSECTION = 1 << 9,
   VSPV_MODEL_ANY_HIT = 1 << 10,
   VSPV_MODEL_CLOSEST_HIT = 1 << 11,
   VSPV_MODEL_MISS = 1 << 12,
   VSPV_MODEL_CALLABLE = 1 << 13,

   VSPV_MODELS_ALL = (1 << 14) - 1,
   VSPV_MODELS_TESSELLATION = VSPV_MODEL_CONTROL | VSPV_MODEL_EVALUATION,
   VSPV_MODELS_WORKGROUP = VSPV_MODEL_COMPUTE | VSPV_MODEL_TASK | VSPV_MODEL_MESH,
   VSPV_MODELS_HIT = VSPV_MODEL_INTERSECTION | VSPV_MODEL_ANY_HIT | VSPV_MODEL_CLOSEST_HIT,
   VSPV_MODELS_TRACING = VSPV_MODEL_RAY_GENERATION | VSPV_MODEL_CLOSEST_HIT | VSPV_MODEL_MISS,
   VSPV_MODELS_RAY = VSPV_MODELS_HIT | VSPV_MODELS_TRACING | VSPV_MODEL_CALLABLE,
};

/* 0 for a model that Vulkan does not have. */
static inline uint32_t
vspv_model_bit(SpvExecutionModel model)
{
   if (model <= SpvExecutionModelGLCompute)
      return 1u << model;
   if (model >= SpvExecutionModelRayGenerationKHR && model <= SpvExecutionModelCallableKHR)
      return VSPV_MODEL_RAY_GENERATION << (model - SpvExecutionModelRayGenerationKHR);
   if (model == SpvExecutionModelTaskNV || model == SpvExecutionModelTaskEXT)
      return VSPV_MODEL_TASK;
   return model == SpvExecutionModelMeshNV || model == SpvExecutionModelMeshEXT ? VSPV_MODEL_MESH
                                                                                : 0;
}

/* The name of the first model in a set that is not empty. */
static inline const char *
vspv_first_model_name(uint32_t models)
{
   const uint32_t bit = __builtin_ctz(models), first_ray = __builtin_ctz(VSPV_MODEL_RAY_GENERATION);
   if (bit >= first_ray)
      return vspv_model_name(SpvExecutionModelRayGenerationKHR + bit - first_ray);
   return bit <= SpvExecutionModelGLCompute ? vspv_model_name(bit)
          : models & VSPV_MODEL_TASK        ? "Task"
                                            : "Mesh";
}
