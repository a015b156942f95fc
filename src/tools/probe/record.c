/* SPDX-License-Identifier: MIT */

#include "src/tools/probe/record.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/half_float.h"
#include "util/u_math.h"

#include "src/tools/probe/process.h"

static struct probe_record *current;

struct probe_record *
probe_record_process(void (*run)(const void *data), const void *data)
{
   current = mmap(NULL, sizeof(*current), PROT_READ | PROT_WRITE,
                  MAP_SHARED | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
   if (current == MAP_FAILED) {
      perror("valk-probe: cannot map memory for the results");
      exit(PROBE_EXIT_TROUBLE);
   }

   char ending[PROBE_TEXT_B];
   if (!probe_run_process(run, data, ending, sizeof(ending)) && !current->error[0])
      memcpy(current->error, ending, sizeof(ending));
   return current;
}

void
probe_record_free(struct probe_record *record)
{
   munmap(record, sizeof(*record));
}

void
probe_abandon(const char *format, ...)
{
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(current->error, sizeof(current->error), format, arguments);
   va_end(arguments);
   _exit(EXIT_FAILURE);
}

static const uint32_t *
keep(const uint32_t *words, size_t count)
{
   if (count > ARRAY_SIZE(current->words) - current->word_count)
      probe_abandon("the experiment reads too much memory");

   current->word_count += count;
   return memcpy(&current->words[current->word_count - count], words, count * sizeof(*words));
}

void
probe_record_observation(const struct probe_observation *observation)
{
   if (current->observation_count == ARRAY_SIZE(current->observations))
      probe_abandon("the experiment makes too many observations");

   struct probe_observation kept = *observation;
   kept.words = keep(kept.words, kept.word_count);
   if (kept.operands)
      kept.operands = keep(kept.operands, kept.word_count);
   current->observations[current->observation_count++] = kept;
}

void
probe_note_behaviour(const char *behaviour)
{
   if (current->behaviour_count == ARRAY_SIZE(current->behaviours))
      probe_abandon("the experiment uses too many behaviours");
   snprintf(current->behaviours[current->behaviour_count++], PROBE_TEXT_B, "%s", behaviour);
}

static bool
floats_agree(struct probe_tolerance tolerance, float device, float model)
{
   if (isnan(device) || isnan(model))
      return isnan(device) && isnan(model);

   const float allowed = tolerance.absolute + tolerance.relative * fabsf(model);
   return fui(device) == fui(model) ||
          (isfinite(model) && allowed > 0 && fabsf(device - model) <= allowed);
}

bool
probe_words_agree(struct probe_tolerance tolerance, uint32_t device, uint32_t model)
{
   if (device == model || tolerance.number == PROBE_BITS)
      return device == model;
   if (tolerance.number == PROBE_F32)
      return floats_agree(tolerance, uif(device), uif(model));

   bool agree = true;
   for (unsigned shift = 0; shift < 32; shift += tolerance.number == PROBE_F16 ? 16 : 8) {
      if (tolerance.number == PROBE_F16) {
         agree &= floats_agree(tolerance, _mesa_half_to_float(device >> shift),
                               _mesa_half_to_float(model >> shift));
      } else {
         agree &= abs((uint8_t)(device >> shift) - (uint8_t)(model >> shift)) <= 1;
      }
   }
   return agree;
}
