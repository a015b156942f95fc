/* SPDX-License-Identifier: MIT */

#include <string.h>
#include <xf86drm.h>

#include "src/tools/common/common.h"
#include "src/tools/probe/report.h"

static void
read_board_name(char *name, int size_B)
{
   FILE *file = fopen("/proc/device-tree/model", "r");
   if (!file || !fgets(name, size_B, file))
      name[0] = '\0';
   if (file)
      fclose(file);
}

bool
probe_find_machine(struct probe_machine *machine)
{
   const char *denied;
   struct valk_kernel kernel;
   machine->node = tool_find_gpu(&denied);
   if (!machine->node && denied) {
      fprintf(stderr, "valk-probe: not allowed to open %s; join the group that owns it\n", denied);
      return false;
   }
   if (!machine->node || valk_kernel_open(&kernel, machine->node) != 0) {
      fputs("valk-probe: there is no Mali-G57 on panfrost 1.2 or later; to probe the model, run "
            "valk-run --model valk-probe\n",
            stderr);
      return false;
   }

   drmVersionPtr version = drmGetVersion(kernel.fd);
   if (version)
      snprintf(machine->panfrost, sizeof(machine->panfrost), "%d.%d", version->version_major,
               version->version_minor);
   drmFreeVersion(version);
   machine->gpu = kernel.gpu;
   valk_kernel_close(&kernel);

   uname(&machine->system);
   read_board_name(machine->board, sizeof(machine->board));
   return true;
}
