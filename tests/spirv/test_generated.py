# SPDX-License-Identifier: MIT
"""Valk's validator against spirv-val's, on the modules of generated.py."""

import pytest

from tests.spirv.compare_generated import compare
from tests.spirv.generated import FAMILIES, arithmetic


@pytest.mark.parametrize("family", FAMILIES, ids=lambda family: family.__name__)
def test_agrees_with_spirv_val(family, khronos, valk):
    tally = compare(khronos, valk, list(family())[::7 if family is arithmetic else 1])
    assert tally.valid > 0 and tally.invalid > 0
    assert tally.wrongly_refused == []
    assert tally.missed == []
    assert tally.agreement() >= 0.97, "\n\n".join(tally.other_vuid)
