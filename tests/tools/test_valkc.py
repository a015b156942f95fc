# SPDX-License-Identifier: MIT
"""valkc's flags, its input and output, and its exit statuses."""

import array
import os
import re
import shutil
import subprocess

import pytest

from tests.spirv import snippets
from tests.spirv.khronos import Khronos

MODULES = {
    "copy": """
        %count = OpSpecConstant %u32 1; OpDecorate %count SpecId 7
        %value = OpLoad %u32 %first_Uniform_u32
        %sum = OpIAdd %u32 %value %count
        %id = OpVariable %ptr_Input_v3u32 Input; OpDecorate %id BuiltIn WorkgroupId
        %ids = OpLoad %v3u32 %id; %x = OpCompositeExtract %u32 %ids 0
        %to = OpAccessChain %ptr_StorageBuffer_u32 %var_StorageBuffer_block_tail_u32 %u32_0 %x
        OpStore %to %sum""",
    "image": "%texel = OpImageRead %v4u32 %loaded_image2D %null_v2i32; "
             "OpStore %first_StorageBuffer_v4u32 %texel",
    "two": """
        OpEntryPoint GLCompute %main "first"; OpEntryPoint Vertex %other "second"
        %other = OpFunction %void None %returns_void; %b = OpLabel; OpReturn; OpFunctionEnd""",
    "sized": """
        %count = OpSpecConstant %u32 1; OpDecorate %count SpecId 0
        Without LocalSize; OpExecutionModeId %main LocalSizeId %count %u32_1 %u32_1""",
    "invalid": "%x = OpLoad %u32 %var_Private_f32",
    "harmless": "OpStore %var_Workgroup_strided2_u32 %null_strided2_u32",
    "clash": "Without Binding; %texel = OpImageRead %v4u32 %loaded_image2D %null_v2i32; "
             "OpStore %first_StorageBuffer_v4u32 %texel",
    "matrix": "%m = OpCooperativeMatrixLoadKHR %coop0_f32 %var_Workgroup_f32 %u32_0 %u32_16",
    **{model: f"Model {model}"
       for model in ("Geometry", "TessellationControl", "TaskEXT", "MeshEXT", "MissKHR")},
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory, khronos_tool):
    path = tmp_path_factory.mktemp("valkc")
    khronos = Khronos(khronos_tool("spirv-as").parents[1])
    for name, text in MODULES.items():
        (path / f"{name}.spv").write_bytes(snippets.assemble(khronos, text))
    return path


@pytest.fixture
def valkc(build, folder):
    """Runs valkc and checks its status. Gives stdout if that is 0, and else stderr."""
    def run(*arguments, status=0, stdin=b"", raw=False, **kwargs):
        done = subprocess.run([build / "valkc", *arguments], cwd=folder, input=stdin,
                              capture_output=True, timeout=60, **kwargs)
        assert done.returncode == status, done.stderr
        assert (done.stdout if status else done.stderr) == b""
        output = done.stderr if status else done.stdout
        return output if raw else output.decode()
    return run


def test_reports_unless_something_else_is_asked_for(valkc, tmp_path):
    assert valkc("copy.spv") == valkc("--validate", "--report", "copy.spv") != ""
    assert valkc("-o", tmp_path / "out", "copy.spv") == valkc("--validate", "copy.spv") == ""


def test_statistics_agree_with_the_disassembly(valkc):
    statistics = dict(line.split(": ") for line in valkc("--stats", "copy.spv").splitlines())
    code = valkc("--disasm", "copy.spv")
    assert int(statistics["Load/store messages"]) == len(re.findall("LD_|LEA_|LOAD|STORE", code))
    assert "STORE" in code and int(statistics["Code Size"]) >= 8 * int(statistics["Instructions"])


def test_dumps_each_step_alone_or_all_in_order(valkc):
    steps = [line.split()[0] for line in valkc("--dump=help").splitlines()]
    parts = re.split(r"^==== (\S+) ====\n", valkc("--dump=all", "copy.spv"), flags=re.M)
    assert parts[1::2] == steps and (steps[0], steps[-1]) == ("nir", "asm")

    dumps = dict(zip(parts[1::2], parts[2::2]))
    assert "load_deref" in dumps["nir"] and "deref" not in dumps["lowered"]
    assert valkc("--dump=nir", "copy.spv") == dumps["nir"]
    assert valkc("--dump", "ASM", "copy.spv") == valkc("--disasm", "copy.spv") == dumps["asm"]
    assert valkc("--dump=nir", "--disasm", "copy.spv") == dumps["nir"] + dumps["asm"]


