/* SPDX-License-Identifier: MIT */

#pragma once

#include <dlfcn.h>

/* The model prints its totals on both sides of the wait, whose ioctls are not the program's. */
static inline void
end_frame(void (*wait)(void *data), void *data)
{
   void (*print_total)(void) = dlsym(RTLD_DEFAULT, "valk_model_print_total");
   print_total();
   wait(data);
   print_total();
}
