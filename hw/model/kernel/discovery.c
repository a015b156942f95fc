/* SPDX-License-Identifier: MIT */
/* How programs find the node. libdrm would look in sysfs, so the model answers in its place, and
 * hides the host's own GPUs from the list.
 */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <xf86drm.h>

#include "hw/model/host.h"
#include "hw/model/kernel/preload.h"
#include "hw/model/options.h"

/* One allocation and a list of strings, which is how drmFreeDevice() takes it apart. */
struct device {
   drmDevice base;
   char *nodes[DRM_NODE_MAX];
   char no_node[1];
   char render_node[sizeof(MODEL_NODE_PATH)];
   drmPlatformBusInfo bus;
   drmPlatformDeviceInfo info;
};

static drmDevicePtr
describe_device(void)
{
   model_start();
   struct device *device = model_must_have(malloc(sizeof(*device)));
   *device = (struct device){
      .base = {.nodes = device->nodes,
               .available_nodes = 1 << DRM_NODE_RENDER,
               .bustype = DRM_BUS_PLATFORM,
               .businfo.platform = &device->bus,
               .deviceinfo.platform = &device->info},
      .nodes = {device->no_node, device->no_node, device->render_node},
      .render_node = MODEL_NODE_PATH,
      .bus.fullname = "/soc/gpu@13000000",
      .info.compatible = model_must_have(calloc(2, sizeof(char *))),
   };
   device->info.compatible[0] = model_must_have(strdup(model_options.soc->compatible));
   return &device->base;
}

PUBLIC int
drmGetDevices2(uint32_t flags, drmDevicePtr devices[], int max_devices)
{
   if (devices && max_devices > 0)
      devices[0] = describe_device();
   return !devices || max_devices > 0;
}

PUBLIC int
drmGetDevices(drmDevicePtr devices[], int max_devices)
{
   return drmGetDevices2(0, devices, max_devices);
}

PUBLIC int
drmGetDevice2(int fd, uint32_t flags, drmDevicePtr *device)
{
   if (!model_is_node(fd))
      return MODEL_NEXT(drmGetDevice2)(fd, flags, device);

   *device = describe_device();
   return 0;
}

PUBLIC int
drmGetDevice(int fd, drmDevicePtr *device)
{
   return drmGetDevice2(fd, 0, device);
}

PUBLIC int
drmGetNodeTypeFromFd(int fd)
{
   return model_is_node(fd) ? DRM_NODE_RENDER : MODEL_NEXT(drmGetNodeTypeFromFd)(fd);
}

PUBLIC char *
drmGetRenderDeviceNameFromFd(int fd)
{
   return model_is_node(fd) ? strdup(MODEL_NODE_PATH)
                            : MODEL_NEXT(drmGetRenderDeviceNameFromFd)(fd);
}

PUBLIC char *
drmGetDeviceNameFromFd2(int fd)
{
   return model_is_node(fd) ? strdup(MODEL_NODE_PATH) : MODEL_NEXT(drmGetDeviceNameFromFd2)(fd);
}
