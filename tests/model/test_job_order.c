/* SPDX-License-Identifier: MIT */
/* The check for unordered jobs, against the definition of order and on long chains. */

#include "hw/model/job/order.h"
#include "tests/model/scene.h"

#define MOST_JOBS 64

static struct scene scene;

struct graph {
   uint32_t dependencies[MOST_JOBS][2];
   bool has_barrier[MOST_JOBS];

   /* Bit N is set if job N must come first. */
   uint64_t before[MOST_JOBS];
};

/* A dependency is missing once in `odds`, and reaches back by up to `reach` jobs. */
static void
make_graph(struct graph *graph, uint32_t count, unsigned odds, uint32_t reach, uint64_t *seed)
{
   for (uint32_t job = 0; job < count; job++) {
      graph->has_barrier[job] = check_random(seed) % 16 == 0;
      graph->before[job] = graph->has_barrier[job] ? BITFIELD64_MASK(job) : 0;

      for (unsigned d = 0; d < 2; d++) {
         graph->dependencies[job][d] = MODEL_NO_JOB;
         if (job == 0 || check_random(seed) % odds == 0)
            continue;

         const uint32_t other = job - 1 - check_random(seed) % MIN2(job, reach);
         graph->dependencies[job][d] = other;
         graph->before[job] |= graph->before[other] | BITFIELD64_BIT(other);
      }
   }
}

TEST(order_is_the_closure_of_barriers_and_dependencies)
{
   uint64_t seed = 1;
   for (unsigned round = 0; round < 200; round++) {
      struct graph graph;
      struct model_job_order order = {0};
      make_graph(&graph, MOST_JOBS, 2 + round % 5, 1 + round % 20, &seed);
      for (uint32_t job = 0; job < MOST_JOBS; job++)
         model_order_add(&order, graph.dependencies[job], graph.has_barrier[job]);

      for (unsigned query = 0; query < 4096; query++) {
         const uint32_t a = check_random(&seed) % MOST_JOBS, b = check_random(&seed) % MOST_JOBS;
         CHECK_EQ(model_order_precedes(&order, a, b), a == b || (graph.before[b] >> a & 1));
      }
      model_order_finish(&order);
   }
}

TEST(a_chain_traps_exactly_if_two_unordered_jobs_conflict)
{
   enum {
      JOBS = 8,
      ROUNDS = 200
   };
   const struct program *programs[] = {&program_load_word, &program_atomic_count,
                                       &program_store_word};
   uint64_t seed = 1;
   unsigned trapped = 0;
   scene_init(&scene);

   for (unsigned round = 0; round < ROUNDS; round++) {
      struct graph graph;
      make_graph(&graph, JOBS, 5, 2, &seed);

      uint64_t jobs[JOBS], addresses[JOBS];
      const struct program *kinds[JOBS];
      bool conflicts = false;
      for (uint32_t job = 0; job < JOBS; job++) {
         kinds[job] = programs[check_random(&seed) % ARRAY_SIZE(programs)];
         addresses[job] = scene.data.address + 56 + check_random(&seed) % 3 * 4;
         for (uint32_t other = 0; other < job; other++) {
            conflicts |= addresses[other] == addresses[job] && !(graph.before[job] >> other & 1) &&
                         (kinds[other] != kinds[job] || kinds[job] == &program_store_word);
         }

         scene_use(&scene, kinds[job]);
         scene.uniforms.data = addresses[job];
         jobs[job] = scene_compute_job(&scene);
         if (job > 0)
            scene_link(jobs[job - 1], jobs[job]);
         EDIT_HEADER(jobs[job], header.barrier = graph.has_barrier[job],
                     header.dependency_1 = graph.dependencies[job][0] + 1,
                     header.dependency_2 = graph.dependencies[job][1] + 1,
                     header.suppress_prefetch = check_random(&seed) % 4 == 0);
      }

      CHECK_RULE(gpu_run_chain(jobs[0]), conflicts ? "unordered-jobs" : NULL);
      trapped += conflicts;
   }
   CHECK_NEAR(trapped, ROUNDS / 2.0, ROUNDS / 4.0);
}

