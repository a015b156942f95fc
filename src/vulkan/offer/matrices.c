/* SPDX-License-Identifier: MIT */
/* Cooperative matrices. They slow llama.cpp down, so they wait for a flag: see docs/matrices.md. */

#include "src/compiler/debug.h"
#include "src/vulkan/offer/offer.h"
#include "valk_entrypoints.h"
#include "vk_util.h"

#define TYPE(name) VK_COMPONENT_TYPE_##name##_KHR

/* llama.cpp takes the first size for each type of sum, and its tiles hold none larger than 16. */
static const struct product {
   uint32_t m, n, k;
   VkComponentTypeKHR a, b, sum;
} products[] = {
   {16, 16, 16, TYPE(FLOAT16), TYPE(FLOAT16), TYPE(FLOAT16)},
   {16, 16, 16, TYPE(FLOAT16), TYPE(FLOAT16), TYPE(FLOAT32)},
   {16, 16, 32, TYPE(SINT8), TYPE(SINT8), TYPE(SINT32)},
   {16, 16, 32, TYPE(UINT8), TYPE(UINT8), TYPE(UINT32)},
   {16, 16, 32, TYPE(SINT8), TYPE(UINT8), TYPE(SINT32)},
   {16, 16, 32, TYPE(UINT8), TYPE(SINT8), TYPE(SINT32)},
};

void
valk_offer_matrices(struct valk_offer offer)
{
   if (!(valk_debug_flags() & VALK_DEBUG_MATRICES))
      return;

   offer.extensions->KHR_cooperative_matrix = true;
   offer.features->cooperativeMatrix = true;
   offer.features->cooperativeMatrixRobustBufferAccess = true;
   offer.properties->cooperativeMatrixSupportedStages = VK_SHADER_STAGE_COMPUTE_BIT;
}

static void
describe(const struct product *product, bool saturates, VkCooperativeMatrixPropertiesKHR *out)
{
   out->MSize = product->m;
   out->NSize = product->n;
   out->KSize = product->k;
   out->AType = product->a;
   out->BType = product->b;
   out->CType = out->ResultType = product->sum;
   out->saturatingAccumulation = saturates;
   out->scope = VK_SCOPE_SUBGROUP_KHR;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetPhysicalDeviceCooperativeMatrixPropertiesKHR(VkPhysicalDevice handle, uint32_t *count,
                                                     VkCooperativeMatrixPropertiesKHR *properties)
{
   VK_FROM_HANDLE(vk_physical_device, physical, handle);
   VK_OUTARRAY_MAKE_TYPED(VkCooperativeMatrixPropertiesKHR, out, properties, count);
   if (!physical->supported_extensions.KHR_cooperative_matrix)
      return vk_outarray_status(&out);

   for (size_t i = 0; i < ARRAY_SIZE(products); i++) {
      vk_outarray_append_typed(VkCooperativeMatrixPropertiesKHR, &out, entry)
         describe(&products[i], false, entry);
      if (products[i].a == TYPE(FLOAT16))
         continue;

      vk_outarray_append_typed(VkCooperativeMatrixPropertiesKHR, &out, entry)
         describe(&products[i], true, entry);
   }
   return vk_outarray_status(&out);
}
