# SPDX-License-Identifier: MIT
"""No step of the compiler moves, merges or drops an access across a memory barrier.

Each shader has two accesses that some pass would like to combine or swap, with a barrier between.
They are plain ones, so that only the barrier protects them.
"""

import re
import subprocess
from functools import cache
from itertools import product

import pytest

from tests.vulkan.programs.gpu import BUILD, compile_glsl

SOURCE = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_memory_scope_semantics : require
layout(local_size_x = 64) in;
#define MEMBERS uint a, b; uvec4 wide;
struct Record {{ MEMBERS }};
layout(binding = 0) {qualifier} buffer Buffer {{ Record record; }} in_buffer;
layout(buffer_reference) {qualifier} buffer Pointer {{ Record record; }};
layout(push_constant) uniform Push {{ Pointer pushed; }};
layout(binding = 1, r32ui) {qualifier} uniform uimage1D image;
layout(binding = 2) writeonly restrict buffer Result {{ uint result; }};
shared Record in_shared;
void main() {{
   uint x = gl_GlobalInvocationID.x, y = 1;
   uvec4 v = uvec4(1);
   Pointer pointer = pushed;
   {first}; {barrier}; {second};
   atomicAdd(result, (y * y + 3) * v.x * v.y * v.z * v.w * x);
   {ending}
}}"""

MEDIA = {"buffer": ("in_buffer.record", "Buffer"), "pointer": ("pointer.record", "Buffer"),
         "shared": ("in_shared", "Shared")}

# Two statements on the record `m`, and their accesses.
TEMPTATIONS = {
    "merge loads": ("x = m.a", "y = m.b", "load load"),
    "merge stores": ("m.a = x", "m.b = x", "store store"),
    "reuse a load": ("x = m.a", "y = m.a", "load load"),
    "forward a store": ("m.a = x", "y = m.a", "store load"),
    "drop a store": ("m.a = x", "m.a = x + 1", "store store"),
}
BARRIERS = {
    "subgroup": "memoryBarrier(gl_ScopeSubgroup, {})",
    "workgroup": "memoryBarrier(gl_ScopeWorkgroup, {})",
    "device": "memoryBarrier(gl_ScopeDevice, {})",
    "control": "controlBarrier(gl_ScopeWorkgroup, gl_ScopeWorkgroup, {})",
}

IN_NIR = re.compile(r"@(?:image_(?:deref_)?(load|store)|(barrier|\w*atomic)|(load|store)_"
                    r"(?:deref|ssbo|shared|global|buffer)(?:_g57|_constant)?\b)")
IN_CODE = re.compile(r"\b(LOAD|LD_BUFFER|LD_TEX|STORE|ST_CVT|ATOM)\w*(?:\.i(\d+))?")


def shader(medium, first, barrier, second, qualifier=""):
    record, storage = MEDIA.get(medium, ("", "Image"))
    first, second = (statement.replace("m.", f"{record}.") for statement in (first, second))
    barrier = BARRIERS.get(barrier, "").format(
        f"gl_StorageSemantics{storage}, gl_SemanticsAcquireRelease")
    # NIR drops shared memory that is only read or only written.
    ending = "atomicAdd(in_shared.a, x);" if medium == "shared" else ""
    return SOURCE.format(first=first, barrier=barrier, second=second, ending=ending,
                         qualifier=qualifier)


@cache
def tempting_modules():
    cases = [*product(MEDIA, TEMPTATIONS, [*BARRIERS, None])]
    return dict(zip(cases, compile_glsl([
        shader(medium, TEMPTATIONS[temptation][0], barrier, TEMPTATIONS[temptation][1])
        for medium, temptation, barrier in cases])))


def steps_of(spirv):
    """The shader's text after each step, from translation to machine code."""
    text = subprocess.run([BUILD / "valkc", "--dump=all", "-"], input=spirv, check=True,
                          capture_output=True).stdout.decode()
    parts = re.split(r"^==== (\S+) ====$", text, flags=re.MULTILINE)
    return dict(zip(parts[1::2], parts[2::2]))


