# SPDX-License-Identifier: MIT
"""The examples give the CPU's picture on every chip, and use Vulkan as the specification says."""

import re
import subprocess

import numpy
import pytest
from PIL import Image

ALL_EQUAL = re.compile(r"^(\d+) of \1 pixels equal the CPU's$", re.MULTILINE)
CHIPS = ["a523", "genio510", "mt8192", "genio1200"]


@pytest.fixture(params=["valk-example", "valk-example-knot", "valk-example-rings"])
def example(build, request):
    return build / request.param


def read_picture(path):
    with Image.open(path) as image:
        return numpy.asarray(image).astype(int)


def run_graded(on_model, example, path, soc):
    done = on_model(example, path, options=[f"--soc={soc}"], env={"VALK_MODEL": "graded"})
    assert done.returncode == 0 and "Valk" in done.stdout, done.stdout + done.stderr
    return done.stdout, read_picture(path)


@pytest.mark.parametrize("soc", CHIPS)
def test_every_pixel_of_the_window_is_right(on_model, build, tmp_path, soc):
    said, picture = run_graded(on_model, build / "valk-example", tmp_path / "window.png", soc)
    height, width, channels = picture.shape
    assert int(ALL_EQUAL.search(said)[1]) == width * height and channels == 4


@pytest.mark.parametrize("soc", CHIPS)
def test_the_knot_is_the_one_in_the_readme(on_model, root, build, tmp_path, soc):
    _, picture = run_graded(on_model, build / "valk-example-knot", tmp_path / "knot.png", soc)

    # Another C library's sines may move a few samples across an edge.
    differences = abs(picture - read_picture(root / "docs/knot.png")).max(axis=2)
    assert numpy.count_nonzero(differences > 4) <= 150


@pytest.mark.parametrize("soc, triangles", [("mt8192", 1), ("a523", 100_000)])
def test_the_rings_are_traced_within_the_kernels_timeout(on_model, build, tmp_path, soc, triangles):
    picture = tmp_path / "rings.png"
    done = on_model(build / "valk-example-rings", f"--triangles={triangles}", picture,
                    options=[f"--soc={soc}"], env={"VALK_MODEL": "graded"})
    assert done.returncode == 0, done.stdout + done.stderr
    assert int(re.search(r"A ring has (\d+) triangles", done.stdout)[1]) >= triangles

    # The red ring is on the left, and the blue one on the right.
    red, _, blue, _ = read_picture(picture).transpose(2, 0, 1)
    assert (red > blue + 60)[:, :80].sum() > 500 and (blue > red + 60)[80:, 176:].sum() > 500


def test_the_validation_layer_is_silent(on_model, example, tmp_path):
    done = on_model(example, tmp_path / "picture.png",
                    env={"VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
                         "VK_LOADER_DEBUG": "layer"})
    output = done.stdout + done.stderr
    assert re.search(r'Insert(ed)? instance layer "?VK_LAYER_KHRONOS_validation', output), output
    assert not re.search("VUID-|Validation (Error|Warning)", output), output
    assert done.returncode == 0, output


def test_a_file_that_cannot_be_written_is_named(on_model, example, tmp_path):
    done = on_model(example, tmp_path / "missing/picture.png")
    assert done.returncode == 1 and f"cannot write {tmp_path}/missing/picture.png" in done.stderr


def test_an_unknown_option_gives_the_usage(example):
    done = subprocess.run([example, "--size"], capture_output=True, text=True)
    assert done.returncode == 2 and done.stderr.startswith("Usage:")
