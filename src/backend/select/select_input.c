/* SPDX-License-Identifier: MIT */
/* What a shader is given: uniforms, preloaded registers, attributes and varyings. */

#include "src/backend/select/select.h"

/* Preloads, as in Mesa's v9.xml. The local id is three halves. */
#define LOCAL_ID     55
#define WORKGROUP_ID 57
#define GLOBAL_ID    60
#define VERTEX_ID    60
#define INSTANCE_ID  61
#define BACK_FACING  58
#define PIXEL        59

/* The covered samples in the low half, and above that the sample being shaded. */
#define SAMPLES        VH_SAMPLES_REGISTER
#define SAMPLE_ID_MASK 0x1f

#define SHORT_ATTRIBUTES 16
#define SHORT_VARYINGS   256

/* What LD_VAR_SPECIAL interpolates. */
enum special_varying {
   POINT_COORD = 0,
   INVERSE_W = 2,
   DEPTH = 3
};

/* The bits above the mask hold garbage on boards (bi_load_sample_id_to in Mesa). */
struct vh_operand
vh_sample_id(struct vh_selector *sel)
{
   return vh_shift(sel, VH_RSHIFT_AND_I32, vh_preload(sel, SAMPLES), 16,
                   vh_immediate(SAMPLE_ID_MASK));
}

static struct vh_operand
preloaded_half(struct vh_selector *sel, unsigned reg, unsigned half)
{
   return vh_alu(sel, VH_U16_TO_U32, vh_half(sel, vh_preload(sel, reg + half / 2), half % 2));
}

static struct vh_instr *
with_handle(struct vh_instr *instr, struct vh_operand handle, uint32_t index_count)
{
   assert(vh_short_table(handle, index_count) >= 0);
   vh_set(instr, VH_FIELD_TABLE, vh_short_table(handle, index_count));
   return vh_with(instr, VH_FIELD_INDEX, handle.index);
}

static void
select_attribute(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const struct vh_operand handle = vh_immediate(nir_intrinsic_base(intr));
   const unsigned count = MAX2(util_last_bit(nir_def_components_read(&intr->def)), 1);
   const struct vh_operand vertex = vh_component(sel, intr->src[0], 0);
   const struct vh_operand instance = vh_component(sel, intr->src[1], 0);
   struct vh_instr *instr =
      vh_short_table(handle, SHORT_ATTRIBUTES) >= 0
         ? with_handle(vh_begin(sel, VH_LD_ATTR_IMM, vertex, instance), handle, SHORT_ATTRIBUTES)
         : vh_begin(sel, VH_LD_ATTR, vertex, instance, handle);
   vh_set(instr, VH_FIELD_VECTOR_SIZE, count - 1);

   /* An integer is left as its format has it, so that nothing is clamped for its sign. */
   if (nir_intrinsic_dest_type(intr) == nir_type_float32)
      vh_set(instr, VH_FIELD_REGISTER_FORMAT, VH_REGISTER_FORMAT_F32);
   vh_unpack_results(sel, &intr->def, vh_append(sel, instr, count));
}

/* Two halves, in 256ths of a pixel from its corner. NIR's offsets are from its centre. */
static struct vh_operand
place_at_offset(struct vh_selector *sel, nir_src offset)
{
   struct vh_operand steps[2];
   for (unsigned c = 0; c < 2; c++) {
      struct vh_operand x = vh_component(sel, offset, c);
      if (nir_src_bit_size(offset) == 16)
         x = vh_alu(sel, VH_F16_TO_F32, x);
      steps[c] =
         vh_alu(sel, VH_F32_TO_S32, vh_alu(sel, VH_FMA_F32, x, vh_float(256), vh_float(128)));
   }
   return vh_pack(sel, steps, 2, 16);
}

