/* SPDX-License-Identifier: MIT */

#include "src/tools/probe/process.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "util/os_time.h"

unsigned probe_timeout_s = 30;

/* A process that is stuck in the kernel cannot be waited for, so nothing here blocks on it. */
static bool
ends_in_time(pid_t child, int *status)
{
   const int64_t deadline_ns = os_time_get_nano() + probe_timeout_s * INT64_C(1000000000);
   while (waitpid(child, status, WNOHANG) != child) {
      if (os_time_get_nano() > deadline_ns) {
         kill(child, SIGKILL);
         return false;
      }
      os_time_sleep(1000);
   }
   return true;
}

bool
probe_run_process(void (*run)(const void *data), const void *data, char *ending, size_t size_B)
{
   /* A parent that ignores this signal would have the kernel discard each child's status. */
   signal(SIGCHLD, SIG_DFL);
   fflush(NULL);

   const pid_t child = fork();
   if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      run(data);
      _exit(EXIT_SUCCESS);
   }

   int status = 0;
   if (child < 0)
      snprintf(ending, size_B, "cannot start a process: %s", strerror(errno));
   else if (!ends_in_time(child, &status))
      snprintf(ending, size_B, "it was still running after %u s", probe_timeout_s);
   else if (WIFSIGNALED(status))
      snprintf(ending, size_B, "its process died: %s", strsignal(WTERMSIG(status)));
   else if (WEXITSTATUS(status) != 0)
      snprintf(ending, size_B, "its process exited with status %d", WEXITSTATUS(status));
   else
      return true;
   return false;
}
