/* SPDX-License-Identifier: MIT */

#pragma once

#include "compiler/nir/nir.h"

/*
 * The shader as text that does not depend on the order or the numbering of pure instructions.
 * Whatever has a place in the program gets a line, and the rest are expressions within it:
 *
 *    %0 = load_shared_g57.4x32[16](ishl(lane, 4))
 *
 * loads four components of 32 bits, with a base of 16. The shader owns the text.
 */
const char *describe_shader(nir_shader *nir);

/* One value, as an expression. */
const char *describe_def(nir_shader *nir, const nir_def *def);
