# SPDX-License-Identifier: MIT
"""The example gives the CPU's picture on every chip, and uses Vulkan as the specification says."""

import re
import struct
import subprocess
import zlib

import pytest

ALL_EQUAL = re.compile(r"^(\d+) of \1 pixels equal the CPU's$", re.MULTILINE)


@pytest.fixture
def example(build):
    return build / "valk-example"


@pytest.mark.parametrize("soc", ["a523", "genio510", "mt8192", "genio1200"])
def test_every_pixel_is_right(on_model, example, tmp_path, soc):
    picture = tmp_path / "window.png"
    done = on_model(example, picture, options=[f"--soc={soc}"], env={"VALK_MODEL": "graded"})
    assert done.returncode == 0 and "Valk" in done.stdout, done.stdout + done.stderr

    png = picture.read_bytes()
    width, height = struct.unpack_from(">II", png, png.index(b"IHDR") + 4)
    assert int(ALL_EQUAL.search(done.stdout)[1]) == width * height
    rows = zlib.decompressobj().decompress(png[png.index(b"IDAT") + 4:])
    assert len(rows) == height * (1 + 4 * width)


def test_the_validation_layer_is_silent(on_model, example, tmp_path):
    done = on_model(example, tmp_path / "window.png",
                    env={"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
                         "VK_LOADER_DEBUG": "layer"})
    output = done.stdout + done.stderr
    assert re.search(r'Insert(ed)? instance layer "?VK_LAYER_KHRONOS_validation', output), output
    assert not re.search("VUID-|Validation (Error|Warning)", output), output
    assert done.returncode == 0, output


def test_a_file_that_cannot_be_written_is_named(on_model, example, tmp_path):
    done = on_model(example, tmp_path / "missing/window.png")
    assert done.returncode == 1 and f"cannot write {tmp_path}/missing/window.png" in done.stderr


def test_an_unknown_option_gives_the_usage(example):
    done = subprocess.run([example, "--size"], capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.startswith("Usage:")
