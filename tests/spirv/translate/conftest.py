# SPDX-License-Identifier: MIT
"""Fixtures that show what a module translates to, and what it computes on the model."""

import struct
import subprocess

import pytest

from tests.vulkan.programs.gpu import Descriptor, open_valk


@pytest.fixture(scope="session")
def valkc(build):
    """Runs valkc on a module, and returns the completed process with its output as text."""
    def run(module, *options):
        done = subprocess.run([build / "valkc", *options, "-"], input=module, capture_output=True)
        done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
        return done
    return run


@pytest.fixture(scope="session")
def nir(valkc):
    def translate(module, *options):
        done = valkc(module, "--dump=nir", *options)
        assert done.returncode == 0, done.stderr
        return done.stdout
    return translate


@pytest.fixture(scope="session")
def glsl(khronos_tool, tmp_path_factory):
    """Compiles GLSL, less its #version line, for the stage that has this file extension."""
    def compile_source(stage, source):
        output = tmp_path_factory.mktemp("glsl") / "module.spv"
        done = subprocess.run(
            [khronos_tool("glslang"), "--stdin", "-S", stage, "--target-env", "vulkan1.3", "-o",
             output], input="#version 460\n" + source, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout
        return output.read_bytes()
    return compile_source


@pytest.fixture
def gpu():
    with open_valk("graded") as device:
        yield device


@pytest.fixture
def compute(gpu):
    """Runs one workgroup over storage buffers of 32-bit words, and returns the first one's."""
    def run(module, *contents, code="I", push=lambda buffers: b""):
        buffers = [gpu.buffer(struct.pack(f"{len(words)}{code}", *words)) for words in contents]
        gpu.dispatch(gpu.kernel(module, [Descriptor.STORAGE_BUFFER] * len(buffers)), [1], buffers,
                     push(buffers))
        gpu.submit()
        return list(struct.unpack(f"{len(contents[0])}{code}", gpu.read(buffers[0])))
    return run
