# SPDX-License-Identifier: MIT
"""vkcube presents as it would on a board: by dma-buf to a compositor on the model, or to a display.

Weston draws with stock Panfrost, which leaves fences to the kernel. sway draws with Valk, and
passes sync files. It gets its own buffers from GBM, through Zink: Debian builds Panfrost only for
Arm.
"""

import os
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.clients.drivers import LAVAPIPE, MODEL_FLAGS, VALK, VALK_BY_DMA_BUF, Driver
from tests.clients.frames import check_frame, check_picture, held
from tests.clients.relay import renaming_device
from tests.clients.screens import BACKGROUND, ModelScreen, sway, wait_until, weston, xvfb
from tests.clients.test_gtk import WINDOW
from tests.clients.test_vkcube import FRAMES, HELD_FRAME, vkcube_for

DEBIAN = Path("/usr")

GPU, DISPLAY, OTHER_CARD = os.makedev(226, 191), os.makedev(226, 63), os.makedev(226, 190)
LINEAR, TILED, AFBC = 0, 0x0810000000000001, 0x0800000000000051

# Long enough for a compositor that does not wait to show the buffer as it was.
SLOW_GPU = [f"VALK_MODEL={MODEL_FLAGS},delay=1500"]


def modifiers_in(said):
    """Of the dma-bufs that the client gave to the compositor, by WAYLAND_DEBUG."""
    halves = re.findall(r"zwp_linux_buffer_params_v1.\d+\.add\(.*, (\d+), (\d+)\)", said)
    return {int(high) << 32 | int(low) for high, low in halves}


def with_flags(variables):
    return Driver([*variables, *VALK_BY_DMA_BUF.launcher[1:]], VALK.device)


def logged(server, launcher, renderer, check):
    """`server`, with a check of all that it printed."""
    @contextmanager
    def run(folder):
        with open(folder / "log", "w") as log, server(folder, launcher, renderer, log) as screen:
            yield screen
        check((folder / "log").read_text())
    return run


@pytest.fixture
def weston_on_panfrost(program, peers):
    def check(said):
        assert "GL renderer: Mali-G57" in said and "valk-model:" not in said, said

    program("weston")
    launcher = ["env", f"LD_LIBRARY_PATH={peers / 'lib'}", *VALK.launcher[1:]]
    return logged(weston, launcher, "gl", check)


@pytest.fixture
def sway_on_valk(program):
    program("grim")
    if "libvulkan" not in subprocess.check_output(["ldd", program("sway")], text=True):
        pytest.skip("this sway has no Vulkan renderer; Debian 13's has")
    launcher = VALK_BY_DMA_BUF.command("env", "MESA_LOADER_DRIVER_OVERRIDE=zink")
    return logged(sway, launcher, "vulkan", VALK.check)


@pytest.fixture
def cube(program):
    program("vkcube")
    return ["env", "WAYLAND_DEBUG=client", *vkcube_for(DEBIAN, weston)]


@pytest.mark.parametrize("name, reference, modifier", [("weston_on_panfrost", weston, TILED),
                                                       ("sway_on_valk", sway, AFBC)])
def test_a_compositor_shows_the_image_itself(request, figure, cube, name, reference, modifier):
    """On Weston vkcube takes half floats, which AFBC cannot hold."""
    with held(VALK_BY_DMA_BUF, request.getfixturevalue(name), cube, HELD_FRAME) as (client, screen):
        assert modifiers_in(client.said) == {modifier}
        figures = check_frame(screen, reference, cube, HELD_FRAME)
        client.communicate()
    assert client.returncode == 0
    figure(f"vkcube by dma-buf, {name.replace('_', ' ')}: {figures}")


@pytest.mark.large
def test_panfrost_reads_valks_afbc(program, figure, weston_on_panfrost):
    window = ["env", "WAYLAND_DEBUG=client", "GSK_RENDERER=vulkan", program(WINDOW[0]), *WINDOW[1:]]
    with held(VALK_BY_DMA_BUF, weston_on_panfrost, window, 1) as (client, screen):
        assert modifiers_in(client.said) == {AFBC}
        figure(f"GTK 4 in AFBC, weston on panfrost: {check_frame(screen, weston, window, 1)}")


def first_picture(driver, server, background, cube):
    """What the screen shows as soon as it is no longer empty."""
    shots = []

    def is_empty(screen):
        shots.append(screen.read())
        return (shots[-1] == background).all()

    @contextmanager
    def empty(folder):
        with server(folder) as screen:
            wait_until(lambda: is_empty(screen))
            yield screen

    with held(driver, empty, cube, 1) as (_, screen):
        wait_until(lambda: not is_empty(screen))
    return shots[-1]


@pytest.mark.parametrize("name, reference, background", [
    ("weston_on_panfrost", weston, BACKGROUND), ("sway_on_valk", sway, (0, 0, 0))])
def test_a_compositor_waits_for_a_frame_that_is_late(request, cube, name, reference, background):
    server = request.getfixturevalue(name)
    check_picture(first_picture(with_flags(SLOW_GPU), server, background, cube),
                  first_picture(LAVAPIPE, reference, background, cube))


@pytest.mark.parametrize("main_device, modifier", [(DISPLAY, TILED), (OTHER_CARD, LINEAR)])
def test_only_a_device_off_the_chip_gets_a_copy(weston_on_panfrost, cube, main_device, modifier):
    @contextmanager
    def relayed(folder):
        with weston_on_panfrost(folder) as screen, \
                renaming_device(folder / "screen", GPU, main_device) as path:
            screen.env["WAYLAND_DISPLAY"] = str(path)
            yield screen

    with held(VALK_BY_DMA_BUF, relayed, cube, 1) as (client, _):
        assert modifiers_in(client.said) == {modifier}


@pytest.mark.large
def test_the_display_shows_the_cube(program, figure, conda_clients, tmp_path):
    """Debian 12's vkcube knows no display, and Debian 13's asks for one before it has a GPU."""
    program("Xvfb")
    display_cube = [conda_clients / "bin/vkcube", "--c", FRAMES, "--width", 640, "--height", 480]
    screen = ModelScreen(tmp_path)

    @contextmanager
    def display(_):
        yield screen

    driver = with_flags([f"VALK_MODEL={MODEL_FLAGS},{screen.flag}"])
    with held(driver, display, [*display_cube, "--wsi", "display"], HELD_FRAME) as (client, _):
        # Unlike its XCB window, this one lies at the screen's corner.
        figures = check_frame(screen, xvfb, [*display_cube, "--wsi", "xlib"], HELD_FRAME)
        client.communicate()
    assert client.returncode == 0
    figure(f"vkcube through VK_KHR_display: {figures}")
