/* SPDX-License-Identifier: MIT */

/* What the parts of the translator share. docs/spirv-translation.md gives the plan.
 *
 * Nothing here fails by returning NULL. tr_refuse() records the first fault, the caller carries on
 * with a harmless stand-in, and translation ends with the current instruction.
 */

#pragma once

#include "compiler/nir/nir_builder.h"
#include "util/u_dynarray.h"

#include "flow.h"
#include "src/spirv/module.h"
#include "src/spirv/storage_class.h"
#include "translate.h"

enum tr_step {
   TR_STEP_VARIABLE,
   TR_STEP_ADDRESS, /* a pointer that was a number, or whose origin is only known at run time */
   TR_STEP_PART,    /* a member, element, column or component of the parent */
   TR_STEP_EVERY,   /* all elements or columns of the parent, in a copy */
   TR_STEP_ELEMENT, /* a neighbour of the parent, as by OpPtrAccessChain */
   TR_STEP_ALIGNED, /* the parent, with a promise of alignment */
   TR_STEP_TEXEL,   /* of the parent, which is an image */
};

/* A recipe for a deref chain, which is built anew in each block that uses it. */
struct tr_pointer {
   enum tr_step step;
   nir_variable_mode mode;
   enum gl_access_qualifier access;
   uint32_t depth;
   const struct vspv_type *type; /* of the pointee */
   struct tr_pointer *parent;

   struct tr_value *operand; /* the address, the index unless it is constant, or the coordinate */
   int64_t index;
   union {
      nir_variable *variable;
      uint32_t stride_B;
      uint32_t alignment_B;
      struct tr_value *sample;
   };

   bool is_raw;               /* made by a raw access chain */
   bool checks_components;    /* to a vector, each component of which may be out of bounds alone */
   bool is_descriptor;        /* to a whole buffer or acceleration structure, or an array of them */
   struct tr_io_block *block; /* if it points to input or output blocks that are split */
   struct tr_table *table;    /* if it points into a variable that became constant data */
   struct tr_held *held;      /* if it is a variable whose stores may be held back */
   nir_deref_instr *deref;    /* the last one built */
};

enum tr_value_kind {
   TR_VALUE_DEF,
   TR_VALUE_CONSTANT, /* taken apart only as far as it is used; likewise the next */
   TR_VALUE_UNDEF,
   TR_VALUE_PARTS,
   TR_VALUE_STORED, /* see copies.c */
   TR_VALUE_POINTER,
   TR_VALUE_HANDLE,
   TR_VALUE_COOPERATIVE,
};

/* Values never change, so composites share their parts. */
struct tr_value {
   enum tr_value_kind kind;
   nir_def *def; /* of TR_VALUE_DEF; or what a constant or undefined leaf has been built as */
   const glsl_type *pointee; /* of an address, if it has a layout that its type does not give */
   union {
      struct {
         const struct tr_arm *arm; /* where `def` is in scope */
         nir_variable *spill;      /* that carries it anywhere else */
      };
      const struct vspv_constant *constant;
      const struct vspv_type *undef_type;
      struct tr_value **parts;
      struct tr_pointer *pointer;
      struct {
         struct tr_pointer *image, *sampler;
      };
      struct {
         struct tr_pointer *snapshot, *origin;
         const nir_instr *loaded_by;
      };
      nir_variable *cooperative;
   };
};

struct tr_layout {
   const glsl_type *type;
   uint64_t size_B; /* with no padding at the end; saturates */
   uint32_t nodes;  /* that a walk of the type visits; saturates */
};

struct translator {
   const struct vspv_module *module;
   const struct vspv_entry_point *entry;
   const struct vspv_translate_options *options;
   struct vspv_diagnostic *diagnostic;
   const struct vspv_inst *inst; /* being translated, or NULL */
   bool failed;

   void *mem_ctx;
   linear_ctx *arena;
   nir_shader *shader;
   nir_builder b;
   struct tr_flow flow;
   nir_instr *prologue_end; /* initializers of global variables go before it */

   /* By vspv_def.index. A function's values are those of its latest call. */
   struct tr_value **values;
   struct tr_layout **structs[2]; /* without and with an explicit layout */