static struct vh_instr *
begin_interpolation(struct vh_selector *sel, enum vh_op op, const nir_intrinsic_instr *point)
{
   struct vh_operand place = vh_preload(sel, SAMPLES);
   enum vh_sample_mode mode = VH_SAMPLE_MODE_CENTER;

   switch (point->intrinsic) {
   case nir_intrinsic_load_barycentric_centroid:
      mode = VH_SAMPLE_MODE_CENTROID;
      break;
   case nir_intrinsic_load_barycentric_sample:
      mode = VH_SAMPLE_MODE_SAMPLE;
      break;
   case nir_intrinsic_load_barycentric_at_sample:
      mode = VH_SAMPLE_MODE_SAMPLE;
      place =
         vh_pack(sel, (struct vh_operand[]){vh_zero(), vh_component(sel, point->src[0], 0)}, 2, 16);
      break;
   case nir_intrinsic_load_barycentric_at_offset:
      mode = VH_SAMPLE_MODE_EXPLICIT;
      place = place_at_offset(sel, point->src[0]);
      break;
   default:
      break;
   }
   return vh_with(vh_begin(sel, op, place), VH_FIELD_SAMPLE_MODE, mode);
}

static struct vh_instr *
begin_varying_at_offset(struct vh_selector *sel, const nir_intrinsic_instr *intr, bool is_flat)
{
   struct vh_instr *instr = begin_interpolation(
      sel, intr->def.bit_size == 16 ? VH_LD_VAR_BUF_IMM_F16 : VH_LD_VAR_BUF_IMM_F32,
      is_flat ? intr : nir_src_as_intrinsic(intr->src[0]));
   vh_set(instr, VH_FIELD_SOURCE_FORMAT,
          is_flat                                             ? VH_SOURCE_FORMAT_SRC_FLAT32
          : nir_intrinsic_io_semantics(intr).medium_precision ? VH_SOURCE_FORMAT_SRC_F16
                                                              : VH_SOURCE_FORMAT_SRC_F32);
   return vh_with(instr, VH_FIELD_INDEX, nir_intrinsic_base(intr));
}

static struct vh_instr *
begin_varying_by_descriptor(struct vh_selector *sel, const nir_intrinsic_instr *intr, bool is_flat)
{
   struct vh_instr *instr =
      is_flat ? vh_begin_staged(sel, VH_LD_VAR_FLAT_IMM, NULL, 0, NULL, 0)
              : begin_interpolation(sel, VH_LD_VAR_IMM, nir_src_as_intrinsic(intr->src[0]));
   vh_set(instr, VH_FIELD_REGISTER_FORMAT,
          is_flat ? VH_REGISTER_FORMAT_U32 : vh_format_of(nir_intrinsic_dest_type(intr)));
   return with_handle(instr, vh_immediate(nir_intrinsic_base(intr)), SHORT_VARYINGS);
}

static void
select_varying(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   const bool is_flat = intr->intrinsic == nir_intrinsic_load_input;
   struct vh_instr *instr = nir_intrinsic_base(intr) >> G57_HANDLE_TABLE_SHIFT != 0
                               ? begin_varying_by_descriptor(sel, intr, is_flat)
                               : begin_varying_at_offset(sel, intr, is_flat);
   vh_set(instr, VH_FIELD_VECTOR_SIZE, intr->def.num_components - 1);
   vh_unpack_results(
      sel, &intr->def,
      vh_append(sel, instr, DIV_ROUND_UP(intr->def.num_components * intr->def.bit_size, 32)));
}

static void
select_special_varying(struct vh_selector *sel, const nir_intrinsic_instr *intr,
                       struct vh_instr *instr, enum special_varying name)
{
   vh_set(instr, VH_FIELD_INDEX, name);
   vh_set(instr, VH_FIELD_REGISTER_FORMAT, VH_REGISTER_FORMAT_F32);
   vh_set(instr, VH_FIELD_UPDATE_MODE, VH_UPDATE_MODE_CLOBBER);
   vh_set(instr, VH_FIELD_VECTOR_SIZE, intr->def.num_components - 1);
   vh_unpack_results(sel, &intr->def, vh_append(sel, instr, intr->def.num_components));
}

