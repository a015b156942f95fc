/* SPDX-License-Identifier: MIT */

/* Paints the window with Vulkan. */

#pragma once

#include "src/tools/example/window.h"

/* Fills `pixels` on the loader's first device, whose name it prints. Exits if Vulkan fails. */
void paint_window(const struct window *window, uint32_t *pixels);
