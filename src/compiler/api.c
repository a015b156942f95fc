/* SPDX-License-Identifier: MIT */
/* The ways into <valk/valk.h> that take a module. */

#include "src/compiler/compiler.h"
#include "src/compiler/diagnostic.h"
#include "src/compiler/frontend.h"
#include "src/compiler/layout.h"
#include "src/compiler/pair.h"
#include "src/compiler/report/module_summary.h"
#include "src/compiler/report/trace.h"
#include "src/host/allocation_scope.h"

#define KNOWN_FLAGS (2 * VALK_COMPILE_SOURCE_LINES - 1)

const char *
valk_version(void)
{
   return VALK_VERSION;
}

static bool
is_step(const char *name)
{
   for (size_t i = 0; valk_step_name(i, NULL) != NULL; i++) {
      if (strcmp(valk_step_name(i, NULL), name) == 0)
         return true;
   }
   return false;
}

/* A caller built against another version passes a shorter or a longer structure. */
static enum valk_status
read_options(const struct valk_compile_options *given, struct valk_compile_options *options,
             struct valk_diagnostic *diagnostic)
{
   *options = (struct valk_compile_options)VALK_COMPILE_OPTIONS_INIT;
   if (diagnostic != NULL)
      *diagnostic = (struct valk_diagnostic){VALK_OK};
   if (given == NULL)
      return VALK_OK;

   memcpy(options, given, MIN2(given->struct_size, sizeof(*options)));
   const char *fault = NULL;
   if (given->struct_size < offsetof(struct valk_compile_options, entry_point))
      fault = "struct_size is not set: start from VALK_COMPILE_OPTIONS_INIT";
   else if ((options->flags & ~KNOWN_FLAGS) || (size_t)options->stage > VALK_STAGE_CALLABLE)
      fault = "a flag or the stage is not one of this version's";
   else if (options->dump_step != NULL && !is_step(options->dump_step))
      fault = "dump_step names no step";

   for (size_t i = sizeof(*options); i < given->struct_size; i++) {
      if (((const uint8_t *)given)[i] != 0)
         fault = "a field is set that this version does not know";
   }
   return fault ? valk_diagnose(diagnostic, VALK_ERROR_OPTIONS, "options", "%s", fault) : VALK_OK;
}

static struct valk_spirv_source
describe_source(const void *spirv, size_t size, const struct valk_compile_options *options)
{
   return (struct valk_spirv_source){
      .data = spirv,
      .size_B = size,
      .stage = valk_mesa_stage(options->stage),
      .entry_point = options->entry_point,
      .specializations = options->specializations,
      .specialization_count = options->specialization_count,
      .validate = options->flags & VALK_COMPILE_VALIDATE,
      .is_for_reading = options->dump != NULL && options->dump_step != NULL &&
                        strcmp(options->dump_step, "nir") == 0,
   };
}

/* A call that takes a module. One that needs more has this as its first member. */
struct call {
   struct valk_compile_options options;
   struct valk_spirv_source source;
   struct valk_diagnostic *diagnostic;
   struct valk_binary *binary;
   enum valk_status status;
};

static enum valk_status
begin_call(struct call *call, const void *spirv, size_t size,
           const struct valk_compile_options *given)
{
   if (read_options(given, &call->options, call->diagnostic) == VALK_OK)
      call->source = describe_source(spirv, size, &call->options);
   return call->diagnostic->status;
}

static enum valk_status
make_call(void (*work)(void *call), struct call *call, const void *spirv, size_t size,
          const struct valk_compile_options *given)
{
   if (begin_call(call, spirv, size, given) != VALK_OK)
      return call->diagnostic->status;
   return valk_run_in_scope(work, call, NULL) ? call->status
                                              : valk_diagnose_scope(call->diagnostic);
}

static void
validate(void *data)
{
   struct call *call = data;
   call->status = valk_validate_spirv(&call->source, call->diagnostic);
}

enum valk_status
valk_validate(const void *spirv, size_t size, const struct valk_compile_options *given,
              struct valk_diagnostic *diagnostic)
{
   struct valk_diagnostic unwanted;
   return make_call(validate, &(struct call){.diagnostic = diagnostic ?: &unwanted}, spirv, size,
                    given);
}

struct listing_call {
   struct call call;
   struct valk_module_summary *summary;
};

static void
list_contents(void *data)
{
   struct listing_call *listing = data;
   struct call *call = &listing->call;
   listing->summary = valk_list_contents(&call->source, call->diagnostic);
   call->status = call->diagnostic->status;
}

enum valk_status
valk_summarize_module(const void *spirv, size_t size, const struct valk_compile_options *given,
                      struct valk_module_summary **summary, struct valk_diagnostic *diagnostic)
{
   struct valk_diagnostic unwanted;
   struct listing_call listing = {{.diagnostic = diagnostic ?: &unwanted}};
   const enum valk_status status = make_call(list_contents, &listing.call, spirv, size, given);
   *summary = status == VALK_OK ? listing.summary : NULL;
   return status;
}

