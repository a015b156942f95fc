/* SPDX-License-Identifier: MIT */
/* The least and the most work that a thread can give one unit on its way through a program. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#define VALK_NO_TARGET UINT32_MAX

/* An instruction. A thread ends at one that leads nowhere, and after the last. */
struct valk_step {
   uint8_t unit; /* enum valk_unit */
   uint8_t work;
   bool goes_on;
   uint32_t target; /* the index of a step, or VALK_NO_TARGET */

   uint32_t rest; /* the search's own: the work from here to the end */
};

/* A loop is left at its first way out, or taken as by the longest path if there is none. */
uint32_t valk_least_work(struct valk_step *steps, uint32_t count, unsigned unit);

/* A loop takes one turn, so that no instruction counts twice. */
uint32_t valk_most_work(struct valk_step *steps, uint32_t count, unsigned unit);
