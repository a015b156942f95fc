/* SPDX-License-Identifier: MIT */

/*
 * A Vulkan layer that stops a program after it has presented VALK_HELD_FRAME frames, so that a test
 * can look at the screen. It prints "held", and goes on at the end of stdin.
 */

#include <stdio.h>
#include <stdlib.h>

#include "layer.h"

static VKAPI_ATTR VkResult VKAPI_CALL
present(VkQueue queue, const VkPresentInfoKHR *info)
{
   static long frames;
   const VkResult result = ((PFN_vkQueuePresentKHR)layer_hook.next)(queue, info);
   if (++frames == strtol(getenv("VALK_HELD_FRAME") ?: "1", NULL, 10)) {
      puts("held");
      fflush(stdout);
      while (getchar() != EOF) {
      }
   }
   return result;
}

struct layer_hook layer_hook = {"vkQueuePresent", true, (PFN_vkVoidFunction)present};
