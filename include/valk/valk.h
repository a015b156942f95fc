/* SPDX-License-Identifier: MIT */

/*
 * Valk's shader compiler: SPIR-V in, Mali-G57 machine code out. docs/compiler.md has an example.
 *
 * Any bytes at all are safe to pass as a module. Every function may be called from several threads
 * at once, and none keeps a pointer that it is given. A `diagnostic` may be NULL.
 *
 * Later versions only add functions, enumerators and trailing fields of valk_compile_options,
 * where zero always means the default.
 */

#ifndef VALK_H
#define VALK_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#ifndef VALK_API
#define VALK_API __attribute__((visibility("default")))
#endif

enum valk_status {
   VALK_OK = 0,
   VALK_ERROR_NOT_SPIRV = 1,   /* GLSL, assembly, an empty or a cut-off file */
   VALK_ERROR_INVALID = 2,     /* breaks a rule of SPIR-V or Vulkan */
   VALK_ERROR_LIMIT = 3,       /* too large for the compiler or the GPU */
   VALK_ERROR_UNSUPPORTED = 4, /* valid, but needs what Valk lacks */
   VALK_ERROR_OUT_OF_MEMORY = 5,
   VALK_ERROR_OPTIONS = 6, /* the options are wrong, or do not suit the module */
   VALK_ERROR_CORRUPT = 7, /* not a binary of this version, or a damaged one */
};

/* Why a call failed. Its strings are printable ASCII: what comes from the module is escaped. */
struct valk_diagnostic {
   enum valk_status status;
   uint32_t word_offset; /* of the instruction */
   uint32_t id;          /* that the instruction defines or decorates, or 0 */
   uint32_t line;        /* in the module's source, or 0 */
   char instruction[64]; /* "OpLoad"; empty when no instruction is to blame */
   char rule[96];        /* a VUID or a name such as "id-dominance"; may be empty */
   char text[768];       /* all of that and the cause, on one line */
};

enum valk_stage {
   VALK_STAGE_ANY = 0,
   VALK_STAGE_VERTEX = 1,
   VALK_STAGE_TESSELLATION_CONTROL = 2,
   VALK_STAGE_TESSELLATION_EVALUATION = 3,
   VALK_STAGE_GEOMETRY = 4,
   VALK_STAGE_FRAGMENT = 5,
   VALK_STAGE_COMPUTE = 6,
   VALK_STAGE_TASK = 7,
   VALK_STAGE_MESH = 8,
   VALK_STAGE_RAY_GENERATION = 9,
   VALK_STAGE_ANY_HIT = 10,
   VALK_STAGE_CLOSEST_HIT = 11,
   VALK_STAGE_MISS = 12,
   VALK_STAGE_INTERSECTION = 13,
   VALK_STAGE_CALLABLE = 14,
};

/* The numbers are VkDescriptorType's. */
enum valk_descriptor_type {
   VALK_DESCRIPTOR_SAMPLER = 0,
   VALK_DESCRIPTOR_COMBINED_IMAGE_SAMPLER = 1,
   VALK_DESCRIPTOR_SAMPLED_IMAGE = 2,
   VALK_DESCRIPTOR_STORAGE_IMAGE = 3,
   VALK_DESCRIPTOR_UNIFORM_TEXEL_BUFFER = 4,
   VALK_DESCRIPTOR_STORAGE_TEXEL_BUFFER = 5,
   VALK_DESCRIPTOR_UNIFORM_BUFFER = 6,
   VALK_DESCRIPTOR_STORAGE_BUFFER = 7,
   VALK_DESCRIPTOR_UNIFORM_BUFFER_DYNAMIC = 8,
   VALK_DESCRIPTOR_STORAGE_BUFFER_DYNAMIC = 9,
   VALK_DESCRIPTOR_INPUT_ATTACHMENT = 10,
   VALK_DESCRIPTOR_INLINE_UNIFORM_BLOCK = 1000138000,
   VALK_DESCRIPTOR_ACCELERATION_STRUCTURE = 1000150000,
};

enum valk_binding_flags {
   VALK_BINDING_UPDATE_AFTER_BIND = 1 << 0,
};

struct valk_binding {
   uint32_t set;
   uint32_t binding;
   enum valk_descriptor_type type;
   uint32_t count; /* elements, or bytes of an inline uniform block */
   uint32_t flags; /* enum valk_binding_flags */
};

struct valk_specialization {
   uint32_t id;    /* the SpecId; one that the module lacks is ignored */
   uint64_t value; /* the constant's bits, from bit 0 */
};

