/* SPDX-License-Identifier: MIT */
/* The memory behind model_job_alloc(). */

#pragma once

/* Call it between jobs. */
void model_free_job_memory(void);
