# SPDX-License-Identifier: MIT
"""vkcube shows lavapipe's picture on X11 and on Wayland, and the validation layer stays silent."""

import re
import shutil
import subprocess
import tempfile
from contextlib import ExitStack
from pathlib import Path

import numpy
import pytest

from tests.clients.screens import SIZE_PX, running, wait_until, weston, xvfb

# More frames than a swapchain has images.
HELD_FRAME, FRAMES = 8, 10

# Rounding differs everywhere, and coverage and the nearest texel differ along edges.
TOLERANCE, MOST_OUTLIERS = 4, SIZE_PX**2 // 1000

BACKGROUND = 51
LAVAPIPE = ":".join(map(str, Path("/usr/share/vulkan/icd.d").glob("lvp_icd*.json")))

# What vkcube may print: the device, and the loader's note on the test's layer.
HARMLESS = re.compile(r"^(valk-run:|Selected ).*|^.*Loader Message\n.*hold_frame.*\n\s*"
                      r"Objects - 1\n.*", re.MULTILINE)


def vkcube_for(server):
    """Before version 1.4, vulkan-tools has a program for each window system."""
    if server is xvfb:
        return ["vkcube"]
    return ["vkcube-wayland"] if shutil.which("vkcube-wayland") else ["vkcube", "--wsi", "wayland"]


def hold_cube(stack, build, server, launcher, *options, **variables):
    """Returns vkcube, stopped at its frame, with its screen and what it has printed so far."""
    screen = stack.enter_context(server(Path(stack.enter_context(tempfile.TemporaryDirectory()))))
    cube = stack.enter_context(running(
        ["timeout", "120", *launcher, *vkcube_for(server), "--c", str(FRAMES), "--width",
         str(SIZE_PX), "--height", str(SIZE_PX), *options],
        env={**screen.env, "VK_ADD_LAYER_PATH": str(build / "tests/clients"), **variables,
             "VK_INSTANCE_LAYERS": "VK_LAYER_VALK_hold_frame", "VALK_HELD_FRAME": str(HELD_FRAME)},
        stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True))

    said = ""
    while (line := cube.stdout.readline()) != "held\n":
        assert line, f"vkcube ended before its frame:\n{said}"
        said += line
    return cube, screen, said


def compare(ours, theirs):
    """How many pixels differ, and how many of ours show the cube."""
    ours, theirs = ours.read().astype(int), theirs.read()
    return (numpy.count_nonzero(abs(ours - theirs).max(axis=2) > TOLERANCE),
            numpy.count_nonzero((ours != BACKGROUND).any(axis=2) & ours.any(axis=2)))


def is_good(outliers, cube_pixels):
    return outliers <= MOST_OUTLIERS and 1 / 4 < cube_pixels / SIZE_PX**2 < 1 / 3


@pytest.mark.parametrize("server, name", [(xvfb, "Xvfb"), (weston, "weston")])
def test_the_cube_is_lavapipes(build, program, server, name):
    program(name), program("vkcube")
    with ExitStack() as stack:
        _, reference, _ = hold_cube(stack, build, server, [], VK_DRIVER_FILES=LAVAPIPE)
        cube, screen, said = hold_cube(stack, build, server, [build / "valk-run", "--model"],
                                       "--validate", VALK_MODEL="graded")

        # A frame reaches the screen a little after it is presented.
        wait_until(lambda: is_good(*compare(screen, reference)))
        outliers, cube_pixels = compare(screen, reference)
        print(f"{outliers} pixels differ, and {cube_pixels} show the cube")
        assert is_good(outliers, cube_pixels)

        said += cube.communicate()[0]
    assert cube.returncode == 0 and "(Valk)" in said, said
    assert not HARMLESS.sub("", said).strip(), said


def test_the_validation_layer_would_be_heard(build, program):
    program("Xvfb"), program("vkcube")
    with ExitStack() as stack:
        cube, _, said = hold_cube(stack, build, xvfb, [], "--validate", "--force_errors",
                                  VK_DRIVER_FILES=LAVAPIPE)
        said += cube.communicate()[0]
    assert "VUID-" in HARMLESS.sub("", said)
