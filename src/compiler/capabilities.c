/* SPDX-License-Identifier: MIT */
/* What the features of src/vulkan/offer/ allow: Vulkan, "SPIR-V Environment". */

#include "src/compiler/capabilities.h"

#include "compiler/spirv/spirv.h"
#include "util/macros.h"

const uint32_t valk_capabilities[] = {
   /* Every Vulkan device */
   SpvCapabilityMatrix,
   SpvCapabilityShader,
   SpvCapabilityInputAttachment,
   SpvCapabilitySampled1D,
   SpvCapabilityImage1D,
   SpvCapabilitySampledBuffer,
   SpvCapabilityImageBuffer,
   SpvCapabilityImageQuery,
   SpvCapabilityDerivativeControl,
   SpvCapabilityDeviceGroup,
   SpvCapabilityMultiView,
   SpvCapabilityDemoteToHelperInvocation,
   SpvCapabilityUniformDecoration,

   /* Hints */
   SpvCapabilityExpectAssumeKHR,

   /* Drawing */
   SpvCapabilityClipDistance,
   SpvCapabilityCullDistance,
   SpvCapabilityDrawParameters,
   SpvCapabilityInterpolationFunction,
   SpvCapabilityMultiViewport,
   SpvCapabilitySampleRateShading,
   SpvCapabilityShaderLayer,
   SpvCapabilityShaderViewportIndex,
   SpvCapabilityShaderViewportIndexLayerEXT,
   SpvCapabilityStencilExportEXT,
   SpvCapabilityStorageInputOutput16,

   /* Stages before the rasteriser */
   SpvCapabilityGeometry,
   SpvCapabilityGeometryPointSize,
   SpvCapabilityGeometryStreams,
   SpvCapabilityTessellation,
   SpvCapabilityTessellationPointSize,
   SpvCapabilityTransformFeedback,

   /* Numbers */
   SpvCapabilityInt8,
   SpvCapabilityInt16,
   SpvCapabilityInt64,
   SpvCapabilityFloat16,
   SpvCapabilityFloat64,
   SpvCapabilityDenormPreserve,
   SpvCapabilityDenormFlushToZero,
   SpvCapabilitySignedZeroInfNanPreserve,
   SpvCapabilityRoundingModeRTE,
   SpvCapabilityRoundingModeRTZ,
   SpvCapabilityFloatControls2,
   SpvCapabilityReplicatedCompositesEXT,
   SpvCapabilityDotProduct,
   SpvCapabilityDotProductInputAll,
   SpvCapabilityDotProductInput4x8Bit,
   SpvCapabilityDotProductInput4x8BitPacked,

   /* Memory */
   SpvCapabilityStorageBuffer16BitAccess,
   SpvCapabilityUniformAndStorageBuffer16BitAccess,
   SpvCapabilityStoragePushConstant16,
   SpvCapabilityStorageBuffer8BitAccess,
   SpvCapabilityUniformAndStorageBuffer8BitAccess,
   SpvCapabilityStoragePushConstant8,
   SpvCapabilityVariablePointers,
   SpvCapabilityVariablePointersStorageBuffer,
   SpvCapabilityPhysicalStorageBufferAddresses,
   SpvCapabilityRawAccessChainsNV,
   SpvCapabilityInt64Atomics,
   SpvCapabilityAtomicFloat32AddEXT,
   SpvCapabilityAtomicFloat32MinMaxEXT,
   SpvCapabilityVulkanMemoryModel,
   SpvCapabilityVulkanMemoryModelDeviceScope,
   SpvCapabilityWorkgroupMemoryExplicitLayoutKHR,
   SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR,
   SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR,

   /* Images */
   SpvCapabilityImageCubeArray,
   SpvCapabilitySampledCubeArray,
   SpvCapabilityImageGatherExtended,
   SpvCapabilityStorageImageExtendedFormats,
   SpvCapabilityStorageImageReadWithoutFormat,
   SpvCapabilityStorageImageWriteWithoutFormat,

   /* Arrays of descriptors */
   SpvCapabilityRuntimeDescriptorArray,
   SpvCapabilityShaderNonUniform,
   SpvCapabilityUniformBufferArrayDynamicIndexing,
   SpvCapabilityUniformBufferArrayNonUniformIndexing,
   SpvCapabilityStorageBufferArrayDynamicIndexing,
   SpvCapabilityStorageBufferArrayNonUniformIndexing,
   SpvCapabilitySampledImageArrayDynamicIndexing,
   SpvCapabilitySampledImageArrayNonUniformIndexing,
   SpvCapabilityStorageImageArrayDynamicIndexing,
   SpvCapabilityStorageImageArrayNonUniformIndexing,
   SpvCapabilityInputAttachmentArrayDynamicIndexing,
   SpvCapabilityInputAttachmentArrayNonUniformIndexing,
   SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
   SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
   SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
   SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,

   /* Rays */
   SpvCapabilityRayQueryKHR,
   SpvCapabilityRayQueryPositionFetchKHR,
   SpvCapabilityRayTraversalPrimitiveCullingKHR,
   SpvCapabilityRayTracingKHR,
   SpvCapabilityRayTracingPositionFetchKHR,
   SpvCapabilityRayCullMaskKHR,

   /* Subgroups */
   SpvCapabilityGroupNonUniform,
   SpvCapabilityGroupNonUniformVote,
   SpvCapabilityGroupNonUniformBallot,
   SpvCapabilityGroupNonUniformShuffle,
   SpvCapabilityGroupNonUniformShuffleRelative,
   SpvCapabilityGroupNonUniformArithmetic,
   SpvCapabilityGroupNonUniformClustered,
   SpvCapabilityGroupNonUniformQuad,
   SpvCapabilityGroupNonUniformRotateKHR,
   SpvCapabilityQuadControlKHR,
   SpvCapabilitySubgroupBallotKHR,
   SpvCapabilitySubgroupVoteKHR,
   SpvCapabilityCooperativeMatrixKHR,
};

const uint32_t valk_capability_count = ARRAY_SIZE(valk_capabilities);
