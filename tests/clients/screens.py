# SPDX-License-Identifier: MIT
"""Display servers of the tests' own, each with a screen that can be read back as RGB."""

import io
import os
import struct
import subprocess
import time
from contextlib import contextmanager

import numpy
from PIL import Image

SIZE_PX = 256

# Of Weston, and unlike a buffer that nothing has drawn to.
BACKGROUND = 0, 0, 255

# Room for the window of any client, wherever that puts it.
X11_SCREEN = "640x480x24"


def wait_until(is_done, timeout_s=30):
    deadline = time.monotonic() + timeout_s
    while not is_done() and time.monotonic() < deadline:
        time.sleep(0.1)


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


class Screen:
    def __init__(self, folder, **variables):
        self.folder = folder
        others = "DISPLAY", "WAYLAND_DISPLAY", "WAYLAND_SOCKET"
        self.env = {name: value for name, value in os.environ.items() if name not in others}
        self.env.update(XDG_RUNTIME_DIR=str(folder), **variables)


class X11Screen(Screen):
    def read(self):
        """Xvfb keeps its screen in an XWD file, which ends with the pixels as BGRX."""
        data = (self.folder / "Xvfb_screen0").read_bytes()
        width, height = struct.unpack_from(">II", data, 16)
        pixels = numpy.frombuffer(data[-4 * width * height:], numpy.uint8)
        return pixels.reshape(height, width, 4)[..., 2::-1]


class WaylandScreen(Screen):
    def read(self):
        subprocess.run(["weston-screenshooter"], env=self.env, cwd=self.folder, check=True,
                       timeout=60)
        [path] = self.folder.glob("*.png")
        with Image.open(path) as image:
            # The PNG's colours were divided by the window's alpha, which the screen ignores.
            pixels = numpy.asarray(image.convert("RGBA").convert("RGBa"))[..., :3]
        path.unlink()
        return pixels


class SwayScreen(Screen):
    def read(self):
        shot = subprocess.check_output(["grim", "-t", "ppm", "-"], env=self.env, timeout=60)
        return numpy.asarray(Image.open(io.BytesIO(shot)))


class ModelScreen(Screen):
    """The model's own display, for a program that is given `flag`."""

    def __init__(self, folder):
        super().__init__(folder)
        self.path = folder / "screen.ppm"
        self.flag = f"screen={self.path}"

    def read(self):
        with Image.open(self.path) as image:
            return numpy.asarray(image)


@contextmanager
def xvfb(folder, options=()):
    # With -displayfd the server finds a free number, and prints it once it is ready.
    with running(["Xvfb", "-displayfd", "1", "-screen", "0", X11_SCREEN, "-fbdir", folder,
                  "-nolisten", "tcp", "-nocursor", "-noreset", "-extension", "GLX", *options],
                 stdout=subprocess.PIPE, text=True) as server:
        yield X11Screen(folder, DISPLAY=f":{int(server.stdout.readline())}")


@contextmanager
def weston(folder, launcher=(), renderer="pixman", log=None, size=(SIZE_PX, SIZE_PX)):
    # With no panel, a window of the screen's size lies at its corner. --debug allows screenshots.
    config = folder / "weston.ini"
    config.write_text("[shell]\npanel-position=none\nstartup-animation=none\n"
                      f"background-color=0xff{bytes(BACKGROUND).hex()}\n")
    with running([*launcher, "weston", "--backend=headless-backend.so", f"--use-{renderer}",
                  f"--config={config}", "--debug", "--idle-time=0", "--socket=screen",
                  f"--width={size[0]}", f"--height={size[1]}"], env=Screen(folder).env, stderr=log):
        wait_until((folder / "screen").exists)
        yield WaylandScreen(folder, WAYLAND_DISPLAY="screen")


@contextmanager
def sway(folder, launcher=(), renderer="pixman", log=None):
    config = folder / "sway.conf"
    config.write_text(f"output * mode {SIZE_PX}x{SIZE_PX}\nxwayland disable\nswaybg_command -\n"
                      "default_border none\ndefault_floating_border none\n")
    env = Screen(folder, WLR_BACKENDS="headless", WLR_RENDERER=renderer).env
    with running([*launcher, "sway", "--config", config], env=env, stderr=log):
        wait_until((folder / "wayland-1").exists)
        yield SwayScreen(folder, WAYLAND_DISPLAY="wayland-1")
