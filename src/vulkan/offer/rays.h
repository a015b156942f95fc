/* SPDX-License-Identifier: MIT */

#pragma once

#include "src/vulkan/offer/offer.h"

void valk_offer_rays(struct valk_offer offer);