def test_a_binary_can_be_read_back(valkc, tmp_path):
    valkc("-o", tmp_path / "copy.bin", "copy.spv")
    binary = (tmp_path / "copy.bin").read_bytes()
    assert binary == valkc("--output=-", "copy.spv", raw=True)
    assert (valkc("--stats", "--disasm", "-", stdin=binary)
            == valkc("--stats", "--disasm", "copy.spv"))
    assert "damaged or cut off" in valkc("--stats", "-", stdin=binary[:-1], status=1)
    assert "compiled already" in valkc("--validate", "-", stdin=binary, status=2)


def test_reads_standard_input_in_either_byte_order(valkc, folder):
    words = array.array("I", (folder / "copy.spv").read_bytes())
    for _ in range(2):
        assert valkc("--disasm", "-", stdin=words.tobytes()) == valkc("--disasm", "copy.spv")
        words.byteswap()


def test_a_refusal_names_the_file_and_leaves_the_output_alone(valkc, tmp_path):
    (tmp_path / "old").write_text("kept")
    message = valkc("-o", tmp_path / "old", "invalid.spv", status=1)
    assert re.fullmatch(r"valkc: invalid.spv: word \d+, OpLoad %\d+: .* \[pointee-type]\n", message)
    assert (tmp_path / "old").read_text() == "kept"


@pytest.mark.parametrize("data, advice", [
    (b"", "standard input: the input is empty"),
    (b"#version 450\n", "glslangValidator"),
    (b"OpCapability Shader\n", "spirv-as"),
    (b"\x03\x02\x23\x07\x00\x00", "cut off"),
])
def test_says_what_to_do_with_other_input(valkc, data, advice):
    assert advice in valkc("-", stdin=data, status=1)


def test_the_two_levels(valkc):
    valkc("--stats", "harmless.spv")
    assert "None-10684" in valkc("--validate", "harmless.spv", status=1)
    assert "None-10684" in valkc("--validate", "--stats", "harmless.spv", status=1)
    assert "None-10684" in valkc("harmless.spv", status=1,
                                 env={**os.environ, "VALK_DEBUG": "validate"})


@pytest.mark.parametrize("name", ["Geometry", "TessellationControl"])
def test_the_stages_that_run_as_compute_jobs_compile(valkc, name):
    valkc("--validate", f"{name}.spv")
    assert "Instructions" in valkc("--stats", f"{name}.spv")


def test_cooperative_matrices_compile_without_the_drivers_flag(valkc):
    assert "@cmat_load" in valkc("--dump=nir", "matrix.spv")
    assert "@cmat_load" not in valkc("--dump=matrices", "matrix.spv")
    assert "Instructions" in valkc("--stats", "matrix.spv")


def test_a_ray_stage_is_reported_as_itself(valkc):
    assert "miss shader" in valkc("MissKHR.spv")
    assert "SHADER_COMPUTE" in valkc("--dump=ray-stages", "MissKHR.spv")


@pytest.mark.parametrize("name", ["TaskEXT", "MeshEXT"])
def test_what_the_gpu_lacks_is_validated_and_not_compiled(valkc, name):
    valkc("--validate", f"{name}.spv")
    assert "the MeshShadingEXT capability" in valkc(f"{name}.spv", status=1)
    valkc("--dump=nir", f"{name}.spv", status=1)


def test_chooses_an_entry_point(valkc):
    assert '"first" (GLCompute), "second" (Vertex)' in valkc("two.spv", status=1)
    assert "SHADER_COMPUTE" in valkc("--dump=nir", "--entry=first", "two.spv")
    assert "SHADER_VERTEX" in valkc("--dump=nir", "--stage=vert", "two.spv")
    assert "no entry point has" in valkc("--entry=first", "--stage=Vertex", "two.spv", status=1)


