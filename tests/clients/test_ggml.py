# SPDX-License-Identifier: MIT
"""ggml's operations give its CPU's results, in far fewer instructions than they once took."""

from statistics import geometric_mean

import pytest

from tests.bench.ggml.compare import BASELINE, COUNTERS
from tests.bench.ggml.products import PRODUCTS, run_product
from tests.bench.ggml.runs import run_operation

LARGEST_SHARES = 0.55, 0.45


@pytest.mark.large
def test_the_operations_keep_their_gains(conda_clients, figure):
    runs = {name: run_operation(name).main for name in BASELINE}
    shares = [geometric_mean(run[key] / BASELINE[name][index] for name, run in runs.items())
              for index, key in enumerate(COUNTERS.values())]
    figure("ggml: {:.2f} of the baseline's instructions, {:.2f} of its messages".format(*shares))
    assert all(share <= largest for share, largest in zip(shares, LARGEST_SHARES))


@pytest.mark.large
@pytest.mark.parametrize("name", [
    "mm q4_0 128 128 256", "mm q8_0 70 40 256", "mm q6_K 64 3 512", "mm f32 130 128 64",
    "fa f16 128 20 96", "fa q8_0 256 8 64", "conv f32 5 3 20 17"])
def test_other_shapes_and_types_are_right(name, conda_clients):
    """run_operation ends the test if the result is wrong."""
    assert run_operation(name).main["fma"] > 0


@pytest.mark.large
@pytest.mark.parametrize("name", ["mm q4_0 128 128 256", "mm q8_0 70 40 256", "mm f16 130 67 64",
                                  "fa f16 128 20 96", "fa q8_0 256 32 64"])
def test_cooperative_matrices_give_the_same(name, conda_clients):
    assert b"SPV_KHR_cooperative_matrix" in run_operation(name, "matrices").shader


@pytest.mark.parametrize("name", PRODUCTS)
def test_a_plain_product_is_near_the_limit(name, khronos_tool):
    khronos_tool("glslangValidator")
    _, (cycles, fewest) = run_product(PRODUCTS[name])
    assert cycles <= 1.4 * fewest
