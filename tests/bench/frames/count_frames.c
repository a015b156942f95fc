/* SPDX-License-Identifier: MIT */
/* A Vulkan layer that lets each frame end before the next begins, and has the model count it. */

#include "tests/bench/frames/end_frame.h"
#include "tests/clients/layer.h"

static void
wait_for_queue(void *queue)
{
   void *loader = dlopen("libvulkan.so.1", RTLD_LAZY | RTLD_NOLOAD);
   ((PFN_vkQueueWaitIdle)dlsym(loader, "vkQueueWaitIdle"))(queue);
}

static VKAPI_ATTR VkResult VKAPI_CALL
present(VkQueue queue, const VkPresentInfoKHR *info)
{
   const VkResult result = ((PFN_vkQueuePresentKHR)layer_hook.next)(queue, info);
   end_frame(wait_for_queue, queue);
   return result;
}

struct layer_hook layer_hook = {"vkQueuePresent", true, (PFN_vkVoidFunction)present};
