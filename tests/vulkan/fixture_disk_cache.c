/* SPDX-License-Identifier: MIT */
/* A disk cache of the test's own. */

#include "tests/vulkan/fixture.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int
remove_file(const char *path, const struct stat *file, int kind, struct FTW *at)
{
   return remove(path);
}

static void
remove_folder(struct gpu *owner, void *folder)
{
   CHECK_EQ(nftw(folder, remove_file, 8, FTW_DEPTH | FTW_PHYS), 0);
}

const char *
gpu_use_disk_cache(struct gpu *owner)
{
   static const char pattern[] = P_tmpdir "/valk-cache-XXXXXX";
   char *folder = memcpy(gpu_own(owner, sizeof(pattern), remove_folder), pattern, sizeof(pattern));
   CHECK(mkdtemp(folder) != NULL);
   setenv("MESA_SHADER_CACHE_DIR", folder, true);
   setenv("MESA_SHADER_CACHE_DISABLE", "false", true);
   return folder;
}
