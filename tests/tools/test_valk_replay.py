# SPDX-License-Identifier: MIT
"""A capture replays as it ran, shows where its device differed, and is refused if damaged."""

import random
import re
import struct
import subprocess
import zlib

import pytest

HEADER_B, RECORD_B = 40, 32
CREATE, DESTROY, CPU_WRITE, GPU_WRITE, SUBMIT, END = range(1, 7)


@pytest.fixture(scope="module")
def capture(on_model, build, tmp_path_factory):
    def run(program, *arguments, model=""):
        folder = tmp_path_factory.mktemp("capture")
        done = on_model(build / program, *arguments, options=["--capture=run.valkcap"],
                        env={"VALK_MODEL": model}, cwd=folder)
        assert "valk-capture" not in done.stderr
        return folder / "run.valkcap"
    return run


@pytest.fixture(scope="module")
def replay(build):
    return lambda *arguments, model="": subprocess.run(
        [build / "valk-replay", *arguments], env={"VALK_MODEL": model}, capture_output=True,
        text=True, timeout=120)


@pytest.fixture(scope="module")
def small(capture):
    """A draw and its frame."""
    return capture("valk-probe", "control-draw").read_bytes()


@pytest.fixture
def replay_bytes(replay, tmp_path):
    def run(content, *arguments):
        (tmp_path / "file").write_bytes(content)
        return replay(*arguments, tmp_path / "file")
    return run


def sealed(members):
    return members + struct.pack("<I", zlib.crc32(members) ^ 0xffffffff)


def made_of(*records, version=1, gpu_id=0x9093):
    """Each record is a kind, an address, and a size or its data."""
    body = b""
    for kind, address, content in records:
        data = content if isinstance(content, bytes) else b""
        checksum = zlib.crc32(data) ^ 0xffffffff if data else 0
        body += sealed(struct.pack("<IIQIII", kind, 3, address, len(data) or content, 0, checksum))
        body += data
    return sealed(struct.pack("<8sIIQQI", b"VALKCAPT", version, gpu_id, 5, HEADER_B + len(body),
                              0)) + body


@pytest.mark.parametrize("command, model", [
    (["valk-example"], "soc=a523"),
    (["valk-example-knot"], "soc=genio1200"),
    (["valk-probe", "patched-jobs"], ""),
    (["valk-probe", "resubmission"], ""),
    (["valk-probe", "shared-heap"], ""),
])
def test_a_capture_from_the_model_replays_exactly_in_another_order(capture, replay, command, model):
    done = replay(capture(*command, model=model), model="seed=7")
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^0 of [1-9]\d* chains fault or differ", done.stdout, re.M)


def test_only_the_chain_that_differs_is_blamed(capture, replay):
    done = replay(capture("valk-probe", "ballot", model="flip=instr/WMASK/subgroup_size=subgroup4"))
    assert done.returncode == 1 and "1 of 4 chains" in done.stdout
    assert re.search(r"^chain 2 at .*\n +512 bytes .* is 0x4000400\w, and 0x0000000\w on the model",
                     done.stdout, re.M)


def test_a_fault_on_either_side_is_shown(capture, replay):
    flip = "flip=job/empty-grid"
    done = replay(capture("valk-probe", "empty-grid", model=flip))
    assert done.returncode == 1 and re.search(r"on the device, job 1 .* status 0x58", done.stdout)
    done = replay(capture("valk-probe", "empty-grid"), model=flip)
    assert done.returncode == 1 and "breaks the rule flipped-behaviour" in done.stdout


def test_a_program_that_dies_leaves_its_last_chain(capture, replay):
    done = replay(capture("valk-probe", "empty-grid", model="flip=job/empty-grid,abort"))
    assert done.returncode == 1 and "stops before the device has ended this chain" in done.stdout


def test_chains_are_decoded_down_to_their_code(small, replay_bytes):
    both, second = replay_bytes(small, "--decode").stdout, replay_bytes(small, "--decode=2").stdout
    assert "Type: Malloc vertex" in both and "LD_VAR_BUF_IMM.f32" in both
    assert "Type: Fragment" in second and "Malloc vertex" not in second
    assert "cannot be decoded" not in both


