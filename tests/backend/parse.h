/* SPDX-License-Identifier: MIT */
/*
 * Reads the IR as vh_print writes it, with ';' also ending a line, and "block 0" left out at will.
 * A loop reaches from a header to the last block that goes back to it.
 */

#pragma once

#include "src/backend/ir.h"

/* A compute shader with no blocks. It lasts until the test ends. */
struct vh_shader *create_shader(void);

/* A string that ralloc can append to. It lasts until the test ends. */
char *begin_text(const char *start);

/* Fills each block's `instrs` or, if it is allocated, its `code`. */
struct vh_shader *parse_shader(const char *text, bool is_allocated);

struct vh_instr *parse_instr(struct vh_shader *shader, const char *text);
