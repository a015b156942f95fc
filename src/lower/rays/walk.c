/* SPDX-License-Identifier: MIT */
/*
 * The walk through both levels of the tree, nearer child first. A branch whose children are both
 * hit leaves the farther on a stack in scratch, and an instance leaves itself there, marked as
 * visited, to lead back to the world.
 *
 * No tree is too deep for the stack. When it is full, all that it holds gives way to one entry,
 * which says to climb from here afterwards. At each parent the walk then tests the children again,
 * and goes to the farther if it came from the nearer. That visits the same leaves in the same
 * order, since which is nearer never changes.
 */

#include "src/lower/rays/state.h"

/* With one, a warp runs the code for leaves too often. With a loop of their own, lanes that have
 * come to a leaf wait too long for the rest. Either takes about a tenth more instructions.
 */
#define BRANCHES_PER_TURN 3

/* This leaves room for an instance, which does not check, and for the branch after it. */
#define FULL_HEIGHT_B ((VALK_STACK_ENTRIES - 2) * VALK_STACK_ENTRY_B)

struct walk {
   nir_builder *b;
   nir_deref_instr *state, *stack;

   /* Where a step leads, or VALK_BVH_NO_LINK for whatever was left for later. */
   nir_variable *next;
};

#define GET(member)        valk_get(w->b, w->state, member)
#define SET(member, value) valk_set(w->b, w->state, member, value)
#define HAS_FLAG(name)     nir_test_mask(w->b, GET(RAY_FLAGS), SpvRayFlags##name##KHRMask)

static void
go_to(const struct walk *w, nir_def *link)
{
   nir_store_var(w->b, w->next, link, 1);
}

static nir_def *
address_of(const struct walk *w, nir_def *link, unsigned kind)
{
   return nir_iadd_imm(w->b, nir_iadd(w->b, GET(AT_STRUCTURE), link), -(int)kind);
}

static struct valk_interval
interval_of(const struct walk *w)
{
   nir_def *t_min = GET(RAY_T_MIN);
   return (struct valk_interval){t_min, GET(RAY_T_MAX)};
}

static nir_deref_instr *
top(const struct walk *w)
{
   return valk_stack_top(w->b, w->stack, GET(STACK_HEIGHT));
}

static void
push(const struct walk *w, nir_def *link)
{
   SET(STACK_HEIGHT, nir_iadd_imm(w->b, GET(STACK_HEIGHT), VALK_STACK_ENTRY_B));
   nir_store_deref(w->b, top(w), link, 1);
}

static void
move_on(const struct walk *w)
{
   nir_builder *b = w->b;
   nir_push_if(b, nir_ieq_imm(b, nir_load_var(b, w->next), VALK_BVH_NO_LINK));
   go_to(w, nir_load_deref(b, top(w)));
   SET(STACK_HEIGHT, nir_iadd_imm(b, GET(STACK_HEIGHT), -VALK_STACK_ENTRY_B));
   nir_pop_if(b, NULL);
   SET(AT_LINK, nir_load_var(b, w->next));
}

struct children {
   nir_def *links[2];
   nir_def *hits[2]; /* the link, or none if the child is missed */
   nir_def *entries[2];
};

static struct children
test_children(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   const struct valk_ray_frame frame = valk_get_frame(b, w->state);
   nir_def *branch = address_of(w, link, VALK_BVH_BRANCH);
   nir_def *links = valk_read_member(b, branch, branch, children, 2);
   nir_def *radii = valk_read_member(b, branch, branch, radii, 3);
   nir_def *first = valk_read_member(b, branch, branch, centers[0], 3);
   nir_def *centers[] = {first, valk_read_member(b, branch, branch, centers[1], 3)};

   /* The second child's radii take the first's as their low bits, which only adds to them. */
   nir_def *radius[] = {nir_ishl_imm(b, radii, 16), radii};

   struct children children;
   for (unsigned i = 0; i < 2; i++) {
      const struct valk_box_test test =
         valk_test_slabs(b, &frame, interval_of(w), centers[i], radius[i]);
      children.links[i] = nir_channel(b, links, i);
      children.hits[i] =
         nir_bcsel(b, test.is_hit, children.links[i], nir_imm_int(b, VALK_BVH_NO_LINK));
      children.entries[i] = test.entry;
   }
   return children;
}

enum side {
   NEARER,
   FARTHER
};

