# SPDX-License-Identifier: MIT
"""Damages modules at random, and takes each through the whole of valkc.

VALK_MUTATIONS sets how many, for a longer run than CI's.
"""

import array
import os
import random
import subprocess

from tests.spirv import snippets
from tests.spirv.khronos import Khronos
from tests.spirv.libvalk import Status, Valk
from tests.spirv.test_rules import CASES

COUNT = int(os.environ.get("VALK_MUTATIONS", 160))
EDGES = (0, 1, 2, 3, 4, 8, 16, 64, 255, 0xffff, 0x7fffffff, 0x80000000, 0xffffffff)


def instructions(words):
    offset = 5
    while offset < len(words):
        yield words[offset:offset + (words[offset] >> 16)]
        offset += words[offset] >> 16


def mutate(module, chance):
    """Keeps the word counts, since a wrong one is refused at once."""
    words = array.array("I", module)
    parts = list(instructions(words))
    place, other = chance.randrange(len(parts)), chance.randrange(len(parts))
    part, kind = parts[place], chance.randrange(6)
    word = chance.randrange(len(part))

    if kind == 0:
        del parts[place]
    elif kind == 1:
        parts.insert(other, parts.pop(place))
    elif word == 0:
        part[0] = part[0] & ~0xffff | (part[0] + chance.randint(-4, 4)) & 0xffff
    else:
        part[word] = (chance.choice(EDGES) if kind == 2 else
                      (part[word] + chance.choice((-1, 1))) & 0xffffffff if kind == 3 else
                      chance.randrange(words[3]))
    return b"".join(piece.tobytes() for piece in [words[:5], *parts])


def test_no_damage_crashes_valkc(build, root, khronos_tool, tmp_path):
    khronos, valk = Khronos(khronos_tool("spirv-as").parents[1]), Valk(build)
    small = [snippets.assemble(khronos, case.kept) for case in CASES if "Model" not in case.kept]
    large = []
    for source in sorted(root.glob("tests/tools/mutation_seed.*")):
        subprocess.run([khronos_tool("glslangValidator"), "--quiet", "--target-env", "vulkan1.3",
                        "-g" if source.suffix == ".frag" else "-g0", source,
                        "-o", tmp_path / "large"], check=True)
        subprocess.run([build / "valkc", tmp_path / "large"], check=True)
        large.append((tmp_path / "large").read_bytes())

    compiled = 0
    for seed in range(COUNT):
        chance = random.Random(seed)
        original = chance.choice(large if seed % 2 else small)

        # Most damage stops at the reader, so three runs in four look for some that gets past it.
        path = tmp_path / f"seed-{seed}.spv"
        for _ in range(1 if seed % 8 < 2 else 50):
            path.write_bytes(module := mutate(original, chance))
            if module != original and valk.translate(module).status == Status.OK:
                break

        options = ["--stats", "--disasm"] if seed % 4 < 2 else ["--report", "--annotate"]
        done = subprocess.run([build / "valkc", *options, path], capture_output=True, text=True,
                              timeout=60)
        assert done.returncode in (0, 1), f"{path}: {done.stderr}"
        assert done.stderr.count("\n") == done.returncode, f"{path}: {done.stderr}"
        compiled += done.returncode == 0
        path.unlink()
    assert COUNT / 4 < compiled < COUNT
