# SPDX-License-Identifier: MIT
"""Builds take near-linear time, fit the kernel's timeout, and are cut into few chains."""

import pytest

from tests.bench.rays.builds import measure_build, run


@pytest.mark.parametrize("shape", ["terrain", "identical", "line"])
def test_ten_times_the_triangles_cost_the_same_each(shape):
    small, large = measure_build(shape, 10_000), measure_build(shape, 100_000)
    assert large["instructions"] < 1.2 * small["instructions"]
    assert large["update_instructions"] < 0.6 * large["instructions"]
    assert large["chains"] <= 16


def test_small_structures_share_their_chains():
    assert run("structures", 1000)["chains"] <= 260


def test_no_workgroup_waits_for_another(monkeypatch):
    whole = run("dust", 3000, updates=1)
    monkeypatch.setenv("VALK_DEBUG", "cut")
    cut = run("dust", 3000, updates=1)
    assert cut["chains"] > 300
    assert cut["visits"] == whole["visits"]
