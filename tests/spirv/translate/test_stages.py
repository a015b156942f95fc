# SPDX-License-Identifier: MIT
"""Interfaces beside the oracle's, and the stages and capabilities that the G57 lacks."""

import subprocess

import pytest

RAYS = "#extension GL_EXT_ray_tracing : require\n"
SCENE = "layout(binding = 0) uniform accelerationStructureEXT scene;"
COOPERATIVE = """
    #extension GL_KHR_cooperative_matrix : require
    #extension GL_KHR_memory_scope_semantics : require
    layout(binding = 0) buffer B { float data[]; };
    #define MATRIX(use) coopmat<float, gl_ScopeSubgroup, 8, 8, gl_MatrixUse##use>
    void main() {
       MATRIX(A) a; coopMatLoad(a, data, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
       MATRIX(Accumulator) c = coopMatMulAdd(a * 2.0, MATRIX(B)(1), MATRIX(Accumulator)(0));
       c[1] = c[0] + c.length();
       coopMatStore(-c + c, data, 64, 8, gl_CooperativeMatrixLayoutColumnMajor);
    }"""

# The stage, the source, what its NIR must hold, and the capability that stops the compiler.
SHADERS = {
    "vertex": ("vert", """
        layout(location = 2) in mat2 turn; layout(location = 0, component = 2) in vec2 place;
        layout(location = 1) out Block { flat int id; vec3 pair[2]; layout(location = 7) float w; };
        layout(push_constant, row_major) uniform Push { layout(offset = 16) mat4 view; };
        void main() {
           gl_Position = view * vec4(turn * place, gl_BaseVertex, gl_InstanceIndex);
           gl_ClipDistance[1] = w = gl_PointSize = 1; id = gl_VertexIndex; pair[id].y = 2;
        }""", ["VERT_ATTRIB_GENERIC0.zw", "VARYING_SLOT_VAR7", "compact"]),
    "fragment": ("frag", """
        #extension GL_EXT_demote_to_helper_invocation : require
        #extension GL_EXT_nonuniform_qualifier : require
        layout(location = 0) noperspective centroid in vec4 uv; layout(location = 1) flat in int i;
        layout(location = 0, index = 1) out vec4 color;
        layout(set = 1, binding = 2) uniform texture2D textures[];
        layout(binding = 3) uniform samplerShadow compare;
        layout(binding = 4) uniform isampler2DArray layers;
        layout(binding = 5, input_attachment_index = 1) uniform subpassInputMS last;
        void main() {
           if (gl_FrontFacing) demote;
           color = subpassLoad(last, gl_SampleID) + fwidthFine(interpolateAtSample(uv, 1));
           color.x += textureProj(nonuniformEXT(sampler2DShadow(textures[i], compare)), uv, 1);
           color += textureGradOffset(layers, uv.xyz, uv.xy, uv.zw, ivec2(1));
           const ivec2 offsets[] = {ivec2(1), ivec2(2), ivec2(3), ivec2(-4)};
           color += textureGatherOffsets(layers, uv.xyz, offsets, 2);
           gl_FragDepth = gl_FragCoord.z + textureQueryLod(layers, uv.xy).x;
           gl_SampleMask[0] = gl_SampleMaskIn[0] + int(helperInvocationEXT());
        }""", ["@demote", "@ddy_fine", "@interp_deref_at_sample", "txb", "(projector)", "txd",
               "(comparator)", "texture non-uniform", "2 (gather_component)",
               "(0xfffffffc, 0xfffffffc)", "@is_helper_invocation"]),
    "ray generation": ("rgen", RAYS + SCENE + """
        layout(location = 0) rayPayloadEXT vec3 light; layout(location = 1) callableDataEXT int n;
        layout(shaderRecordEXT) buffer Record { vec3 origin; };
        void main() {
           traceRayEXT(scene, 0, 255, 0, 0, 0, origin, 0, vec3(gl_LaunchIDEXT), 1, 0);
           executeCallableEXT(2, 1);
        }""", ["@trace_ray", "@execute_callable", "@load_shader_record_ptr"]),
    "intersection": ("rint", RAYS + """
        hitAttributeEXT vec3 normal;
        void main() { normal = gl_ObjectToWorldEXT[3]; reportIntersectionEXT(gl_RayTminEXT, 0); }
        """, ["@report_ray_intersection", "RAY_OBJECT_TO_WORLD"]),
    "any hit": ("rahit", RAYS + """
        void main() { if (gl_HitKindEXT == 0) ignoreIntersectionEXT; terminateRayEXT; }
        """, ["@ignore_ray_intersection", "@terminate_ray"]),
    "ray query": ("comp", "#extension GL_EXT_ray_query : require\n" + SCENE + """
        shared mat4x3 found;
        void main() {
           rayQueryEXT query; rayQueryInitializeEXT(query, scene, 0, 255, vec3(0), 0, vec3(1), 1);
           while (rayQueryProceedEXT(query)) rayQueryConfirmIntersectionEXT(query);
           found = rayQueryGetIntersectionObjectToWorldEXT(query, true);
        }""", ["@rq_initialize", "@rq_proceed", "@rq_load", "column=3"]),
    "cooperative matrices": ("comp", COOPERATIVE, [
        f"@cmat_{name}" for name in "load store muladd scalar_op unary_op binary_op construct "
                                    "extract insert length".split()]),
}


