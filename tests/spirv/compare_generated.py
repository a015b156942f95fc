# SPDX-License-Identifier: MIT
"""Usage: python3 -m tests.spirv.compare_generated [--show] [FAMILY...]

Gives the modules of generated.py to Valk's validator and to spirv-val's, and counts how often they
agree: on the verdict, and on the VUID wherever spirv-val cites one. --show lists the others.
"""

import sys
from dataclasses import dataclass, field
from pathlib import Path

from tests.spirv import snippets
from tests.spirv.generated import FAMILIES
from tests.spirv.khronos import Khronos, vuid_in
from tests.spirv.libvalk import Status, Valk

BUILD = Path(__file__).resolve().parents[2] / "build"


@dataclass
class Tally:
    valid: int = 0
    invalid: int = 0
    wrongly_refused: list = field(default_factory=list)
    missed: list = field(default_factory=list)
    other_vuid: list = field(default_factory=list)

    def agreement(self):
        """On the modules that spirv-val refuses."""
        return 1 - (len(self.missed) + len(self.other_vuid)) / self.invalid

    def __str__(self):
        return (f"{self.valid:5} valid, {len(self.wrongly_refused)} refused; "
                f"{self.invalid:5} invalid, {len(self.missed)} accepted, "
                f"{len(self.other_vuid)} with another VUID: {self.agreement():.1%} agree")


def compare(khronos, valk, texts):
    tally = Tally()
    for text in texts:
        module = snippets.assemble(khronos, text)
        theirs, ours = khronos.validate(module), valk.validate(module)
        report = f"{text}\n  spirv-val: {theirs}\n  Valk: {ours}"
        tally.valid += theirs is None
        tally.invalid += theirs is not None
        if (theirs is None) != (ours.status == Status.OK):
            (tally.missed if theirs else tally.wrongly_refused).append(report)
        elif theirs and vuid_in(theirs) not in (None, ours.rule):
            tally.other_vuid.append(report)
    return tally


def main(arguments):
    families = {family.__name__: family for family in FAMILIES}
    names = [argument for argument in arguments if argument != "--show"] or list(families)
    if not families.keys() >= set(names):
        sys.exit(f"{__doc__}\nThe families are {', '.join(families)}.")

    khronos, valk = Khronos(BUILD / "conda"), Valk(BUILD)
    for name in names:
        tally = compare(khronos, valk, families[name]())
        if "--show" in arguments:
            print(*tally.wrongly_refused, *tally.missed, *tally.other_vuid, sep="\n\n")
        print(f"{name:24} {tally}")


if __name__ == "__main__":
    main(sys.argv[1:])
