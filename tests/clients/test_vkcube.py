# SPDX-License-Identifier: MIT
"""vkcube shows lavapipe's picture on X11 and on Wayland, and the validation layers stay silent."""

import json
import re
from pathlib import Path

import pytest

from tests.clients.drivers import LAVAPIPE, VALK
from tests.clients.frames import check_frame, held
from tests.clients.screens import SIZE_PX, weston, xvfb

# More frames than a swapchain has images.
HELD_FRAME, FRAMES = 8, 10

# What vkcube may print: the device, and the loader's notes on the driver and on the test's layer.
HARMLESS = re.compile(r"^(valk-run:|Selected |(\[Vulkan Loader] )?(\w+ \| )*DRIVER).*"
                      r"|^.*Loader Message\n.*hold_frame.*"
                      r"\n\s*Objects - 1\n.*", re.MULTILINE)

MANIFEST = "share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json"


@pytest.fixture(params=["Debian", pytest.param("conda-forge", marks=pytest.mark.large)])
def prefix(request, program):
    """Of a vkcube and a validation layer of one age: Debian 12's cube breaks the newest rules."""
    program("vkcube")
    return Path("/usr") if request.param == "Debian" else request.getfixturevalue("conda_clients")


def vkcube_for(prefix, server):
    """Before version 1.4, vulkan-tools has a program for each window system."""
    options = ["--c", FRAMES, "--width", SIZE_PX, "--height", SIZE_PX]
    if server is xvfb:
        return [prefix / "bin/vkcube", *options]
    if (prefix / "bin/vkcube-wayland").exists():
        return [prefix / "bin/vkcube-wayland", *options]
    return [prefix / "bin/vkcube", "--wsi", "wayland", *options]


def validated(prefix, command):
    return ["env", f"XDG_DATA_DIRS={prefix / 'share'}", *command, "--validate"]


@pytest.mark.parametrize("server, name", [(xvfb, "Xvfb"), (weston, "weston")])
def test_the_cube_is_lavapipes(program, figure, prefix, server, name):
    program(name)
    version = json.loads((prefix / MANIFEST).read_text())["layer"]["api_version"]
    command = vkcube_for(prefix, server)
    with held(VALK, server, validated(prefix, command), HELD_FRAME) as (cube, screen):
        figures = check_frame(screen, server, command, HELD_FRAME)
        said = cube.said + cube.communicate()[0]
    assert cube.returncode == 0 and not HARMLESS.sub("", said).strip(), HARMLESS.sub("", said)
    figure(f"vkcube on {name}: {figures}; validation layer {version} is silent")


def test_the_validation_layer_would_be_heard(program, prefix):
    program("Xvfb")
    command = [*validated(prefix, vkcube_for(prefix, xvfb)), "--force_errors"]
    with held(LAVAPIPE, xvfb, command, HELD_FRAME) as (cube, _):
        said = cube.said + cube.communicate()[0]
    assert "VUID-" in HARMLESS.sub("", said)
