# SPDX-License-Identifier: MIT
"""valkc's report, its JSON, linked pairs, specialization constants and source lines."""

import json
import random
import re
import struct
import subprocess
import zlib
from collections import Counter

import pytest

from tests.bench import assembly
from tests.bench.reflect import describe_pipeline
from tests.vulkan.programs.gpu import Descriptor, open_valk

UNITS = {"fma": "FMA", "cvt": "CVT", "sfu": "SFU", "load_store": "LS", "varying": "V",
         "texture": "T"}
PATHS = "shortest_path", "longest_path", "total"

COMPUTE = """#version 450
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
layout(local_size_x = 16) in;
layout(binding = 0) buffer Data { vec4 v[]; };
#define ID gl_LocalInvocationID.x
"""
FRAGMENT = """#version 450
layout(binding = 1) uniform sampler2D image;
layout(binding = 0) uniform Block { mat4 a, b; vec4 tint; };
layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;
"""
VERTEX = """#version 450
layout(binding = 0) uniform Block { mat4 a, b; vec4 tint; };
layout(constant_id = 1) const float SCALE = 2.5;
layout(location = 0) in vec4 position;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 extra;
void main() {
   gl_Position = a * b * position;
   uv = position.xy * SCALE;
   extra = sin(position);
}
"""


def samples(count):
    """Each reads where the last one says, so that none can be left out or moved."""
    return "c = textureLod(image, c.xy, 0);" * count


def fragment(body):
    return FRAGMENT + f"void main() {{ vec4 c = uv.xyxy; {body} colour = c; }}\n"


SOURCES = {
    "mesh.vert": VERTEX,
    "piloted.vert": VERTEX.replace("a * b * position", "inverse(a * b) * position"),
    "plain.frag": fragment("c = texture(image, uv) * tint + inversesqrt(c);"),
    "straight.comp": COMPUTE + "void main() { v[ID] = sin(v[ID]) * v[ID + 16] + float(ID * ID); }",
    "halves.comp": COMPUTE + """layout(binding = 1) buffer Halves { f16vec4 h[]; };
        void main() {
           f16vec4 x = h[0];
           for (int i = 0; i < 9; i++) x = x * x + h[1];
           h[2] = x;
        }""",
    "crowded.comp": COMPUTE + """#define EACH [[unroll]] for (int i = 0; i < 40; i++)
        void main() {
           vec4 x[40];
           EACH x[i] = v[ID + 16 * i];
           while (x[0].x < 9) EACH x[i] = x[i] * x[(i + 1) % 40].yzwx + 1;
           EACH v[ID + 16 * i] = x[i];
        }""",
    "choice.frag": fragment(f"{samples(1)} if (c.z > 0) {{ {samples(2)} }} "
                            f"else {{ c = c.wzyx * 3; {samples(5)} }} c *= c;"),
    "while.frag": fragment(f"{samples(1)} while (c.z > 0) {{ {samples(3)} }} {samples(2)}"),
    "do.frag": fragment(f"do {{ {samples(3)} }} while (c.z > 0); {samples(2)}"),
    "nested.frag": fragment(f"if (c.x > 0) {{ while (c.z > 0) {{ while (c.w > 0) {{ {samples(1)} }}"
                            f" c = c.yxwz * 3; {samples(2)} }} }} else {{ {samples(2)} }}"),
    "needy.frag": FRAGMENT + "layout(location = 3) in vec4 lost; void main() { colour = lost; }",
    "primitive.frag": FRAGMENT + "void main() { colour = uv.xyxy * gl_PrimitiveID; }",
    "constants.comp": COMPUTE + """layout(local_size_y_id = 9) in;
        layout(constant_id = 4) const int64_t FAR = -9007199254740993l;
        layout(constant_id = 2) const bool FAST = true;
        layout(constant_id = 1) const float GAIN = 0.1;
        layout(constant_id = 3) const int8_t STEP = int8_t(-3);
        layout(constant_id = 5) const double WIDE = 100;
        void main() { v[0] = FAST ? vec4(FAR, GAIN, STEP, WIDE) : vec4(0); }""",
    "lines.frag": FRAGMENT + """vec4 look(vec2 at) {
   return textureLod(image, at, 0); // sampled
}
void main() {
   vec4 c = uv.xyxy;
   for (int i = 0; i < 3; i++) {
      c += look(c.xy);
      c.x = inversesqrt(c.y); // rooted
   }
   while (c.z > 0)
      c.z = log2(c.z); // logged
   colour = c * exp2(c.x); // raised
}
""",
    "odd.comp": COMPUTE + """layout(constant_id = 0) const float PLACEHOLDER_NAME = 2;
        void main() { v[0] *= PLACEHOLDER_NAME; } // PLACEHOLDER_NAME""",
}
DEBUG_FORMS = {"OpLine": ["-g"], "DebugInfo": ["-gVS", "--target-env", "vulkan1.1"]}
ODD = b"\x1b[2J\"\\\xff\xc2\x9b\xe2\x80\xae\xc3\xa9\x07z"
ODD_SHOWN = '\\x1b[2J"\\\\xff\\xc2\\x9b\\xe2\\x80\\xaeé\\x07z'


