/* SPDX-License-Identifier: MIT */
/*
 * What the device offers, which docs/features.md lists for users. features.c and properties.c have
 * Vulkan 1.3. Each other file adds the extensions of one subject, with their features and limits.
 */

#pragma once

#include "src/vulkan/physical_device.h"

struct valk_offer {
   struct vk_device_extension_table *extensions;
   struct vk_features *features;
   struct vk_properties *properties;
};

void valk_offer_resources(const struct valk_gpu_info *gpu, struct valk_offer offer);
void valk_offer_shaders(const struct valk_gpu_info *gpu, struct valk_offer offer);
void valk_offer_drawing(const struct valk_gpu_info *gpu, struct valk_offer offer);
void valk_offer_geometry(struct valk_offer offer);
void valk_offer_matrices(struct valk_offer offer);
void valk_offer_rays(struct valk_offer offer);
void valk_offer_ray_pipelines(struct valk_offer offer);
