# SPDX-License-Identifier: MIT
"""Cooperative matrices, which need a recent glslang. matrices.c checks their values."""

import os
import subprocess

import pytest


def test_the_values(build, khronos_tool, on_model):
    path = f"{khronos_tool('glslangValidator').parent}:{os.environ['PATH']}"
    done = on_model(build / "tests/vulkan/shaders/matrices",
                    env={"PATH": path, "VALK_MODEL": "graded", "MESA_SHADER_CACHE_DISABLE": "true"})
    assert done.returncode == 0 and "\nok " in done.stdout, done.stdout + done.stderr


@pytest.mark.parametrize("stage, element, side, scope, complaint", [
    ("comp", "float", 6, "Subgroup", "multiples of 4 up to 64"),
    ("comp", "float", 128, "Subgroup", "multiples of 4 up to 64"),
    ("comp", "float", 16, "Workgroup", "must belong to a subgroup"),
    ("comp", "int", 16, "Subgroup", "of floats, or of bytes"),
    ("frag", "float", 16, "Subgroup", "only a compute shader"),
])
def test_a_refusal_says_why(stage, element, side, scope, complaint, build, khronos_tool, tmp_path):
    source, module = tmp_path / f"shader.{stage}", tmp_path / "shader.spv"
    source.write_text(f"""#version 460
        #extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #define M(use) coopmat<{element}, gl_Scope{scope}, {side}, {side}, gl_MatrixUse##use>
        layout(binding = 0) buffer Out {{ {element} sums[]; }};
        void main() {{
           coopMatStore(coopMatMulAdd(M(A)(1), M(B)(2), M(Accumulator)(3)), sums, 0, {side}, 0);
        }}""")
    subprocess.run([khronos_tool("glslangValidator"), "--quiet", "--target-env", "vulkan1.3",
                    "-o", module, source], check=True)
    done = subprocess.run([build / "valkc", "--stats", module], capture_output=True, text=True)
    assert done.returncode == 1 and complaint in done.stderr
