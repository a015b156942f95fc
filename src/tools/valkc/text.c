/* SPDX-License-Identifier: MIT */

#include "text.h"

#include <limits.h>
#include <locale.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

#define ESCAPE_B (sizeof("\\xNN") - 1)

void
set_up_text(void)
{
   /* Without that locale, all but ASCII is escaped. */
   setlocale(LC_CTYPE, "C.UTF-8");

   /* A message is then one write, even where several compilers share a terminal. */
   setvbuf(stderr, NULL, _IOLBF, 0);
}

/* iswprint lets through the characters that turn the direction of what follows them. */
static bool
is_visible(wchar_t character)
{
   return iswprint(character) &&
          !wcschr(L"\x61c\x200e\x200f\x202a\x202b\x202c\x202d\x202e\x2066\x2067\x2068\x2069",
                  character);
}

char *
escape(const char *text)
{
   const char *end = text + strlen(text);
   char *escaped = allocate(end - text + 1, ESCAPE_B), *out = escaped;
   while (text < end) {
      wchar_t character;
      const size_t size_B = mbrtowc(&character, text, end - text, &(mbstate_t){0});
      if (size_B <= MB_LEN_MAX && is_visible(character)) {
         out = mempcpy(out, text, size_B);
         text += size_B;
      } else {
         out += sprintf(out, "\\x%02x", (unsigned char)*text++);
      }
   }
   return escaped;
}

void
print_text(const char *text)
{
   char *escaped = escape(text);
   fputs(escaped, stdout);
   free(escaped);
}

void
complain(const char *format, ...)
{
   char text[3 * PATH_MAX];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(text, sizeof(text), format, arguments);
   va_end(arguments);

   char *escaped = escape(text);
   fprintf(stderr, "valkc: %s\n", escaped);
   free(escaped);
}

void *
allocate(size_t count, size_t each_B)
{
   void *block = calloc(count ?: 1, each_B);
   if (!block)
      run_out_of_memory();
   return block;
}

void
run_out_of_memory(void)
{
   fputs("valkc: out of memory\n", stderr);
   exit(STATUS_USAGE);
}
