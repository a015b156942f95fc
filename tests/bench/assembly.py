# SPDX-License-Identifier: MIT
"""Counts what is in a listing by Mesa's Valhall disassembler, the same way for every driver."""

import re
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
INSTRUCTION = re.compile(r"^(?:(?:[0-9a-f]{2} ){8})?\s*([A-Z][A-Z0-9_]+)(?=[. ]|$)", re.MULTILINE)


@cache
def load_store_names():
    """The instructions that Mesa's description of the ISA gives to the load/store unit."""
    isa = next(ROOT.glob("subprojects/mesa-*/src/panfrost/compiler/valhall/ISA.xml"))
    return {instruction.get("name").partition(".")[0]
            for entry in ElementTree.parse(isa).getroot() if entry.get("unit") == "LS"
            for instruction in entry.iter("ins")}


def count_code(listing):
    names = INSTRUCTION.findall(listing)
    assert names, f"no instruction in this listing:\n{listing}"
    return {"instructions": len(names),
            "load_store": sum(name in load_store_names() for name in names)}
