/* SPDX-License-Identifier: MIT */
/* The limit on a compilation's memory. */

#include <malloc.h>
#include <stdlib.h>

#include "src/compiler/diagnostic.h"
#include "src/host/allocation_scope.h"
#include "tests/harness/check.h"

#define BLOCK_B (VALK_SCOPE_LIMIT_B / 8)

static void *volatile block;

static void
hoard(void *count)
{
   for (;; ++*(unsigned *)count)
      block = malloc(BLOCK_B);
}

static void
grow(void *count)
{
   for (block = NULL;; ++*(unsigned *)count) {
      void *grown = realloc(block, (*(unsigned *)count + 1) * (BLOCK_B + 1));
      block = grown;
   }
}

static void
recycle(void *data)
{
   for (unsigned i = 0; i < 20; i++) {
      block = malloc(BLOCK_B);
      free(block);
   }
}

/* Pages cost nothing until they are touched, but Meson has malloc fill each block. */
static bool
run_in_scope(void (*work)(void *), void *data)
{
   mallopt(M_PERTURB, 0);
   return valk_run_in_scope(work, data, NULL);
}

TEST(a_scope_stops_at_its_limit_and_says_so)
{
   void (*const works[])(void *) = {hoard, grow};
   for (unsigned i = 0; i < 2; i++) {
      unsigned count = 0;
      CHECK(!run_in_scope(works[i], &count));
      CHECK(count == 7 || count == 8);

      struct valk_diagnostic diagnostic;
      CHECK_EQ(valk_diagnose_scope(&diagnostic), VALK_ERROR_LIMIT);
      CHECK_CONTAINS(diagnostic.text, "the limit of 1024 MiB");
   }
}

TEST(what_is_freed_does_not_count)
{
   CHECK(run_in_scope(recycle, NULL));
   CHECK(!valk_scope_met_limit());
}
