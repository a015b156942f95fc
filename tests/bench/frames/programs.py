# SPDX-License-Identifier: MIT
"""Real programs, each with a small window, and the twin that draws it with OpenGL."""

from dataclasses import dataclass, field

SIZE = "640x480"


@dataclass
class Program:
    vulkan: list
    opengl: list = None

    # Frames that load, compile and are timed, and those that are then counted.
    skipped: int = 6
    counted: int = 4

    # A frame that takes the tiler fewer cycles is of the screen that shows while the program loads.
    least_tiling: int = 0

    # Files under the program's home.
    files: dict = field(default_factory=dict)


def vkmark(scene, **fields):
    return Program(["vkmark", "--winsys=wayland", f"--size={SIZE}", "--run-forever",
                    "--benchmark", scene], **fields)


def gtk(*command, **fields):
    return Program(*(["env", f"GSK_RENDERER={renderer}", "GTK_A11Y=none", "GSK_DEBUG=full-redraw",
                      *command] for renderer in ("vulkan", "ngl")), **fields)


def kart(driver, *variables):
    return ["env", *variables, "/usr/games/supertuxkart", f"--render-driver={driver}",
            f"--screensize={SIZE}", "--windowed", "--no-sound", "--disable-dynamic-lights",
            "--disable-hd-textures", "--disable-texture-compression", "--seed=1",
            "--track=sandtrack", "--numkarts=4", "--race-now"]


KART_OFFLINE = ('<?xml version="1.0"?>'
                '<stkconfig version="8"><enable_internet value="2"/></stkconfig>')

# It asks for this first, and SDL finds no configuration for a second try.
KART_VERSION = "MESA_GL_VERSION_OVERRIDE=4.3", "MESA_GLSL_VERSION_OVERRIDE=430"

# X11 would have none, without a compositor.
NO_SHADOW = "window.csd { box-shadow: none; }"

PROGRAMS = {
    "vkmark-shading": vkmark("shading:shading=phong"),
    "vkmark-texture": vkmark("texture"),
    "vkmark-desktop": vkmark("desktop"),
    "vkmark-effect2d": vkmark("effect2d:kernel=blur"),
    "supertuxkart": Program(kart("vulkan"), kart("gl", *KART_VERSION), least_tiling=50000,
                            files={".config/supertuxkart/config-0.10/config.xml": KART_OFFLINE}),
    "gtk": gtk("gtk4-widget-factory", files={".config/gtk-4.0/gtk.css": NO_SHADOW}),
}
