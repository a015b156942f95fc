/* SPDX-License-Identifier: MIT */

/* The scene's acceleration structures: one for each shape, and one that places them. */

#pragma once

#include "src/tools/example/gpu.h"
#include "src/tools/example/rings/rings.h"

struct structure {
   VkAccelerationStructureKHR handle;
   struct buffer input, scratch, storage;
};

/* Each records the build, and a barrier after it. */
struct structure build_mesh(const struct gpu *gpu, const struct rings_mesh *mesh);
struct structure build_scene(const struct gpu *gpu, const struct rings *rings,
                             const struct structure *meshes);

void destroy_structure(const struct gpu *gpu, const struct structure *structure);
