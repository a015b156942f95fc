/* SPDX-License-Identifier: MIT */
/* The stages before the rasteriser that compute jobs run, and all else that stands on those. */

#include "src/abi/stages.h"
#include "src/vulkan/offer/offer.h"

#define COMPONENTS (4 * VALK_MAX_VARYINGS)

static void
offer_stages(struct vk_features *features, struct vk_properties *limits)
{
   features->geometryShader = true;
   features->tessellationShader = true;
   features->shaderTessellationAndGeometryPointSize = true;
   features->multiviewGeometryShader = true;
   features->multiviewTessellationShader = true;
   features->vertexPipelineStoresAndAtomics = true;
   features->primitiveTopologyPatchListRestart = true;
   features->extendedDynamicState2PatchControlPoints = true;
   features->extendedDynamicState3TessellationDomainOrigin = true;

   limits->maxTessellationGenerationLevel = 64;
   limits->maxTessellationPatchSize = VALK_MAX_PATCH_VERTICES;
   limits->maxTessellationControlPerVertexInputComponents = COMPONENTS;
   limits->maxTessellationControlPerVertexOutputComponents = COMPONENTS;
   limits->maxTessellationControlPerPatchOutputComponents = COMPONENTS;
   limits->maxTessellationControlTotalOutputComponents = (VALK_MAX_PATCH_VERTICES + 1) * COMPONENTS;
   limits->maxTessellationEvaluationInputComponents = COMPONENTS;
   limits->maxTessellationEvaluationOutputComponents = COMPONENTS;

   /* Direct3D 11's. */
   limits->maxGeometryShaderInvocations = 32;
   limits->maxGeometryInputComponents = COMPONENTS;
   limits->maxGeometryOutputComponents = COMPONENTS;
   limits->maxGeometryOutputVertices = 1024;
   limits->maxGeometryTotalOutputComponents = 1024;
}

static void
offer_capture(struct valk_offer offer)
{
   struct vk_properties *limits = offer.properties;
   offer.extensions->EXT_transform_feedback = true;
   offer.features->transformFeedback = true;
   offer.features->geometryStreams = true;
   offer.features->transformFeedbackPreservesProvokingVertex = true;
   offer.features->extendedDynamicState3RasterizationStream = true;

   limits->maxTransformFeedbackStreams = VALK_MAX_STREAMS;
   limits->maxTransformFeedbackBuffers = VALK_MAX_CAPTURE_BUFFERS;
   limits->maxTransformFeedbackBufferSize = UINT32_MAX;
   limits->maxTransformFeedbackStreamDataSize = 2048;
   limits->maxTransformFeedbackBufferDataSize = 512;
   limits->maxTransformFeedbackBufferDataStride = 2048;
   limits->transformFeedbackQueries = true;
   limits->transformFeedbackStreamsLinesTriangles = true;
   limits->transformFeedbackRasterizationStreamSelect = true;
   limits->transformFeedbackDraw = true;
   limits->transformFeedbackPreservesTriangleFanProvokingVertex = true;
}

void
valk_offer_geometry(struct valk_offer offer)
{
   struct vk_features *features = offer.features;
   offer_stages(features, offer.properties);
   offer_capture(offer);

   offer.extensions->EXT_primitives_generated_query = true;
   features->pipelineStatisticsQuery = true;
   features->primitivesGeneratedQuery = true;
   features->primitivesGeneratedQueryWithNonZeroStreams = true;
   features->primitivesGeneratedQueryWithRasterizerDiscard = true;

   offer.extensions->EXT_shader_viewport_index_layer = true;
   features->multiViewport = true;
   features->shaderOutputViewportIndex = true;
   offer.properties->maxViewports = VALK_MAX_VIEWPORTS;

   features->fillModeNonSolid = true;
   features->shaderCullDistance = true;
   offer.properties->polygonModePointSize = true;
   offer.properties->maxCullDistances = VALK_MAX_DISTANCES;
}