/* All of the key but the layout. */
static struct valk_shader_key
infer_key(nir_shader *nir, uint32_t flags)
{
   const enum valk_robustness buffers = flags & VALK_COMPILE_ROBUST_BUFFERS_2 ? VALK_ROBUST_2
                                        : flags & VALK_COMPILE_ROBUST_BUFFERS ? VALK_ROBUST_1
                                                                              : VALK_ROBUST_NONE;
   struct valk_shader_key key = {
      .uniform_buffers = buffers,
      .storage_buffers = buffers,
      .images = flags & VALK_COMPILE_ROBUST_IMAGES ? VALK_ROBUST_2 : VALK_ROBUST_NONE,
      .null_descriptors = flags & VALK_COMPILE_NULL_DESCRIPTORS,
      .dispatch_base = flags & VALK_COMPILE_DISPATCH_BASE,
      .runs_pilots = flags & VALK_COMPILE_FOR_DRIVER,
      .places_large_arrays = flags & VALK_COMPILE_FOR_DRIVER,
   };
   valk_infer_pipeline(nir, &key);
   return key;
}

/* Returns the context for all that a compilation needs until its end. */
static void *
begin_compiling(const struct valk_compile_options *options)
{
   void *mem_ctx = ralloc_context(NULL);
   if (options->flags & VALK_COMPILE_SOURCE_LINES)
      valk_current_trace = valk_create_trace(mem_ctx);
   return mem_ctx;
}

/* A dump callback may compile too, and a scope that is abandoned leaves its trace behind. */
static enum valk_status
call_compiler(void (*work)(void *call), struct call *call, const void *spirv, size_t size,
              const struct valk_compile_options *given)
{
   struct valk_trace *outer = valk_current_trace;
   valk_current_trace = NULL;
   glsl_type_singleton_init_or_ref();
   const enum valk_status status = make_call(work, call, spirv, size, given);
   glsl_type_singleton_decref();
   valk_current_trace = outer;
   return status;
}

static enum valk_status
compile_nir(nir_shader *nir, const struct valk_compile_options *options, void *mem_ctx,
            struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   struct valk_shader_key key = infer_key(nir, options->flags);
   const struct valk_dump dump = {options->dump, options->dump_user, options->dump_step};
   return valk_infer_layout(nir, options->bindings, options->binding_count, mem_ctx, &key,
                            diagnostic)
             ?: valk_compile_nir(nir, &key, &dump, binary, diagnostic);
}

static void
compile(void *data)
{
   struct call *call = data;
   void *mem_ctx = begin_compiling(&call->options);
   nir_shader *nir = valk_spirv_to_nir(&call->source, mem_ctx, call->diagnostic);
   call->status = nir != NULL
                     ? compile_nir(nir, &call->options, mem_ctx, &call->binary, call->diagnostic)
                     : call->diagnostic->status;
   ralloc_free(mem_ctx);
}

enum valk_status
valk_compile(const void *spirv, size_t size, const struct valk_compile_options *given,
             struct valk_binary **binary, struct valk_diagnostic *diagnostic)
{
   struct valk_diagnostic unwanted;
   struct call call = {.diagnostic = diagnostic ?: &unwanted};
   const enum valk_status status = call_compiler(compile, &call, spirv, size, given);
   *binary = status == VALK_OK ? call.binary : NULL;
   return status;
}

struct pair_call {
   struct call vertex, fragment;
   struct valk_pair pair;
};

/* Returns NULL, and says whom to blame, if the module is refused. */
static nir_shader *
translate_as(enum valk_stage stage, struct call *call, void *mem_ctx, struct valk_pair *pair)
{
   call->source.stage = valk_mesa_stage(stage);
   call->source.is_for_reading = false;
   nir_shader *nir = valk_spirv_to_nir(&call->source, mem_ctx, call->diagnostic);
   if (nir == NULL)
      pair->refused = stage;
   return nir;
}

static enum valk_status
link_nir(nir_shader *vertex, nir_shader *fragment, struct pair_call *call, void *mem_ctx)
{
   const struct valk_compile_options *options = &call->vertex.options;
   struct valk_shader_key vertex_key = infer_key(vertex, options->flags),
                          fragment_key = infer_key(fragment, call->fragment.options.flags);
   if (valk_infer_shared_layout((nir_shader *[]){vertex, fragment, NULL}, options->bindings,
                                options->binding_count, mem_ctx, &vertex_key,
                                call->vertex.diagnostic) != VALK_OK)
      return call->vertex.diagnostic->status;

   memcpy(fragment_key.sets, vertex_key.sets, sizeof(fragment_key.sets));
   return valk_link_pair(vertex, &vertex_key, fragment, &fragment_key, &call->pair,
                         call->vertex.diagnostic);
}

static void
compile_pair(void *data)
{
   struct pair_call *call = data;
   void *mem_ctx = begin_compiling(&call->vertex.options);
   nir_shader *vertex = translate_as(VALK_STAGE_VERTEX, &call->vertex, mem_ctx, &call->pair);
   nir_shader *fragment =
      vertex ? translate_as(VALK_STAGE_FRAGMENT, &call->fragment, mem_ctx, &call->pair) : NULL;
   call->vertex.status =
      fragment ? link_nir(vertex, fragment, call, mem_ctx) : call->vertex.diagnostic->status;
   ralloc_free(mem_ctx);
}

enum valk_status
valk_compile_pair(const struct valk_pair_shader *vertex, const struct valk_pair_shader *fragment,
                  struct valk_pair *pair, struct valk_diagnostic *diagnostic)
{
   struct valk_diagnostic unwanted;
   struct pair_call call = {{.diagnostic = diagnostic ?: &unwanted},
                            {.diagnostic = diagnostic ?: &unwanted}};
   const enum valk_status status =
      begin_call(&call.fragment, fragment->spirv, fragment->size, fragment->options)
         ?: call_compiler(compile_pair, &call.vertex, vertex->spirv, vertex->size, vertex->options);
   *pair = status == VALK_OK ? call.pair : (struct valk_pair){.refused = call.pair.refused};
   return status;
}
