# SPDX-License-Identifier: MIT
"""Runs one of ggml's operations on the model, and checks its result against ggml's on the CPU."""

import os
import re
import struct
import subprocess
import sys
import tempfile
from collections import namedtuple
from functools import cache
from pathlib import Path

from tests.bench.reflect import instructions
from tests.vulkan.programs.gpu import BUILD, ROOT

# Where ci/clients installs llama.cpp, with ggml's libraries and headers.
CLIENTS = BUILD / "clients"

# That of ggml's own tests, as a share of the squared result.
LARGEST_ERROR = 5e-4

OP_TRUE, OP_FALSE, OP_SPEC_CONSTANT, OP_DECORATE, SPEC_ID = 48, 49, 50, 71, 1
HEADER_B = 20

# The counters of the main dispatch and of all jobs, and the main dispatch's SPIR-V.
Run = namedtuple("Run", "main total shader")


@cache
def scratch_folder():
    """Lasts as long as the process."""
    return tempfile.TemporaryDirectory()


@cache
def build_program():
    """Meson cannot build it, since ggml is installed only later."""
    if not (CLIENTS / "include/ggml.h").exists():
        sys.exit(f"{CLIENTS} has no ggml: run ci/bench with micromamba installed")
    program = Path(scratch_folder().name, "operation")
    subprocess.run([os.environ.get("CC", "cc"), "-O1", "-Wall", "-rdynamic", "-o", program,
                    *Path(__file__).parent.glob("*.c"), f"-I{CLIENTS}/include",
                    *(f"-I{folder}" for folder in ROOT.glob("subprojects/mesa-*/include")),
                    f"-L{CLIENTS}/lib", f"-Wl,-rpath,{CLIENTS}/lib",
                    "-lggml-base", "-lggml-cpu", "-lggml-vulkan", "-lm"], check=True)
    return program


def specialize(spirv, values):
    """Makes each value the default of the constant that has its id."""
    chosen = {operands[0]: values[operands[2]] for opcode, operands in instructions(spirv)
              if opcode == OP_DECORATE and operands[1] == SPEC_ID and operands[2] in values}
    words = []
    for opcode, operands in instructions(spirv):
        if opcode == OP_SPEC_CONSTANT and operands[1] in chosen:
            operands = *operands[:2], chosen[operands[1]]
        elif opcode in (OP_TRUE, OP_FALSE) and operands[1] in chosen:
            opcode = OP_TRUE if chosen[operands[1]] else OP_FALSE
        words += [len(operands) + 1 << 16 | opcode, *operands]
    return spirv[:HEADER_B] + struct.pack(f"<{len(words)}I", *words)


def find_shader(output):
    """The others copy, round or add up, and are far smaller."""
    code, *constants = max((line.split()[1:] for line in output.splitlines()
                            if line.startswith("shader ")), key=lambda fields: len(fields[0]))
    return specialize(bytes.fromhex(code), dict(map(int, pair.split("=")) for pair in constants))


def add_up(jobs):
    return {name: sum(job[name] for job in jobs) for name in jobs[0]}


def find_main_jobs(jobs):
    """The driver may cut a dispatch into pieces, whose warps all do about the same work."""
    largest = max(jobs, key=lambda job: job["instructions"])
    least = largest["instructions"] / largest["warps"] / 2
    return [job for job in jobs if job["instructions"] > least * job["warps"]]


def run_operation(name, debug=""):
    """`debug` adds to VALK_DEBUG."""
    command = [BUILD / "valk-run", "--model", "--stats", build_program(), *name.split()]
    done = subprocess.run(command, capture_output=True, text=True,
                          env={**os.environ, "MESA_SHADER_CACHE_DISABLE": "true",
                               "VALK_DEBUG": f"{os.environ.get('VALK_DEBUG', '')},{debug}"})
    if done.returncode:
        log = re.sub(r"(?m)^valk-stats.*\n", "", done.stderr)
        sys.exit(f"{log}{name!r} ended with status {done.returncode}")

    error = float(re.search(r"(?m)^error (.*)", done.stdout)[1])
    if not error <= LARGEST_ERROR:
        sys.exit(f"{name!r} is off by {error:g} of its result, where {LARGEST_ERROR:g} is allowed")

    jobs = [{counter: int(value) for counter, value in re.findall(r"(\w+)=(\d+)", line)}
            for line in re.findall(r"(?m)^valk-stats: job .*", done.stderr)]
    return Run(add_up(find_main_jobs(jobs)), add_up(jobs), find_shader(done.stdout))