def test_specializes(valkc):
    assert "0x00001234" in valkc("--dump=nir", "--spec=7=4660", "copy.spv")
    assert valkc("--disasm", "--spec", " 7 = 0x1234", "copy.spv") != valkc("--disasm", "copy.spv")
    assert "workgroup_size: 48, 1, 1" in valkc("--dump=nir", "--spec=0=48", "sized.spv")
    assert "cannot have a size of 0" in valkc("--spec=0=0", "sized.spv", status=1)


@pytest.mark.parametrize("name, option", [
    ("copy", "--robust=buffers"), ("copy", "--robust=images, buffers2"),
    ("image", "--robust=null-descriptors"), ("copy", "--dispatch-base"),
    ("copy", "--binding=0:0=UNIFORM_BUFFER_DYNAMIC"), ("copy", "--binding=0:1=sampler:3"),
    ("copy", "--binding=0:4=storage-buffer:1:update-after-bind"),
])
def test_options_reach_the_binary(valkc, name, option):
    assert (valkc("-o-", option, f"{name}.spv", raw=True)
            != valkc("-o-", f"{name}.spv", raw=True))


def test_a_binding_of_the_wrong_kind_is_refused(valkc):
    assert "binding 4" in valkc("--binding=0:4=sampler", "copy.spv", status=2)
    assert "both as a buffer and as an image" in valkc("clash.spv", status=1)


@pytest.mark.parametrize("arguments, message", [
    ("", "Usage:"),
    ("--fast copy.spv", "See valkc --help"),
    ("copy.spv -o", "See valkc --help"),
    ("copy.spv two.spv", "one file at a time"),
    ("absent.spv", "cannot read absent.spv: No such file"),
    (".", "cannot read .: Is a directory"),
    ("-o absent/out copy.spv", "cannot write absent/out"),
    ("-o /dev/full copy.spv", "No space left"),
    ("-o ./copy.spv copy.spv", "would overwrite the input"),
    ("-o - --stats copy.spv", "standard output"),
    ("-o - --json copy.spv", "standard output"),
    ("--json --stats copy.spv", "have no JSON"),
    ("--link -o out two.spv", "do not go with --link"),
    ("--link - -", "only one file can be standard input"),
    ("--dump=spirv copy.spv", "--dump=help lists them"),
    ("--dump=nir --dump=asm copy.spv", "given twice"),
    ("--stage=pixel copy.spv", "use vertex, tessellation-control,"),
    ("--robust=all copy.spv", "use buffers, buffers2,"),
    ("--spec=count=1 copy.spv", "must be a whole number"),
    ("--spec=8=1 copy.spv", "no specialization constant 8"),
    ("--spec=7=1.5 copy.spv", "an unsigned integer of 32 bits"),
    ("--spec=7 copy.spv", 'which "" is not'),
    ("--spec=7=1 --spec=7=2 copy.spv", "twice"),
    ("--binding=0=sampler copy.spv", "must be a whole number"),
    ("--binding=0:1=buffer copy.spv", "not a type of descriptor"),
    ("--binding=0:1=sampler:-1 copy.spv", "must be a whole number"),
    ("--binding=0:1=sampler --binding=0:1=sampler copy.spv", "twice"),
])
def test_a_wrong_argument_or_file_is_status_2(valkc, arguments, message):
    assert message in valkc(*arguments.split(), status=2)


def test_a_file_name_cannot_drive_the_terminal(valkc, folder, tmp_path):
    path = shutil.copy(folder / "invalid.spv", tmp_path / "é\x1b[2J\n.spv")
    assert "é\\x1b[2J\\x0a.spv: word" in valkc(path, status=1)


def test_help_and_the_manual_list_the_same_options(valkc, root):
    def options(text):
        return set(re.findall(r"^\W+(?:-o, )?(--\w[\w-]+)", text, flags=re.M))

    assert options(valkc("--help")) == options((root / "docs/valkc.md").read_text())
    manual = (root / "docs/man/valkc.1").read_text().replace("\\-", "-")
    assert all(option in manual for option in options(valkc("--help")))
    assert re.fullmatch(r"valkc \d+\.\d+\.\d+\n", valkc("--version"))
