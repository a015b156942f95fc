/* SPDX-License-Identifier: MIT */
/* A descriptor layout for a shader that is compiled with no pipeline layout. */

#pragma once

#include "src/compiler/compiler.h"

/* Fills in key->sets from the listed bindings and, for the rest, the shader's own variables. The
 * shader owns what they point to.
 */
enum valk_status valk_infer_layout(nir_shader *nir, const struct valk_binding *listed, size_t count,
                                   struct valk_shader_key *key, struct valk_diagnostic *diagnostic);