/* Job 1 writes the vertices. Then come pairs of a patcher, which nothing orders, and its draw.
 * Last, a job that depends on `dependency` alone writes the vertices again. */
static const struct model_outcome *
run_long_frame(uint32_t draws, uint32_t dependency)
{
   const uint64_t heap_B = ALIGN_POT((uint64_t)draws * 2048, MODEL_HEAP_CHUNK_B);
   const uint64_t job_B = pan_size(MALLOC_VERTEX_JOB);
   scene_init(&scene);
   scene.heap.base = scene.heap.bottom = gpu_map(heap_B, MODEL_PAGE_HEAP);
   scene.heap.size = heap_B;
   scene.heap.top = scene.heap.base + heap_B;
   scene_reset_tiler(&scene);

   scene_use(&scene, &program_store_word);
   const uint64_t draw = scene_draw_job(&scene), patcher = scene_compute_job(&scene);
   const uint64_t first = scene_write_job(scene.vertices.address, 0, MALI_WRITE_VALUE_TYPE_ZERO);
   const uint64_t last = scene_write_job(scene.vertices.address, 0, MALI_WRITE_VALUE_TYPE_ZERO);
   const uint64_t jobs = gpu_alloc(2 * job_B * draws);
   const uint64_t uniforms = gpu_alloc(draws * sizeof(scene.uniforms));

   for (uint32_t i = 0; i < draws; i++) {
      const uint64_t own_patcher = jobs + 2 * job_B * i, own_draw = own_patcher + job_B;
      memcpy(gpu_host(own_patcher), gpu_host(patcher), job_B);
      memcpy(gpu_host(own_draw), gpu_host(draw), job_B);

      pan_section_unpack(gpu_host(patcher), COMPUTE_JOB, PAYLOAD, payload);
      payload.compute.fau = uniforms + i * sizeof(scene.uniforms);
      GPU_PACK_SECTION(own_patcher, COMPUTE_JOB, PAYLOAD, &payload);
      *(struct scene_uniforms *)gpu_host(payload.compute.fau) = (struct scene_uniforms){
         .data = own_draw + pan_section_offset(MALLOC_VERTEX_JOB, INSTANCE_COUNT),
         .texture_entry = 2,
      };

      scene_link(i ? own_patcher - job_B : first, own_patcher);
      scene_link(own_patcher, own_draw);
      EDIT_HEADER(own_patcher, header.suppress_prefetch = true);
      EDIT_HEADER(own_draw, header.dependency_1 = header.index - 1,
                  header.dependency_2 = header.index - 2);
   }

   scene_link(jobs + 2 * job_B * draws - job_B, last);
   EDIT_HEADER(last, header.dependency_1 = dependency);
   return gpu_run_chain(first);
}

TEST(no_access_is_forgotten_in_a_long_frame_of_patched_draws)
{
   const uint32_t draws = 2000, last_draw = 1 + 2 * draws;
   const struct model_outcome *outcome = run_long_frame(draws, last_draw);
   CHECK_DONE(outcome);
   CHECK_EQ(outcome->counters.warps, 3 * draws);

   CHECK_RULE(run_long_frame(draws, last_draw - 2), "unordered-jobs");
}

TEST(an_early_write_is_remembered_past_ordered_jobs_and_suppressed_prefetch)
{
   for (unsigned dependency = 0; dependency < 2; dependency++) {
      const uint64_t word = gpu_alloc(8);
      const uint64_t first = scene_write_job(word, 0, MALI_WRITE_VALUE_TYPE_ZERO);
      uint64_t previous = first;
      for (unsigned i = 0; i < 100; i++) {
         const uint64_t job = scene_job(MALI_JOB_TYPE_NULL);
         scene_link(previous, job);
         EDIT_HEADER(job, header.barrier = true, header.suppress_prefetch = i == 50);
         previous = job;
      }

      const uint64_t last = scene_write_job(word, 0, MALI_WRITE_VALUE_TYPE_ZERO);
      scene_link(previous, last);
      EDIT_HEADER(last, header.dependency_1 = dependency);
      CHECK_RULE(gpu_run_chain(first), dependency ? NULL : "unordered-jobs");
   }
}
