# SPDX-License-Identifier: MIT
"""Times the frontend beside Mesa's and SPIRV-Tools' validator, and as modules grow tenfold."""

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.spirv.khronos import Khronos
from tests.spirv.translate import shapes
from tests.vulkan.programs.gpu import BUILD

ROUNDS = 3
LEAST, SMALL, LARGE = 64, 1600, 16000


def cost(module, *options):
    """valkc's best CPU time in ms, and its peak memory in MiB."""
    figures = []
    with tempfile.NamedTemporaryFile() as file:
        Path(file.name).write_bytes(module)
        for _ in range(ROUNDS):
            # A child's peak counts its parent's memory, so GNU time stands between them.
            process = subprocess.Popen(
                ["time", "-f%M", BUILD / "release/valkc", *options, file.name],
                stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
            report = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit(report.decode())
            figures.append((1e3 * (usage.ru_utime + usage.ru_stime), int(report) / 1024))
    return [min(column) for column in zip(*figures)]


def print_growth(name, modules, *options):
    """The smallest module stands for what starting valkc costs."""
    least, small, large = (cost(module, *options) for module in modules)
    cells = [f"{high - base:.1f} {unit} | {(high - base) / (low - base):.1f}"
             for base, low, high, unit in zip(least, small, large, ["ms", "MiB"])]
    print(f"| {name} | {' | '.join(cells)} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds .spv files, at any depth")
    modules = sorted(parser.parse_args().folder.rglob("*.spv"))
    if not modules:
        parser.error("the folder has no .spv file")

    subprocess.run([BUILD / "release/tests/spirv/time_frontends",
                    BUILD / "conda/lib/libSPIRV-Tools-shared.so", *modules],
                   stderr=subprocess.DEVNULL, check=True)

    khronos = Khronos(BUILD / "conda")
    print(f"\n| {LARGE:,} of | CPU time | Ratio to a tenth | Memory | Ratio to a tenth |")
    print("|---|---|---|---|---|")
    for shape in shapes.SHAPES:
        sizes = [khronos.assemble(shape(size)) for size in (LEAST, SMALL, LARGE)]
        print_growth(shape.__name__.replace("_", " "), sizes, "--dump=nir")
    print_growth("65,536 table entries, to machine code",
                 [khronos.assemble(shapes.table(size)) for size in (LEAST, 6528, 65536)], "--stats")


if __name__ == "__main__":
    main()
