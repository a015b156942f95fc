# SPDX-License-Identifier: MIT
"""A frame has one copier and one job for each pilot, however many draws it has."""

import re

import pytest


@pytest.mark.parametrize("flags, jobs", [("", 4), ("no-pilot", 0)])
def test_jobs_before_a_frames_draws(on_model, build, monkeypatch, flags, jobs):
    monkeypatch.setenv("VALK_DEBUG", flags)
    done = on_model(build / "tests/vulkan/test_pilots", "--no-fork", "draws_of_several_pipelines",
                    options=["--stats"])
    assert done.returncode == 0, done.stdout + done.stderr
    draws = re.findall(r"index=(\d+) type=malloc-vertex", done.stderr)
    assert [*map(int, draws)] == [*range(jobs + 1, jobs + 38)]
