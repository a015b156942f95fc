# SPDX-License-Identifier: MIT
"""What the frames of drawing/test_frames.c cost on the model, beside the least that they could.

With `pytest -s`, each prints its figures.
"""

import collections
import re

import pytest


@pytest.fixture
def frame(on_model, build):
    """Runs a frame, and returns the sums of the model's counters for its jobs, also by type."""
    def run(name, side=256, debug=""):
        done = on_model(build / "tests/vulkan/test_frames", "--no-fork", name, options=["--stats"],
                        env={"FRAME_SIDE": str(side), "VALK_MODEL": "graded",
                             "VALK_DEBUG": debug})
        assert done.returncode == 0, done.stdout + done.stderr
        jobs = re.search(r"# frame begins(.*)# frame ends", done.stderr, re.DOTALL)[1]
        sums = collections.Counter()
        for kind, line in re.findall(r"^valk-stats: job .* type=(\S+) (.*)", jobs, re.MULTILINE):
            sums[kind] += 1
            for counter, value in re.findall(r"(\w+)=(\d+)", line):
                sums[counter] += int(value)
                sums[kind, counter] += int(value)
        return sums
    return run


def report(name, what, measured, least):
    print(f"\n{name}: {measured:,} {what}, and at least {least:,}: {measured / least:.2f}")
    return measured / least


@pytest.mark.parametrize("side", [256, 500])
@pytest.mark.parametrize("name, pixel_B", [
    ("deferred_shading", 4),
    ("two_subpasses/one_sample", 4),
    ("two_subpasses/four_samples", 4),
    ("a_suspended_pass", 4),
    ("local_reads_between_barriers", 4),
    ("a_clear_that_starts_a_pass", 4),
    ("a_resolve_of/rgba16f", 8),
    ("a_resolve_of/r11g11b10", 4),
    ("a_resolve_of/an_area_that_cuts_tiles", 4),
])
def test_a_frame_moves_only_its_picture(frame, name, pixel_B, side):
    sums = frame(name, side)
    moved_B = sums["bytes_read"] + sums["bytes_written"]
    assert 0.95 < report(name, "bytes", moved_B, side * side * pixel_B) < 1.1
    assert sums["fragment"] == 1


@pytest.mark.parametrize("name", ["deferred_shading", "two_subpasses/four_samples",
                                  "a_resolve_of/r11g11b10", "an_upload_of/rg8"])
def test_a_picture_goes_through_afbc(frame, name):
    sums = frame(name)
    assert 0 < sums["fragment", "afbc_bytes_written"] == sums["fragment", "bytes_written"]


@pytest.mark.parametrize("side", [256, 500])
@pytest.mark.parametrize("name", ["cleared", "overdrawn", "loaded", "resolved"])
def test_an_unchanged_frame_writes_no_tile(frame, name, side):
    sums = frame(f"the_same_frame_again/{name}", side)
    assert sums["fragment", "bytes_written"] == sums["compute"] == 0
    assert sums["eliminated_bytes"] >= side * side * 4


@pytest.mark.parametrize("flag, counter", [("no-afbc", "afbc_bytes_written"),
                                           ("no-crc", "eliminated_bytes")])
def test_a_flag_turns_each_off(frame, flag, counter):
    name = "deferred_shading" if flag == "no-afbc" else "the_same_frame_again/cleared"
    sums = frame(name, debug=flag)
    assert sums[counter] == 0 and sums["fragment", "bytes_written"] == 256 * 256 * 4


@pytest.mark.parametrize("name, texel_B", [("r8", 1), ("rg8", 2), ("rgba16", 8)])
def test_an_upload_is_as_fast_as_its_bytes_allow(frame, name, texel_B):
    cycles = frame(f"an_upload_of/{name}")["estimated_cycles"]
    least = frame("a_copy_of/64_kib")["estimated_cycles"] * texel_B
    assert report(name, "cycles", cycles, least) < 1.1


def test_a_layer_shades_only_its_own_instance(frame):
    sums = frame("a_layer_for_each_instance")
    assert report("layers", "vertex warps", sums["malloc-vertex", "warps"], 6 * 2 * 4) == 1


def test_small_regions_share_a_job(frame):
    assert frame("a_copy_of/200_small_regions")["compute"] == 1


def test_the_glyphs_of_an_atlas_share_a_pass(frame):
    assert frame("an_atlas_of_200_glyphs")["fragment"] == 1
