/* SPDX-License-Identifier: MIT */
/* Execution modes: which models have each, and which of them an entry point must choose between.
 * Only the full level asks.
 */

#include "util/bitscan.h"

#include "src/spirv/rules/rules.h"

#define RULE "execution-mode"

#define MODE(name) SpvExecutionMode##name

#define FRAGMENT     VSPV_MODEL_FRAGMENT
#define GEOMETRY     VSPV_MODEL_GEOMETRY
#define MESH         VSPV_MODEL_MESH
#define TESSELLATION VSPV_MODELS_TESSELLATION

/* An entry point has one mode of each at most. */
enum choice {
   ORIGIN = 1 << 0,
   DEPTH = 1 << 1,
   SPACING = 1 << 2,
   WINDING = 1 << 3,
   INPUT = 1 << 4,
   OUTPUT = 1 << 5,
   VERTICES = 1 << 6,
   PRIMITIVES = 1 << 7,
   SIZE = 1 << 8,
   DERIVATIVES = 1 << 9,
   INVOCATIONS = 1 << 10,
};

static const char *const choice_names[] = {
   "origin",          "bound on depth",   "spacing",        "vertex order",
   "input primitive", "output primitive", "OutputVertices", "OutputPrimitivesEXT",
   "local size",      "derivative group", "Invocations",
};

static const struct row {
   SpvExecutionMode mode;
   uint32_t models;
   uint32_t choice;
} rows[] = {
   {MODE(LocalSize), VSPV_MODELS_WORKGROUP, SIZE},
   {MODE(LocalSizeId), VSPV_MODELS_WORKGROUP, SIZE},
   {MODE(DerivativeGroupQuadsKHR), VSPV_MODELS_ALL, DERIVATIVES},
   {MODE(DerivativeGroupLinearKHR), VSPV_MODELS_ALL, DERIVATIVES},
   {MODE(OriginUpperLeft), FRAGMENT, ORIGIN},
   {MODE(EarlyFragmentTests), FRAGMENT},
   {MODE(PostDepthCoverage), FRAGMENT},
   {MODE(StencilRefReplacingEXT), FRAGMENT},
   {MODE(DepthReplacing), FRAGMENT},
   {MODE(DepthGreater), FRAGMENT, DEPTH},
   {MODE(DepthLess), FRAGMENT, DEPTH},
   {MODE(DepthUnchanged), FRAGMENT, DEPTH},
   {MODE(SpacingEqual), TESSELLATION, SPACING},
   {MODE(SpacingFractionalEven), TESSELLATION, SPACING},
   {MODE(SpacingFractionalOdd), TESSELLATION, SPACING},
   {MODE(VertexOrderCw), TESSELLATION, WINDING},
   {MODE(VertexOrderCcw), TESSELLATION, WINDING},
   {MODE(PointMode), TESSELLATION},
   {MODE(Quads), TESSELLATION, INPUT},
   {MODE(Isolines), TESSELLATION, INPUT},
   {MODE(Triangles), TESSELLATION | GEOMETRY, INPUT},
   {MODE(InputPoints), GEOMETRY, INPUT},
   {MODE(InputLines), GEOMETRY, INPUT},
   {MODE(InputLinesAdjacency), GEOMETRY, INPUT},
   {MODE(InputTrianglesAdjacency), GEOMETRY, INPUT},
   {MODE(Invocations), GEOMETRY, INVOCATIONS},
   {MODE(OutputVertices), TESSELLATION | GEOMETRY | MESH, VERTICES},
   {MODE(OutputPoints), GEOMETRY | MESH, OUTPUT},
   {MODE(OutputLineStrip), GEOMETRY, OUTPUT},
   {MODE(OutputTriangleStrip), GEOMETRY, OUTPUT},
   {MODE(OutputLinesEXT), MESH, OUTPUT},
   {MODE(OutputTrianglesEXT), MESH, OUTPUT},
   {MODE(OutputPrimitivesEXT), MESH, PRIMITIVES},
};

static bool
check_operands(struct vspv_reader *r, const struct vspv_entry_point *entry, SpvExecutionMode mode)
{
   const uint32_t *size = entry->local_size;
   const bool is_mesh = entry->model == SpvExecutionModelMeshEXT;
   const bool size_is_fixed =
      (vspv_model_bit(entry->model) & VSPV_MODELS_WORKGROUP) && !r->has_specialized_size;

   REQUIRE(mode != MODE(DerivativeGroupQuadsKHR) || !size_is_fixed || (size[0] | size[1]) % 2 == 0,
           "DerivativeGroupQuadsKHR-10151", "the workgroup's width and height must be even");
   REQUIRE(mode != MODE(DerivativeGroupLinearKHR) || !size_is_fixed ||
              size[0] * size[1] * size[2] % 4 == 0,
           "DerivativeGroupLinearKHR-10152", "the workgroup's size must be a multiple of 4");
   REQUIRE(mode != MODE(OutputVertices) || !is_mesh || vspv_word(r, 3), "MeshEXT-07330",
           "a mesh needs vertices");
   REQUIRE(mode != MODE(OutputPrimitivesEXT) || !is_mesh || vspv_word(r, 3), "MeshEXT-07331",
           "a mesh needs primitives");
   return true;
}

bool
vspv_check_modes(struct vspv_reader *r, const struct vspv_entry_point *entry)
{
   uint32_t chosen = 0;
   for (const struct vspv_mode *mode = entry->function->modes; mode; mode = mode->next) {
      const struct row *row = rows;
      while (row < rows + ARRAY_SIZE(rows) && row->mode != mode->mode)
         row++;
      if (row == rows + ARRAY_SIZE(rows))
         continue;

      vspv_visit(r, mode->inst);
      REQUIRE(row->models & vspv_model_bit(entry->model), RULE, "the model %s cannot have %s",
              vspv_model_name(entry->model), vspv_mode_name(mode->mode));
      REQUIRE(!(chosen & row->choice), RULE, "the entry point has more than one %s",
              choice_names[ffs(row->choice) - 1]);
      chosen |= row->choice;
      TRY(check_operands(r, entry, mode->mode));
   }

   const uint32_t needed = entry->model == SpvExecutionModelFragment   ? ORIGIN
                           : entry->model == SpvExecutionModelGeometry ? INPUT | OUTPUT
                           : entry->model == SpvExecutionModelMeshEXT
                              ? OUTPUT | VERTICES | PRIMITIVES
                              : 0;
   vspv_visit(r, entry->inst);
   REQUIRE(!(needed & ~chosen), RULE, "the entry point declares no %s",
           choice_names[ffs(needed & ~chosen) - 1]);
   return true;
}
