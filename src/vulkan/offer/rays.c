/* SPDX-License-Identifier: MIT */
/* Ray tracing, which is all compute jobs. Commands on the host are not offered. */

#include "hw/g57/rates.h"
#include "src/vulkan/offer/offer.h"

static void
offer_structures(struct valk_offer offer)
{
   struct vk_properties *limits = offer.properties;
   offer.extensions->KHR_acceleration_structure = true;
   offer.extensions->KHR_deferred_host_operations = true;
   offer.extensions->KHR_ray_tracing_maintenance1 = true;
   offer.features->accelerationStructure = offer.features->rayTracingMaintenance1 = true;
   offer.features->descriptorBindingAccelerationStructureUpdateAfterBind = true;

   /* The least that Vulkan allows. Memory ends sooner. */
   limits->maxGeometryCount = limits->maxInstanceCount = (1 << 24) - 1;
   limits->maxPrimitiveCount = (1 << 29) - 1;

   /* The descriptor is a buffer's. */
   limits->maxPerStageDescriptorAccelerationStructures =
      limits->maxPerStageDescriptorStorageBuffers;
   limits->maxPerStageDescriptorUpdateAfterBindAccelerationStructures =
      limits->maxPerStageDescriptorUpdateAfterBindStorageBuffers;
   limits->maxDescriptorSetAccelerationStructures = limits->maxDescriptorSetStorageBuffers;
   limits->maxDescriptorSetUpdateAfterBindAccelerationStructures =
      limits->maxDescriptorSetUpdateAfterBindStorageBuffers;
   limits->accelerationStructureDescriptorSize = limits->storageBufferDescriptorSize;
   limits->minAccelerationStructureScratchOffsetAlignment = G57_CACHE_LINE_B;
}

static void
offer_queries(struct valk_offer offer)
{
   offer.extensions->KHR_ray_query = offer.features->rayQuery = true;
   offer.extensions->KHR_ray_tracing_position_fetch = true;
   offer.features->rayTracingPositionFetch = true;
}

void
valk_offer_rays(struct valk_offer offer)
{
   offer_structures(offer);
   offer_queries(offer);
}
