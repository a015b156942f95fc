/* SPDX-License-Identifier: MIT */
/*
 * Fails each request of the driver's in turn, over a whole program. The compiler calls malloc
 * thousands of times, so those calls are sampled unless VALK_EVERY_MALLOC is set.
 */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#include "tests/vulkan/faults/program.h"
#include "tests/vulkan/fixture.h"

#define MALLOC_SAMPLES 150
#define HANG_S         60

static const struct sweep {
   const char *name;
   void (*workload)(void);
   enum resource resource;
   const char *model_flags;
} sweeps[] = {
   {"callbacks_of_computing", compute_workload, RESOURCE_CALLBACKS},
   {"callbacks_of_drawing", drawing_workload, RESOURCE_CALLBACKS},
   {"callbacks_of_variants", variants_workload, RESOURCE_CALLBACKS},
   {"callbacks_of_geometry", geometry_workload, RESOURCE_CALLBACKS},
   {"callbacks_of_structures", structures_workload, RESOURCE_CALLBACKS},
   {"callbacks_of_rays", rays_workload, RESOURCE_CALLBACKS},
   {"system_calls_of_computing", compute_workload, RESOURCE_KERNEL},
   {"system_calls_of_an_old_kernel", compute_workload, RESOURCE_KERNEL, "kernel=1.3"},
   {"system_calls_of_drawing", drawing_workload, RESOURCE_KERNEL},
   {"system_calls_of_variants", variants_workload, RESOURCE_KERNEL},
   {"system_calls_of_geometry", geometry_workload, RESOURCE_KERNEL},
   {"system_calls_of_structures", structures_workload, RESOURCE_KERNEL},
   {"system_calls_of_rays", rays_workload, RESOURCE_KERNEL},
   {"mallocs_of_computing", compute_workload, RESOURCE_MALLOC},
   {"mallocs_of_drawing", drawing_workload, RESOURCE_MALLOC},
   {"mallocs_of_variants", variants_workload, RESOURCE_MALLOC},
   {"mallocs_of_rays", rays_workload, RESOURCE_MALLOC},
   {"mallocs_of_structures", structures_workload, RESOURCE_MALLOC},
};

/* Returns false if the device was lost. */
static bool
run_without_leaks(void (*workload)(void), struct injection how)
{
   const struct holdings before = count_holdings();
   injection = how;
   alarm(HANG_S);
   const bool has_device = run_program(workload);

   const struct holdings after = count_holdings();
#define CHECK_KEPT(field)                                                                       \
   CHECK_MSG(after.field == before.field, "failing request %ld leaks %ld " #field, how.granted, \
             after.field - before.field)
   CHECK_KEPT(callback_blocks);
   CHECK_KEPT(malloc_blocks);
   CHECK_KEPT(mappings);
   CHECK_KEPT(descriptors);
   CHECK_KEPT(buffers);
   CHECK_KEPT(syncobjs);
   return has_device;
}

/* The first run also fills Mesa's table of options, which stays. */
static long
count_requests(const struct sweep *sweep)
{
   CHECK(run_program(sweep->workload));
   CHECK(run_without_leaks(sweep->workload, (struct injection){sweep->resource, LONG_MAX}));
   return injection.requests;
}

/* Each request fails once alone, and once with all after it until the program is told. */
TEST_EACH(nothing_breaks_or_leaks_for_lack_of, sweeps)
{
   setenv("NIR_DEBUG", "novalidate", true);

   /* The chip that has timestamps. */
   gpu_model_flags("soc=a523");
   gpu_model_flags(row->model_flags ?: "");

   const long count = count_requests(row);
   const bool samples = row->resource == RESOURCE_MALLOC && getenv("VALK_EVERY_MALLOC") == NULL;
   const long stride = samples ? count / MALLOC_SAMPLES : 1;
   uint64_t seed = 1;
   long struck = 0, lost = 0;

   for (long first = 0; first < count; first += stride) {
      for (int persists = 0; persists < 2; persists++) {
         const long granted = first + (long)(check_random(&seed) % stride);
         lost +=
            !run_without_leaks(row->workload, (struct injection){row->resource, granted, persists});
         struck += injection.has_struck;
      }
   }

   printf("%s: %ld requests, %ld runs with a failure, %ld of them lost the device\n", row->name,
          count, struck, lost);
   CHECK(struck > count / stride);
}

static void
time_out(void)
{
   const int64_t timeout_ns = 300000000;
   VkFence fence = CREATE(Fence, &(VkFenceCreateInfo){VK_STRUCTURE_TYPE_FENCE_CREATE_INFO});
   struct timespec start, end;

   clock_gettime(CLOCK_MONOTONIC, &start);
   CHECK_EQ(VK(WaitForFences)(program.device, 1, &fence, true, timeout_ns), VK_TIMEOUT);
   clock_gettime(CLOCK_MONOTONIC, &end);
   CHECK((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec >= timeout_ns);
}

/* A timeout that began again after each interruption would never end. */
TEST(interrupted_calls_are_retried_and_keep_their_deadline)
{
   injection.interrupts = true;
   CHECK(run_program(compute_workload));
   CHECK(run_program(drawing_workload));
   CHECK(run_program(time_out));
}

static void
compute_without_timestamps(void)
{
   VkPhysicalDeviceProperties properties;
   VkQueueFamilyProperties family;
   VK(GetPhysicalDeviceProperties)(program.physical, &properties);
   VK(GetPhysicalDeviceQueueFamilyProperties)(program.physical, &(uint32_t){1}, &family);
   CHECK(!properties.limits.timestampComputeAndGraphics && family.timestampValidBits == 0);
   compute_workload();
}

TEST(panfrost_1_2_has_no_timestamps_on_any_chip)
{
   gpu_model_flags("soc=a523,kernel=1.2");
   CHECK(run_program(compute_without_timestamps));
   CHECK(run_program(drawing_workload));
}

TEST(panfrost_1_1_gives_no_device)
{
   injection.kernel_minor = 1;
   uint32_t count;
   CHECK_VK(VK(CreateInstance)(&(VkInstanceCreateInfo){VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO},
                               NULL, &program.instance));
   CHECK_VK(VK(EnumeratePhysicalDevices)(program.instance, &count, NULL));
   CHECK_EQ(count, 0);
   VK(DestroyInstance)(program.instance, NULL);
}
