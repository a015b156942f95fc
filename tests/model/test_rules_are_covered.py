# SPDX-License-Identifier: MIT
"""Every rule that the model can report has a row in its page and a test that breaks it."""

import re

# Words with hyphens that name something else.
OTHER_NAMES = {"valk-model", "write-value", "cache-flush", "malloc-vertex"}


def read(folder, *patterns):
    return "".join(path.read_text() for pattern in patterns for path in folder.rglob(pattern))


def rules(root):
    quoted = re.findall(r'"([a-z]+(?:-[a-z]+)+|timeout)"', read(root / "hw/model", "*.c"))
    return set(quoted) - OTHER_NAMES


def test_the_page_lists_exactly_the_rules(root):
    rows = re.findall(r"^\| (`.*?) \|", (root / "docs/model-traps.md").read_text(), re.M)
    assert set(re.findall(r"`(.*?)`", "".join(rows))) == rules(root)


def test_each_rule_is_broken_by_a_test(root):
    tested = re.findall(r'(?:"|! )([a-z-]+)[":]', read(root / "tests/model", "*.c", "programs.txt"))
    assert rules(root) - set(tested) == set()


def test_each_named_corner_has_a_grade(root):
    named = re.findall(r'model_ledger_(?:use|flips)\("(.*?)"\)', read(root / "hw/model", "*.c"))
    assert named and set(named) - set(read(root / "hw/model/evidence", "*.txt").split()) == set()
