# SPDX-License-Identifier: MIT
"""What valkc makes of a vertex or a fragment shader that is given alone."""

import re
import subprocess

import pytest

VERTEX = """
    layout(location = 0) in vec4 place; layout(location = 1) in vec3 normal;
    layout(location = 4) out vec3 turned; layout(location = 9) out float depth;
    void main() { gl_Position = place; turned = -normal; depth = place.z; }"""

SAMPLING = """
    layout(location = 0) in vec2 uv; layout(location = 0) out vec4 color;
    layout(binding = 0) uniform sampler2D image;
"""


@pytest.fixture
def show(glsl, valkc):
    def run(stage, source, option):
        done = valkc(glsl(stage, source), option)
        return done.stdout or done.stderr
    return run


def test_a_vertex_shader_is_two_programs(show):
    position, varying = show("vert", VERTEX, "--disasm").split("Varying shader:")
    assert re.findall(r"LD_ATTR_IMM.(v\d).*index:0x(\d)", position) == [("v4", "0")]
    assert sorted(re.findall(r"LD_ATTR_IMM.*index:0x(\d)", varying)) == ["0", "1"]
    assert position.count("STORE") == varying.count("STORE") == 1

    statistics = dict(line.split(": ") for line in show("vert", VERTEX, "--stats").splitlines())
    assert statistics["Varying bytes"] == "16"
    assert int(statistics["Varying instructions"]) == len(varying.strip().splitlines())


@pytest.mark.parametrize("stage, source", [
    ("vert", VERTEX), ("frag", SAMPLING + "void main() { color = texture(image, uv); }")])
def test_a_binary_can_be_read_back(stage, source, build, glsl, valkc):
    module = glsl(stage, source)
    binary = subprocess.check_output([build / "valkc", "-o-", "-"], input=module)
    options = "--stats", "--disasm"
    assert valkc(binary, *options).stdout == valkc(module, *options).stdout != ""


@pytest.mark.parametrize("qualifier, loads", [("", [("4", "0")]),
                                              ("flat", [("2", "0"), ("2", "8")])])
def test_varyings_that_are_interpolated_alike_share_a_load(qualifier, loads, show):
    code = show("frag", SAMPLING + f"layout(location = 1) {qualifier} in vec2 other;"
                "void main() { color = vec4(uv, other); }", "--disasm")
    assert sorted(re.findall(r"LD_VAR.*\.v(\d)\..*index:0x(\w+)", code)) == loads


def test_helpers_last_until_a_query_of_the_level_of_detail(show):
    code = show("frag", SAMPLING + "void main() { color.x = textureQueryLod(image, uv).y; }",
                "--disasm")
    assert ".discard" not in code[:code.index("TEX_GRADIENT")]


def test_a_gather_takes_offsets_that_are_not_constant(show):
    code = show("frag", "#extension GL_NV_gpu_shader5 : require\n" + SAMPLING +
                "layout(location = 1) flat in ivec2 offsets[4];"
                "void main() { color = textureGatherOffsets(image, uv, offsets); }", "--disasm")
    # Each is there once as it was, and twice in the copy that corrects for mirrored repeat.
    assert code.count("flat") == 4 and code.count("TEX_GATHER") == 4 + 2 * 4


@pytest.mark.parametrize("source, cause", [
    ("layout(location = 32) in vec4 place; void main() { gl_Position = place; }", "Location-06272"),
    ("layout(location = 0) in vec4 x; layout(location = 0) out vec4 many[33];"
     "void main() { for (int i = 0; i < 33; i++) many[i] = x; }", "Location-06272"),
], ids=["attribute", "varyings"])
def test_a_vertex_shader_is_refused_with_the_cause(show, source, cause):
    assert cause in show("vert", source, "--stats")


def test_an_attachment_cannot_share_a_samplers_binding(glsl, valkc):
    done = valkc(glsl("frag", SAMPLING + """
        layout(binding = 0, input_attachment_index = 0) uniform subpassInput last;
        void main() { color = texture(image, uv) + subpassLoad(last); }"""))
    assert done.returncode == 1 and "binding 0 both as a sampler and as an image" in done.stderr
