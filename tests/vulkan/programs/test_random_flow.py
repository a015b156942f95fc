# SPDX-License-Identifier: MIT
"""Programs with divergent control flow and many live values give lavapipe's bytes."""

from tests.vulkan.programs.compare_backends import compare
from tests.vulkan.programs.gpu import LAVAPIPE

SEEDS = range(18)


def test_every_way_of_making_code_agrees(conda_tool):
    conda_tool(LAVAPIPE)
    assert [*compare(SEEDS)] == []
