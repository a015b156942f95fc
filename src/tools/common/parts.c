/* SPDX-License-Identifier: MIT */

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "src/tools/common/common.h"

/* Paths start at the program's folder. In a build, that is one in src/tools. */
static const struct {
   const char *built, *installed, *package;
} parts[] = {
   [TOOL_MANIFEST] = {"../../vulkan/valk_icd.json", INSTALLED_MANIFEST, "valk"},
   [TOOL_MODEL] = {"../../../hw/model/kernel/libvalk_model.so",
                   INSTALLED_PRELOADS "/libvalk_model.so", "valk-model"},
   [TOOL_CAPTURE] = {"../capture/libvalk_capture.so", INSTALLED_PRELOADS "/libvalk_capture.so",
                     "valk"},
   [TOOL_COMPUTE_EXAMPLE] = {"../example/valk-example", "valk-example", "valk"},
   [TOOL_DRAWING_EXAMPLE] = {"../example/valk-example-knot", "valk-example-knot", "valk"},
};

static char *
resolve(const char *path)
{
   char self[PATH_MAX], joined[2 * PATH_MAX];
   if (path[0] == '/' || !realpath("/proc/self/exe", self))
      return realpath(path, NULL);

   *strrchr(self, '/') = '\0';
   snprintf(joined, sizeof(joined), "%s/%s", self, path);
   return realpath(joined, NULL);
}

char *
tool_find_part(enum tool_part part)
{
   char *path = resolve(parts[part].installed) ?: resolve(parts[part].built);
   if (!path) {
      fprintf(stderr, "%s: cannot find %s; install the package %s, or run ci/build in a checkout\n",
              program_invocation_short_name, strrchr(parts[part].built, '/') + 1,
              parts[part].package);
   }
   return path;
}

bool
tool_select_valk(void)
{
   char *manifest = tool_find_part(TOOL_MANIFEST);
   if (!manifest)
      return false;

   setenv("VK_DRIVER_FILES", manifest, true);
   setenv("VK_ICD_FILENAMES", manifest, true);
   unsetenv("VK_ADD_DRIVER_FILES");
   free(manifest);
   return true;
}
