/* SPDX-License-Identifier: MIT */
/* What valkc writes of a shader, to stdout. */

#pragma once

#include "shaders.h"

#define INSTRUCTION_B 8

/* print_report.c */

/* The heads of the report's columns, and "-" for none. */
extern const char *const unit_names[VALK_UNIT_NONE + 1];

struct valk_report report_of(const struct valk_binary *binary);
struct valk_instruction instruction_of(const struct valk_binary *binary,
                                       const struct valk_program_report *program, uint32_t index);

/* Such as "Position shader". */
const char *program_title(const struct valk_program_report *program);

/* One column for each unit. */
void print_unit_names(void);
void print_cycles(const double cycles[VALK_UNIT_NONE]);

void print_report(const struct shader *shader);
void print_constants(const struct valk_module_summary *module);

/* What must be known to read these shaders' reports. */
void print_notes(const struct request *request, const struct shaders *shaders);

/* print_code.c */
void print_annotated(const struct shader *shader);
void print_lines(const struct shader *shader);

/* print_json.c */
void print_json(const struct request *request, const struct shaders *shaders);