   struct tr_function *functions;
   uint32_t call_count;
   uint64_t steps; /* calls of tr_may_continue() */

   bool has_exact_default[3]; /* for floats of 16, 32 and 64 bits */
   bool narrows;              /* see relaxed.c */
   bool has_invariant_outputs;
   bool has_aliased_resources;
   uint32_t distance_counts[2]; /* clip and cull together: of outputs, and of inputs */

   bool knows_variable_access;
   enum gl_access_qualifier variable_access; /* that some variable or member asks for */

   struct hash_table *slots;    /* by variable */
   struct hash_table *pointees; /* by variable: see detached.c */
   struct hash_table *tables;   /* by constant */
   struct util_dynarray constant_data;
};

/* translate.c */

void tr_refuse(struct translator *t, const char *rule, const char *format, ...) PRINTFLIKE(3, 4);
void tr_refuse_as(struct translator *t, enum vspv_status status, const char *rule,
                  const char *format, ...) PRINTFLIKE(4, 5);

/* Refuses unless the target has the capability. What the module declares does not matter. */
bool tr_require(struct translator *t, SpvCapability capability);

/* Likewise, for any of the capabilities that enable the built-in. */
void tr_require_builtin(struct translator *t, SpvBuiltIn builtin);

/* False once translation has failed, or the shader has outgrown the module's limit. */
bool tr_may_continue(struct translator *t);

/* Makes a name from the module fit to print. */
#define TR_NAME_SIZE_B 64
const char *tr_name(const struct translator *t, char out[TR_NAME_SIZE_B], const char *name,
                    const char *fallback);

static inline const struct vspv_def *
tr_def_of(const struct translator *t, uint32_t id)
{
   return vspv_def(t->module, id);
}

static inline const struct vspv_type *
tr_type_of(const struct translator *t, uint32_t id)
{
   return vspv_type_of(t->module, id);
}

/* `id` must name a scalar constant. */
static inline uint32_t
tr_literal(const struct translator *t, uint32_t id)
{
   return vspv_constant_of(t->module, id)->bits;
}

/* modes.c */

void tr_apply_modes(struct translator *t);

/* Whether lanes form quads. If not, derivatives are 0, and so is an implicit level of detail. */
bool tr_has_quads(struct translator *t);

/* Sets the builder's floating-point rules for the current instruction, which has a result. */
void tr_set_float_rules(struct translator *t, const struct vspv_type *operand);

/* types.c */

struct tr_layout tr_layout(struct translator *t, const struct vspv_type *type, bool is_explicit);
bool tr_mode_is_explicit(const struct translator *t, nir_variable_mode mode);
nir_address_format tr_address_format(const struct translator *t, nir_variable_mode mode);
nir_alu_type tr_alu_type(const struct vspv_type *type);
enum glsl_sampler_dim tr_image_dim(const struct vspv_type *image);
enum pipe_format tr_image_format(const struct vspv_type *image);
enum gl_access_qualifier tr_decorated_access(const struct vspv_decorations *decorations);

static inline const glsl_type *
tr_bare_type(struct translator *t, const struct vspv_type *type)
{
   return tr_layout(t, type, false).type;
}

/* Whether a value of this type is a tree of parts, rather than a leaf. */
static inline bool
tr_has_parts(const struct vspv_type *type)
{
   return type->kind == VSPV_TYPE_MATRIX || type->kind == VSPV_TYPE_STRUCT ||
          vspv_type_is_array(type);
}

/* values.c */

struct tr_value *tr_new_value(struct translator *t, enum tr_value_kind kind);
struct tr_value *tr_leaf(struct translator *t, nir_def *def);
struct tr_value *tr_constant(struct translator *t, const struct vspv_constant *constant);
struct tr_value *tr_undef(struct translator *t, const struct vspv_type *type);
struct tr_value *tr_new_parts(struct translator *t, uint32_t count);
struct tr_value *tr_pair(struct translator *t, nir_def *first, nir_def *second);
struct tr_value *tr_part(struct translator *t, struct tr_value *value, uint32_t index);

