#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Generates valk_apply_shallow_rules and valk_apply_all_rules from those of nir_opt_algebraic.

The first has the rules for one instruction: all lowerings, and identities such as x & 0. They take
a fraction of the time of the rules for trees, each of which is tried in every order of its
commutative operations. The second has all but a few, which are tried on every sum and gain nothing.
"""

import argparse
import importlib
import os
import re
import runpy
import sys
from pathlib import Path
from typing import Any
from unittest import mock


def read_rules(script: Path) -> list[tuple[Any, ...]]:
    """Mesa's script would also generate its own passes, which takes long."""
    with mock.patch("nir_algebraic.AlgebraicPass") as generator, \
            mock.patch("sys.argv", [script.name, "--out", os.devnull]):
        generator.return_value.render.return_value = ""
        return list(runpy.run_path(str(script))["optimizations"])


def is_shallow(search: tuple[Any, ...]) -> bool:
    """Sums and products of floats are most of a shader. A variable's condition traces a tree."""
    return not re.match(r"~?f(add|mul)\b", search[0]) and not any(
        isinstance(source, tuple) or re.match(r"\w+(@\w+)?\(", str(source))
        for source in search[1:])


def is_futile(search: tuple[Any, ...]) -> bool:
    """Factoring saves no FMA, and algebra/regroup.c has ordered the sums. The last two trace all
    that leads to any clamp, such as a position's, before they look at its bounds."""
    return search in (
        ("~fadd", ("fmul", "a", "b"), ("fmul", "a", "c")),
        ("~fadd", ("fadd(is_used_once)", "a(is_fmul)", "b(is_fmul)"), "c(is_not_fmul)"),
        ("fmin", ("fmax", "a(is_finite)", "b"), "a"), ("fmax", ("fmin", "a(is_finite)", "b"), "a"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path, help="Mesa's nir_opt_algebraic.py")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()

    sys.path.insert(0, str(options.script.parent))
    rules = read_rules(options.script)
    passes = {"valk_apply_shallow_rules": [rule for rule in rules if is_shallow(rule[0])],
              "valk_apply_all_rules": [rule for rule in rules if not is_futile(rule[0])]}
    generator = importlib.import_module("nir_algebraic")
    code = [generator.AlgebraicPass(*entry).render() for entry in passes.items()]
    options.output.write_text('#include "src/lower/algebra/algebra.h"\n'
                              '#include "src/lower/lower.h"\n' + "".join(code))


if __name__ == "__main__":
    main()
