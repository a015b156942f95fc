/* SPDX-License-Identifier: MIT */

#include "flow.h"

/* Each early exit would nest what follows it one if deeper, and NIR's passes recurse on depth. So
 * once code lies this much deeper than the source explains, it moves out by half and is guarded.
 */
#define MAX_EXTRA_DEPTH 64

struct tr_path {
   struct tr_path *next;
   struct tr_arm *arm; /* to whose end it falls */
   nir_block *block;   /* the last that it runs; no other path does */
};

static struct tr_arm *
create_arm(struct tr_flow *flow, struct exec_list *list)
{
   struct tr_arm *arm = linear_alloc(flow->arena, struct tr_arm);
   *arm = (struct tr_arm){
      .parent = flow->arm,
      .loop = flow->loop,
      .list = list,
      .depth = flow->arm ? flow->arm->depth + 1 : 0,
   };
   return arm;
}

void
tr_flow_init(struct tr_flow *flow, nir_builder *b, linear_ctx *arena)
{
   *flow = (struct tr_flow){.b = b, .arena = arena};

   struct tr_arm *root = create_arm(flow, &b->impl->body);
   root->loop = root;
   root->is_open = true;
   flow->root = flow->arm = flow->loop = root;
}

static struct tr_arm *
common_ancestor(struct tr_arm *a, struct tr_arm *b)
{
   while (a != b) {
      if (a->depth > b->depth)
         a = a->parent;
      else
         b = b->parent;
   }
   return a;
}

void
tr_flow_move(struct tr_flow *flow, struct tr_arm *arm)
{
   const struct tr_arm *common = common_ancestor(flow->arm, arm);
   for (struct tr_arm *left = flow->arm; left != common; left = left->parent)
      left->is_open = false;
   for (struct tr_arm *entered = arm; entered != common; entered = entered->parent)
      entered->is_open = true;

   flow->arm = arm;
   flow->b->cursor = nir_after_cf_list(arm->list);
}

nir_if *
tr_flow_fork(struct tr_flow *flow, nir_def *condition, struct tr_arm *sides[2])
{
   nir_if *nif = nir_push_if(flow->b, condition);
   sides[0] = create_arm(flow, &nif->then_list);
   sides[1] = create_arm(flow, &nif->else_list);
   return nif;
}

static void
add_path(struct tr_flow *flow, struct tr_label *label, struct tr_arm *arm)
{
   struct tr_path *path = linear_alloc(flow->arena, struct tr_path);
   *path = (struct tr_path){label->paths, arm, nir_cursor_current_block(flow->b->cursor)};
   label->paths = path;
   label->path_count++;

   for (; arm; arm = arm->parent)
      arm->waiting++;
}

/* The paths end in `place`. They still pass through the arms within it, to which code for another
 * label may yet be added, so those go on counting them.
 */
static void
remove_paths(struct tr_label *label, struct tr_arm *place)
{
   for (struct tr_arm *arm = place; arm; arm = arm->parent)
      arm->waiting -= label->path_count;
   *label = (struct tr_label){0};
}

void
tr_flow_jump(struct tr_flow *flow, struct tr_label *label)
{
   add_path(flow, label, flow->arm);
}

void
tr_flow_break(struct tr_flow *flow, struct tr_label *label)
{
   add_path(flow, label, flow->loop->parent);
   nir_jump(flow->b, nir_jump_break);
}

/* Whether the path that reaches the cursor is one of the label's. */
static nir_def *
is_for_label(struct tr_flow *flow, const struct tr_label *label)
{
   nir_variable *flag = nir_local_variable_create(flow->b->impl, glsl_bool_type(), "taken");

   nir_builder b = nir_builder_at(nir_before_cf_list(flow->loop->list));
   nir_store_var(&b, flag, nir_imm_false(&b), 1);

   for (const struct tr_path *path = label->paths; path; path = path->next) {
      b.cursor = nir_after_block_before_jump(path->block);
      nir_store_var(&b, flag, nir_imm_true(&b), 1);
   }

   flow->b->cursor = nir_after_cf_list(flow->arm->list);
   return nir_load_var(flow->b, flag);
}

static struct tr_arm *
meeting_place(const struct tr_flow *flow, const struct tr_label *label, uint32_t nesting)
{
   struct tr_arm *arm = label->paths->arm;
   for (const struct tr_path *path = label->paths->next; path; path = path->next)
      arm = common_ancestor(arm, path->arm);

   while (arm->loop != flow->loop)
      arm = arm->loop->parent;

   /* A construct explains two levels: its own, and a guard's. */
   if (arm->depth > 2 * nesting + MAX_EXTRA_DEPTH) {
      while (arm != flow->loop && arm->depth > 2 * nesting + MAX_EXTRA_DEPTH / 2)
         arm = arm->parent;
   }

   /* Code follows an if whose other side never falls through: loop analysis looks for that. */
   while (arm != flow->loop && arm->parent->waiting == label->path_count)
      arm = arm->parent;

   return arm;
}

bool
tr_flow_enter(struct tr_flow *flow, struct tr_label *label, uint32_t nesting)
{
   if (!label->paths)
      return false;

   struct tr_arm *place = meeting_place(flow, label, nesting);
   tr_flow_move(flow, place);

   if (place->waiting > label->path_count) {
      struct tr_arm *sides[2];
      tr_flow_fork(flow, is_for_label(flow, label), sides);
      tr_flow_move(flow, sides[0]);
   }

   remove_paths(label, place);
   return true;
}

nir_loop *
tr_flow_begin_loop(struct tr_flow *flow)
{
   nir_loop *loop = nir_push_loop(flow->b);
   struct tr_arm *body = create_arm(flow, &loop->body);
   flow->loop = body->loop = body;
   tr_flow_move(flow, body);
   return loop;
}

void
tr_flow_end_loop(struct tr_flow *flow, struct tr_label *repeat)
{
   struct tr_arm *body = flow->loop;
   nir_builder *b = flow->b;
   tr_flow_move(flow, body);

   if (!repeat->paths) {
      if (!nir_block_ends_in_jump(nir_cursor_current_block(b->cursor)))
         nir_jump(b, nir_jump_break);
   } else if (body->waiting > repeat->path_count) {
      nir_break_if(b, nir_inot(b, is_for_label(flow, repeat)));
   }

   remove_paths(repeat, body);
   flow->loop = body->parent->loop;
}
