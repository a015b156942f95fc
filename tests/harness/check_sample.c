/* SPDX-License-Identifier: MIT */

/* Tests that pass, fail and crash on purpose, for test_check.py to watch the harness report. */

#include <stdlib.h>

#include "tests/harness/check.h"

static const struct {
   const char *name;
   int value;
} numbers[] = {{"two", 2}, {"three", 3}};

TEST_EACH(is_even, numbers)
{
   CHECK_EQ(row->value % 2, 0);
}

TEST(crashes)
{
   abort();
}

TEST(follows_a_crash)
{
   CHECK_CONTAINS("haystack", "st");
}
