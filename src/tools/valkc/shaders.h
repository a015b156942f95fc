/* SPDX-License-Identifier: MIT */
/* From the files that a request names to compiled shaders. */

#pragma once

#include "request.h"

struct shader {
   const char *name; /* of its file */
   const char *data;
   size_t size_B;
   struct valk_compile_options options;
   struct valk_specialization *values;

   /* Each is NULL unless the request needs it and the file has it. */
   struct valk_module_summary *module;
   struct valk_binary *binary;
};

struct shaders {
   char *files[MOST_SHADERS];
   struct shader each[MOST_SHADERS];
   size_t count;
   bool is_apart; /* as in valk_pair */
};

/* Complains if it returns an error. Call free_shaders in either case. */
enum valk_status make_shaders(const struct request *request, struct shaders *shaders);
void free_shaders(struct shaders *shaders);

/* The name of the entry point that a shader of this stage was compiled from, or NULL. */
const char *entry_name(const struct shader *shader, enum valk_stage stage);

static inline bool
is_standard_stream(const char *path)
{
   return path[0] == '-' && path[1] == '\0';
}
