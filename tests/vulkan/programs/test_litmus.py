# SPDX-License-Identifier: MIT
"""Messages between threads arrive under every order that the model tries, and only if ordered."""

import struct
from collections import Counter
from functools import cache
from pathlib import Path

import pytest

from tests.vulkan.programs.gpu import Descriptor, DriverFailed, compile_glsl, open_valk

SEEDS = range(1, 25)
GROUPS, THREADS = 8, 8 * 64
TOO_EARLY, FRESH, STALE = 1, 2, 3
DESCRIPTORS = [Descriptor.STORAGE_BUFFER, Descriptor.STORAGE_BUFFER, Descriptor.STORAGE_IMAGE]

LASTING_MEDIA = ["BUFFER", "POINTER", "IMAGE"]
MEDIA = [*LASTING_MEDIA, "SHARED"]
NEAR_SCOPES = ["Subgroup", "Workgroup"]
FAR_SCOPES = ["QueueFamily", "Device"]


@cache
def modules(medium):
    """The shader for each scope and way of ordering that the medium allows."""
    variants = [(scope, order) for scope in NEAR_SCOPES
                for order in ("ATOMICS", "FENCES", "BARRIER", "NOTHING")]
    if medium in LASTING_MEDIA:
        variants += [(scope, order) for scope in FAR_SCOPES for order in ("ATOMICS", "FENCES")]
        variants += [("Device", "WRITING_DISPATCH"), ("Device", "READING_DISPATCH")]

    body = Path(__file__).with_name("litmus.comp").read_text()
    return dict(zip(variants, compile_glsl([
        f"#version 460\n#define THROUGH_{medium}\n#define SCOPE gl_Scope{scope}\n"
        f"#define BY_{order}\n{body}" for scope, order in variants])))


def run(gpu, medium, scope, *orders, ordered=True):
    """Runs one dispatch for each of `orders` on new memory, and counts the threads' verdicts."""
    gpu.reset()
    verdicts, words = gpu.buffer(bytes(4 * THREADS)), gpu.buffer(bytes(8 * THREADS))
    resources = [verdicts, words, gpu.image(64, 2 * THREADS // 64)]
    for order in orders:
        kernel = gpu.kernel(modules(medium)[scope, order], DESCRIPTORS)
        gpu.dispatch(kernel, [GROUPS], resources, struct.pack("Q", words.address))
        if ordered:
            gpu.barrier()
    gpu.submit()
    return Counter(memoryview(gpu.read(verdicts)).cast("I"))


def run_two_dispatches(gpu, medium, ordered):
    return run(gpu, medium, "Device", "WRITING_DISPATCH", "READING_DISPATCH", ordered=ordered)


@pytest.mark.parametrize("medium", MEDIA)
def test_no_message_is_stale(medium):
    for seed in SEEDS:
        with open_valk(f"seed={seed},graded") as gpu:
            for scope, order in modules(medium):
                where = f"seed {seed}, {scope} scope, ordered by {order}"
                if order == "BARRIER":
                    assert run(gpu, medium, scope, order) == {FRESH: THREADS}, where
                elif order in ("ATOMICS", "FENCES"):
                    verdicts = run(gpu, medium, scope, order)
                    assert FRESH in verdicts and set(verdicts) <= {FRESH, TOO_EARLY}, where

            if medium in LASTING_MEDIA:
                assert run_two_dispatches(gpu, medium, ordered=True) == {FRESH: THREADS}, seed


@pytest.mark.parametrize("medium", MEDIA)
def test_messages_are_stale_without_the_workgroup_barrier(medium):
    def stale_count(seed):
        with open_valk(f"seed={seed}") as gpu:
            return run(gpu, medium, "Workgroup", "NOTHING")[STALE]

    assert any(map(stale_count, SEEDS))


@pytest.mark.parametrize("medium", LASTING_MEDIA)
def test_the_model_traps_without_the_job_dependency(medium):
    with pytest.raises(DriverFailed, match="valk-model: trap"), open_valk() as gpu:
        run_two_dispatches(gpu, medium, ordered=False)
