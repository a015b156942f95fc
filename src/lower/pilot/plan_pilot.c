/* SPDX-License-Identifier: MIT */
/*
 * Chooses what leaves a shader for its FAU. A load from a uniform buffer costs as much as 64
 * multiplications, and the UBO push needs no compiling, so every vec4 that fits is copied.
 * Arithmetic needs a pilot of its own, and gets one if that makes the shader faster by enough.
 *
 * The driver checks each vec4 against its descriptor, a pilot checks the loads that it indexes, and
 * arithmetic cannot fault. So what is under a branch moves like anything else.
 */

#include "src/lower/memory/access.h"
#include "src/lower/memory/bindings.h"
#include "src/lower/pilot/pilot.h"

/* How often an instruction in a loop is taken to run. */
#define LOOP_WEIGHT 8

/*
 * The time that a pilot must save, in FMAs. A draw has far more fragments than vertices. A batch's
 * draws share their pilots' jobs, but a dispatch waits for jobs of its own.
 */
static const uint8_t least_saved_time[] = {
   [MESA_SHADER_VERTEX] = 16,
   [MESA_SHADER_FRAGMENT] = 8,
   [MESA_SHADER_COMPUTE] = 32,
};

/* More than the UBO push's three, so that even a dispatch of one warp gains. */
#define LEAST_SAVED_BY_DISPATCH_MESSAGES 4

/* The rest of the FAU is kept for vec4s, which save more. */
#define MOST_RESULTS 64

struct choice {
   struct valk_pilot_plan *plan;

   uint32_t fau_words, most_results;

   /* What the driver supplies to the shader, besides vec4s. */
   struct valk_uniform_map shader_words;

   /* A position must be rounded alike in pipelines with a pilot and without. */
   bool keeps_fused_products;

   uint32_t saved_messages;
   uint32_t left_messages; /* for lack of room */
};

struct valk_uniform
valk_vec4_of(const nir_intrinsic_instr *load, unsigned component)
{
   const uint32_t handle = nir_src_as_uint(load->src[0]);
   return (struct valk_uniform){
      .source = VALK_UNIFORM_UBO_VEC4,
      .table = handle >> G57_HANDLE_TABLE_SHIFT,
      .slot = handle % G57_MAX_TABLE_SLOTS,
      .vec4 = (nir_src_as_uint(load->src[1]) / 4 + component) / VALK_VEC4_WORDS,
   };
}

int
valk_find_buffer_word(const struct valk_uniform_map *vec4s, const nir_intrinsic_instr *load,
                      unsigned component)
{
   const int first = valk_find_uniform(vec4s, valk_vec4_of(load, component));
   return first < 0
             ? -1
             : first + (int)((nir_src_as_uint(load->src[1]) / 4 + component) % VALK_VEC4_WORDS);
}

/* The driver reads the descriptor as it records, and a job follows it whatever the shader does. */
static bool
is_known_buffer(const struct valk_shader_key *key, uint32_t handle)
{
   const struct valk_binding_map *map = valk_binding_with_handle(key, handle);
   return map != NULL && (map->kind == VALK_SLOT_BUFFER || map->kind == VALK_SLOT_DYNAMIC_BUFFER) &&
          !map->read_late && !map->may_be_invalid && handle % G57_MAX_TABLE_SLOTS <= UINT16_MAX;
}

bool
valk_is_pushable(const nir_intrinsic_instr *load, const struct valk_shader_key *key)
{
   if (load->def.bit_size != 32 || !nir_src_is_const(load->src[0]) ||
       !is_known_buffer(key, nir_src_as_uint(load->src[0])))
      return false;
   if (!nir_src_is_const(load->src[1]))
      return true;

   const uint64_t offset_B = nir_src_as_uint(load->src[1]);
   return offset_B % 4 == 0 && (offset_B + valk_access_size_B(load)) / VALK_VEC4_B <= UINT16_MAX;
}

static bool
is_uniform_load(const nir_intrinsic_instr *load, const struct valk_shader_key *key)
{
   return nir_intrinsic_memory_modes(load) == nir_var_mem_ubo && valk_is_pushable(load, key) &&
          (load->src[1].ssa->parent_instr->pass_flags & VALK_ROLE_UNIFORM);
}

static bool
has_uniform_sources(const nir_alu_instr *alu)
{
   for (unsigned i = 0; i < nir_op_infos[alu->op].num_inputs; i++) {
      if (!(alu->src[i].src.ssa->parent_instr->pass_flags & VALK_ROLE_UNIFORM))
         return false;
   }
   return true;
}

static bool
is_uniform(const nir_instr *instr, const struct valk_lowering *state)
{
   if (instr->type == nir_instr_type_alu)
      return has_uniform_sources(nir_instr_as_alu(instr));
   if (instr->type != nir_instr_type_intrinsic)
      return instr->type == nir_instr_type_load_const;

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   switch (intr->intrinsic) {
   case nir_intrinsic_load_buffer_g57:
      return is_uniform_load(intr, state->key);
   case nir_intrinsic_load_sysval_g57:
      return !valk_is_set_for_each_job(nir_intrinsic_base(intr));
   case nir_intrinsic_load_descriptor_g57:
      return valk_is_driver_word(intr) && !state->no_descriptor_words;
   default:
      return valk_is_driver_word(intr);
   }
}

