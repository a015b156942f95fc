/* SPDX-License-Identifier: MIT */
/* lower_attributes.c and lower_vertex_outputs.c. */

#include "src/lower/stages/io.h"
#include "tests/lower/fixture.h"

static nir_def *
load_attribute(struct shader *s, unsigned location, nir_alu_type type)
{
   return nir_load_input(s->b, 4, 32, nir_imm_int(s->b, 0), .dest_type = type,
                         .io_semantics = {.location = VERT_ATTRIB_GENERIC0 + location, 1});
}

/* base_instance, and the instance counted with skipped_instances. */
#define FIRST    "sysval_g57[112]"
#define INSTANCE "iadd(instance_id, sysval_g57[128])"

static const struct {
   const char *name;
   struct valk_attribute_key key;
   const char *expected;
} rates[] = {
   {"each_vertex", {4}, "vertex_id"},
   {"each_instance", {4, true, 1}, "iadd(" FIRST ", " INSTANCE ")"},
   {"every_fourth_instance", {4, true, 4}, "iadd(" FIRST ", ushr(" INSTANCE ", 2))"},
   {"all_instances", {4, true, 0}, FIRST},
};

TEST_EACH(attributes_find_the_element_for, rates)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->key.vertex.attributes[3] = row->key;
   nir_use(s->b, load_attribute(s, 3, nir_type_float32));
   run_pass(s, valk_lower_attributes);

   const nir_intrinsic_instr *load = only_intrinsic(s, nir_intrinsic_load_attribute_pan);
   CHECK_EQ(nir_intrinsic_base(load), g57_handle(VALK_ATTRIBUTE_TABLE, 3));
   CHECK(load->src[0].ssa == load->src[1].ssa);
   CHECK_STR(describe_def(s->nir, load->src[0].ssa), row->expected);
}

TEST(attributes_load_only_what_is_used_and_the_format_has)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->key.vertex.attributes[0].components = 3;
   nir_use(s->b, nir_channel(s->b, load_attribute(s, 0, nir_type_float32), 1));
   nir_use(s->b, nir_channel(s->b, load_attribute(s, 0, nir_type_int32), 3));
   nir_use(s->b, load_attribute(s, 1, nir_type_float32));
   run_pass(s, valk_lower_attributes);
   valk_tidy(s->nir);
   CHECK_CONTAINS(describe_shader(s->nir), "(vertex_id, vertex_id, 0).y)\n"
                                           "use(1)\n"
                                           "use(0:0:0:0x3f800000)\n");
   CHECK_EQ(only_intrinsic(s, nir_intrinsic_load_attribute_pan)->num_components, 2);
}

TEST(attributes_refuse_a_location_past_the_limit)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   nir_use(s->b, load_attribute(s, VALK_MAX_ATTRIBUTES, nir_type_float32));
   CHECK_REFUSED(s, valk_lower_attributes, VALK_ERROR_LIMIT, "32 attributes");
}

static void
store_floats(struct shader *s, unsigned location, float x, float y, float z, float w)
{
   valk_store_output(s->b, location, nir_imm_vec4(s->b, x, y, z, w), nir_type_float32);
}

#define HIDDEN "store_output@POS(0xc5800000:0xc5800000:0:0x3f800000, 0)\n"

TEST(vertex_outputs_apply_the_viewport_and_drop_an_unwanted_point_size)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   store_floats(s, VARYING_SLOT_POS, 4, 8, 16, 2);
   valk_store_output(s->b, VARYING_SLOT_PSIZ, s->lane, nir_type_float32);
   CHECK_AFTER(
      s, valk_lower_vertex_outputs,
      "store_output@POS(vec4(ffma(0x40000000, sysval_g57[68], sysval_g57[80]), ffma(0x40800000, sysval_g57[72], sysval_g57[84]), ffma(0x41000000, sysval_g57[76], sysval_g57[88]), 0x3f000000), 0)\n");
}

