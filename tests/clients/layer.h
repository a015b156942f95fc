/* SPDX-License-Identifier: MIT */

/* A Vulkan layer that intercepts one command. It serves one instance and one device at a time. */

#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

struct layer_hook {
   const char *name; /* without an extension's suffix */
   bool is_of_device;
   PFN_vkVoidFunction function;

   /* The same command further down, once the loader has asked for it. */
   PFN_vkVoidFunction next;
};

/* Each layer defines this. */
extern struct layer_hook layer_hook;
