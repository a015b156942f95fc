# SPDX-License-Identifier: MIT
"""Programs over random layouts, access chains and modes give lavapipe's bytes."""

from tests.vulkan.programs.compare_layouts import compare, describe_difference
from tests.vulkan.programs.gpu import LAVAPIPE

SEEDS = range(70)


def test_random_programs(conda_tool):
    conda_tool(LAVAPIPE)
    assert dict(compare(SEEDS)) == dict.fromkeys(SEEDS)


def test_one_wrong_byte_is_found():
    found = describe_difference([b"ab", b"c\1"], [b"ab", b"c\2"])
    assert found == "byte 1 of buffer 1 is 0x1, not 0x2"
