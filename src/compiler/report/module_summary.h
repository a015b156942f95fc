/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/compiler/compiler.h"

/* For valk_summarize_module, within an allocation scope. NULL if the module is refused. */
struct valk_module_summary *valk_list_contents(const struct valk_spirv_source *source,
                                               struct valk_diagnostic *diagnostic);
