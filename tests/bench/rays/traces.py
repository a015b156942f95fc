# SPDX-License-Identifier: MIT
"""Traces rays by queries on the model of the slowest chip."""

import os
import re
import subprocess

from tests.bench.model import options_for
from tests.bench.rays.builds import WARP_SIZE
from tests.vulkan.programs.gpu import BUILD

PROGRAM = BUILD / "tests/bench/rays/trace_shape"


def total(name, kind, log):
    return sum(map(int, re.findall(rf"^valk-stats: {kind} .* {name}=(\d+)", log, re.MULTILINE)))


def summarize(log, rays, hits):
    """Instructions and loads are those of a lane, idle or not."""
    return {"instructions": total("instructions", "job", log) * WARP_SIZE / rays,
            "load_store": total("load_store", "job", log) * WARP_SIZE / rays,
            "cycles": total("estimated_cycles", "chain", log) / rays,
            "hits": 100 * hits / rays,
            "chains_us": [int(us) for us in re.findall(r"chain .* time_us=(\d+)", log)]}


def measure_traces(shape, count):
    """Maps each kind of ray to its figures, for each ray."""
    done = subprocess.run(
        [BUILD / "valk-run", *options_for("a523"), PROGRAM, shape, str(count)],
        env={**os.environ, "VALK_MODEL": "graded", "MESA_SHADER_CACHE_DISABLE": "true"},
        capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]

    logs = done.stderr.split("rays:\n")[1:]
    return {kind: summarize(log, int(rays), int(hits))
            for (kind, rays, hits), log in zip(map(str.split, done.stdout.splitlines()), logs)}