@pytest.fixture(scope="module")
def spirv(tmp_path_factory, khronos_tool):
    """Compiles one of SOURCES with glslang, once, and gives the module's path."""
    folder = tmp_path_factory.mktemp("report")

    def make(name, flags=("--target-env", "vulkan1.1")):
        path = folder / f"{name}{''.join(flags)}.spv"
        if not path.exists():
            (folder / name).write_text(SOURCES[name])
            subprocess.run([khronos_tool("glslangValidator"), "-V", "--quiet", *flags, name,
                            "-o", path], cwd=folder, check=True)
        return path
    return make


@pytest.fixture
def valkc(build):
    """Runs valkc and checks its status and warning. Gives stdout if that is 0, and else stderr."""
    def run(*arguments, status=0, warning=""):
        done = subprocess.run([build / "valkc", *arguments], capture_output=True, timeout=60)
        assert done.returncode == status, done.stderr
        assert status or (warning.encode() in done.stderr and bool(warning) == bool(done.stderr))
        return (done.stderr if status else done.stdout).decode()
    return run


@pytest.fixture
def shaders(valkc):
    return lambda *arguments: json.loads(valkc("--json", *arguments))["shaders"]


def work_in(listing):
    """By the benchmarks' count, which leaves out what has no result. The model counts that too."""
    work = Counter()
    for name, modifiers in assembly.INSTRUCTION.findall(listing):
        work.update({unit: amount or 1 for unit, amount
                     in assembly.work_of(name, modifiers.split(".")).items()})
    return work


def check_against_listing(shader, listing):
    listings = [part for part in assembly.PROGRAM_HEADING.split(listing) if part.strip()]
    assert len(listings) == len(shader["programs"])
    for program, text in zip(shader["programs"], listings):
        work = work_in(text)
        cycles = {key: work[unit] / assembly.RATES[unit] for key, unit in UNITS.items()}
        assert program["total"] == cycles | {"bound": max(cycles, key=cycles.get)}
        assert program["instructions"] == len(assembly.INSTRUCTION.findall(text))
        assert program["occupancy"] == (0.5 if assembly.count_program(text)["crowded"] else 1)

        # The listing names only the first register of a 64-bit operand.
        named = {int(number) for number in re.findall(r"\br(\d+)", text)}
        pairs = named | {number + 1 for number in named if number % 2 == 0}
        assert len(named) <= program["registers_used"] <= min(len(pairs), program["registers"])


@pytest.mark.parametrize("name", ["mesh.vert", "plain.frag", "straight.comp", "halves.comp"])
def test_straight_code_costs_what_its_listing_does(name, spirv, valkc, shaders):
    shader, = shaders("--standalone", spirv(name))
    check_against_listing(shader, valkc("--disasm", spirv(name)))
    for program in shader["programs"]:
        assert program["shortest_path"] == program["longest_path"] == program["total"]


