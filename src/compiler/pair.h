/* SPDX-License-Identifier: MIT */
/* A vertex and a fragment shader that are compiled with no pipeline, as the plainest one would. */

#pragma once

#include "src/compiler/compiler.h"

/* Fills in `pair`, which starts as zeros, and may change the keys. */
enum valk_status valk_link_pair(nir_shader *vertex, struct valk_shader_key *vertex_key,
                                nir_shader *fragment, struct valk_shader_key *fragment_key,
                                struct valk_pair *pair, struct valk_diagnostic *diagnostic);
