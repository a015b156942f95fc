# SPDX-License-Identifier: MIT
"""mpv converts and scales a video with libplacebo, and shows lavapipe's picture."""

import re

from tests.clients.drivers import LAVAPIPE, VALK
from tests.clients.frames import check_frame, held
from tests.clients.screens import xvfb

STILL_VIDEO = "av://lavfi:testsrc2=size=128x96,loop=loop=-1:size=1"
FRAME = 3


def test_the_picture_is_lavapipes(program, figure):
    program("Xvfb")
    command = [program("mpv"), "--no-config", "--no-terminal", "--load-scripts=no", "--osc=no",
               "--ytdl=no", "--vo=gpu-next", "--gpu-api=vulkan", "--gpu-context=x11vk",
               "--geometry=256x192+0+0", "--scale=ewa_lanczos", STILL_VIDEO]

    # mpv takes a software device only by its name.
    name = re.search(r"deviceName += (.*)", LAVAPIPE.run(program("vulkaninfo"), "--summary"))[1]
    with held(VALK, xvfb, command, FRAME) as (_, screen):
        figure(f"mpv: {check_frame(screen, xvfb, [*command, f'--vulkan-device={name}'], FRAME)}")