/* Component `c` of a value that needs no message, or VH_NOTHING. */
static struct vh_operand
preloaded_value(struct vh_selector *sel, const nir_intrinsic_instr *intr, unsigned c)
{
   switch (intr->intrinsic) {
   case nir_intrinsic_load_fau_g57:
      return vh_operand(VH_UNIFORM, nir_intrinsic_base(intr));
   case nir_intrinsic_load_register_g57:
      sel->shader->needs_all_registers |=
         !(VH_HALF_FILE & BITFIELD64_BIT(nir_intrinsic_base(intr)));
      return vh_preload(sel, nir_intrinsic_base(intr));
   case nir_intrinsic_load_local_invocation_id:
      return preloaded_half(sel, LOCAL_ID, c);
   case nir_intrinsic_load_workgroup_id:
      return vh_preload(sel, WORKGROUP_ID + c);
   case nir_intrinsic_load_global_invocation_id:
      return vh_preload(sel, GLOBAL_ID + c);
   case nir_intrinsic_load_subgroup_invocation:
      return vh_special(3, LANE_ID, 0);
   case nir_intrinsic_load_vertex_id:
      return vh_preload(sel, VERTEX_ID);
   case nir_intrinsic_load_instance_id:
      return vh_preload(sel, INSTANCE_ID);
   case nir_intrinsic_load_pixel_coord:
      return vh_half(sel, vh_preload(sel, PIXEL), c);
   case nir_intrinsic_load_sample_id:
      return vh_sample_id(sel);
   case nir_intrinsic_load_sample_mask_in:
      return preloaded_half(sel, SAMPLES, 0);
   case nir_intrinsic_load_front_face:
      return vh_finish(sel, vh_with(vh_begin(sel, VH_ICMP_OR_U32, vh_preload(sel, BACK_FACING),
                                             vh_zero(), vh_zero()),
                                    VH_FIELD_RESULT_TYPE, VH_RESULT_TYPE_M1));
   default:
      return (struct vh_operand){0};
   }
}

bool
vh_select_input(struct vh_selector *sel, const nir_intrinsic_instr *intr)
{
   switch (intr->intrinsic) {
   /* The loads that use these look at them. */
   case nir_intrinsic_load_barycentric_pixel:
   case nir_intrinsic_load_barycentric_centroid:
   case nir_intrinsic_load_barycentric_sample:
   case nir_intrinsic_load_barycentric_at_sample:
   case nir_intrinsic_load_barycentric_at_offset:
      return true;
   case nir_intrinsic_load_attribute_pan:
      select_attribute(sel, intr);
      return true;
   case nir_intrinsic_load_input:
   case nir_intrinsic_load_interpolated_input:
      select_varying(sel, intr);
      return true;
   case nir_intrinsic_load_frag_coord_zw_pan:
      select_special_varying(
         sel, intr, begin_interpolation(sel, VH_LD_VAR_SPECIAL, nir_src_as_intrinsic(intr->src[0])),
         nir_intrinsic_component(intr) == 2 ? DEPTH : INVERSE_W);
      return true;
   case nir_intrinsic_load_point_coord:
      select_special_varying(sel, intr, vh_begin(sel, VH_LD_VAR_SPECIAL, vh_zero()), POINT_COORD);
      return true;
   case nir_intrinsic_load_sample_positions_pan:
      vh_unpack_results(sel, &intr->def, vh_special(0, SAMPLE, 0));
      return true;
   default:
      break;
   }

   const struct vh_operand first = preloaded_value(sel, intr, 0);
   if (first.kind == VH_NOTHING)
      return false;

   struct vh_operand *results = vh_results(sel, &intr->def);
   for (unsigned c = 0; c < intr->def.num_components; c++)
      results[c] = c == 0 ? first : preloaded_value(sel, intr, c);
   return true;
}