static nir_def *
choose(nir_builder *b, const struct children *children, enum side side, nir_def *const pair[2])
{
   return nir_bcsel(b, nir_flt(b, children->entries[1], children->entries[0]), pair[!side],
                    pair[side]);
}

static void
visit_branch(const struct walk *w, nir_def *link)
{
   static_assert(VALK_BVH_NO_LINK == 0, "a sum is the one that is hit");
   nir_builder *b = w->b;
   const struct children children = test_children(w, link);
   go_to(w, nir_iadd(b, children.hits[0], children.hits[1]));

   nir_push_if(b, nir_ine_imm(b, nir_umin(b, children.hits[0], children.hits[1]), 0));
   push(w, choose(b, &children, FARTHER, children.hits));
   nir_def *is_full = nir_uge_imm(b, GET(STACK_HEIGHT), FULL_HEIGHT_B);
   nir_def *nearer = choose(b, &children, NEARER, children.hits);
   go_to(w, nir_bcsel(b, is_full, nir_imm_int(b, VALK_LINK_FULL), nearer));
   nir_pop_if(b, NULL);
}

static nir_def *
is_culled_by_opacity(const struct walk *w, nir_def *is_opaque)
{
   nir_def *culls_opaque = HAS_FLAG(CullOpaque);
   return nir_bcsel(w->b, is_opaque, culls_opaque, HAS_FLAG(CullNoOpaque));
}

static nir_def *
is_culled_by_facing(const struct walk *w, nir_def *is_front)
{
   nir_builder *b = w->b;
   nir_def *culls_front = HAS_FLAG(CullFrontFacingTriangles);
   nir_def *culls = nir_bcsel(b, is_front, culls_front, HAS_FLAG(CullBackFacingTriangles));
   nir_def *is_spared =
      nir_test_mask(b, GET(AT_INSTANCE), VK_GEOMETRY_INSTANCE_TRIANGLE_FACING_CULL_DISABLE_BIT_KHR);
   return nir_iand(b, culls, nir_inot(b, is_spared));
}

static nir_def *
is_opaque_here(const struct walk *w, nir_def *leaf)
{
   nir_def *instance_flags = GET(AT_INSTANCE);
   return valk_is_opaque(w->b, leaf, instance_flags, GET(RAY_FLAGS));
}

/* Leaves the loop, for the shader to decide on the candidate. */
static void
stop_at(const struct walk *w, nir_def *link)
{
   SET(AT_LINK, nir_ior_imm(w->b, link, VALK_LINK_VISITED));
   nir_jump(w->b, nir_jump_break);
}

static void
take_triangle(const struct walk *w, nir_def *link, nir_def *is_opaque)
{
   nir_builder *b = w->b;
   nir_push_if(b, nir_inot(b, is_opaque));
   stop_at(w, link);
   nir_pop_if(b, NULL);

   valk_traversal_commit_triangle(b, w->state);
   nir_break_if(b, HAS_FLAG(TerminateOnFirstHit));
}

static void
visit_triangle(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   const struct valk_ray_frame frame = valk_get_frame(b, w->state);
   nir_def *leaf = address_of(w, link, VALK_BVH_TRIANGLE), *vertices[3];
   for (unsigned i = 0; i < 3; i++)
      vertices[i] = valk_read_vertex(b, leaf, i);

   const struct valk_projection seen = valk_project_triangle(b, &frame, vertices);
   valk_push_rare_if(b, seen.is_touched);
   const struct valk_triangle_test test = valk_test_triangle(b, &frame, interval_of(w), &seen);
   nir_def *is_front = nir_ixor(
      b, test.is_front,
      nir_test_mask(b, GET(AT_INSTANCE), VK_GEOMETRY_INSTANCE_TRIANGLE_FLIP_FACING_BIT_KHR));
   nir_def *is_opaque = is_opaque_here(w, leaf);
   nir_def *is_culled = is_culled_by_facing(w, is_front);
   is_culled = nir_ior(b, is_culled, is_culled_by_opacity(w, is_opaque));

   nir_push_if(b, nir_iand(b, test.is_hit, nir_inot(b, is_culled)));
   nir_def *hit = nir_iadd_imm(b, leaf, VALK_HIT_TRIANGLE);
   SET(CANDIDATE_LEAF, nir_bcsel(b, is_front, nir_iadd_imm(b, hit, VALK_LEAF_FRONT), hit));
   SET(CANDIDATE_T, test.t);
   SET(CANDIDATE_BARYCENTRICS, test.barycentrics);
   take_triangle(w, link, is_opaque);
   nir_pop_if(b, NULL);
   nir_pop_if(b, NULL);
}

