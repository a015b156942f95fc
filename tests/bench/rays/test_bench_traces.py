# SPDX-License-Identifier: MIT
"""A ray's cost grows with the tree's depth, and a trace is timed and cut like other work."""

import pytest

from tests.bench.rays.traces import measure_traces


@pytest.fixture(scope="module")
def large():
    return measure_traces("terrain", 100_000)


def test_ten_times_the_triangles_cost_a_ray_little_more(large):
    small = measure_traces("terrain", 10_000)
    assert len(small) == 4
    for kind, figures in small.items():
        assert figures["instructions"] < large[kind]["instructions"] < 1.7 * figures["instructions"]
        assert large[kind]["hits"] == pytest.approx(figures["hits"], abs=5)
    assert large["camera"]["hits"] > 90 and large["camera"]["instructions"] < 4000


def test_a_trace_starts_with_a_small_piece_and_takes_few_chains(large):
    for figures in large.values():
        chains_us = figures["chains_us"]
        assert 1 < len(chains_us) <= 12 and chains_us[0] < sum(chains_us) / 20
