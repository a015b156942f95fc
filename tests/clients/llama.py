# SPDX-License-Identifier: MIT
"""Checks llama.cpp's perplexity on Valk against its perplexity on the CPU.

Run it with the Python of an environment that holds llama.cpp, gguf and numpy.
"""

import argparse
import random
import re
import string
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
CHUNKS = 4

# By default llama.cpp sums in half floats, and rounds activations to bytes for the dot product.
FLOATS_ONLY = ["env", "GGML_VK_DISABLE_F16=1", "GGML_VK_DISABLE_INTEGER_DOT_PRODUCT=1"]
RUNS = [("its defaults", [], 0.002), ("floats only", FLOATS_ONLY, 0.0001),
        ("cooperative matrices", ["env", "VALK_DEBUG=matrices"], 0.002)]


def run(*command):
    done = subprocess.run([*map(str, command)], text=True, errors="replace",
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if done.returncode or "valk-model:" in done.stdout:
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
        # Prose would repeat a few tokens, and their rounding errors with them.
        characters = string.ascii_letters + string.digits + string.punctuation
        text.write_text("".join(random.Random(1).choices(characters, k=CHUNKS * CONTEXT)))
        command = [perplexity, "-m", model, "-f", text, "-c", CONTEXT, "-b", CONTEXT,
                   "--chunks", CHUNKS, "-t", 1, "--save-all-logits", logits]

        run(*ON_VALK, *command, "-dev", "none")
        on_cpu = read_perplexity(logits)
        print(f"Perplexity on the CPU: {on_cpu:.3f}")

        passed = True
        for title, prefix, tolerance in RUNS:
            logits.unlink()
            log = run(*prefix, *ON_VALK, *command, "-ngl", 99)
            totals = re.search(r"valk-stats: total.* instructions=(\d+)", log)
            if not totals or int(totals[1]) == 0:
                sys.exit(f"{log[-4000:]}\nllama.cpp ran nothing on Valk")

            on_valk = read_perplexity(logits)
            error = abs(on_valk / on_cpu - 1)
            print(f"On Valk with {title}: {on_valk:.3f}, {error:.4%} apart of {tolerance:.2%} "
                  f"allowed, in {int(totals[1]):,} warp instructions")
            passed &= error <= tolerance
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
