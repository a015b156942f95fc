#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Generates valk_apply_shallow_rules, from the rules of nir_opt_algebraic for one instruction.

Those are all of its lowerings, and identities such as x & 0. They take a fraction of the time of
the rules for trees, each of which is tried in every order of its commutative operations.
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


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("script", type=Path, help="Mesa's nir_opt_algebraic.py")
    parser.add_argument("output", type=Path)
    options = parser.parse_args()

    sys.path.insert(0, str(options.script.parent))
    rules = [rule for rule in read_rules(options.script) if is_shallow(rule[0])]
    generator = importlib.import_module("nir_algebraic")
    code = generator.AlgebraicPass("valk_apply_shallow_rules", rules).render()
    options.output.write_text('#include "src/lower/lower.h"\n' + code)


if __name__ == "__main__":
    main()