def events_in_nir(text):
    """Barriers, and accesses to memory that others can see, up to the closing atomic."""
    visible = set(re.findall(r"(%\d+) = deref_\w+ .*\((?:ssbo|shared|global) ", text))
    events = []
    for line in text.splitlines():
        deref = re.search(r"@(?:load|store)_deref \((%\d+)", line)
        if (match := IN_NIR.search(line)) and (not deref or deref[1] in visible):
            events.append(match[match.lastindex])
    return events[:next(at for at, event in enumerate(events) if event.endswith("atomic"))]


def accesses_in_code(text):
    accesses = IN_CODE.findall(text)
    return [("load" if name[0] == "L" else "store", int(bits or 0))
            for name, bits in accesses[:[name for name, _ in accesses].index("ATOM")]]


def check_every_step(spirv, first, second):
    steps = steps_of(spirv)
    assert [kind for kind, _ in accesses_in_code(steps.pop("asm"))] == [first, second]
    assert len(steps) > 10
    for step, text in steps.items():
        assert events_in_nir(text) == [first, "barrier", second], f"after {step}:\n{text}"


@pytest.mark.parametrize("medium", MEDIA)
def test_a_barrier_keeps_two_accesses_apart(medium):
    for temptation, barrier in product(TEMPTATIONS, BARRIERS):
        check_every_step(tempting_modules()[medium, temptation, barrier],
                         *TEMPTATIONS[temptation][2].split())


@pytest.mark.parametrize("medium", MEDIA)
def test_without_the_barrier_they_become_one(medium):
    for temptation in TEMPTATIONS:
        code = steps_of(tempting_modules()[medium, temptation, None])["asm"]
        assert len(accesses_in_code(code)) == 1, f"{temptation}:\n{code}"


@pytest.mark.parametrize("qualifier", ["coherent", "volatile"])
def test_accesses_that_say_so_stay_apart_with_no_barrier(qualifier):
    modules = compile_glsl([shader("buffer", first, None, second, qualifier)
                            for first, second, _ in TEMPTATIONS.values()])
    for spirv, (*_, kinds) in zip(modules, TEMPTATIONS.values()):
        assert [kind for kind, _ in accesses_in_code(steps_of(spirv)["asm"])] == kinds.split()


def test_a_barrier_keeps_texel_accesses_apart():
    load, store = "{} = imageLoad(image, 0).x", "imageStore(image, 0, uvec4({}))"
    pairs = {("load", "load"): (load.format("x"), load.format("y")),
             ("store", "load"): (store.format("x"), load.format("y")),
             ("load", "store"): (load.format("y"), store.format("x")),
             ("store", "store"): (store.format("x"), store.format("y"))}
    cases = [*product(pairs, BARRIERS)]
    modules = compile_glsl([shader("image", pairs[kinds][0], barrier, pairs[kinds][1])
                            for kinds, barrier in cases])
    for (kinds, _), spirv in zip(cases, modules):
        check_every_step(spirv, *kinds)


@pytest.mark.parametrize("medium", MEDIA)
def test_the_scheduler_keeps_the_order_that_a_barrier_gave(medium):
    """A memory barrier leaves no instruction, and the wide load would free registers if it sank."""
    modules = compile_glsl([shader(medium, "v = m.wide", "device", second)
                            for second in ("y = m.a", "y = m.b; m.wide.x = 5")])
    assert [accesses_in_code(steps_of(spirv)["asm"]) for spirv in modules] == [
        [("load", 128), ("load", 32)], [("load", 128), ("load", 32), ("store", 32)]]


@pytest.mark.parametrize("load", ["atomicLoad(m.a, gl_ScopeDevice, 0, 0)", "m.a"])
def test_a_load_that_polls_stays_in_its_loop(load):
    barrier = "device" if load == "m.a" else None
    [spirv] = compile_glsl([shader("buffer", f"x = {load}; do {{", barrier,
                                   f"}} while ({load} == x)")])
    assert re.search(r"loop \{.*@load_buffer_g57.*\bbreak\b", steps_of(spirv)["lowered"], re.DOTALL)
