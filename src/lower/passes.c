/* SPDX-License-Identifier: MIT */

#include <stdarg.h>

#include "src/lower/lower.h"

const struct valk_pass valk_passes[] = {
   {"ray-stages", "joins the stages of a ray pipeline in a compute shader", valk_join_ray_stages},
   {"interface", "checks the shader against its layout and the GPU's limits", valk_check_interface},
   {"matrices", "gives each lane a block of each cooperative matrix", valk_lower_matrices},
   {"float-atomics", "builds atomics on floats from swaps", valk_lower_float_atomics},
   {"coherence", "keeps optimisations away from coherent accesses", valk_lower_coherence},
   {"ray-queries", "builds the walk through an acceleration structure", valk_lower_ray_queries},
   {"records", "makes a compute shader of a stage that the hardware lacks", valk_lower_records},
   {"variables", "puts private variables in registers, constant data or scratch",
    valk_lower_variables},
   {"ray-stack", "puts a ray pipeline's stack after its other arrays", valk_place_ray_stack},
   {"io", "gives each input and output a location and a component", valk_lower_io},
   {"attachments", "fetches input attachments as textures", valk_lower_input_attachments},
   {"fragment-values", "finds a fragment's position and sample", valk_lower_fragment_values},
   {"fragment-outputs", "orders the tests and the writes to targets", valk_lower_fragment_outputs},
   {"clipping", "drops the samples outside a clip distance", valk_lower_clipping},
   {"blending", "does what the blender cannot", valk_lower_blending},
   {"vertex-outputs", "applies the viewport, and stores the varyings", valk_lower_vertex_outputs},
   {"image-queries", "reads sizes and counts from descriptors", valk_lower_image_queries},
   {"mirrored-offsets", "corrects large texel offsets under mirrored repeat",
    valk_lower_mirrored_offsets},
   {"image-bounds", "guards robust image accesses and null images", valk_lower_image_bounds},
   {"descriptors", "turns a set, a binding and an index into a handle", valk_lower_descriptors},
   {"derefs", "turns access chains into offsets and addresses", valk_lower_derefs},
   {"system-values", "finds the ids and sizes of a dispatch or a draw", valk_lower_system_values},
   {"workgroup", "runs a workgroup that is over the limit in two turns", valk_fold_workgroup},
   {"subgroups", "builds subgroup operations from ballots, shuffles and reductions",
    valk_lower_subgroups},
   {"optimize", "runs NIR's optimisations", valk_optimize},
   {"tables", "takes the elements of small constant arrays by selects", valk_select_from_tables},
   {"shuffles", "gives each read of another lane a uniform index", valk_lower_shuffles},
   {"reductions", "builds reductions and scans from those reads", valk_lower_reductions},
   {"doubles", "builds arithmetic on doubles from integers", valk_lower_doubles},
   {"bounds", "keeps shared and scratch accesses inside their memory", valk_clamp_offsets},
   {"workload", "weighs the shader's loops, and bounds their trips", valk_describe_workload},
   {"indices", "shortens the sums in a kernel's indices", valk_simplify_indices},
   {"merge", "joins neighbouring loads and stores", valk_merge_accesses},
   {"attributes", "fetches a vertex's inputs", valk_lower_attributes},
   {"varyings", "packs the varyings that a fragment shader reads", valk_pack_varyings},
   {"push-constants", "reads push constants by the word, or from memory",
    valk_lower_push_constants},
   {"split", "cuts accesses to what one instruction moves", valk_split_accesses},
   {"large-arrays", "in a pipeline, moves large arrays out of scratch", valk_lower_large_arrays},
   {"buffers", "takes uniform and storage buffers to their address spaces", valk_lower_buffers},
   {"segments", "takes global, shared and scratch memory to theirs", valk_lower_segments},
   {"termination", "makes a terminated fragment a harmless helper", valk_lower_termination},
   {"arithmetic", "leaves only arithmetic that the G57 has", valk_lower_arithmetic},
   {"pilot", "in a pipeline, moves uniform loads and arithmetic out", valk_lower_pilot},
   {"uniforms", "packs what the driver supplies into the FAU", valk_pack_uniforms},
   {"immediates", "moves constant offsets into loads and stores", valk_fold_immediates},
   {"lowered", "checks that nothing is left that the back end cannot take", valk_check_lowered},
   {0},
};

void
valk_refuse(struct valk_lowering *state, enum valk_status status, const char *rule,
            const char *format, ...)
{
   if (state->status != VALK_OK)
      return;

   va_list arguments;
   va_start(arguments, format);
   vsnprintf(state->cause, sizeof(state->cause), format, arguments);
   va_end(arguments);
   state->status = status;
   state->rule = rule;
}
