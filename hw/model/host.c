/* SPDX-License-Identifier: MIT */

#include "hw/model/host.h"

#include <pthread.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_STACK_B (8u << 20)

void
model_print_line(const char *format, ...)
{
   char line[1024];
   va_list arguments;
   va_start(arguments, format);
   vsnprintf(line, sizeof(line), format, arguments);
   va_end(arguments);
   fprintf(stderr, "%s\n", line);
}

void *
model_must_have(void *allocation)
{
   if (!allocation) {
      model_print_line("valk-model: the host is out of memory");
      abort();
   }
   return allocation;
}

void
model_start_thread(const char *name, void *(*run)(void *), void *data)
{
   sigset_t blocked, previous;
   sigfillset(&blocked);
   sigdelset(&blocked, SIGSEGV);
   sigdelset(&blocked, SIGBUS);
   sigdelset(&blocked, SIGPROF);
   pthread_sigmask(SIG_SETMASK, &blocked, &previous);

   pthread_attr_t attributes;
   pthread_attr_init(&attributes);
   pthread_attr_setstacksize(&attributes, THREAD_STACK_B);
   pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);

   pthread_t thread;
   int error = pthread_create(&thread, &attributes, run, data);
   if (error) {
      model_print_line("valk-model: cannot start a thread: %s", strerror(error));
      abort();
   }

   pthread_setname_np(thread, name);
   pthread_attr_destroy(&attributes);
   pthread_sigmask(SIG_SETMASK, &previous, NULL);
}
