/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <stddef.h>
#include <xf86drm.h>

#include "src/kernel/kernel.h"
#include "src/tools/common/common.h"

#define MAX_DRM_DEVICES 64

const char *
tool_find_gpu(const char **denied)
{
   static drmDevicePtr devices[MAX_DRM_DEVICES];
   const int count = drmGetDevices2(0, devices, MAX_DRM_DEVICES);

   *denied = NULL;
   for (int i = 0; i < count; i++) {
      if (devices[i]->bustype != DRM_BUS_PLATFORM ||
          !(devices[i]->available_nodes & (1 << DRM_NODE_RENDER)))
         continue;

      const char *node = devices[i]->nodes[DRM_NODE_RENDER];
      struct valk_kernel kernel;
      const int status = valk_kernel_open(&kernel, node);
      if (status == 0) {
         valk_kernel_close(&kernel);
         return node;
      }
      if (status == -EACCES || status == -EPERM)
         *denied = node;
   }
   return NULL;
}
