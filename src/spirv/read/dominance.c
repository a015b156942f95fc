/* SPDX-License-Identifier: MIT */
/* The dominator tree. Structured code needs one pass, since a back edge changes no dominator. */

#include "src/spirv/read/reader.h"

/* `leap` is an ancestor at a skew-binary distance, which makes any climb logarithmic. */
struct node {
   struct vspv_block *leap;
   uint32_t depth;
   uint32_t next_index;
};

static struct vspv_block *
common_dominator(const struct node *nodes, struct vspv_block *a, struct vspv_block *b)
{
   while (a != b) {
      if (nodes[a->index].depth < nodes[b->index].depth) {
         struct vspv_block *higher = a;
         a = b;
         b = higher;
      }

      const struct node *deeper = &nodes[a->index], *other = &nodes[b->index];
      if (deeper->depth > other->depth) {
         a = nodes[deeper->leap->index].depth >= other->depth ? deeper->leap : a->dominator;
      } else {
         const bool can_leap = deeper->leap != other->leap;
         a = can_leap ? deeper->leap : a->dominator;
         b = can_leap ? other->leap : b->dominator;
      }
   }
   return a;
}

static void
hang(struct node *nodes, struct vspv_block *block)
{
   const struct node *parent = &nodes[block->dominator->index],
                     *above = &nodes[parent->leap->index];
   const bool are_alike =
      parent->depth - above->depth == above->depth - nodes[above->leap->index].depth;
   nodes[block->index] =
      (struct node){are_alike ? above->leap : block->dominator, parent->depth + 1};
}

static void
number_tree(struct node *nodes, struct vspv_block **order, uint32_t count)
{
   for (uint32_t i = count; i-- > 0;) {
      order[i]->tree_size++;
      if (order[i]->dominator)
         order[i]->dominator->tree_size += order[i]->tree_size;
   }

   for (uint32_t i = 0; i < count; i++) {
      struct vspv_block *block = order[i];
      if (block->dominator) {
         block->tree_index = nodes[block->dominator->index].next_index;
         nodes[block->dominator->index].next_index += block->tree_size;
      }
      nodes[block->index].next_index = block->tree_index + 1;
   }
}

void
vspv_find_dominators(struct vspv_reader *r, struct vspv_block **order, uint32_t count)
{
   struct node *nodes = rzalloc_array(r->scratch, struct node, r->function->block_count);
   nodes[0].leap = order[0];
   order[0]->reachable = true;

   for (uint32_t i = 0; i < count; i++) {
      struct vspv_block *block = order[i];
      if (block->dominator)
         hang(nodes, block);

      for (uint32_t e = 0; block->reachable && e < block->edge_count; e++) {
         struct vspv_block *target = block->edges[e].target;
         if (block->edges[e].kind != VSPV_EDGE_BACK) {
            target->dominator =
               target->dominator ? common_dominator(nodes, target->dominator, block) : block;
            target->reachable = true;
         }
      }
   }

   number_tree(nodes, order, count);
   ralloc_free(nodes);
}
