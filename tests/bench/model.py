# SPDX-License-Identifier: MIT
"""Runs either driver on the model, and reads the model's counters. `soc` may be None."""

import os
import re
import subprocess
import sys

from tests.vulkan.programs.gpu import BUILD, ROOT, open_valk

# ci/bench asks for the newest. The tests have only that of Valk's own Mesa.
PANFROST = BUILD / os.environ.get("VALK_PANFROST", "peers")

RUN_COLUMNS = {"Load/store": "load_store", "Instructions": "instructions",
               "Estimated cycles": "estimated_cycles"}
FRAME_COLUMNS = {"Bytes": "bytes", "Cycles": "estimated_cycles", "Jobs": "jobs",
                 "Chains": "chains", "Ioctls": "ioctls"}


def total_counters(log):
    line = re.search(r"^valk-stats: total.*", log, re.MULTILINE)[0]
    counters = {name: int(value) for name, value in re.findall(r"(\w+)=(\d+)", line)}

    # A benchmark's frames may be alike, where a real one's would have to be written.
    return counters | {"bytes": counters["dram_bytes"] + counters["eliminated_bytes"]}


def options_for(soc):
    return ["--stats", f"--soc={soc}"] if soc else ["--stats"]


def open_counted_valk(soc):
    return open_valk("graded", options=options_for(soc))


def run_on_panfrost(module, arguments, soc):
    """Runs a Python module, and returns its output and the counters."""
    done = subprocess.run(
        [BUILD / "valk-run", "--model", *options_for(soc), sys.executable, "-m", module,
         *arguments], cwd=ROOT, capture_output=True,
        env={**os.environ, "LD_LIBRARY_PATH": str(PANFROST / "lib"),
             "EGL_PLATFORM": "surfaceless", "MESA_SHADER_CACHE_DISABLE": "true"})
    log = done.stderr.decode(errors="replace")
    assert done.returncode == 0, log
    return done.stdout, total_counters(log)
