# SPDX-License-Identifier: MIT
"""How many jobs and chains the driver makes of some work, by the model's count."""

import re

import pytest


@pytest.fixture
def stats(on_model, build):
    """Runs the C tests whose names contain `test`, and returns what the model counted."""
    def run(program, test, flags=""):
        done = on_model(build / "tests/vulkan" / program, "--no-fork", test,
                        options=["--stats"], env={"VALK_DEBUG": flags})
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stderr
    return run


def chains(text):
    return int(re.search(r"total .*\bchains=(\d+)", text)[1])


@pytest.mark.parametrize("flags, jobs", [("", 4), ("no-pilot", 0)])
def test_a_batch_has_one_ubo_push_and_one_job_for_each_pilot(stats, flags, jobs):
    text = stats("test_pilots", "draws_of_several_pipelines", flags)
    draws = re.findall(r"index=(\d+) type=malloc-vertex", text)
    assert [*map(int, draws)] == [*range(jobs + 1, jobs + 38)]


@pytest.mark.parametrize("case", ["with_a_bounded_loop", "between_barriers"])
def test_small_indirect_dispatches_share_chains_as_direct_ones_do(stats, case):
    assert chains(stats("test_dispatches", case)) == 4


@pytest.mark.parametrize("case", ["/directly", "/indirectly"])
def test_dispatches_that_sample_share_chains_too(stats, case):
    """One more chain fills the image."""
    assert chains(stats("test_dispatches", "samples_what_the_last_stored" + case)) == 1 + 4


def test_a_survey_spares_familiar_sprites_any_cut(stats):
    """Two chains are the survey's, and one reads the picture back."""
    once, twice = (chains(stats("test_long_work", "lie_apart_are_drawn/" + frames))
                   for frames in ("once", "twice"))
    assert twice - once == 2 + 2 + 1


def test_count_draws_cost_by_their_counts(stats):
    text = stats("test_cut_draws", "count_draws_with_a_high_bound")
    assert text.count("type=fragment") == 1 and text.count("type=malloc-vertex") == 40


def test_the_cut_flag_gives_each_triangle_a_batch(stats):
    text = stats("test_cut_draws", "count_draws_with_a_high_bound", "cut")
    assert text.count("type=fragment") > 16


def test_a_present_takes_no_job_to_wait_for_its_own_queue(stats):
    assert "type=null" not in stats("test_swapchain", "a_present_follows")
