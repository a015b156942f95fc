/* SPDX-License-Identifier: MIT */

/* The SPIR-V frontend's interface: read and validate a module, then choose an entry point.
 * translate/ turns that entry point into NIR. Any bytes at all are safe to pass in.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "compiler/spirv/spirv.h"

/* Each limit is at or above SPIR-V 1.6 section 2.17, "Universal Limits". */
#define VSPV_MAX_MODULE_SIZE_B (256u << 20)
#define VSPV_MAX_ID_BOUND      4194304u
#define VSPV_MAX_NESTING       1023u /* of constructs, summed along a chain of calls */
#define VSPV_MAX_CALL_DEPTH    1023u
#define VSPV_MAX_TYPE_DEPTH    512u
#define VSPV_MAX_INLINED_SIZE  4194304u /* instructions; an aggregate counts once per leaf */

enum vspv_level {
   /* Refuses only what the entry point reaches, and what has no one evident meaning. */
   VSPV_LEVEL_DEFAULT,
   /* Enforces every rule, throughout the module. */
   VSPV_LEVEL_FULL,
};

enum vspv_status {
   VSPV_OK,
   VSPV_NOT_SPIRV,   /* GLSL, assembly, an empty or a cut-off file */
   VSPV_INVALID,     /* breaks a rule of SPIR-V or Vulkan */
   VSPV_OVER_LIMIT,  /* passes one of the limits above */
   VSPV_UNSUPPORTED, /* valid, but cannot be translated */
   VSPV_OUT_OF_MEMORY,
};

/* Why a module was refused. It owns no memory, and its strings are printable ASCII: whatever comes
 * from the module is escaped.
 */
struct vspv_diagnostic {
   enum vspv_status status;
   char rule[96];           /* "VUID-FragCoord-FragCoord-04210", or a name: "id-dominance" */
   const char *instruction; /* "OpLoad"; NULL, with no word_offset, when none is to blame */
   uint32_t word_offset;
   uint32_t id;   /* that the instruction defines or decorates, or 0 */
   uint32_t line; /* in the source, or 0 */
   /* All of the above and the cause, on one line with no newline:
    * a.frag:12: word 214, OpLoad %31 "color": the cause [rule]
    */
   char text[768];
};

/* A specialization constant's value, in the low bits. Any non-zero value is a true Boolean. */
struct vspv_specialization {
   uint32_t id;
   uint64_t value;
};

struct vspv_options {
   enum vspv_level level;
   const struct vspv_specialization *specializations;
   uint32_t specialization_count;
   uint32_t max_inlined_size; /* 0 for VSPV_MAX_INLINED_SIZE */

   /* The default level prepares only the entry points that have this name and one of these
    * VSPV_MODEL_* bits. NULL and 0 stand for any.
    */
   const char *entry_name;
   uint32_t entry_models;

   /* How many elements of a cooperative matrix an invocation holds, given its
    * SpvCooperativeMatrixUse. If this is NULL, a module that needs that as a constant is not
    * translated.
    */
   uint32_t (*matrix_length)(uint32_t rows, uint32_t columns, uint32_t use);
};

struct vspv_module;
struct vspv_entry_point;

/* Reads, specializes and validates a module of either byte order and any alignment. It keeps
 * neither `data` nor `options`. Returns NULL, with `diagnostic` filled in, if it is refused.
 */
struct vspv_module *vspv_module_create(const void *data, size_t size_B,
                                       const struct vspv_options *options,
                                       struct vspv_diagnostic *diagnostic);

/* Accepts NULL. */
void vspv_module_destroy(struct vspv_module *module);

uint32_t vspv_entry_point_count(const struct vspv_module *module);
const struct vspv_entry_point *vspv_entry_point_at(const struct vspv_module *module,
                                                   uint32_t index);
SpvExecutionModel vspv_entry_point_model(const struct vspv_entry_point *entry);

/* As the module spells it: pass it through vspv_escape() before printing it. */
const char *vspv_entry_point_name(const struct vspv_entry_point *entry);

/* The one entry point with this name (NULL for any) and model (SpvExecutionModelMax for any).
 * If there is none, or several, returns NULL with a diagnostic that lists the module's.
 */
const struct vspv_entry_point *vspv_find_entry_point(const struct vspv_module *module,
                                                     const char *name, SpvExecutionModel model,
                                                     struct vspv_diagnostic *diagnostic);

bool vspv_has_capability(const struct vspv_module *module, SpvCapability capability);

/* Copies text as printable ASCII, with \xNN for other bytes, \\ and \". Text that does not fit
 * ends in "...". Returns `out`, whose size must be at least 8.
 */
const char *vspv_escape(char *out, size_t size_B, const char *text);

/* The grammar's names, such as "OpLoad" and "RayTracingKHR"; "unknown" for other values. */
const char *vspv_opcode_name(SpvOp opcode);
const char *vspv_capability_name(SpvCapability capability);
const char *vspv_model_name(SpvExecutionModel model);
const char *vspv_mode_name(SpvExecutionMode mode);
const char *vspv_builtin_name(SpvBuiltIn builtin);
const char *vspv_storage_class_name(SpvStorageClass storage_class);
