/* SPDX-License-Identifier: MIT */
/* Only a loop branches backwards, so one walk from the last step to the first settles each. */

#include "src/compiler/report/paths.h"

#include "util/macros.h"

#define ENDLESS UINT32_MAX

static uint32_t
work_of(const struct valk_step *step, unsigned unit)
{
   return step->unit == unit ? step->work : 0;
}

static bool
leaves(const struct valk_step *step, uint32_t last)
{
   return step->target != VALK_NO_TARGET && step->target > last;
}

/* A turn ends at `last`, and the thread then takes a branch that leaves what it has gone round. */
static uint32_t
most_after_turn(const struct valk_step *steps, uint32_t last)
{
   uint32_t most = 0;
   for (uint32_t i = steps[last].target; i < last; i++) {
      if (leaves(&steps[i], last))
         most = MAX2(most, steps[steps[i].target].rest);
   }
   return most;
}

uint32_t
valk_most_work(struct valk_step *steps, uint32_t count, unsigned unit)
{
   for (uint32_t i = count; i-- > 0;) {
      struct valk_step *step = &steps[i];
      const uint32_t onward = step->goes_on && i + 1 < count ? step[1].rest : 0;
      const uint32_t branched = step->target == VALK_NO_TARGET ? 0
                                : leaves(step, i)              ? steps[step->target].rest
                                                               : most_after_turn(steps, i);
      step->rest = work_of(step, unit) + MAX2(onward, branched);
   }
   return count > 0 ? steps[0].rest : 0;
}

uint32_t
valk_least_work(struct valk_step *steps, uint32_t count, unsigned unit)
{
   for (uint32_t i = count; i-- > 0;) {
      struct valk_step *step = &steps[i];
      uint32_t least = step->goes_on || step->target != VALK_NO_TARGET ? ENDLESS : 0;
      if (step->goes_on)
         least = i + 1 < count ? step[1].rest : 0;
      if (leaves(step, i))
         least = MIN2(least, steps[step->target].rest);
      step->rest = least == ENDLESS ? ENDLESS : work_of(step, unit) + least;
   }
   return count > 0 && steps[0].rest != ENDLESS ? steps[0].rest
                                                : valk_most_work(steps, count, unit);
}