def test_the_cycles_are_those_of_the_models_clock(spirv, shaders):
    cycles = shaders(spirv("straight.comp"))[0]["programs"][0]["total"]
    with open_valk(options=["--stats"]) as gpu:
        kernel = gpu.kernel(spirv("straight.comp").read_bytes(), [Descriptor.STORAGE_BUFFER])
        gpu.dispatch(kernel, [1], [gpu.buffer(bytes(512))])
        gpu.submit()

    job = re.findall(r"type=compute .*", gpu.log)[-1]
    counts = {name: int(count) for name, count in re.findall(r"(\w+)=(\d+)\b", job)}
    assert counts["warps"] == 1
    for key, unit in UNITS.items():
        assert counts.get(key, 0) == cycles[key] * assembly.RATES[unit]


@pytest.mark.parametrize("stage", ["compute", "vertex", "fragment"])
def test_a_binary_of_version_2_has_a_report(stage, root, valkc, shaders):
    path = root / f"tests/compiler/version2/{stage}.valkbin"
    shader, = shaders(path)
    check_against_listing(shader, valkc("--disasm", path))
    assert (shader["stage"], shader["entry_point"], shader["standalone"]) == (stage, None, True)
    assert "Longest path" in valkc(path) and "shader:\n" in valkc("--annotate", path)


def test_code_that_makes_no_sense_still_has_ordered_paths(spirv, build, shaders, tmp_path):
    binary = subprocess.check_output([build / "valkc", "-o-", spirv("nested.frag")])
    chance, code = random.Random(1), binary.index(b"IMAG") + 8
    for _ in range(20):
        damaged = bytearray(binary)
        for at in chance.sample(range(code, len(binary)), 100):
            damaged[at] ^= 1 << chance.randrange(8)
        struct.pack_into("<I", damaged, 12, zlib.crc32(damaged[16:]) ^ 0xffffffff)
        (tmp_path / "damaged").write_bytes(damaged)
        program, = shaders(tmp_path / "damaged")[0]["programs"]
        for unit in UNITS:
            cycles = [program[path][unit] for path in PATHS]
            assert cycles == sorted(cycles)


@pytest.mark.parametrize("name, counts, loops", [
    ("choice.frag", (3, 6, 8), 0), ("while.frag", (3, 6, 6), 1), ("do.frag", (5, 5, 5), 1),
    ("nested.frag", (0, 3, 5), 2),
])
def test_paths_count_each_loop_for_one_turn(name, counts, loops, spirv, valkc, shaders):
    program, = shaders(spirv(name))[0]["programs"]
    assert tuple(program[path]["texture"] * assembly.RATES["T"] for path in PATHS) == counts
    assert program["loops"] == loops
    assert ("A loop counts as one turn" in valkc(spirv(name))) == (loops > 0)


def test_the_text_has_the_figures_of_the_json(spirv, valkc, shaders):
    text, (shader,) = valkc(spirv("mesh.vert")), shaders(spirv("mesh.vert"))
    assert [program["name"] for program in shader["programs"]] == ["position", "varying"]
    assert re.findall(r"^  Longest path +(.*)", re.sub(r"(?<=\d) +", " ", text), flags=re.M) == [
        " ".join([*(f"{path[key]:.2f}" for key in UNITS), UNITS[path["bound"]]])
        for path in (program["longest_path"] for program in shader["programs"])]
    assert f"Registers: {shader['programs'][1]['registers_used']} used of 32, 100% occ" in text
    assert f"Uniform words: {shader['uniform_words']}\n" in text and 'vertex shader "main"' in text


def test_pressure_shows_as_occupancy_and_spills(spirv, valkc, shaders):
    shader, = shaders("--standalone", spirv("crowded.comp"))
    statistics = dict(re.findall(r"(.*): (.*)", valkc("--stats", spirv("crowded.comp"))))
    assert [shader[key] for key in ("spills", "fills", "stack_bytes")] == [
        int(statistics[name]) for name in ("Spills", "Fills", "Scratch bytes")]
    assert shader["spills"] > 0 and shader["programs"][0]["occupancy"] == 0.5
    assert 32 < shader["programs"][0]["registers_used"] <= 64


def test_the_share_of_16_bit_arithmetic(spirv, shaders):
    wide, narrow = (shaders(spirv(name))[0]["programs"][0]
                    for name in ("straight.comp", "halves.comp"))
    assert wide["arithmetic_16_bit"] == 0 < wide["arithmetic"]
    assert narrow["arithmetic"] >= narrow["arithmetic_16_bit"] > 0.8 * narrow["arithmetic"]


