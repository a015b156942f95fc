/* SPDX-License-Identifier: MIT */
/* Prints how fast one host thread executes a loop of arithmetic. No test depends on the figure. */

#include <time.h>

#include "tests/model/scene.h"

TEST(arithmetic)
{
   struct scene scene;
   model_options.threads = 1;
   scene_init(&scene);
   scene_use(&scene, &program_arithmetic);
   scene.compute.workgroup_count_x = 64;

   const clock_t start = clock();
   const struct model_outcome *outcome = scene_compute(&scene);
   const double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
   CHECK_DONE(outcome);
   printf("# %.0f million warp instructions for each second of CPU time\n",
          (double)outcome->counters.instructions / seconds / 1e6);
}
