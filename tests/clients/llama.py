# SPDX-License-Identifier: MIT
"""Checks llama.cpp's perplexity on Valk against its perplexity on the CPU.

Run it with the Python of an environment that holds llama.cpp, gguf and numpy.
"""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from tests.clients.tiny_llama import CONTEXT, write_model
from tests.vulkan.programs.gpu import BUILD

PROGRAMS = Path(sys.executable).parent
ON_VALK = [BUILD / "valk-run", "--stats"]
TOLERANCE = 0.002
CHUNKS = 2


def run(*command):
    done = subprocess.run([*map(str, command)], text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode:
        sys.exit(f"{done.stdout[-4000:]}\nexit status {done.returncode} from {command}")
    return done.stdout


def read_perplexity(path):
    """From the file of --save-all-logits, since llama.cpp can lose its last log lines at exit."""
    data = path.read_bytes()
    context, token_count, chunks = struct.unpack_from("3i", data, len("_logits_"))
    tokens = np.frombuffer(data, np.int32, chunks * context, 20).reshape(chunks, context)

    # The second half of each chunk is scored. A row holds 16-bit steps of log-probability.
    row = np.dtype([("step", np.float32), ("least", np.float32),
                    ("steps", np.uint16, token_count + token_count % 2)])
    rows = np.frombuffer(data, row, offset=20 + tokens.nbytes)
    following = tokens[:, context // 2 + 1:].ravel()
    steps = rows["steps"][np.arange(len(rows)), following]
    return float(np.exp(-np.mean(rows["least"] + rows["step"] * steps)))


def main():
    argparse.ArgumentParser(description=__doc__).parse_args()
    perplexity = PROGRAMS / "llama-perplexity"
    device = re.search(r"Vulkan0: .*Valk.*", run(*ON_VALK, perplexity, "--list-devices"))
    if not device:
        sys.exit("llama.cpp does not list Valk as a device")
    print(device[0])

    with tempfile.TemporaryDirectory() as name:
        full, model, text, logits = (Path(name, file) for file in ("f32", "q4", "text", "logits"))
        write_model(full)
        run(PROGRAMS / "llama-quantize", full, model, "Q4_K_M")
        text.write_text((BUILD.parent / "LICENSE").read_text())
        command = [perplexity, "-m", model, "-f", text, "-c", CONTEXT, "-b", CONTEXT,
                   "--chunks", CHUNKS, "-t", 1, "--save-all-logits", logits]

        run(*ON_VALK, *command, "-dev", "none")
        on_cpu = read_perplexity(logits)
        logits.unlink()
        totals = re.search(r"valk-stats: total.*", run(*ON_VALK, *command, "-ngl", 99))
        on_valk = read_perplexity(logits)

    error = abs(on_valk / on_cpu - 1)
    print(f"Perplexity: {on_valk:.3f} on Valk, {on_cpu:.3f} on the CPU, {error:.3%} apart")
    if totals:
        print(totals[0])
    return 0 if error <= TOLERANCE else 1


if __name__ == "__main__":
    sys.exit(main())
