/* SPDX-License-Identifier: MIT */
/* Extensions for what a shader may do. */

#include "hw/g57/descriptors.h"
#include "hw/g57/rates.h"
#include "src/abi/interface.h"
#include "src/vulkan/offer/offer.h"

static void
offer_language(struct valk_offer offer)
{
   struct vk_device_extension_table *extensions = offer.extensions;
   struct vk_features *features = offer.features;

   extensions->KHR_shader_expect_assume = true;
   extensions->KHR_shader_float_controls2 = true;
   extensions->KHR_shader_relaxed_extended_instruction = true;
   extensions->EXT_shader_replicated_composites = true;
   extensions->GOOGLE_decorate_string = true;
   extensions->GOOGLE_hlsl_functionality1 = true;
   extensions->GOOGLE_user_type = true;

   features->shaderExpectAssume = true;
   features->shaderFloatControls2 = true;
   features->shaderRelaxedExtendedInstruction = true;
   features->shaderReplicatedComposites = true;
}

/* Lanes always meet again as early as the source allows: see docs/backend.md. */
static void
offer_subgroups(struct valk_offer offer)
{
   struct vk_device_extension_table *extensions = offer.extensions;
   struct vk_features *features = offer.features;

   extensions->KHR_shader_maximal_reconvergence = true;
   extensions->KHR_shader_quad_control = true;
   extensions->KHR_shader_subgroup_rotate = true;
   extensions->KHR_shader_subgroup_uniform_control_flow = true;
   extensions->EXT_shader_subgroup_ballot = true;
   extensions->EXT_shader_subgroup_vote = true;

   features->shaderMaximalReconvergence = true;
   features->shaderQuadControl = true;
   features->shaderSubgroupRotate = true;
   features->shaderSubgroupRotateClustered = true;
   features->shaderSubgroupUniformControlFlow = true;

   offer.properties->subgroupSupportedOperations |=
      VK_SUBGROUP_FEATURE_ROTATE_BIT | VK_SUBGROUP_FEATURE_ROTATE_CLUSTERED_BIT;
}

static void
offer_memory(struct valk_offer offer)
{
   struct vk_device_extension_table *extensions = offer.extensions;
   struct vk_features *features = offer.features;

   extensions->KHR_workgroup_memory_explicit_layout = true;
   extensions->NV_raw_access_chains = true;

   features->shaderRawAccessChains = true;
   features->workgroupMemoryExplicitLayout = true;
   features->workgroupMemoryExplicitLayoutScalarBlockLayout = true;
   features->workgroupMemoryExplicitLayout8BitAccess = true;
   features->workgroupMemoryExplicitLayout16BitAccess = true;
}

static void
offer_atomics(struct valk_offer offer)
{
   struct vk_device_extension_table *extensions = offer.extensions;
   struct vk_features *features = offer.features;

   extensions->KHR_shader_atomic_int64 = true;
   extensions->EXT_shader_atomic_float = true;
   extensions->EXT_shader_atomic_float2 = true;

   features->shaderBufferInt64Atomics = true;
   features->shaderSharedInt64Atomics = true;
   features->shaderBufferFloat32Atomics = true;
   features->shaderBufferFloat32AtomicAdd = true;
   features->shaderBufferFloat32AtomicMinMax = true;
   features->shaderSharedFloat32Atomics = true;
   features->shaderSharedFloat32AtomicAdd = true;
   features->shaderSharedFloat32AtomicMinMax = true;
   features->shaderImageFloat32Atomics = true;
   features->shaderImageFloat32AtomicAdd = true;
   features->shaderImageFloat32AtomicMinMax = true;
}

static void
offer_texel_buffers(struct vk_properties *properties)
{
   properties->minTexelBufferOffsetAlignment = G57_MAX_TEXEL_B;
   properties->storageTexelBufferOffsetAlignmentBytes = G57_MAX_TEXEL_B;
   properties->uniformTexelBufferOffsetAlignmentBytes = G57_MAX_TEXEL_B;
   properties->storageTexelBufferOffsetSingleTexelAlignment = true;
   properties->uniformTexelBufferOffsetSingleTexelAlignment = true;
}

/* They are built from integers: see docs/optimisation.md. */
static void
offer_doubles(struct valk_offer offer)
{
   offer.features->shaderFloat64 = true;
   offer.properties->shaderSignedZeroInfNanPreserveFloat64 = true;
   offer.properties->shaderRoundingModeRTEFloat64 = true;
}

static void
offer_rates(struct valk_offer offer)
{
   offer.extensions->ARM_shader_core_properties = true;
   offer.properties->pixelRate = G57_PIXEL_RATE;
   offer.properties->texelRate = G57_TEXTURE_RATE;
   offer.properties->fmaRate = G57_FMA_RATE;

   /* One instruction takes four bytes of the same sign, and a vector of them stays in its word. */
   offer.properties->integerDotProduct8BitSignedAccelerated = true;
   offer.properties->integerDotProduct8BitUnsignedAccelerated = true;
   offer.properties->integerDotProductAccumulatingSaturating8BitSignedAccelerated = true;
   offer.properties->integerDotProductAccumulatingSaturating8BitUnsignedAccelerated = true;
   offer.properties->integerDotProduct4x8BitPackedSignedAccelerated = true;
   offer.properties->integerDotProduct4x8BitPackedUnsignedAccelerated = true;
   offer.properties->integerDotProductAccumulatingSaturating4x8BitPackedSignedAccelerated = true;
   offer.properties->integerDotProductAccumulatingSaturating4x8BitPackedUnsignedAccelerated = true;
}

/* The compiler gives a thread several invocations where a workgroup has too many for the G57. */
static void
offer_large_workgroups(struct vk_properties *properties)
{
   if (properties->maxComputeWorkGroupInvocations < G57_MAX_WORKGROUP_INVOCATIONS)
      return;

   properties->maxComputeWorkGroupInvocations *= VALK_MOST_TURNS;
   properties->maxComputeWorkgroupSubgroups *= VALK_MOST_TURNS;
   for (unsigned axis = 0; axis < 3; axis++)
      properties->maxComputeWorkGroupSize[axis] *= VALK_MOST_TURNS;
}

void
valk_offer_shaders(const struct valk_gpu_info *gpu, struct valk_offer offer)
{
   offer_language(offer);
   offer_subgroups(offer);
   offer_memory(offer);
   offer_atomics(offer);
   offer_doubles(offer);
   offer_rates(offer);
   offer_texel_buffers(offer.properties);
   offer_large_workgroups(offer.properties);
}
