/* SPDX-License-Identifier: MIT */
/*
 * Shares a shader's work out among its loops, and bounds each: see abi/workload.h. It runs after
 * NIR's optimisations have unrolled what they can, and while push constants and divisions can still
 * be recognised. Both sides of a branch count, since a warp may run both.
 */

#include "hw/g57/rates.h"
#include "src/lower/memory/access.h"
#include "src/lower/rays/traversal.h"
#include "src/lower/workload/terms.h"

/* Nobody knows the addresses yet, so each lane is taken to touch a line of its own. */
#define SCATTERED_CYCLES (G57_WARP_SIZE / G57_LOAD_STORE_RATE)

/* A line that is written is read first, and a trilinear sample reads from two levels. */
#define WRITE_CYCLES   (2 * SCATTERED_CYCLES)
#define TEXTURE_CYCLES (2 * SCATTERED_CYCLES)

#define VARYING_CHANNEL_CYCLES (2 * G57_WARP_SIZE / G57_VARYING_RATE)

static bool
is_tree_load(const nir_instr *instr)
{
   const nir_intrinsic_instr *intr =
      instr->type == nir_instr_type_intrinsic ? nir_instr_as_intrinsic(instr) : NULL;
   return intr != NULL && intr->intrinsic == nir_intrinsic_load_global &&
          (nir_intrinsic_access(intr) & VALK_ACCESS_TREE);
}

/* Of one warp, or 0 for what counts as arithmetic. */
static unsigned
message_cycles(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_intrinsic)
      return instr->type == nir_instr_type_tex ? TEXTURE_CYCLES : 0;

   /* Those are of single words, which will be merged. */
   if (is_tree_load(instr))
      return SCATTERED_CYCLES / (G57_MAX_ACCESS_B / sizeof(uint32_t));

   const nir_intrinsic_instr *intr = nir_instr_as_intrinsic(instr);
   if (intr->intrinsic == nir_intrinsic_load_interpolated_input)
      return VARYING_CHANNEL_CYCLES * intr->def.num_components;
   if (nir_intrinsic_has_atomic_op(intr) || nir_intrinsic_has_image_dim(intr))
      return WRITE_CYCLES;

   switch (valk_space_of(intr->intrinsic)) {
   case G57_SPACE_COUNT:
      return 0;
   case G57_SPACE_UNIFORM_BUFFER:
      return nir_src_is_const(intr->src[1]) ? 1 : SCATTERED_CYCLES;
   case G57_SPACE_SHARED:
      return DIV_ROUND_UP(valk_access_size_B(intr) * G57_WARP_SIZE, G57_CACHE_LINE_B);
   default:
      return MAX2(valk_access_size_B(intr),
                  nir_intrinsic_infos[intr->intrinsic].has_dest ? SCATTERED_CYCLES : WRITE_CYCLES);
   }
}

/* About how many instructions it becomes, so that a loop of few but long ones gets its share. */
static unsigned
arithmetic_weight(const nir_instr *instr)
{
   if (instr->type != nir_instr_type_alu)
      return instr->type != nir_instr_type_load_const;

   const nir_alu_instr *alu = nir_instr_as_alu(instr);
   const bool is_wide = alu->def.bit_size == 64 || nir_src_bit_size(alu->src[0].src) == 64;
   switch (alu->op) {
   case nir_op_idiv:
   case nir_op_imod:
   case nir_op_irem:
   case nir_op_udiv:
   case nir_op_umod:
      return is_wide ? 512 : 32;
   case nir_op_fcos:
   case nir_op_fexp2:
   case nir_op_flog2:
   case nir_op_fpow:
   case nir_op_fsin:
   case nir_op_imul_high:
   case nir_op_umul_high:
      return is_wide ? 64 : 12;
   case nir_op_fdiv:
   case nir_op_frcp:
   case nir_op_frsq:
   case nir_op_fsqrt:
   case nir_op_imul:
      return is_wide ? 24 : G57_FMA_RATE / G57_SFU_RATE;
   default:
      return is_wide ? 6 : 1;
   }
}

static void
weigh_block(nir_block *block, struct valk_region *region)
{
   nir_foreach_instr(instr, block) {
      region->message_cycles += (float)message_cycles(instr);
      region->arithmetic += (float)arithmetic_weight(instr);
   }
}

/* Loops for which there is no room share the last region, which has no bound. */
static uint8_t
add_region(const struct valk_term_builder *builder, nir_loop *loop, uint8_t parent)
{
   struct valk_workload *workload = builder->workload;
   if (workload->region_count >= VALK_MOST_REGIONS - 1) {
      workload->region_count = VALK_MOST_REGIONS;
      return VALK_MOST_REGIONS - 1;
   }

   struct valk_region *region = &workload->regions[workload->region_count];
   region->parent = parent;
   valk_bound_trips(builder, loop, region);
   return workload->region_count++;
}

static bool
reads_tree(nir_loop *loop)
{
   nir_foreach_block_in_cf_node(block, &loop->cf_node) {
      nir_foreach_instr(instr, block) {
         if (is_tree_load(instr))
            return true;
      }
   }
   return false;
}

/* A traversal is a nest of unbounded loops, but their trips add up to the nodes that a ray visits.
 */
static uint8_t
region_for(const struct valk_term_builder *builder, nir_loop *loop, uint8_t parent)
{
   struct valk_workload *workload = builder->workload;
   const uint8_t own = add_region(builder, loop, parent);
   if (parent == 0 || own == VALK_MOST_REGIONS - 1 ||
       workload->regions[parent].distance != VALK_ANY_TERM ||
       workload->regions[own].distance != VALK_ANY_TERM || !reads_tree(loop))
      return own;

   workload->regions[--workload->region_count] = (struct valk_region){0};
   return parent;
}

static void
weigh_list(const struct valk_term_builder *builder, struct exec_list *list, uint8_t region)
{
   foreach_list_typed(nir_cf_node, node, node, list) {
      if (node->type == nir_cf_node_block) {
         weigh_block(nir_cf_node_as_block(node), &builder->workload->regions[region]);
      } else if (node->type == nir_cf_node_if) {
         weigh_list(builder, &nir_cf_node_as_if(node)->then_list, region);
         weigh_list(builder, &nir_cf_node_as_if(node)->else_list, region);
      } else {
         nir_loop *loop = nir_cf_node_as_loop(node);
         weigh_list(builder, &loop->body, region_for(builder, loop, region));
      }
   }
}

bool
valk_describe_workload(nir_shader *nir, struct valk_lowering *state)
{
   struct valk_workload *workload = &state->demands.workload;
   nir_function_impl *impl = nir_shader_get_entrypoint(nir);
   nir_metadata_require(impl, nir_metadata_block_index);

   workload->term_count = workload->region_count = 1;
   weigh_list(&(struct valk_term_builder){nir, workload}, &impl->body, 0);

   float total = 1;
   for (unsigned r = 0; r < workload->region_count; r++)
      total += workload->regions[r].arithmetic;
   for (unsigned r = 0; r < workload->region_count; r++)
      workload->regions[r].arithmetic /= total;
   return false;
}
