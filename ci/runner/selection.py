# SPDX-License-Identifier: MIT
"""Turns groups, a case list and a fraction into the cases to run."""

import hashlib
import re
from fnmatch import fnmatchcase
from pathlib import Path

from ci.runner.deqp import Deqp
from ci.runner.inputs import UserError, read_lines

CASE_NAME = re.compile(r"[\w-]+(\.[\w-]+)+", re.ASCII)


def is_in_group(case: str, group: str) -> bool:
    return fnmatchcase(case, group) or fnmatchcase(case, f"{group}.*")


def read_caselist(path: Path) -> list[str]:
    cases = []
    for number, line in enumerate(read_lines(path), 1):
        if not line or line.startswith(("#", "GROUP: ")):
            continue
        case = line.removeprefix("TEST: ")
        if not CASE_NAME.fullmatch(case):
            raise UserError(f"{path}:{number}: {line!r} is not the full name of a case")
        cases.append(case)
    return cases


def list_group(deqp: Deqp, group: str, cache: Path) -> list[str]:
    """Asks the binary, once: deqp-vk takes up to minutes to name its cases."""
    key = f"{deqp.binary} {deqp.binary.stat().st_mtime_ns} {group}"
    path = cache / hashlib.sha256(key.encode()).hexdigest()
    if path.exists():
        return path.read_text().split()

    cases = deqp.list_cases(group if group.endswith("*") else f"{group},{group}.*")
    if cases:
        cache.mkdir(parents=True, exist_ok=True)
        path.with_suffix(".part").write_text("\n".join(cases))
        path.with_suffix(".part").replace(path)
    return cases


def select_cases(deqp: Deqp, groups: list[str], caselist: Path | None, fraction: int, offset: int,
                 cache: Path) -> list[str]:
    listed = read_caselist(caselist) if caselist else None
    cases: list[str] = []
    for group in groups or ["*"]:
        members = (list_group(deqp, group, cache) if listed is None
                   else [case for case in listed if is_in_group(case, group)])
        if not members:
            raise UserError(f"no case of {caselist or deqp.binary.name} is in {group!r}; "
                            "a group looks like dEQP-VK.compute.pipeline")
        cases += members[offset::fraction]
    return list(dict.fromkeys(cases))
