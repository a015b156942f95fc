# SPDX-License-Identifier: MIT
"""Valk draws the benchmark's scenes as stock Panfrost does."""

from dataclasses import replace

import pytest

from tests.bench.scenes.runs import count_second_frame, draw_on_panfrost, draw_on_valk
from tests.bench.scenes.scenes import CHANNEL_TOLERANCES, SCENES


@pytest.mark.parametrize("precision", CHANNEL_TOLERANCES)
@pytest.mark.parametrize("name", SCENES)
def test_scene(name, precision, peers):
    scene = replace(SCENES[name], precision=precision)
    scene.check(draw_on_valk(scene, 1, None)[0], draw_on_panfrost(scene, 1, None)[0])


@pytest.mark.parametrize("soc", ["mt8192", "a523"])
def test_a_mesh_is_not_cut_once_it_has_been_timed(soc):
    assert count_second_frame(draw_on_valk, SCENES["mesh"], soc)[1]["chains"] == 2