def test_the_report_is_of_the_drivers_code_unless_a_binarys_is_shown(spirv, valkc, shaders):
    path = spirv("piloted.vert")
    (driver,), (alone,) = shaders(path), shaders("--standalone", path)
    assert driver["pilot"]["programs"][0]["total"]["fma"] > 0 and alone["pilot"] is None
    assert driver["programs"][0]["total"]["fma"] < alone["programs"][0]["total"]["fma"]
    assert valkc("--report", "--stats", path).startswith(
        valkc("--standalone", path).partition("Cycles are")[0])


def test_linking_drops_what_the_fragment_shader_does_not_read(spirv, shaders):
    alone, = shaders(spirv("mesh.vert"))
    pair = shaders("--link", spirv("mesh.vert"), spirv("plain.frag"))
    assert [shader["stage"] for shader in pair] == ["vertex", "fragment"]
    assert pair[0]["programs"][1]["total"]["sfu"] < 0.5 < alone["programs"][1]["total"]["sfu"]
    assert pair == shaders("--link", spirv("plain.frag"), spirv("mesh.vert"))


def test_a_pair_has_the_instructions_of_the_drivers_pipeline(spirv, shaders):
    files = spirv("mesh.vert"), spirv("plain.frag")
    with open_valk() as gpu:
        listings = gpu.assembly(describe_pipeline(*(path.read_bytes() for path in files)))

    ours = [[each["text"] for program in binary["programs"] for each in program["code"]]
            for shader in shaders("--link", "--annotate", *files)
            for binary in (shader, shader["pilot"]) if binary]
    assert ours == [re.findall(r"^   (\S.*)", text, flags=re.M) for _, text in listings]


def test_a_pair_may_be_one_module_with_constants(spirv, valkc, shaders, khronos_tool, tmp_path):
    files, both = (spirv("mesh.vert"), spirv("plain.frag")), tmp_path / "both.spv"
    subprocess.run([khronos_tool("spirv-link"), *files, "-o", both], check=True)
    apart, joined = shaders("--link", "--spec=1=7", *files), shaders("--link", "--spec=1=7", both)
    assert [each["programs"] for each in apart] == [each["programs"] for each in joined]
    assert [[each["value"] for each in shader["constants"]] for shader in apart] == [["7"], []]
    assert "no specialization constant 2" in valkc("--link", "--spec=2=7", *files, status=2)
    assert '"main" (Fragment)' in valkc("--link", "--entry=main", "--entry=other", both, status=1)


def test_says_what_is_odd_about_a_pair(spirv, valkc):
    vertex = spirv("mesh.vert")
    valkc("--link", vertex, spirv("needy.frag"), warning="reads location 3, which")
    assert "compiles these two apart" in valkc("--link", vertex, spirv("primitive.frag"))
    assert "no fragment shader in" in valkc("--link", vertex, vertex, status=2)
    assert "no vertex shader in" in valkc("--link", spirv("plain.frag"), status=2)
    assert "not 3 files" in valkc("--link", vertex, vertex, vertex, status=2)


@pytest.mark.parametrize("target", ["vulkan1.1", "vulkan1.3"])
def test_lists_specialization_constants(target, spirv, valkc, shaders):
    path = spirv("constants.comp", ["--target-env", target])
    options = "--constants", "--spec=2=0", "--spec=1=-inf", "--spec=9=0x4", path
    shader, = shaders(*options)
    assert "programs" not in shader
    assert [tuple(constant.values()) for constant in shader["constants"]][:6] == [
        (1, "GAIN", "float32", "0.1", "-inf", True),
        (2, "FAST", "bool", "true", "false", True),
        (3, "STEP", "int8", "-3", "-3", False),
        (4, "FAR", "int64", "-9007199254740993", "-9007199254740993", False),
        (5, "WIDE", "float64", "100", "100", False),
        (9, "local_size_y", "uint32", "1", "4", True)]
    assert re.search(r"\n +2 +bool +true +false +FAST\n", valkc(*options))
    assert "Workgroup: 16 x 4 x 1 threads" in valkc(*options[1:])


