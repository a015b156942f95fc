# SPDX-License-Identifier: MIT
"""Direct3D 12 through vkd3d: its demos show lavapipe's picture."""

import pytest

from tests.clients.frames import check_program
from tests.clients.screens import xvfb


@pytest.mark.parametrize("demo", ["vkd3d-triangle", "vkd3d-gears"])
def test_the_picture_is_lavapipes(program, figure, demo):
    program("Xvfb")
    # After the first frame, the gears turn by the clock.
    figure(f"{demo}: {check_program(xvfb, [program(demo)], frame=1)}")
