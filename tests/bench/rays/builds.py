# SPDX-License-Identifier: MIT
"""Builds acceleration structures on the model of the slowest chip, which also checks the trees."""

import os
import subprocess

from tests.bench.model import options_for, total_counters
from tests.vulkan.programs.gpu import BUILD

PROGRAM = BUILD / "tests/bench/rays/build_shape"
WARP_SIZE = 16


def run(shape, count, updates=0):
    """The model's counters, with the tree's depth and the branches that a random line visits."""
    done = subprocess.run(
        [BUILD / "valk-run", *options_for("a523"), PROGRAM, shape, str(count), str(updates)],
        env={**os.environ, "VALK_MODEL": "graded", "MESA_SHADER_CACHE_DISABLE": "true"},
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    depth, visits = done.stdout.split()
    return total_counters(done.stderr) | {"depth": int(depth), "visits": float(visits)}


def measure_build(shape, count):
    """Instructions are those of a lane, idle or not, and like the cycles are for each leaf."""
    build, both = run(shape, count), run(shape, count, updates=1)
    return build | {
        "instructions": build["instructions"] * WARP_SIZE / count,
        "cycles": build["estimated_cycles"] / count,
        "update_instructions": (both["instructions"] - build["instructions"]) * WARP_SIZE / count,
        "update_cycles": (both["estimated_cycles"] - build["estimated_cycles"]) / count,
    }
