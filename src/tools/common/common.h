/* SPDX-License-Identifier: MIT */

/* How a tool finds the GPU and the other parts of Valk. */

#pragma once

#include <stdbool.h>

/* The path of a G57's render node. If there is none, NULL, and `denied` names a node that the
 * process was not allowed to open, if any. */
const char *tool_find_gpu(const char **denied);

enum tool_part {
   TOOL_MANIFEST,
   TOOL_MODEL,
   TOOL_CAPTURE,
   TOOL_COMPUTE_EXAMPLE,
   TOOL_DRAWING_EXAMPLE,
};

/* Looks beside the running program, whether in a build folder or installed, so that either can be
 * moved. Returns a path from malloc(), or else says on stderr what is missing and returns NULL. */
char *tool_find_part(enum tool_part part);

/* Makes Valk the only Vulkan driver of this process and its children. */
bool tool_select_valk(void);
