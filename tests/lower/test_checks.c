/* SPDX-License-Identifier: MIT */
/* check_interface.c and check_lowered.c. */

#include "tests/lower/fixture.h"

static void
use_buffer(struct shader *s, unsigned set, unsigned binding)
{
   nir_use(s->b,
           nir_vulkan_resource_index(s->b, 2, 32, s->lane, .desc_set = set, .binding = binding));
}

TEST(interface_accepts_every_kind_of_buffer)
{
   struct shader *s = begin_shader();
   use_buffer(s, 0, INLINE_BLOCK);
   use_buffer(s, 1, FOUR_BUFFERS);
   use_buffer(s, 1, DYNAMIC_BUFFERS);
   CHECK_UNCHANGED(s, valk_check_interface);
}

static const struct {
   const char *name;
   unsigned set, binding;
   const char *cause;
} wrong_buffers[] = {
   {"missing_binding", 1, INLINE_BLOCK, "set 1, binding 3, which the layout lacks"},
   {"missing_set", 2, ONE_BUFFER, "set 2, binding 0, which the layout lacks"},
   {"set_past_the_limit", UINT32_MAX, ONE_BUFFER, "which the layout lacks"},
   {"other_kind", 0, FOUR_IMAGES, "binding 4 as a buffer"},
};

TEST_EACH(interface_refuses, wrong_buffers)
{
   struct shader *s = begin_shader();
   use_buffer(s, row->set, row->binding);
   CHECK_REFUSED(s, valk_check_interface, VALK_ERROR_OPTIONS, row->cause);
}

TEST(interface_refuses_a_sampler_for_an_image)
{
   struct shader *s = begin_shader();
   const glsl_type *type = glsl_texture_type(GLSL_SAMPLER_DIM_1D, false, GLSL_TYPE_FLOAT);
   nir_txs_deref(s->b, declare_resource(s, ONE_SAMPLER, type, s->group), NULL);
   CHECK_REFUSED(s, valk_check_interface, VALK_ERROR_OPTIONS, "binding 5 as an image");
}

TEST(workgroup_leaves_one_that_fits)
{
   struct shader *s = begin_shader();
   s->nir->info.workgroup_size[1] = 8;
   CHECK_UNCHANGED(s, valk_fold_workgroup);
}

TEST(interface_refuses_a_workgroup_that_is_too_large_for_two_turns)
{
   struct shader *s = begin_shader();
   s->nir->info.workgroup_size[1] = 17;
   CHECK_REFUSED(s, valk_check_interface, VALK_ERROR_LIMIT, "64x17x1");
}

TEST(lowered_accepts_the_intrinsics_of_the_g57)
{
   struct shader *s = begin_shader();
   nir_store_shared_g57(s->b, nir_load_buffer_g57(s->b, 4, 32, s->group, s->lane),
                        nir_load_fau_g57(s->b));
   CHECK_UNCHANGED(s, valk_check_lowered);
}

TEST(lowered_refuses_a_deref)
{
   struct shader *s = begin_shader();
   declare_variable(s, nir_var_mem_shared, glsl_uint_type());
   CHECK_REFUSED(s, valk_check_lowered, VALK_ERROR_UNSUPPORTED, "a deref");
}

TEST(lowered_refuses_an_intrinsic_of_vulkan)
{
   struct shader *s = begin_shader();
   use_buffer(s, 0, ONE_BUFFER);
   CHECK_REFUSED(s, valk_check_lowered, VALK_ERROR_UNSUPPORTED, "vulkan_resource_index");
}

TEST(lowered_refuses_an_access_that_is_too_wide)
{
   struct shader *s = begin_shader();
   nir_load_shared_g57(s->b, 4, 64, s->lane);
   CHECK_REFUSED(s, valk_check_lowered, VALK_ERROR_UNSUPPORTED, "load_shared_g57");
}
