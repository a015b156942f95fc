/* SPDX-License-Identifier: MIT */

#include "hw/model/soc.h"

#include <string.h>

/* The ids and masks are what the kernel logs on each board. Mesa's CI runs on the MT8192. */
const struct model_soc model_socs[] = {
   {"mt8192", "MediaTek MT8192", "mediatek,mt8192-mali", 0x9093, 0x50015},
   {"a523", "Allwinner A523", "allwinner,sun55i-a523-mali", 0x9091, 0x1},
   {"genio510", "MediaTek Genio 510", "mediatek,mt8188-mali", 0x9093, 0x5},
   {"genio1200", "MediaTek Genio 1200", "mediatek,mt8195-mali", 0x9093, 0x50045},
   {0},
};

const struct model_soc *
model_find_soc(const char *name)
{
   for (const struct model_soc *soc = model_socs; soc->name; soc++) {
      if (strcmp(soc->name, name) == 0)
         return soc;
   }
   return NULL;
}