@pytest.mark.parametrize("form", DEBUG_FORMS)
def test_instructions_have_their_source_lines(form, spirv, valkc, shaders):
    path = spirv("lines.frag", DEBUG_FORMS[form])
    shader, = shaders("--annotate", path)
    code = shader["programs"][0]["code"]
    for operation, remark in {"TEX_": "sampled", "FRSQ": "rooted", "FLOGD": "logged",
                              "FEXP": "raised"}.items():
        number, text = next((number, text.strip()) for number, text
                            in enumerate(SOURCES["lines.frag"].splitlines(), 1) if remark in text)
        assert {(each["file"], each["line"], each["source"]) for each in code
                if each["text"].startswith(operation)} == {("lines.frag", number, text)}
        assert f"; lines.frag:{number}  {text}\n" in valkc("--annotate", path)
    assert re.search(r" 0\.75  lines.frag:7  return texture", valkc("--lines", path))


@pytest.mark.parametrize("name", ["lines.frag", "mesh.vert", "nested.frag", "crowded.comp"])
@pytest.mark.parametrize("form", DEBUG_FORMS)
def test_source_lines_change_no_code(name, form, spirv, valkc):
    path = spirv(name, DEBUG_FORMS[form])
    plain = valkc("--disasm", "--stats", path)
    assert valkc("--annotate", "--disasm", "--stats", path).endswith(plain)


def test_a_pair_and_its_pilot_keep_their_lines_apart(spirv, shaders):
    vertex, fragment = shaders("--link", "--lines", *(spirv(name, DEBUG_FORMS["OpLine"])
                                                      for name in ("piloted.vert", "lines.frag")))
    assert {each["source"] for each in vertex["pilot"]["programs"][0]["code"]
            if each["unit"] == "fma"} == {"gl_Position = inverse(a * b) * position;"}
    assert {each.get("file") for each in fragment["programs"][0]["code"]} <= {"lines.frag", None}


def test_each_branch_names_the_label_of_its_target(spirv, valkc):
    text = valkc("--annotate", spirv("nested.frag"))
    labels = {label: int(index) for label, index in re.findall(r"^(L\d+):.*\n +(\d+)", text, re.M)}
    branches = re.findall(r"^ +(\d+) .*BRANCHZ.*offset:(-?\d+)  -> (L\d+)$", text, flags=re.M)
    assert len(branches) == text.count("BRANCHZ") > 3 and "; loop" in text
    assert {label: int(index) + 1 + int(offset) for index, offset, label in branches} == labels
    valkc("--lines", spirv("nested.frag"), warning="has no source lines; make it with -g")


@pytest.mark.parametrize("form", DEBUG_FORMS)
def test_text_from_a_module_stays_text(form, spirv, valkc, shaders, tmp_path):
    module = spirv("odd.comp", DEBUG_FORMS[form]).read_bytes()
    path = tmp_path / ODD.decode(errors="surrogateescape")
    path.write_bytes(module.replace(b"PLACEHOLDER_NAME", ODD).replace(b"main\0", b"\x1b[1m\0")
                     .replace(b"odd.comp", b"\x9b2J.\ncom"))

    shader, = shaders("--annotate", path)
    last = shader["programs"][0]["code"][-1]
    assert shader["constants"][0]["name"] == ODD_SHOWN and shader["file"].endswith(ODD_SHOWN)
    assert (shader["entry_point"], last["file"]) == ("\\x1b[1m", "\\x9b2J.\\x0acom")
    assert last["source"].endswith(ODD_SHOWN)

    text = valkc("--report", "--lines", "--annotate", path)
    assert text.replace("\n", "").isprintable() and text.count(ODD_SHOWN) >= 6


def test_a_line_beyond_the_source_has_no_text(spirv, valkc, tmp_path):
    module = spirv("lines.frag", DEBUG_FORMS["OpLine"]).read_bytes()
    line = re.escape(struct.pack("<I", 4 << 16 | 8))
    (tmp_path / "far.spv").write_bytes(re.sub(b"(?s)(" + line + b"....)....",
                                              lambda found: found[1] + b"\xff" * 4, module))
    assert "; lines.frag:4294967295\n" in valkc("--annotate", tmp_path / "far.spv")
