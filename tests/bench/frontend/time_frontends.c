/* SPDX-License-Identifier: MIT */
/* Usage: time_frontends libSPIRV-Tools-shared.so FILE.spv...
 *
 * Prints the CPU time of Valk's frontend beside that of Mesa's and of SPIRV-Tools' validator, over
 * the modules that all three accept. Each figure is the sum of each module's best round.
 */

#include <dlfcn.h>
#include <time.h>

#include "src/compiler/mesa_frontend.h"
#include "tests/spirv/translate/frontends.h"

#define ROUNDS 5

/* From spirv-tools/libspirv.h, which Debian has only in an older version. */
#define SPV_ENV_VULKAN_1_3 25

static void *context;
static int (*validate_binary)(void *context, const void *words, size_t count, void *diagnostic);

static bool
run_ours(struct valk_spirv_source source)
{
   nir_shader *nir = valk_spirv_to_nir(&source, NULL, &(struct valk_diagnostic){0});
   ralloc_free(nir);
   return nir != NULL;
}

static bool
run_ours_strictly(struct valk_spirv_source source)
{
   source.validate = true;
   return run_ours(source);
}

static bool
run_mesa(struct valk_spirv_source source)
{
   nir_shader *nir = valk_mesa_translate(&source, NULL);
   ralloc_free(nir);
   return nir != NULL;
}

static bool
run_mesa_and_inline(struct valk_spirv_source source)
{
   nir_shader *nir = valk_mesa_spirv_to_nir(&source, NULL);
   ralloc_free(nir);
   return nir != NULL;
}

static bool
run_validator(struct valk_spirv_source source)
{
   return validate_binary(context, source.data, source.size_B / 4, NULL) == 0;
}

static const struct {
   const char *name;
   bool (*run)(struct valk_spirv_source source);
} contenders[] = {
   {"Valk, every rule", run_ours_strictly},   {"Valk, default level", run_ours},
   {"Mesa's spirv_to_nir", run_mesa},         {"the same, with calls inlined", run_mesa_and_inline},
   {"SPIRV-Tools' validator", run_validator},
};

static double
cpu_time_ms(void)
{
   struct timespec now;
   clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
   return now.tv_sec * 1e3 + now.tv_nsec / 1e6;
}

static bool
measure(struct valk_spirv_source source, double totals_ms[])
{
   double best_ms[ARRAY_SIZE(contenders)];
   for (unsigned round = 0; round < ROUNDS; round++) {
      for (size_t i = 0; i < ARRAY_SIZE(contenders); i++) {
         const double start_ms = cpu_time_ms();
         if (!contenders[i].run(source))
            return false;
         const double taken_ms = cpu_time_ms() - start_ms;
         best_ms[i] = round == 0 ? taken_ms : MIN2(best_ms[i], taken_ms);
      }
   }

   for (size_t i = 0; i < ARRAY_SIZE(contenders); i++)
      totals_ms[i] += best_ms[i];
   return true;
}

int
main(int argc, char **argv)
{
   void *library = argc > 2 ? dlopen(argv[1], RTLD_NOW) : NULL;
   if (library == NULL) {
      fprintf(stderr, "%s\n", argc > 2 ? dlerror() : "usage: time_frontends LIBRARY FILE.spv...");
      return 2;
   }
   context = ((void *(*)(int))dlsym(library, "spvContextCreate"))(SPV_ENV_VULKAN_1_3);
   validate_binary = dlsym(library, "spvValidateBinary");

   double totals_ms[ARRAY_SIZE(contenders)] = {0};
   unsigned count = 0;
   glsl_type_singleton_init_or_ref();
   for (int i = 2; i < argc; i++) {
      struct valk_spirv_source source = read_source(argv[i]);
      nir_shader *nir = translate_and_name(&source, NULL, &(struct valk_diagnostic){0});
      count += nir != NULL && measure(source, totals_ms);
      ralloc_free(nir);
      free((void *)source.data);
   }

   printf("| %u modules | CPU time | Valk, every rule, as a ratio to it |\n|---|---|---|\n", count);
   for (size_t i = 0; count > 0 && i < ARRAY_SIZE(contenders); i++)
      printf("| %s | %.1f ms | %.2f |\n", contenders[i].name, totals_ms[i],
             totals_ms[0] / totals_ms[i]);
   return count == 0;
}
