# SPDX-License-Identifier: MIT
"""A pass moves what the program asked to keep, and no more: the model counts the bytes."""

import re

import pytest

PICTURE_B = 256 * 256 * 4

# The polygon list, the vertices and the counter of 256 points.
POINTS_B = PICTURE_B // 8


@pytest.mark.parametrize("name, read, written", [
    ("cleared", 0, PICTURE_B),
    ("loaded", PICTURE_B, PICTURE_B),
    ("unloaded", 0, PICTURE_B),
    ("unstored", 0, 0),
    ("resolved", 0, PICTURE_B),
    ("cornered", 0, PICTURE_B // 16),
])
def test_no_needless_byte_moves(on_model, build, name, read, written):
    done = on_model(build / "tests/vulkan/test_drawing", "--no-fork",
                    f"a_pass_with_depth_is/{name}", options=["--stats"])
    assert done.returncode == 0, done.stdout + done.stderr
    total = re.search(r"^valk-stats: total .* bytes_read=(\d+) bytes_written=(\d+)", done.stderr,
                      re.MULTILINE)
    assert read <= int(total[1]) <= read + POINTS_B
    assert written <= int(total[2]) <= written + POINTS_B
