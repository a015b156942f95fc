/* SPDX-License-Identifier: MIT */

#include "src/compiler/debug.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "c11/threads.h"
#include "util/macros.h"

#define SEPARATORS ", \t\r\n"

static const struct {
   const char *name;
   enum valk_debug_flag flag;
   const char *help;
} options[] = {
   {"validate", VALK_DEBUG_VALIDATE, "refuse a module that breaks any rule, however harmlessly"},
   {"nir", VALK_DEBUG_NIR, "print each shader's NIR before and after lowering"},
   {"ir", VALK_DEBUG_IR, "print each shader's machine IR before registers are allocated"},
   {"asm", VALK_DEBUG_ASM, "print each shader's machine code"},
   {"no-merge", VALK_DEBUG_NO_MERGE, "keep neighbouring loads and stores apart"},
   {"no-pilot", VALK_DEBUG_NO_PILOT, "leave uniform loads and arithmetic in each shader"},
   {"no-push", VALK_DEBUG_NO_PUSH, "read descriptors from memory, never from the FAU"},
   {"highp", VALK_DEBUG_HIGHP, "ignore RelaxedPrecision, and compute in 32 bits"},
   {"spill", VALK_DEBUG_SPILL, "allocate only 16 registers"},
   {"wait", VALK_DEBUG_WAIT, "wait for each message at once"},
   {"no-cached", VALK_DEBUG_NO_CACHED, "offer only coherent memory"},
   {"no-afbc", VALK_DEBUG_NO_AFBC, "compress no image, and offer no AFBC modifier"},
   {"all-afbc", VALK_DEBUG_ALL_AFBC, "compress even tiny images, and those that are only copied"},
   {"no-crc", VALK_DEBUG_NO_CRC, "write tiles back even if they are unchanged"},
   {"claim-conformance", VALK_DEBUG_CLAIM_CONFORMANCE,
    "report a conformance version that Valk has not been given"},
   {"matrices", VALK_DEBUG_MATRICES, "offer cooperative matrices"},
   {"startup", VALK_DEBUG_STARTUP, "say why each render node is taken or passed over"},
   {"cut", VALK_DEBUG_CUT, "cut dispatches, draws and passes into the smallest pieces"},
   {"sync", VALK_DEBUG_SYNC, "wait for each submission to end"},
#if VALK_ORACLES
   {"mesa-frontend", VALK_DEBUG_MESA_FRONTEND, "translate SPIR-V with Mesa's frontend"},
#endif
};

static uint32_t flags;

static bool
is_word(const char *text, size_t length, const char *word)
{
   return strlen(word) == length && strncmp(text, word, length) == 0;
}

static void
parse_flag(const char *text, size_t length)
{
   for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
      if (is_word(text, length, options[i].name)) {
         flags |= options[i].flag;
         return;
      }
   }

   if (is_word(text, length, "help")) {
      fputs("VALK_DEBUG takes these flags, separated by commas:\n", stderr);
      for (size_t i = 0; i < ARRAY_SIZE(options); i++)
         fprintf(stderr, "  %-18s %s\n", options[i].name, options[i].help);
      return;
   }

   fputs("valk: VALK_DEBUG has no flag '", stderr);
   for (size_t i = 0; i < length; i++)
      fputc(isprint((unsigned char)text[i]) ? text[i] : '?', stderr);
   fputs("'; VALK_DEBUG=help lists them\n", stderr);
}

static void
parse_variable(void)
{
   const char *text = getenv("VALK_DEBUG") ?: "";
   while (*(text += strspn(text, SEPARATORS)) != '\0') {
      const size_t length = strcspn(text, SEPARATORS);
      parse_flag(text, length);
      text += length;
   }
}

uint32_t
valk_debug_flags(void)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, parse_variable);
   return flags;
}
