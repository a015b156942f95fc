/* SPDX-License-Identifier: MIT */
/* For the functions that the model puts in front of the C library's and libdrm's. */

#pragma once

#include <dlfcn.h>

#include "hw/model/kernel/device.h"

/* The function that `name` would have been without the model. */
#define MODEL_NEXT(name)                                                      \
   ({                                                                         \
      static __typeof__(&(name)) next_;                                       \
      if (!__atomic_load_n(&next_, __ATOMIC_RELAXED))                         \
         __atomic_store_n(&next_, dlsym(RTLD_NEXT, #name), __ATOMIC_RELAXED); \
      __atomic_load_n(&next_, __ATOMIC_RELAXED);                              \
   })

/* Reads VALK_MODEL the first time, and ends the process if that is wrong. */
void model_start(void);

bool model_is_node(int fd);
