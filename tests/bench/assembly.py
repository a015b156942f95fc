# SPDX-License-Identifier: MIT
"""Counts what is in a listing by Mesa's Valhall disassembler, as Mesa 26 would for a G57."""

import re
from collections import Counter
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

ROOT = Path(__file__).resolve().parents[2]
INSTRUCTION = re.compile(r"^ +([A-Z][A-Z0-9_]+)(\S*)", re.MULTILINE)
PROGRAM_HEADING = re.compile(r"^\S.*:$", re.MULTILINE)

# What each unit does in a cycle: words of results, halves of words interpolated, or messages.
DEFINED_RATES = dict(re.findall(r"#define G57_(\w+)_RATE +(\d+)",
                                (ROOT / "hw/g57/rates.h").read_text()))
RATES = {unit: int(DEFINED_RATES[name]) for unit, name in dict(
    FMA="FMA", CVT="CVT", SFU="SFU", V="VARYING", T="TEXTURE", LS="LOAD_STORE").items()}

# A program that needs one of these runs half as many threads.
UPPER_REGISTERS = range(16, 48)


@cache
def units():
    """The peer's Mesa has other names for some instructions."""
    tables = [*ROOT.glob("subprojects/mesa-*/src/panfrost/compiler/valhall/ISA.xml"),
              *ROOT.glob("build/peers/newest/source/src/panfrost/compiler/**/valhall/ISA.xml")]
    return {instruction.get("name").partition(".")[0]: entry.get("unit") for isa in tables
            for entry in ElementTree.parse(isa).getroot() for instruction in entry.iter("ins")}


def work_of(name, modifiers):
    unit = units()[name]
    if unit == "V":
        components = int(next((word[1] for word in modifiers if re.fullmatch(r"v\d", word)), 1))
        return {unit: components * (1 if {"f16", "u16", "s16"} & {*modifiers} else 2)}
    if unit == "VT":
        return {"LS": 4, "T": 1}
    if unit in ("FMA", "CVT", "SFU"):
        has_result = not name.startswith(("BRANCH", "NOP", "DISCARD"))
        return {unit: has_result * (2 if {"u64", "s64", "i64"} & {*modifiers} else 1)}
    return {unit: 1}


def cycles_of(work):
    return max(work[unit] / rate for unit, rate in RATES.items())


def count_program(listing):
    instructions, work = INSTRUCTION.findall(listing), Counter()
    for name, modifiers in instructions:
        work.update(work_of(name, modifiers.split(".")))
    return {"instructions": len(instructions), "load_store": work["LS"],
            "cycles": cycles_of(work),
            "crowded": any(int(number) in UPPER_REGISTERS
                           for number in re.findall(r"\br(\d+)", listing))}


def count_programs(listing):
    """A line such as "Varying shader:" starts another program."""
    programs = map(count_program, PROGRAM_HEADING.split(listing))
    return [program for program in programs if program["instructions"]]