bool
valk_is_free(const nir_alu_instr *alu)
{
   return nir_op_is_vec_or_mov(alu->op) || alu->op == nir_op_fneg || alu->op == nir_op_fabs ||
          alu->op == nir_op_pack_64_2x32_split || alu->op == nir_op_unpack_32_2x16 ||
          (alu->op == nir_op_iadd &&
           (nir_src_is_const(alu->src[0].src) || nir_src_is_const(alu->src[1].src)));
}

uint32_t
valk_weight_of(const nir_block *block)
{
   for (const nir_cf_node *node = block->cf_node.parent; node != NULL; node = node->parent) {
      if (node->type == nir_cf_node_loop)
         return LOOP_WEIGHT;
   }
   return 1;
}

/* The pilot is given what other loads yield, and so needs none of their sources. */
static uint8_t
where_needed(nir_def *def)
{
   uint8_t roles = 0;
   nir_foreach_use_including_if(use, def) {
      const nir_instr *user = nir_src_is_if(use) ? NULL : nir_src_parent_instr(use);
      if (user == NULL || !(user->pass_flags & VALK_ROLE_UNIFORM))
         roles |= VALK_ROLE_IN_SHADER;
      else if (user->type == nir_instr_type_alu || valk_is_indexed_load(user))
         roles |= user->pass_flags & (VALK_ROLE_IN_SHADER | VALK_ROLE_IN_PILOT);
      else
         roles |= user->pass_flags & VALK_ROLE_IN_SHADER;
   }
   return roles;
}

static void
try_as_result(struct choice *choice, nir_def *def)
{
   uint8_t *roles = &def->parent_instr->pass_flags;
   const unsigned words = def->bit_size == 16 ? 1 : def->num_components;
   if ((*roles & VALK_ROLE_IN_SHADER) &&
       choice->plan->result_count + words <= choice->most_results) {
      *roles = VALK_ROLE_UNIFORM | VALK_ROLE_IN_PILOT | VALK_ROLE_RESULT;
      choice->plan->result_count += words;
   }
}

static bool
may_be_fused(nir_alu_instr *alu)
{
   if (alu->op != nir_op_fmul || alu->exact)
      return false;

   nir_foreach_use(use, &alu->def) {
      const nir_instr *user = nir_src_parent_instr(use);
      const nir_op op = user->type == nir_instr_type_alu ? nir_instr_as_alu(user)->op : nir_op_mov;
      if (op == nir_op_fadd || op == nir_op_fneg)
         return true;
   }
   return false;
}

static void
choose_for_alu(struct choice *choice, nir_alu_instr *alu)
{
   if ((alu->def.bit_size == 32 || alu->def.bit_size == 16) && !valk_is_free(alu) &&
       !(choice->keeps_fused_products && may_be_fused(alu)))
      try_as_result(choice, &alu->def);
}

static void
choose_for_indexed_load(struct choice *choice, nir_intrinsic_instr *load)
{
   try_as_result(choice, &load->def);
   if (load->instr.pass_flags & VALK_ROLE_IN_SHADER)
      choice->left_messages += valk_weight_of(load->instr.block);

   if (load->instr.pass_flags & VALK_ROLE_IN_PILOT) {
      struct valk_uniform_map *words = &choice->plan->pilot_words;
      valk_add_uniform(words, valk_buffer_field(load, G57_BUFFER_SIZE), G57_FAU_WORDS);
      valk_add_uniform(words, valk_buffer_field(load, G57_BUFFER_ADDRESS), G57_FAU_WORDS);
   }
}

static void
note_driver_words(struct choice *choice, const nir_intrinsic_instr *intr)
{
   const uint8_t roles = intr->instr.pass_flags ?: VALK_ROLE_IN_SHADER;
   for (unsigned c = 0; c < intr->def.num_components; c++) {
      if (roles & VALK_ROLE_IN_SHADER)
         valk_add_uniform(&choice->shader_words, valk_driver_word(intr, c), G57_FAU_WORDS);
      if (roles & VALK_ROLE_IN_PILOT)
         valk_add_uniform(&choice->plan->pilot_words, valk_driver_word(intr, c), G57_FAU_WORDS);
   }
}