def test_each_process_gets_a_file(on_model, build, replay, tmp_path):
    on_model(build / "valk-probe", "--json=-", "null-job", "ballot", options=["--capture=c"],
             cwd=tmp_path)
    assert [replay(path).stdout.count("\nchain ") for path in sorted(tmp_path.iterdir())] == [1, 4]


def test_any_cut_or_changed_byte_is_refused_before_anything_runs(small, replay_bytes):
    chooser = random.Random(8)
    for offset in [*range(1, HEADER_B + RECORD_B, 3), len(small) - 1,
                   *chooser.sample(range(len(small)), 20)]:
        cut = replay_bytes(small[:offset])
        assert (cut.returncode, cut.stdout) == (2, "") and "cut off" in cut.stderr
        changed = replay_bytes(small[:offset] + bytes([small[offset] ^ 4]) + small[offset + 1:])
        assert (changed.returncode, changed.stdout) == (2, "")
        assert re.search("damaged|not a capture|has version", changed.stderr)


@pytest.mark.parametrize("content, message", [
    (b"", "never used the GPU"),
    (b"{}", "not a capture"),
    (made_of(version=2), "has version 2"),
    (made_of(gpu_id=0x7212), "no Mali-G57"),
    (made_of((9, 0, 0)), "damaged"),
    (made_of((CREATE, 1 << 32, 4096)), "no kernel would"),
    (made_of((CREATE, 1 << 25, 8192), (CREATE, (1 << 25) + 4096, 4096)), "no kernel would"),
    (made_of((DESTROY, 1 << 25, 4096)), "never created"),
    (made_of((CREATE, 1 << 25, 4096), (CPU_WRITE, (1 << 25) + 4095, b"ab")), "in no buffer"),
    (made_of((END, 0, 0)), "out of order"),
], ids=lambda value: value if isinstance(value, str) else "")
def test_a_file_that_makes_no_sense_is_refused(replay_bytes, content, message):
    done = replay_bytes(content)
    assert done.returncode == 2 and message in done.stderr


def test_a_chain_in_no_buffer_is_a_fault_and_no_crash(replay_bytes):
    done = replay_bytes(made_of((SUBMIT, 1 << 25, 0), (END, 0, 0)), "--decode")
    assert done.returncode == 1
    assert "cannot be decoded" in done.stdout and "unmapped-address" in done.stdout


def test_a_mistake_is_named(replay, replay_bytes, small, on_model, tmp_path):
    for done, message in [
        (replay(), "Usage: valk-replay"),
        (replay(tmp_path / "missing"), "No such file"),
        (replay(tmp_path), "not a regular file"),
        (replay_bytes(small, "--decode=x"), "a chain's number"),
        (replay_bytes(small, "--decode=3"), "has no chain 3"),
        (on_model("true", options=["--capture=/no/such/file"]), "cannot write /no/such/file"),
    ]:
        assert done.returncode == 2 and message in done.stderr


def test_a_tiler_that_keeps_its_state_in_another_form_is_no_difference(small, replay_bytes):
    """All that the draw's chain writes, beside its status, is the tiler's state."""
    changed, offset, first_job = bytearray(small), HEADER_B, None
    while small[offset] != END:
        kind, _, address, size = struct.unpack_from("<IIQI", small, offset)
        first_job = address if kind == SUBMIT else first_job
        data = offset + RECORD_B
        if kind == GPU_WRITE and address != first_job:
            changed[data:data + size] = bytes(byte ^ 0x5a for byte in small[data:data + size])
            checksum = zlib.crc32(changed[data:data + size]) ^ 0xffffffff
            changed[offset:data] = sealed(small[offset:data - 8] + struct.pack("<I", checksum))
        offset = data + (size if kind in (CPU_WRITE, GPU_WRITE) else 0)
    assert changed != small and replay_bytes(changed).returncode == 0