@pytest.mark.parametrize("name", SHADERS)
def test_translation(name, glsl, nir):
    stage, source, parts = SHADERS[name]
    text = nir(glsl(stage, source))
    assert [part for part in parts if part not in text] == []


@pytest.mark.parametrize("name", SHADERS)
def test_the_interface_is_the_oracles(name, glsl, build, tmp_path):
    path = tmp_path / "module.spv"
    path.write_bytes(glsl(*SHADERS[name][:2]))
    done = subprocess.run([build / "tests/spirv/compare_oracle", path],
                          capture_output=True, text=True)
    assert done.stdout.startswith("1 alike, 0 different"), done.stdout + done.stderr


@pytest.mark.parametrize("name", ["ray generation", "intersection", "any hit"])
def test_a_ray_stage_compiles_alone(name, glsl, valkc):
    done = valkc(glsl(*SHADERS[name][:2]), "--disasm")
    assert done.returncode == 0 and "LOAD" in done.stdout, done.stderr


@pytest.mark.parametrize("lines, capability", [
    ("Model TaskEXT", "MeshShadingEXT"),
    ("Without AtomicFloat32AddEXT AtomicFloat16AddEXT AtomicFloat64AddEXT;"
     "%x = OpAtomicFAddEXT %f16 %var_Workgroup_f16 %u32_2 %u32_0 %f16_1", "AtomicFloat16AddEXT"),
])
def test_a_capability_is_missed_even_if_undeclared(lines, capability, snippet, valkc):
    done = valkc(snippet(lines), "--disasm")
    assert done.returncode == 1
    assert f"needs the {capability} capability" in done.stderr


def test_a_select_between_cooperative_matrices(snippet, nir):
    text = nir(snippet("""OpCapability CooperativeMatrixKHR
        OpExtension "SPV_KHR_cooperative_matrix"
        %matrix = OpTypeCooperativeMatrixKHR %f32 %u32_3 %u32_8 %u32_8 %u32_2
        %ones = OpCompositeConstruct %matrix %f32_1; %twos = OpCompositeConstruct %matrix %f32_2
        %chosen = OpSelect %matrix %true %ones %twos"""))
    assert text.count("@cmat_copy") == 2


def test_two_entry_points_with_unused_built_ins(snippet, khronos, nir, valkc):
    module = snippet("""
        OpEntryPoint GLCompute %main "main" %id
        OpEntryPoint Fragment %paint "paint" %coordinate %facing
        OpExecutionMode %paint OriginUpperLeft
        OpDecorate %id BuiltIn GlobalInvocationId; %id = OpVariable %ptr_Input_v3u32 Input
        OpDecorate %coordinate BuiltIn FragCoord; %coordinate = OpVariable %ptr_Input_v4f32 Input
        OpDecorate %facing BuiltIn FrontFacing; %facing = OpVariable %ptr_Input_bool Input
        %paint = OpFunction %void None %returns_void; %top = OpLabel
        %x = OpLoad %v4f32 %coordinate; OpReturn; OpFunctionEnd""")
    assert khronos.validate(module) is None
    assert "decl_var" not in nir(module, "--entry=main")
    assert valkc(module, "--entry=main", "--stats").returncode == 0

    text = nir(module, "--entry=paint")
    assert text.count("decl_var") == 1 and "SYSTEM_VALUE_FRAG_COORD" in text


def test_a_control_shader_initializes_an_output_that_it_never_names(khronos, nir):
    text = nir(khronos.assemble("""
        OpCapability Tessellation
        OpMemoryModel Logical GLSL450
        OpEntryPoint TessellationControl %main "main" %levels
        OpExecutionMode %main OutputVertices 3
        OpDecorate %levels BuiltIn TessLevelInner
        OpDecorate %levels Patch
        %void = OpTypeVoid
        %function = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %two = OpConstant %uint 2
        %pair = OpTypeArray %float %two
        %pointer = OpTypePointer Output %pair
        %five = OpConstant %float 5
        %fives = OpConstantComposite %pair %five %five
        %levels = OpVariable %pointer Output %fives
        %main = OpFunction %void None %function
        %start = OpLabel
        OpReturn
        OpFunctionEnd"""))
    before, after = text.split("@barrier")
    assert before.count("@store_deref") == 2 and "5.0" in before and "@store_deref" not in after
