/* SPDX-License-Identifier: MIT */
/*
 * A chain may hold 65,535 jobs, so most answers must come without a search. The jobs are strung
 * into strands, in which each depends on the one before, as a frame's draws do. Each job also
 * remembers one job that follows it, and so precedes the rest of that one's strand.
 */

#include "hw/model/job/order.h"

#include "hw/model/host.h"

struct node {
   uint32_t dependencies[2];
   uint32_t floor;

   /* The position of the strand's first job, and how many jobs it has up to this one. */
   uint32_t strand;
   uint32_t length;
   bool ends_strand;

   uint32_t follower;
   uint32_t last_search;
};

static struct node *
node_at(const struct model_job_order *order, uint32_t position)
{
   return util_dynarray_element(&order->nodes, struct node, position);
}

void
model_order_add(struct model_job_order *order, const uint32_t dependencies[2], bool has_barrier)
{
   const uint32_t position = util_dynarray_num_elements(&order->nodes, struct node);
   struct node *node = model_must_have(util_dynarray_grow(&order->nodes, struct node, 1));
   *node = (struct node){
      .dependencies = {dependencies[0], dependencies[1]},
      .floor = has_barrier ? position : 0,
      .strand = position,
      .length = 1,
      .ends_strand = true,
      .follower = MODEL_NO_JOB,
   };

   struct node *longest = NULL;
   for (unsigned d = 0; d < 2; d++) {
      if (dependencies[d] == MODEL_NO_JOB)
         continue;

      struct node *before = node_at(order, dependencies[d]);
      node->floor = MAX2(node->floor, before->floor + (before->floor == dependencies[d]));
      before->follower = MIN2(before->follower, position);
      if (before->ends_strand && (!longest || before->length > longest->length))
         longest = before;
   }

   if (longest) {
      longest->ends_strand = false;
      node->strand = longest->strand;
      node->length = longest->length + 1;
   }
}

uint32_t
model_order_floor(const struct model_job_order *order, uint32_t position)
{
   return node_at(order, position)->floor;
}

static bool
share_strand(const struct model_job_order *order, uint32_t earlier, uint32_t later)
{
   return earlier <= later && node_at(order, earlier)->strand == node_at(order, later)->strand;
}

bool
model_order_plainly_precedes(const struct model_job_order *order, uint32_t earlier, uint32_t later)
{
   const struct node *node = node_at(order, later);
   return earlier < node->floor || earlier == node->dependencies[0] ||
          earlier == node->dependencies[1] || share_strand(order, earlier, later) ||
          share_strand(order, node_at(order, earlier)->follower, later);
}

bool
model_order_precedes(struct model_job_order *order, uint32_t earlier, uint32_t later)
{
   if (model_order_plainly_precedes(order, earlier, later))
      return true;

   const uint32_t search = ++order->searches;
   util_dynarray_clear(&order->pending);
   util_dynarray_append(&order->pending, uint32_t, later);

   while (order->pending.size) {
      const struct node *node = node_at(order, util_dynarray_pop(&order->pending, uint32_t));
      for (unsigned d = 0; d < 2; d++) {
         const uint32_t next = node->dependencies[d];
         if (next == MODEL_NO_JOB || next < earlier || node_at(order, next)->last_search == search)
            continue;

         if (model_order_plainly_precedes(order, earlier, next)) {
            node_at(order, earlier)->follower = later;
            return true;
         }
         node_at(order, next)->last_search = search;
         util_dynarray_append(&order->pending, uint32_t, next);
      }
   }
   return false;
}

void
model_order_finish(struct model_job_order *order)
{
   util_dynarray_fini(&order->nodes);
   util_dynarray_fini(&order->pending);
}