enum valk_compile_flags {
   VALK_COMPILE_VALIDATE = 1 << 0, /* also refuse what breaks a rule harmlessly */
   VALK_COMPILE_ROBUST_BUFFERS = 1 << 1,
   VALK_COMPILE_ROBUST_BUFFERS_2 = 1 << 2,
   VALK_COMPILE_ROBUST_IMAGES = 1 << 3,
   VALK_COMPILE_NULL_DESCRIPTORS = 1 << 4,
   VALK_COMPILE_DISPATCH_BASE = 1 << 5,

   /* The code of a pipeline, for which the driver copies uniform buffers to the FAU and runs a
    * pilot. Such a binary is for reading: its form as a file lacks the pilot.
    */
   VALK_COMPILE_FOR_DRIVER = 1 << 6,

   /* Finds each instruction's source line. The code is the same, and a file keeps no lines. */
   VALK_COMPILE_SOURCE_LINES = 1 << 7,
};

/* Is shown the shader as `step` left it. Compiling stops there unless it returns 0. */
typedef int (*valk_dump_fn)(void *user, const char *step, const char *text);

/* Start from VALK_COMPILE_OPTIONS_INIT. */
struct valk_compile_options {
   uint32_t struct_size;
   uint32_t flags; /* enum valk_compile_flags */

   /* Together these must leave one entry point. NULL and VALK_STAGE_ANY rule none out. */
   const char *entry_point;
   enum valk_stage stage;

   const struct valk_specialization *specializations;
   size_t specialization_count;

   /* Part or all of the descriptor layout. What is not listed is taken from the module. */
   const struct valk_binding *bindings;
   size_t binding_count;

   /* Called after the step called dump_step, or after each if that is NULL. */
   valk_dump_fn dump;
   void *dump_user;
   const char *dump_step;
};

#define VALK_COMPILE_OPTIONS_INIT {.struct_size = sizeof(struct valk_compile_options)}

struct valk_statistic {
   const char *name; /* these strings are static */
   const char *description;
   double value;
   int is_integer;
};

/* Machine code, its constants, and all that a driver must know to run it. */
struct valk_binary;

/* Text from a module, here and in valk_instruction, is as the module has it: any bytes but zero. */
struct valk_entry_point {
   const char *name;
   enum valk_stage stage;
};

/* A specialization constant. Its values are written as valk_parse_specialization reads them. */
struct valk_constant {
   uint32_t id;      /* the SpecId */
   const char *name; /* or NULL */
   char type[8];     /* "bool", "int32", "uint8", "float16" and so on */
   char default_value[32];
   char value[32]; /* in effect */
   int is_set;     /* by the options */
};

struct valk_module_summary {
   const struct valk_entry_point *entry_points;
   size_t entry_point_count;
   const struct valk_constant *constants; /* by ascending id; several may share one */
   size_t constant_count;
};

struct valk_pair_shader {
   const void *spirv;
   size_t size;
   const struct valk_compile_options *options; /* or NULL */
};

struct valk_pair {
   struct valk_binary *vertex, *fragment;

   /* After an error: the shader to blame, or VALK_STAGE_ANY if it may be either. */
   enum valk_stage refused;

   /* The locations that the fragment shader reads and the vertex shader does not write. */
   uint32_t unwritten_locations;

   /* The hardware's vertex stage cannot serve these two, so the driver compiles them apart, and the
    * fragment shader's code lacks the epilog that writes its outputs.
    */
   int is_apart;
};

/* The units of a shader core, which work side by side. */
enum valk_unit {
   VALK_UNIT_FMA = 0,
   VALK_UNIT_CVT = 1,
   VALK_UNIT_SFU = 2,
   VALK_UNIT_LOAD_STORE = 3,
   VALK_UNIT_VARYING = 4,
   VALK_UNIT_TEXTURE = 5,
   VALK_UNIT_NONE = 6, /* and the number of units */
};

/* What one thread costs one core. docs/valkc.md says how each unit, and a loop, is counted. */
struct valk_cost {
   double cycles[VALK_UNIT_NONE];
   enum valk_unit bound; /* the busiest, or VALK_UNIT_NONE if all are idle */
};

struct valk_program_report {
   const char *name; /* static: "main", or a vertex shader's "position" and "varying" */
   size_t offset;    /* in valk_binary_code; an instruction is 8 bytes */
   uint32_t instructions;
   uint32_t loops;
   uint32_t registers_used;
   uint32_t registers; /* that a thread is given: 32 or 64 */
   double occupancy;   /* the share of a core's threads that can run at once */

   /* Instructions that compute, unlike moves and conversions, and those of 16 bits or fewer. */
   uint32_t arithmetic, narrow_arithmetic;

   struct valk_cost total, shortest_path, longest_path;
};

