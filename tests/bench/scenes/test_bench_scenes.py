# SPDX-License-Identifier: MIT
"""Valk draws the benchmark's scenes as stock Panfrost does."""

import pytest

from tests.bench.scenes.runs import draw_on_panfrost, draw_on_valk
from tests.bench.scenes.scenes import SCENES


@pytest.mark.parametrize("name", SCENES)
def test_scene(name, peers):
    scene = SCENES[name]
    scene.check(draw_on_valk(scene, 1, None)[0], draw_on_panfrost(scene, 1, None)[0])
