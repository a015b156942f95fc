/* SPDX-License-Identifier: MIT */

#include "src/abi/binary.h"

#include <stdlib.h>
#include <valk/valk.h>

void
valk_binary_destroy(struct valk_binary *binary)
{
   if (binary != NULL && binary->pilot != NULL) {
      valk_binary_destroy(binary->pilot->binary);
      free(binary->pilot);
   }
   if (binary != NULL) {
      free(binary->source);
      free(binary->lines);
   }
   free(binary);
}
