/* SPDX-License-Identifier: MIT */
/*
 * The runtime trusts whatever follows a valid header, but programs keep their caches in files that
 * get cut off. So saved data ends with a checksum, and data without the right one is ignored.
 */

#include <string.h>

#include "util/crc32.h"
#include "valk_entrypoints.h"
#include "vk_common_entrypoints.h"

#define CHECKSUM_B sizeof(uint32_t)

/* Returns the size without the checksum, or 0. */
static size_t
intact_size_B(const uint8_t *data, size_t size_B)
{
   if (size_B <= CHECKSUM_B)
      return 0;

   size_B -= CHECKSUM_B;
   const uint32_t checksum = util_hash_crc32(data, size_B);
   return memcmp(data + size_B, &checksum, CHECKSUM_B) == 0 ? size_B : 0;
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_CreatePipelineCache(VkDevice device, const VkPipelineCacheCreateInfo *info,
                         const VkAllocationCallbacks *allocator, VkPipelineCache *cache)
{
   VkPipelineCacheCreateInfo checked = *info;
   checked.initialDataSize = intact_size_B(info->pInitialData, info->initialDataSize);
   return vk_common_CreatePipelineCache(device, &checked, allocator, cache);
}

VKAPI_ATTR VkResult VKAPI_CALL
valk_GetPipelineCacheData(VkDevice device, VkPipelineCache cache, size_t *size_B, void *data)
{
   size_t body_B = data != NULL && *size_B > CHECKSUM_B ? *size_B - CHECKSUM_B : 0;
   const VkResult result = vk_common_GetPipelineCacheData(device, cache, &body_B, data);

   *size_B = body_B > 0 ? body_B + CHECKSUM_B : 0;
   if (data != NULL && body_B > 0) {
      const uint32_t checksum = util_hash_crc32(data, body_B);
      memcpy((uint8_t *)data + body_B, &checksum, CHECKSUM_B);
   }
   return result;
}