struct valk_report {
   enum valk_stage stage;
   uint32_t workgroup_size[3]; /* in threads, of a compute shader */
   uint32_t shared_bytes;
   uint32_t uniform_words;
   uint32_t stack_bytes; /* of arrays and spills, for each thread */
   uint32_t spills, fills;
   uint32_t program_count;
   struct valk_program_report programs[2];
};

struct valk_instruction {
   char text[256];
   enum valk_unit unit;
   double cycles;
   int is_branch;
   size_t target; /* a branch's, as an offset in the code */

   /* With VALK_COMPILE_SOURCE_LINES, as far as the module tells; otherwise 0 and NULL. The strings
    * last as long as the binary, and a long line is cut short.
    */
   uint32_t line;
   const char *file, *source;
};

/* Such as "0.2.0". */
VALK_API const char *valk_version(void);

/* The name of the compiler's step `index`, and in *summary (if not NULL) what it does. NULL after
 * the last. Steps are for people to read, and may change between versions.
 */
VALK_API const char *valk_step_name(size_t index, const char **summary);

/* Checks a module of either byte order, and of any stage, against every rule. Of `options`, which
 * may be NULL, only the specializations matter.
 */
VALK_API enum valk_status valk_validate(const void *spirv, size_t size,
                                        const struct valk_compile_options *options,
                                        struct valk_diagnostic *diagnostic);

/* Reads text such as "64", "-1", "0xff", "0.5" or "true" as a value for the module's constant `id`.
 * Gives VALK_ERROR_OPTIONS if there is no such constant, or if its type cannot hold the value.
 */
VALK_API enum valk_status valk_parse_specialization(const void *spirv, size_t size, uint32_t id,
                                                    const char *text,
                                                    struct valk_specialization *specialization,
                                                    struct valk_diagnostic *diagnostic);

/* Lists a module's entry points and specialization constants, as one block for the caller to
 * free(). `options` may be NULL, and give the values in effect. *summary is NULL after an error.
 */
VALK_API enum valk_status valk_summarize_module(const void *spirv, size_t size,
                                                const struct valk_compile_options *options,
                                                struct valk_module_summary **summary,
                                                struct valk_diagnostic *diagnostic);

/* Compiles one entry point; `options` may be NULL. *binary is set to NULL after an error, and when
 * the dump callback stops the compiler, which is no error.
 */
VALK_API enum valk_status valk_compile(const void *spirv, size_t size,
                                       const struct valk_compile_options *options,
                                       struct valk_binary **binary,
                                       struct valk_diagnostic *diagnostic);

/* Compiles a vertex and a fragment shader as the driver links them, with one descriptor layout.
 * The vertex shader's options give its bindings and ask for source lines, and neither's dump
 * callback is called. Both binaries are NULL after an error.
 */
VALK_API enum valk_status valk_compile_pair(const struct valk_pair_shader *vertex,
                                            const struct valk_pair_shader *fragment,
                                            struct valk_pair *pair,
                                            struct valk_diagnostic *diagnostic);

/* Accepts NULL. */
VALK_API void valk_binary_destroy(struct valk_binary *binary);

/* The instructions, which last as long as the binary. */
VALK_API const void *valk_binary_code(const struct valk_binary *binary, size_t *size);

/* Fills in statistic `index` and returns 1, or returns 0 after the last. */
VALK_API int valk_binary_statistic(const struct valk_binary *binary, size_t index,
                                   struct valk_statistic *statistic);

/* Works out what the code costs. It fails only if memory runs out. */
VALK_API enum valk_status valk_binary_report(const struct valk_binary *binary,
                                             struct valk_report *report);

/* Describes the instruction at `offset` of the code and returns 1. Returns 0 if there is none, or
 * if memory ran out.
 */
VALK_API int valk_binary_instruction(const struct valk_binary *binary, size_t offset,
                                     struct valk_instruction *instruction);

/* The shader that does a binary's uniform arithmetic, which lasts as long as the binary, or NULL.
 * Only VALK_COMPILE_FOR_DRIVER makes one.
 */
VALK_API const struct valk_binary *valk_binary_pilot(const struct valk_binary *binary);

/* Returns text for the caller to free(), or NULL if memory ran out. */
VALK_API char *valk_binary_disassemble(const struct valk_binary *binary);

/* A binary as a file starts with this string and its terminator. */
#define VALK_BINARY_MAGIC "VALKBIN"

/* Returns the size of the binary as a file, with the magic string, a version and a checksum, and
 * writes it to `data` if `capacity` is enough.
 */
VALK_API size_t valk_binary_serialize(const struct valk_binary *binary, void *data,
                                      size_t capacity);

VALK_API enum valk_status valk_binary_deserialize(const void *data, size_t size,
                                                  struct valk_binary **binary,
                                                  struct valk_diagnostic *diagnostic);

#ifdef __cplusplus
}
#endif

#endif
