# SPDX-License-Identifier: MIT
"""Runs a program for some frames, and returns what the model counted in each."""

import re
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.bench.model import PANFROST, options_for, total_counters
from tests.clients.drivers import BUILD
from tests.clients.screens import running, weston, xvfb

# A program that falls back to the CPU shows no frame, and never ends.
TIMEOUT_S = 300

# Room for any of the windows.
SCREEN = 1600, 1000

BUILT = BUILD / "tests/bench/frames"
ON_MODEL = [BUILD / "valk-run", "--model", "--dma-buf"]
PEER = ["env", f"LD_LIBRARY_PATH={PANFROST / 'lib'}", "VALK_MODEL=strict=0"]


def read_frames(output):
    """Yields each frame's counters. end_frame.h says why two totals end one."""
    before, lines, totals = {}, [], []
    for line in output:
        assert not line.startswith("valk-model:"), line
        lines.append(line)
        if line.startswith("valk-stats: total"):
            totals.append(total_counters(line))
        if len(totals) == 2:
            frame = {name: count - before.get(name, 0) for name, count in totals[1].items()}
            frame["ioctls"] -= totals[1]["ioctls"] - totals[0]["ioctls"]
            frame["log"] = "".join(lines)
            frame["tile_bytes"] = sum(map(int, re.findall(
                r"type=fragment .*? bytes_written=(\d+)", frame["log"])))
            yield frame
            before, lines, totals = totals[1], [], []
    raise AssertionError("the program ended early:\n" + "".join(lines)[-4000:])


@contextmanager
def started(server, command, files, **variables):
    with tempfile.TemporaryDirectory() as home, server(Path(home)) as screen:
        for name, text in files.items():
            Path(home, name).parent.mkdir(parents=True)
            Path(home, name).write_text(text)
        with running(["timeout", "-sKILL", str(TIMEOUT_S), *command], cwd=home,
                     env={**screen.env, "HOME": home, **variables}, stdin=subprocess.DEVNULL,
                     stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                     errors="replace") as process:
            yield read_frames(process.stdout)


def on_valk(program, soc):
    """It presents as on a board: by dma-buf, to a compositor that draws with Panfrost."""
    def compositor(folder):
        return weston(folder, [*PEER, *ON_MODEL], "gl", subprocess.DEVNULL, SCREEN)

    return started(compositor, [*ON_MODEL, *options_for(soc), *program.vulkan], program.files,
                   VK_ADD_LAYER_PATH=str(BUILT), VK_INSTANCE_LAYERS="VK_LAYER_VALK_count_frames",
                   SDL_VIDEODRIVER="wayland")


def on_panfrost(program, soc):
    def server(folder):
        return xvfb(folder, ["-screen", "0", "{}x{}x24".format(*SCREEN)])

    return started(server, [*ON_MODEL, *options_for(soc), *program.opengl], program.files,
                   LD_LIBRARY_PATH=f"{BUILT}:{PANFROST / 'lib'}", EGL_PLATFORM="surfaceless",
                   SDL_VIDEO_X11_FORCE_EGL="1")
