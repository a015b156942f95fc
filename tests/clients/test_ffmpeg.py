# SPDX-License-Identifier: MIT
"""FFmpeg's Vulkan filters double a video's size as its own scaler does on the CPU."""

import math
import re

import pytest

from tests.clients.drivers import VALK


# libplacebo goes through linear light and back, in half floats. On lavapipe it reaches 67 dB.
@pytest.mark.parametrize("name, options, least_db", [("scale_vulkan", "scaler=nearest", math.inf),
                                                     ("libplacebo", "upscaler=nearest", 67)])
def test_scaling_agrees_with_the_cpu(program, figure, name, options, least_db):
    graph = ("format=rgba, split [up][stays];"
             f"[up] hwupload, {name}=w=256:h=192:{options}, hwdownload, format=rgba [gpu];"
             "[stays] scale=256:192:flags=neighbor [cpu]; [gpu][cpu] psnr")
    said = VALK.run(program("ffmpeg"), "-init_hw_device", "vulkan=gpu", "-filter_hw_device", "gpu",
                    "-f", "lavfi", "-i", "testsrc2=size=128x96", "-filter_complex", graph,
                    "-frames:v", 3, "-f", "null", "-")
    worst_db = float(re.search(r"PSNR .* min:(\S+)", said)[1])
    figure(f"ffmpeg, {name}: a PSNR of {worst_db:.1f} dB against the CPU")
    assert worst_db >= least_db
