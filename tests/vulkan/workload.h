/* SPDX-License-Identifier: MIT */
/*
 * Mixed work for the tests of load. Each piece makes its own pipelines, memory and descriptors,
 * goes to one of the two queues, and has its result checked.
 */

#pragma once

#include "tests/vulkan/drawing.h"

struct workload_shaders {
   struct gpu_spirv compute;
   struct gpu_spirv graphics[2];
};

/* They last as long as the objects of `owner`, which needs no device. */
struct workload_shaders workload_compile(struct gpu *owner);

/* A device, and what its workers share. */
struct workload {
   struct gpu *gpu;
   struct workload_shaders shaders;
   pthread_mutex_t queue_locks[2];
   VkPipelineCache cache;
   VkDescriptorSetLayout set_layout;
   VkPipelineLayout layout;
};

void workload_open(struct workload *workload, const struct workload_shaders *shaders);
void workload_close(struct workload *workload);

/* Has at most one submission running. Each may be used by another thread. */
struct worker;

struct worker *worker_create(struct workload *workload);
void worker_destroy(struct worker *worker);

/* Pieces that are this far apart differ only in the numbers that they write. */
#define WORKLOAD_PERIOD 24

/* Destroys the objects of the last piece, and records the one that has this number. */
void worker_record(struct worker *worker, uint32_t piece);

/* A piece can be started again once it has finished. */
void worker_start(struct worker *worker);
void worker_finish(struct worker *worker);

/* workload_pieces.c */

struct piece {
   const struct workload *workload;
   struct gpu *gpu;
   VkCommandBuffer cmd;
   VkDescriptorSet set;

   /* Null for some pieces. */
   VkPipelineCache cache;

   /* Chooses among a few pipelines and formats. */
   uint32_t variant;

   /* What every word of the result must be. */
   uint32_t value;
};

/* Each returns the buffer that gets the result. The last two need a graphics queue. */
const struct gpu_buffer *piece_dispatch(const struct piece *piece);
const struct gpu_buffer *piece_copy(const struct piece *piece);
const struct gpu_buffer *piece_draw(const struct piece *piece);
const struct gpu_buffer *piece_blit(const struct piece *piece);