/* A scalar, a vector or a pointer's address, usable at the cursor. */
nir_def *tr_def(struct translator *t, struct tr_value *value);

struct tr_value *tr_value(struct translator *t, uint32_t id);
void tr_bind(struct translator *t, uint32_t id, struct tr_value *value);

/* The value, and for a pointer or a handle the access that the id's decorations add. */
struct tr_value *tr_decorated_value(struct translator *t, uint32_t id);

/* Word `word` of the current instruction, as a value. */
static inline struct tr_value *
tr_operand(struct translator *t, uint32_t word)
{
   return tr_value(t, t->inst->words[word]);
}

static inline nir_def *
tr_src(struct translator *t, uint32_t word)
{
   return tr_def(t, tr_operand(t, word));
}

static inline const struct vspv_type *
tr_operand_type(const struct translator *t, uint32_t word)
{
   return tr_type_of(t, t->inst->words[word]);
}

static inline const struct vspv_type *
tr_result_type(const struct translator *t)
{
   return tr_operand_type(t, 1);
}

static inline void
tr_set_result(struct translator *t, struct tr_value *value)
{
   tr_bind(t, t->inst->words[2], value);
}

static inline void
tr_set_def(struct translator *t, nir_def *def)
{
   tr_set_result(t, tr_leaf(t, def));
}

/* NIR's builder repeats a scalar source as far as the others need, but all may have been scalars.
 */
static inline void
tr_set_components(struct translator *t, nir_def *def)
{
   const unsigned count = tr_result_type(t)->components;
   tr_set_def(t, def->num_components < count ? nir_replicate(&t->b, def, count) : def);
}

/* A Boolean, or an integer that stands for one. */
static inline nir_def *
tr_condition(struct translator *t, uint32_t word)
{
   nir_def *condition = tr_src(t, word);
   return condition->bit_size == 1 ? condition : nir_i2b(&t->b, condition);
}

/* functions.c */

void tr_emit_entry_point(struct translator *t);

/* variables.c */

struct tr_pointer *tr_variable_pointer(struct translator *t, nir_variable *variable,
                                       const struct vspv_type *type);
struct tr_pointer *tr_temporary(struct translator *t, const struct vspv_type *type,
                                const char *name);

/* Creates a variable, global or local, and binds its id. */
void tr_declare(struct translator *t, const struct vspv_def *def);

/* Starts the life of a function's variable. */
void tr_begin_variable(struct translator *t, const struct vspv_def *def);

/* Declares the global variables that matter even if no code uses them. */
void tr_declare_interface(struct translator *t);

/* interface.c */

struct tr_pointer *tr_declare_io(struct translator *t, const struct vspv_def *def);
struct tr_pointer *tr_io_member(struct translator *t, const struct tr_pointer *parent,
                                uint32_t index);
bool tr_input_is_per_sample(const struct vspv_def *def);

/* tables.c */

/* NULL unless the variable is large and only ever holds one constant. */
struct tr_pointer *tr_declare_table(struct translator *t, const struct vspv_def *def);

/* NULL if the pointee is a composite that must be loaded part by part. */
struct tr_value *tr_load_table(struct translator *t, struct tr_pointer *pointer);

/* copies.c */

/* NULL, or false, if the pointee must move part by part. */
struct tr_value *tr_load_whole(struct translator *t, struct tr_pointer *pointer);
bool tr_store_whole(struct translator *t, struct tr_pointer *pointer, struct tr_value *value);

struct tr_value *tr_stored_part(struct translator *t, const struct tr_value *whole, uint32_t index);

/* held.c */

void tr_hold(struct translator *t, struct tr_pointer *pointer);
void tr_release(struct translator *t, const struct tr_pointer *pointer);

/* NULL, or false, if the access must go through the variable. */
struct tr_value *tr_load_held(struct translator *t, const struct tr_pointer *leaf);
bool tr_store_held(struct translator *t, const struct tr_pointer *leaf, struct tr_value *value);

/* slots.c */

