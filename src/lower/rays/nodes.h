/* SPDX-License-Identifier: MIT */
/* Reads the nodes of src/abi/bvh.h. */

#pragma once

#include <vulkan/vulkan_core.h>

#include "compiler/nir/nir_builder.h"
#include "compiler/spirv/spirv.h"
#include "src/abi/bvh.h"

#define VALK_INSTANCE_FIELD_BITS 24

/* Words that lie in the same 16 bytes become one load later. */
nir_def *valk_read_node(nir_builder *b, nir_def *node, unsigned offset_B, unsigned words);

#define valk_read_member(b, node, type, member, words) \
   valk_read_node(b, node, offsetof(struct valk_bvh_##type, member), words)

nir_def *valk_read_vertex(nir_builder *b, nir_def *triangle, unsigned vertex);

/* VkGeometryInstanceFlagsKHR */
nir_def *valk_read_instance_flags(nir_builder *b, nir_def *instance);

/* From the world to the instance's own space. */
nir_def *valk_point_to_object(nir_builder *b, nir_def *instance, nir_def *point);
nir_def *valk_direction_to_object(nir_builder *b, nir_def *instance, nir_def *direction);

nir_def *valk_is_opaque(nir_builder *b, nir_def *leaf, nir_def *instance_flags, nir_def *ray_flags);