/* The slabs in its parent are too rough for a shader that takes each candidate for a hit. */
static void
visit_aabb(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   const struct valk_ray_frame frame = valk_get_frame(b, w->state);
   nir_def *leaf = address_of(w, link, VALK_BVH_AABB);
   nir_def *is_culled = is_culled_by_opacity(w, is_opaque_here(w, leaf));
   nir_def *low = valk_read_member(b, leaf, aabb, low, 3);
   nir_def *high = valk_read_member(b, leaf, aabb, high, 3);
   nir_def *is_hit = valk_test_bounds(b, &frame, interval_of(w), low, high).is_hit;

   nir_push_if(b, nir_iand(b, is_hit, nir_inot(b, is_culled)));
   SET(CANDIDATE_LEAF, nir_iadd_imm(b, leaf, VALK_HIT_AABB));
   SET(CANDIDATE_T, GET(RAY_T_MAX));
   stop_at(w, link);
   nir_pop_if(b, NULL);
}

static void
visit_instance(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   nir_def *instance = address_of(w, link, VALK_BVH_INSTANCE);
   nir_def *is_active = nir_ine_imm(b, valk_read_member(b, instance, instance, structure, 1), 0);
   nir_def *mask =
      nir_ushr_imm(b, valk_read_member(b, instance, instance, custom_index_and_mask, 1),
                   VALK_INSTANCE_FIELD_BITS);

   nir_push_if(b, nir_iand(b, is_active, nir_ine_imm(b, nir_iand(b, mask, GET(RAY_CULL_MASK)), 0)));
   push(w, nir_ior_imm(b, link, VALK_LINK_VISITED));
   valk_enter_instance(b, w->state, instance);
   go_to(w, nir_imm_int(b, VALK_BVH_ROOT));
   nir_pop_if(b, NULL);
}

/* Empties the stack, but for the way on when all below the link is done. */
static void
climb_later(const struct walk *w, nir_def *link)
{
   SET(STACK_HEIGHT, nir_imm_int(w->b, -VALK_STACK_ENTRY_B));
   push(w, nir_ior_imm(w->b, link, VALK_LINK_CLIMBING));
}

static nir_def *
parent_of(const struct walk *w, nir_def *link)
{
   nir_def *node = address_of(w, nir_iand_imm(w->b, link, ~VALK_LOW_BITS), 0);
   return valk_read_member(w->b, node, branch, parent, 1);
}

/* The branch that filled the stack is visited again. */
static void
make_room(const struct walk *w)
{
   nir_def *branch = parent_of(w, nir_load_deref(w->b, top(w)));
   climb_later(w, branch);
   go_to(w, branch);
}

/* To the instance that led to this structure, or to the end. */
static void
climb_from_root(const struct walk *w)
{
   nir_builder *b = w->b;
   nir_def *world = GET(RAY_STRUCTURE);
   nir_def *offset = nir_isub(b, nir_iand_imm(b, GET(AT_INSTANCE), ~VALK_LOW_BITS), world);
   nir_def *instance = nir_ior_imm(b, offset, VALK_BVH_INSTANCE);
   climb_later(w, instance);

   nir_def *is_done = nir_ieq(b, GET(AT_STRUCTURE), world);
   nir_def *leaving = nir_ior_imm(b, instance, VALK_LINK_VISITED);
   go_to(w, nir_bcsel(b, is_done, nir_imm_int(b, VALK_LINK_END), leaving));
}

static void
climb(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   nir_def *parent = parent_of(w, link);
   nir_push_if(b, nir_ieq_imm(b, parent, VALK_BVH_NO_LINK));
   climb_from_root(w);
   nir_push_else(b, NULL);

   climb_later(w, parent);
   const struct children children = test_children(w, parent);
   nir_def *child = nir_iand_imm(b, link, ~VALK_LINK_CLIMBING);
   nir_def *was_nearer = nir_ieq(b, child, choose(b, &children, NEARER, children.links));
   nir_def *farther = choose(b, &children, FARTHER, children.hits);
   go_to(w, nir_bcsel(b, was_nearer, farther, nir_imm_int(b, VALK_BVH_NO_LINK)));
   nir_pop_if(b, NULL);
}

