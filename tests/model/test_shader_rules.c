/* SPDX-License-Identifier: MIT */
/* Each program of programs.txt runs, and each flaw that it lists breaks the rule that it names. */

#include "tests/model/scene.h"

static const struct model_outcome *
run(const struct program *program)
{
   struct scene scene;
   scene_init(&scene);
   scene_use(&scene, program);
   return program->stage == STAGE_COMPUTE ? scene_compute(&scene) : scene_render(&scene);
}

TEST_EACH(flaw, flawed_programs)
{
   model_options.timeout_ms = 1;
   CHECK_DONE(run(row->sound));
   CHECK_RULE(run(&row->flawed), row->rule);
}

TEST(a_trap_names_the_instruction_and_its_address)
{
   const struct model_outcome *outcome = run(&flawed_programs[0].flawed);
   char site[64];
   snprintf(site, sizeof(site), "at 0x%" PRIx64 ": IADD_IMM.i32 r3, ^r2", outcome->address);
   CHECK_CONTAINS(outcome->message, site);
}
