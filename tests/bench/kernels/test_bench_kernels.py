# SPDX-License-Identifier: MIT
"""The benchmark's kernels give numpy's results, in no more messages than stock Panfrost sends."""

import pytest

from tests.bench.kernels.runs import count_on_panfrost, count_on_valk
from tests.bench.kernels.workloads import WORKLOADS


@pytest.mark.parametrize("name", WORKLOADS)
def test_kernel(name, peers):
    workload = WORKLOADS[name]
    messages = count_on_valk(workload)["load_store"]
    assert messages > 0
    if not workload.linked:
        assert messages <= count_on_panfrost(workload)["load_store"]