/* Starts the branch for links with these low bits, unless the ray skips them. */
static void
begin_case(const struct walk *w, nir_def *link, unsigned low_bits, SpvRayFlagsMask skipping)
{
   nir_builder *b = w->b;
   nir_def *is_wanted = nir_inot(b, nir_test_mask(b, GET(RAY_FLAGS), skipping));
   nir_def *is_kind = nir_ieq_imm(b, nir_iand_imm(b, link, VALK_LOW_BITS), low_bits);
   valk_push_rare_if(b, nir_iand(b, is_kind, is_wanted));
}

static void
visit_other(const struct walk *w, nir_def *link)
{
   nir_builder *b = w->b;
   nir_break_if(b, nir_ieq_imm(b, link, VALK_LINK_END));

   begin_case(w, link, VALK_BVH_AABB, SpvRayFlagsSkipAABBsKHRMask);
   visit_aabb(w, link);
   nir_pop_if(b, NULL);

   begin_case(w, link, VALK_BVH_INSTANCE, 0);
   visit_instance(w, link);
   nir_pop_if(b, NULL);

   begin_case(w, link, VALK_BVH_INSTANCE | VALK_LINK_VISITED, 0);
   valk_enter_world(b, w->state);
   nir_pop_if(b, NULL);

   nir_push_if(b, nir_test_mask(b, link, VALK_LINK_CLIMBING));
   nir_push_if(b, nir_ieq_imm(b, link, VALK_LINK_FULL));
   make_room(w);
   nir_push_else(b, NULL);
   climb(w, link);
   nir_pop_if(b, NULL);
   nir_pop_if(b, NULL);
}

static void
visit_branches(const struct walk *w)
{
   for (unsigned i = 0; i < BRANCHES_PER_TURN; i++) {
      begin_case(w, GET(AT_LINK), VALK_BVH_BRANCH, 0);
      visit_branch(w, GET(AT_LINK));
      move_on(w);
   }
   for (unsigned i = 0; i < BRANCHES_PER_TURN; i++)
      nir_pop_if(w->b, NULL);
}

/* A lane that one case leads to a later one takes both in this turn. */
static void
visit_leaves(const struct walk *w)
{
   nir_builder *b = w->b;
   nir_def *none = nir_imm_int(b, VALK_BVH_NO_LINK);

   begin_case(w, GET(AT_LINK), VALK_BVH_TRIANGLE, 0);
   go_to(w, none);
   nir_push_if(b, nir_inot(b, HAS_FLAG(SkipTriangles)));
   visit_triangle(w, GET(AT_LINK));
   nir_pop_if(b, NULL);
   move_on(w);
   nir_pop_if(b, NULL);

   nir_push_if(b, nir_test_mask(b, GET(AT_LINK), VALK_LOW_BITS & ~VALK_BVH_TRIANGLE));
   go_to(w, none);
   visit_other(w, GET(AT_LINK));
   move_on(w);
   nir_pop_if(b, NULL);
}

static void
copy_members(nir_builder *b, nir_deref_instr *to, nir_deref_instr *from,
             enum valk_traversal_member first)
{
   for (enum valk_traversal_member member = first; member < STACK; member++)
      valk_set(b, to, member, valk_get(b, from, member));
}

nir_def *
valk_traversal_proceed(nir_builder *b, nir_deref_instr *state)
{
   const bool was_exact = b->exact;
   b->exact = true;

   /* The loop works on a copy, which is in registers even if the state is in an array. */
   struct walk walk = {b}, *w = &walk;
   w->state = nir_build_deref_var(b, nir_local_variable_create(b->impl, state->type, "walk"));
   w->stack = nir_build_deref_struct(b, state, STACK);
   w->next = nir_local_variable_create(b->impl, glsl_uint_type(), "next");
   copy_members(b, w->state, state, RAY_STRUCTURE);

   nir_push_loop(b);
   visit_branches(w);
   visit_leaves(w);
   nir_pop_loop(b, NULL);

   copy_members(b, state, w->state, RAY_T_MAX);
   b->exact = was_exact;
   return nir_ine_imm(b, GET(AT_LINK), VALK_LINK_END);
}
