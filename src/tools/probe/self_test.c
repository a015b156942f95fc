/* SPDX-License-Identifier: MIT */

/* The driver's self-test: the two examples, which check every pixel against the CPU. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "util/ralloc.h"

#include "src/tools/common/common.h"
#include "src/tools/probe/process.h"
#include "src/tools/probe/report.h"

const char *const probe_self_tests[] = {"driver-computes", "driver-draws", NULL};
static const enum tool_part programs[] = {TOOL_COMPUTE_EXAMPLE, TOOL_DRAWING_EXAMPLE};

struct self_test {
   enum tool_part program;
   int log_fd;
   const char *picture;
};

static void
start_example(const void *data)
{
   const struct self_test *test = data;
   dup2(test->log_fd, STDOUT_FILENO);
   dup2(test->log_fd, STDERR_FILENO);

   const char *program = tool_find_part(test->program);
   if (program && tool_select_valk()) {
      execl(program, program, test->picture, NULL);
      perror(program);
   }
   _exit(EXIT_FAILURE);
}

struct probe_result
probe_run_self_test(void *memory, unsigned index)
{
   struct probe_result result = {probe_self_tests[index], NULL, PROBE_UNFINISHED};
   char *picture = ralloc_asprintf(memory, "%s/valk-probe-XXXXXX", getenv("TMPDIR") ?: "/tmp");
   const int picture_fd = mkstemp(picture);
   const int log_fd = picture_fd < 0 ? -1 : memfd_create("valk-probe", MFD_CLOEXEC);
   if (log_fd < 0) {
      result.reason = ralloc_asprintf(memory, "cannot create %s: %s", picture, strerror(errno));
   } else {
      char ending[PROBE_TEXT_B], log[2048] = "";
      const struct self_test test = {programs[index], log_fd, picture};
      result.outcome = probe_run_process(start_example, &test, ending, sizeof(ending))
                          ? PROBE_SAME
                          : PROBE_DIFFERENT;
      if (result.outcome != PROBE_SAME && pread(log_fd, log, sizeof(log) - 1, 0) >= 0)
         result.reason = ralloc_asprintf(memory, "%s\n%s", ending, log);
      close(log_fd);
   }

   if (picture_fd >= 0) {
      close(picture_fd);
      unlink(picture);
   }
   return result;
}
