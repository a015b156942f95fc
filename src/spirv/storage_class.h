/* SPDX-License-Identifier: MIT */

/* The one table of storage classes: each one's memory mode in NIR, and its rules. */

#pragma once

#include "src/spirv/types.h"

enum vspv_storage_flags {
   VSPV_STORAGE_FORBIDDEN = 1 << 0, /* by Vulkan, so validation refuses it */
   VSPV_STORAGE_READ_ONLY = 1 << 1,
   VSPV_STORAGE_EXPLICIT_LAYOUT = 1 << 2, /* always; Workgroup has one only for a Block */
   VSPV_STORAGE_DESCRIPTOR = 1 << 3,      /* its variables have a set and a binding */
   VSPV_STORAGE_NON_PRIVATE = 1 << 4,     /* NonPrivatePointer applies to it */
   VSPV_STORAGE_ATOMICS = 1 << 5,
   VSPV_STORAGE_INITIALIZER = 1 << 6,
   VSPV_STORAGE_VARIABLE_POINTERS = 1 << 7, /* its pointers are first-class values */
   VSPV_STORAGE_INTERFACE = 1 << 8,         /* Input and Output */
   VSPV_STORAGE_LOCATION = 1 << 9,          /* its variables may have a Location */
};

struct vspv_storage {
   SpvStorageClass storage_class;
   uint32_t mode;   /* a nir_variable_mode, or 0 if NIR has none; see vspv_variable_mode() */
   uint32_t flags;  /* enum vspv_storage_flags */
   uint32_t models; /* the VSPV_MODEL_* bits that may use it */
   const char *models_rule;
};

/* Never NULL: a class that the table does not list is forbidden. */
const struct vspv_storage *vspv_storage(SpvStorageClass storage_class);

/* The nir_variable_mode of a variable of this pointer type, and so of the pointers made from it.
 * It is the table's, except that a Uniform BufferBlock is an SSBO, and that UniformConstant storage
 * images and input attachments are nir_var_image.
 */
uint32_t vspv_variable_mode(const struct vspv_type *pointer);
