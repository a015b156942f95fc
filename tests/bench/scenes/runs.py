# SPDX-License-Identifier: MIT
"""Draws a scene on the model with both drivers, compares the pictures, and returns the counters."""

from tests.bench.model import open_counted_valk, run_on_panfrost, total_counters
from tests.bench.scenes.scenes import STAGES, VULKAN_PREAMBLE
from tests.vulkan.programs.gpu import compile_glsl


def draw_on_valk(scene, frames, soc):
    modules = compile_glsl(scene.sources(VULKAN_PREAMBLE), STAGES)
    with open_counted_valk(soc) as gpu:
        picture = gpu.draw(scene.side, modules, scene, frames)
    return picture, total_counters(gpu.log)


def draw_on_panfrost(scene, frames, soc):
    return run_on_panfrost("tests.bench.scenes.gles",
                           [scene.name, scene.precision, str(scene.side), str(frames)], soc)


def count_second_frame(draw, scene, soc):
    """One driver uploads and reads back with jobs and the other does not, so those are left out."""
    (_, first), (picture, both) = draw(scene, 1, soc), draw(scene, 2, soc)
    return picture, {name: both[name] - first[name] for name in both}


def count_scene(scene, soc=None):
    pictures, counters = zip(*(count_second_frame(draw, scene, soc)
                               for draw in (draw_on_valk, draw_on_panfrost)))
    scene.check(*pictures)
    return counters
