# SPDX-License-Identifier: MIT
"""Mesa's disassembler reads back the code of the project's own shaders, and of random ones."""

from tests.backend.read_back import ROOT, assemble, find_misread, read_back
from tests.vulkan.programs.gpu import compile_glsl
from tests.vulkan.programs.random_flow import Program

SHADERS = [ROOT / "src/tools/example" / name
           for name in ("window.comp", "knot/knot.vert", "knot/knot.frag")]

# Lookups have the most fields.
TEXTURES = """#version 460
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform samplerCubeArrayShadow shadows;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 color;
void main() {
   color = textureOffset(plain, at.xy, ivec2(1, -2), at.z) + texelFetch(plain, ivec2(at), 1) +
           textureGather(plain, at.zw, 2) + texture(shadows, at, 0.5);
}"""


def test_every_instruction_reads_back(tmp_path):
    programs = [Program(seed) for seed in range(6)]
    sources = [path.read_text() for path in SHADERS] + [program.source for program in programs]
    stages = [path.suffix[1:] for path in SHADERS] + [program.stage for program in programs]
    for spirv in compile_glsl([TEXTURES, *sources], ["frag", *stages]):
        (tmp_path / "module.spv").write_bytes(spirv)
        count, problem = read_back(tmp_path / "module.spv")
        assert count > 0 and problem is None


def test_a_bit_that_the_listing_lacks_is_found():
    lines = ["MOV.i32 r1, r2", "MOV.i32 r3, r4"]
    listing = "".join(f"   {line}\n" for line in lines)
    code = bytearray().join(map(assemble, lines))
    assert find_misread(listing, code) is None
    code[10] ^= 1
    assert find_misread(listing, code) == lines[1]
