/* SPDX-License-Identifier: MIT */
/* What the model says of a run: the ledger, the grades and the cycle estimate. */

#include <sys/mman.h>
#include <unistd.h>

#include "hw/model/evidence/grades.h"
#include "hw/model/evidence/ledger.h"
#include "tests/model/scene.h"

static struct scene scene;

/* With a newline before the first line too, so that any whole line can be looked for. */
static const char *
contents(int fd)
{
   static char text[16384] = "\n";
   const ssize_t length = pread(fd, text + 1, sizeof(text) - 2, 0);
   CHECK(length >= 0);
   text[1 + length] = '\0';
   return text;
}

/* What the model prints while it runs the chain. */
static const char *
printed_by(uint64_t job)
{
   const int saved = dup(STDERR_FILENO), file = memfd_create("stderr", 0);
   CHECK(saved >= 0 && dup2(file, STDERR_FILENO) >= 0);
   const struct model_outcome *outcome = gpu_run_chain(job);
   CHECK(dup2(saved, STDERR_FILENO) >= 0);
   CHECK_DONE(outcome);
   return contents(file);
}

static uint64_t
job_of(const struct program *program)
{
   scene_init(&scene);
   scene_use(&scene, program);
   return scene_compute_job(&scene);
}

/* Returns the file, which starts with a line of an earlier run. */
static int
start_ledger(void)
{
   const int file = memfd_create("ledger", 0);
   CHECK_EQ(write(file, "earlier\n", 8), 8);
   snprintf(model_options.ledger, sizeof(model_options.ledger), "/proc/self/fd/%d", file);
   CHECK(model_ledger_start());
   return file;
}

TEST(the_ledger_gains_each_behaviour_once)
{
   const int ledger = start_ledger();
   CHECK_DONE(gpu_run_chain(job_of(&program_increment)));
   CHECK_DONE(gpu_run_chain(job_of(&program_increment)));

   const char *text = contents(ledger);
   CHECK(strstr(text, "\nearlier\n") == text);
   CHECK_CONTAINS(text, "\nfield/Job_Header/Type=Compute\n");
   CHECK_CONTAINS(text, "\ninstr/LOAD.i32/unsigned\n");
   CHECK_CONTAINS(text, "\ninstr/IADD.u32\n");
   CHECK(!strstr(strstr(text, "\ninstr/IADD.u32\n") + 1, "\ninstr/IADD.u32\n"));
   CHECK(!strstr(text, "\njob/"));
}

TEST(a_ledger_that_cannot_be_opened_is_refused)
{
   snprintf(model_options.ledger, sizeof(model_options.ledger), "/dev/null/ledger");
   CHECK(!model_ledger_start());
}

TEST(the_ledger_names_patches_dependent_dispatches_and_resubmission)
{
   const int ledger = start_ledger();
   const uint64_t first = job_of(&program_increment), second = scene_compute_job(&scene);
   scene_link(first, second);
   EDIT_HEADER(second, header.barrier = true);
   CHECK_DONE(gpu_run_chain(first));
   CHECK_CONTAINS(contents(ledger), "\njob/dependent-dispatch\n");
   CHECK(!strstr(contents(ledger), "\njob/resubmitted\n"));

   scene_clear_status(first);
   scene_clear_status(second);
   CHECK_DONE(gpu_run_chain(first));
   CHECK_CONTAINS(contents(ledger), "\njob/resubmitted\n");

   /* A byte of the payload, then the byte that has the type. */
   static const struct {
      unsigned offset_B;
      uint8_t value;
      const char *line;
   } patches[] = {
      {48, 57, "\njob/patched-payload\n"},
      {16, MALI_JOB_TYPE_WRITE_VALUE << 1, "\njob/patched-header\n"},
      {16, MALI_JOB_TYPE_NULL << 1, "\njob/nulled-by-patch\n"},
   };
   for (size_t i = 0; i < ARRAY_SIZE(patches); i++) {
      const uint64_t patched = scene_write_job(gpu_alloc(8), 0, MALI_WRITE_VALUE_TYPE_ZERO);
      const uint64_t patcher = scene_write_job(patched + patches[i].offset_B, patches[i].value,
                                               MALI_WRITE_VALUE_TYPE_IMMEDIATE_8);
      scene_link(patcher, patched);
      EDIT_HEADER(patcher, header.suppress_prefetch = true);

      CHECK(!strstr(contents(ledger), patches[i].line));
      CHECK_DONE(gpu_run_chain(patcher));
      CHECK_CONTAINS(contents(ledger), patches[i].line);
   }
}

TEST(evidence_gives_the_grade_and_source_of_what_is_not_exercised)
{
   model_options.evidence = true;
   CHECK(model_ledger_start());

   const char *text = printed_by(job_of(&program_broadcast));
   CHECK_CONTAINS(text, "\nvalk-evidence: attested shader/lane-read-uniform-index: PanVK builds ");
   CHECK(!strstr(text, "instr/STORE.i32") && !strstr(text, "divergent"));

   const uint64_t job = job_of(&program_shuffle_in_quads);
   EDIT_HEADER(job, header.relax_dependency_1 = true);
   text = printed_by(job);
   CHECK_CONTAINS(text, "\nvalk-evidence: guessed shader/quad-read-divergent-index: Each lane ");
   CHECK_CONTAINS(text, "\nvalk-evidence: ungraded field/Job_Header/Relax_Dependency_1=true: ");
   CHECK(!strstr(text, "uniform"));

   CHECK_CONTAINS(printed_by(job_of(&program_load_beside_minimum)),
                  "\nvalk-evidence: guessed shader/overlapping-accesses: ");
}

static const struct {
   const char *name;
   enum model_grade grade;
} grades[] = {
   {"instr/IADD.u32", MODEL_EXERCISED},
   {"instr/IADD.v4u8/saturate", MODEL_ATTESTED},
   {"instr/IADD.u64", MODEL_UNGRADED},
   {"instr/F32_TO_S32/round_mode=rtp", MODEL_ATTESTED},
   {"instr/U32_TO_F32/round_mode=rtp", MODEL_GUESSED},
   {"instr/ATOM1_RETURN.i32/atomic_operation_with_1=aor1", MODEL_GUESSED},
   {"field/Sampler/LOD_bias", MODEL_ATTESTED},
   {"field/Sampler/Magnify_cutoff=true", MODEL_UNGRADED},
   {"field/Job_Header/Type=Tiler", MODEL_GUESSED},
   {"raster/tile-load-of-own-sample", MODEL_GUESSED},
};

TEST_EACH(grade, grades)
{
   CHECK_STR(model_grade_name(model_grade(row->name).grade), model_grade_name(row->grade));
}

TEST(the_statistics_have_a_line_for_each_job_and_each_chain)
{
   model_options.stats = true;

   /* 16 threads make 2^16 turns of a loop with two instructions for the SFU, which does 8. */
   const char *text = printed_by(job_of(&program_arithmetic));
   CHECK_CONTAINS(text, " type=compute cores=1 ");
   CHECK_CONTAINS(text, " estimated_cycles=262144\nvalk-stats: chain ");
   CHECK_CONTAINS(text, " jobs=1 estimated_cycles=262144 time_us=276\n");
}
