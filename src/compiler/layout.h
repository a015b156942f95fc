/* SPDX-License-Identifier: MIT */
/* A descriptor layout for a shader that is compiled with no pipeline layout. */

#pragma once

#include "src/compiler/compiler.h"

/* Fills in key->sets from the listed bindings and, for the rest, the shader's own variables. They
 * point into `mem_ctx`, which cannot be the shader: compiling it may free all that it owns.
 */
enum valk_status valk_infer_layout(nir_shader *nir, const struct valk_binding *listed, size_t count,
                                   void *mem_ctx, struct valk_shader_key *key,
                                   struct valk_diagnostic *diagnostic);

/* The same for several stages, which NULL ends. */
enum valk_status valk_infer_shared_layout(nir_shader *const *shaders,
                                          const struct valk_binding *listed, size_t count,
                                          void *mem_ctx, struct valk_shader_key *key,
                                          struct valk_diagnostic *diagnostic);

/* Assumes the plainest pipeline that a vertex or fragment shader suits: attributes of four
 * components, points if it writes their size, and unblended RGBA8 targets of one sample.
 */
void valk_infer_pipeline(nir_shader *nir, struct valk_shader_key *key);