/* Whether the pointee is a handle or a logical pointer in a variable, which only these can move. */
bool tr_is_slot(const struct tr_pointer *pointer);
struct tr_value *tr_load_slot(struct translator *t, const struct tr_pointer *pointer);
void tr_store_slot(struct translator *t, const struct tr_pointer *pointer, struct tr_value *value);

bool tr_are_same_handles(const struct tr_value *a, const struct tr_value *b);
void tr_refuse_choice(struct translator *t);

/* pointers.c */

struct tr_pointer *tr_pointer(struct translator *t, uint32_t id);
struct tr_value *tr_pointer_value(struct translator *t, struct tr_pointer *pointer);
struct tr_pointer *tr_new_pointer(struct translator *t, enum tr_step step, nir_variable_mode mode,
                                  const struct vspv_type *type);
struct tr_pointer *tr_pointer_step(struct translator *t, struct tr_pointer *parent,
                                   enum tr_step step);
struct tr_pointer *tr_pointer_part(struct translator *t, struct tr_pointer *parent, uint32_t index);
struct tr_pointer *tr_with_access(struct translator *t, struct tr_pointer *pointer,
                                  enum gl_access_qualifier access);

/* raw_chains.c */

void tr_emit_raw_chain(struct translator *t);
nir_def *tr_load_checked_vector(struct translator *t, struct tr_pointer *vector);
void tr_store_checked_vector(struct translator *t, struct tr_pointer *vector, nir_def *value);

/* derefs.c */

/* The index of a pointer's last step. */
nir_def *tr_pointer_index(struct translator *t, const struct tr_pointer *pointer,
                          unsigned bit_size);
nir_deref_instr *tr_deref(struct translator *t, struct tr_pointer *pointer);
nir_def *tr_address(struct translator *t, struct tr_pointer *pointer);
nir_def *tr_load_descriptor(struct translator *t, const struct tr_pointer *pointer);

/* detached.c. Each is for a scalar, a vector or a pointer. */

struct tr_value *tr_select(struct translator *t, nir_def *condition, struct tr_value *if_true,
                           struct tr_value *if_false);
nir_def *tr_stored_def(struct translator *t, const struct tr_pointer *place,
                       struct tr_value *value);
struct tr_value *tr_loaded_value(struct translator *t, const struct tr_pointer *place,
                                 nir_def *def);

/* memory.c */

/* What a memory access's operands ask for. */
struct tr_access {
   enum gl_access_qualifier flags;
   uint32_t alignment_B;
   mesa_scope available, visible; /* SCOPE_NONE unless asked for */
};

/* Reads the operands at *word, if there are any, and steps over them. */
struct tr_access tr_read_access(struct translator *t, uint32_t *word);
struct tr_pointer *tr_accessed_pointer(struct translator *t, uint32_t id, struct tr_access access);
struct tr_value *tr_load(struct translator *t, struct tr_pointer *pointer);
void tr_store(struct translator *t, struct tr_pointer *pointer, struct tr_value *value);

/* barriers.c */

mesa_scope tr_scope(const struct translator *t, uint32_t id);
void tr_make_available(struct translator *t, mesa_scope scope, nir_variable_mode mode);
void tr_make_visible(struct translator *t, mesa_scope scope, nir_variable_mode mode);

/* The half of an atomic's semantics that goes before it (NIR_MEMORY_RELEASE) or after it. */
void tr_order_atomic(struct translator *t, mesa_scope scope, SpvMemorySemanticsMask semantics,
                     nir_variable_mode mode, nir_memory_semantics half);

/* alu.c */

/* The one operation that `opcode` is, or nir_num_opcodes. */
nir_op tr_alu_op(SpvOp opcode, const struct vspv_type *operand, const struct vspv_type *result);
nir_def *tr_is_infinite(nir_builder *b, nir_def *x);

/* relaxed.c */

bool tr_may_narrow(const struct translator *t);

/* Gives a private variable the precision of the id that it stands for. */
void tr_relax_variable(struct translator *t, nir_variable *variable, uint32_t id);

/* What to store through the pointer in the place of `value`. */
struct tr_value *tr_relax_stored(struct translator *t, const struct tr_pointer *pointer,
                                 struct tr_value *value);

/* matrices.c */

