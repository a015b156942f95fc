# SPDX-License-Identifier: MIT
"""Large modules make NIR in proportion. `ci/bench frontend` measures their time."""

import pytest

from tests.spirv.translate import shapes


@pytest.mark.parametrize("shape", shapes.SHAPES)
def test_ten_times_the_module_gives_at_most_eleven_times_the_nir(shape, khronos, nir):
    small, large = (nir(khronos.assemble(shape(size))).count("\n") for size in (192, 1920))
    assert large <= 11 * small


def test_a_table_of_64k_entries_is_indexed_at_run_time(khronos, nir, compute):
    module = khronos.assemble(shapes.table(65536))
    text = nir(module)
    assert text.count("@load_constant") == 1 and text.count("@store_deref") == 1

    for index in (0, 40001, 65535):
        assert compute(module, [index]) == [shapes.table_entry(index)]


def test_an_index_past_a_table_stays_inside_it(khronos, compute):
    module = khronos.assemble(shapes.table(128))
    assert compute(module, [100_000]) == [shapes.table_entry(127)]