TEST(vertex_outputs_stand_in_for_a_missing_position_and_point_size)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->key.vertex.draws_points = true;
   CHECK_AFTER(s, valk_lower_vertex_outputs,
               HIDDEN
               "store_output@PSIZ(f2f16(ffma(0xbf800000, sysval_g57[496], 0x3f800000)), 0)\n");
}

TEST(vertex_outputs_hide_a_vertex_of_another_layer)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   store_floats(s, VARYING_SLOT_POS, 0, 0, 0, 1);
   valk_store_output(s->b, VARYING_SLOT_LAYER, s->lane, nir_type_int32);
   run_pass(s, valk_lower_vertex_outputs);

   CHECK(s->state.chooses_layer);
   CHECK_CONTAINS(describe_def(s->nir, only_intrinsic(s, nir_intrinsic_store_output)->src[0].ssa),
                  "]), sysval_g57[120])");
}

TEST(vertex_outputs_store_what_the_fragment_shader_reads)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->state.is_linked = true;
   s->state.varyings.components[VARYING_SLOT_VAR1] = 0x6;
   s->state.varyings.components[VARYING_SLOT_VAR2] = 0xf;
   s->state.varyings.components[VARYING_SLOT_VAR9] = 0x1;
   valk_place_varyings(&s->state);

   for (int i = 0; i < 3; i++) {
      nir_def *value = nir_iadd_imm(s->b, nir_imm_ivec4(s->b, 1, 2, 3, 4), 10 * i);
      valk_store_output(s->b, VARYING_SLOT_VAR0 + i, value, nir_type_uint32);
   }
   store_floats(s, VARYING_SLOT_POS, 0, 0, 0, 1);
   run_pass(s, valk_lower_vertex_outputs);
   valk_tidy(s->nir);
   CHECK_CONTAINS(describe_shader(s->nir), "store_output@VAR0(21:22:23:24, 0)\n"
                                           "store_output@VAR0[16](12:13:0, 0)\n");
   CHECK_EQ(count_intrinsics(s, nir_intrinsic_store_output), 3);
}

TEST(vertex_outputs_of_a_linked_shader_need_a_position)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->state.is_linked = true;
   s->state.varyings.components[VARYING_SLOT_VAR0] = 0xf;
   valk_place_varyings(&s->state);
   store_floats(s, VARYING_SLOT_VAR0, 1, 2, 3, 4);
   CHECK_AFTER(s, valk_lower_vertex_outputs, "");
}

TEST(vertex_outputs_multiply_by_w_what_has_no_perspective)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   s->state.is_linked = true;
   s->state.varyings.components[VARYING_SLOT_VAR0] = 0x3;
   s->state.varyings.without_perspective[VARYING_SLOT_VAR0] = 0x2;
   valk_place_varyings(&s->state);

   store_floats(s, VARYING_SLOT_POS, 0, 0, 0, 2);
   store_floats(s, VARYING_SLOT_VAR0, 1, 1, 1, 1);
   run_pass(s, valk_lower_vertex_outputs);
   valk_tidy(s->nir);
   CHECK_CONTAINS(describe_shader(s->nir), "store_output@VAR0(0x3f800000:0x40000000, 0)\n");
}

TEST(vertex_outputs_keep_every_varying_of_a_shader_that_is_alone)
{
   struct shader *s = begin_stage(MESA_SHADER_VERTEX);
   for (unsigned i = 0; i < VALK_MAX_VARYINGS; i++)
      store_floats(s, VARYING_SLOT_VAR0 + i, 1, 2, 3, 4);
   valk_store_output(s->b, VARYING_SLOT_CLIP_DIST0, s->lane, nir_type_float32);
   run_pass(s, valk_lower_vertex_outputs);
   CHECK_EQ(s->state.varyings.size_B, (VALK_MAX_VARYINGS + 1) * VALK_VARYING_VECTOR_B);
}