nir_def *tr_determinant(struct translator *t, struct tr_value *matrix, uint32_t size);
struct tr_value *tr_inverse(struct translator *t, struct tr_value *matrix, uint32_t size);

/* images.c */

/* The ids among an instruction's image operands; 0 for those that it lacks. */
struct tr_image_operands {
   SpvImageOperandsMask mask;
   uint32_t bias, lod, ddx, ddy, offset, offsets, sample, min_lod, available, visible;
};

struct tr_image_operands tr_read_image_operands(const struct translator *t, uint32_t mask_word);
const struct vspv_type *tr_image_type(const struct vspv_type *image_or_sampled_image);

/* The image or the sampler of a handle, with what the handle's decorations add to its access. */
struct tr_pointer *tr_handle_part(struct translator *t, uint32_t id, bool sampler);

/* A number for the texture unit, which takes 32 bits. */
nir_def *tr_image_number(struct translator *t, uint32_t id);
nir_alu_type tr_texel_type(const struct vspv_type *image, SpvImageOperandsMask operands);

/* Sets the result from `texel`. A sparse one has the residency code as its last component. */
void tr_set_texel(struct translator *t, nir_def *texel, nir_alu_type type, bool is_sparse);

/* The sources and indices that every access to a texel has. */
struct tr_texel {
   nir_def *image, *coordinate, *sample;
   const struct vspv_type *type; /* of the image */
   enum gl_access_qualifier access;
};

#define TR_TEXEL_INDICES(texel)                                                         \
   .image_dim = tr_image_dim((texel).type), .image_array = (texel).type->image.arrayed, \
   .access = (texel).access

struct tr_texel tr_texel(struct translator *t, struct tr_pointer *image, nir_def *coordinate,
                         nir_def *sample);
nir_def *tr_read_texel(struct translator *t, struct tr_texel texel, unsigned components,
                       nir_alu_type type);
void tr_write_texel(struct translator *t, struct tr_texel texel, nir_def *value, nir_alu_type type);

/* fragment.c */

/* What the current InterpolateAt instruction gives for this input. */
nir_def *tr_interpolate(struct translator *t, struct tr_pointer *input);

/* geometry.c */

/* Returns false if the mode means nothing to the stages before the rasteriser. */
bool tr_apply_geometry_mode(struct translator *t, SpvExecutionMode mode);

/* Refuses a stream that does not exist. */
uint32_t tr_stream(struct translator *t, uint64_t stream);

/* cooperative.c */

nir_deref_instr *tr_cooperative(struct translator *t, struct tr_value *matrix);
struct tr_value *tr_new_cooperative(struct translator *t, const glsl_type *type);
struct tr_value *tr_cooperative_splat(struct translator *t, const struct vspv_type *type,
                                      nir_def *scalar);
struct tr_value *tr_cooperative_select(struct translator *t, const struct vspv_type *type,
                                       nir_def *condition, struct tr_value *if_true,
                                       struct tr_value *if_false);
nir_def *tr_cooperative_extract(struct translator *t, struct tr_value *matrix, nir_def *index);
struct tr_value *tr_cooperative_insert(struct translator *t, struct tr_value *matrix,
                                       nir_def *scalar, nir_def *index);

/* Each translates t->inst if that is of its family, and says whether it was. */

bool tr_emit_relaxed(struct translator *t);
bool tr_emit_memory(struct translator *t);
bool tr_emit_pointer(struct translator *t);
bool tr_emit_composite(struct translator *t);
bool tr_emit_cooperative(struct translator *t);
bool tr_emit_alu(struct translator *t);
bool tr_emit_matrix(struct translator *t);
bool tr_emit_glsl(struct translator *t);
bool tr_emit_image(struct translator *t);
bool tr_emit_texture(struct translator *t);
bool tr_emit_atomic(struct translator *t);
bool tr_emit_barrier(struct translator *t);
bool tr_emit_subgroup(struct translator *t);
bool tr_emit_fragment(struct translator *t);
bool tr_emit_dot(struct translator *t);
bool tr_emit_ray(struct translator *t);
bool tr_emit_geometry(struct translator *t);