/* Each value's users come after it, except phis, which are never uniform. */
static void
choose_roles(struct choice *choice, nir_function_impl *impl)
{
   nir_foreach_block_reverse(block, impl) {
      nir_foreach_instr_reverse(instr, block) {
         if (instr->pass_flags & VALK_ROLE_UNIFORM)
            instr->pass_flags = VALK_ROLE_UNIFORM | where_needed(nir_instr_def(instr));

         if (instr->pass_flags != 0 && instr->type == nir_instr_type_alu)
            choose_for_alu(choice, nir_instr_as_alu(instr));
         else if (instr->pass_flags != 0 && valk_is_indexed_load(instr))
            choose_for_indexed_load(choice, nir_instr_as_intrinsic(instr));
         else if (instr->type == nir_instr_type_intrinsic &&
                  valk_is_driver_word(nir_instr_as_intrinsic(instr)))
            note_driver_words(choice, nir_instr_as_intrinsic(instr));
      }
   }
}

/* Adds all that a load reads, or nothing if the map would then be longer than `room` words. */
static bool
add_vec4s(struct valk_uniform_map *vec4s, const nir_intrinsic_instr *load, int room)
{
   const uint32_t before = vec4s->count;
   for (unsigned c = 0; c < load->def.num_components; c++) {
      if (valk_find_uniform(vec4s, valk_vec4_of(load, c)) >= 0)
         continue;
      if ((int)vec4s->count + VALK_VEC4_WORDS > room) {
         vec4s->count = before;
         return false;
      }

      vec4s->words[vec4s->count++] = valk_vec4_of(load, c);
      while (vec4s->count % VALK_VEC4_WORDS != 0)
         vec4s->words[vec4s->count++] = (struct valk_uniform){.source = VALK_UNIFORM_FROM_GPU};
   }
   return true;
}

/* Returns false if the results or the pilot's inputs do not fit. */
static bool
choose_vec4s(struct choice *choice, nir_function_impl *impl)
{
   struct valk_pilot_plan *plan = choice->plan;
   const int shader_room =
      (int)(choice->fau_words - choice->shader_words.count - plan->result_count);
   const int pilot_room = G57_FAU_WORDS - 1 - (int)plan->pilot_words.count;

   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         if (instr->type != nir_instr_type_intrinsic || instr->pass_flags == 0 ||
             nir_instr_as_intrinsic(instr)->intrinsic != nir_intrinsic_load_buffer_g57 ||
             valk_is_indexed_load(instr))
            continue;

         const nir_intrinsic_instr *load = nir_instr_as_intrinsic(instr);
         if ((instr->pass_flags & VALK_ROLE_IN_PILOT) &&
             !add_vec4s(&plan->pilot_vec4s, load, pilot_room))
            return false;

         if (!(instr->pass_flags & VALK_ROLE_IN_SHADER) ||
             add_vec4s(&plan->shader_vec4s, load, shader_room))
            choice->saved_messages += valk_weight_of(block);
         else
            choice->left_messages += valk_weight_of(block);
      }
   }
   return shader_room >= 0 && pilot_room >= 0;
}

static bool
choose(struct choice *choice, nir_function_impl *impl, uint32_t most_results)
{
   struct valk_pilot_plan *plan = choice->plan;
   plan->shader_vec4s.count = plan->pilot_vec4s.count = plan->pilot_words.count = 0;
   plan->result_count = choice->shader_words.count = 0;
   choice->saved_messages = choice->left_messages = 0;

   choice->most_results = most_results;
   choose_roles(choice, impl);
   return choose_vec4s(choice, impl);
}

/* Results can crowd out vec4s, though more often they replace them. */
static bool
choose_with_pilot(struct choice *choice, nir_function_impl *impl, uint32_t least_saved)
{
   if (!choose(choice, impl, MOST_RESULTS) || choice->plan->result_count == 0 ||
       valk_time_saved(impl) < least_saved)
      return false;
   if (choice->left_messages == 0)
      return true;

   const uint32_t left_messages = choice->left_messages;
   choose(choice, impl, 0);
   return choice->left_messages >= left_messages && choose(choice, impl, MOST_RESULTS);
}

bool
valk_mark_uniform_work(nir_function_impl *impl, const struct valk_lowering *state)
{
   bool has_uniform_work = false;
   nir_foreach_block(block, impl) {
      nir_foreach_instr(instr, block) {
         instr->pass_flags = is_uniform(instr, state) ? VALK_ROLE_UNIFORM : 0;
         has_uniform_work |= instr->pass_flags != 0 && instr->type != nir_instr_type_load_const;
      }
   }
   return has_uniform_work;
}

bool
valk_plan_pilot(nir_shader *nir, const struct valk_lowering *state, struct valk_pilot_plan *plan)
{
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   if (!valk_mark_uniform_work(impl, state))
      return false;

   const bool is_dispatch = nir->info.stage == MESA_SHADER_COMPUTE;
   struct choice choice = {plan, state->fau_words,
                           .keeps_fused_products = state->stage < MESA_SHADER_FRAGMENT};
   if (choose_with_pilot(&choice, impl, least_saved_time[nir->info.stage]))
      return true;

   if (plan->result_count > 0)
      choose(&choice, impl, 0);
   return choice.saved_messages >= (is_dispatch ? LEAST_SAVED_BY_DISPATCH_MESSAGES : 1);
}
