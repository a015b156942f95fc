# SPDX-License-Identifier: MIT
"""Runs the tests in matrices.c, with a glslang that knows cooperative matrices."""

import os


def test_the_values(build, khronos_tool, on_model):
    path = f"{khronos_tool('glslangValidator').parent}:{os.environ['PATH']}"
    done = on_model(build / "tests/vulkan/shaders/matrices",
                    env={"PATH": path, "VALK_MODEL": "graded", "MESA_SHADER_CACHE_DISABLE": "true"})
    assert done.returncode == 0 and "\nok " in done.stdout, done.stdout + done.stderr
