# SPDX-License-Identifier: MIT
"""`meson install` gives Valk's files and no others, and they work wherever the tree is put."""

import json
import os
import platform
import re
import subprocess

import pytest

TOOLS = ["valk-example", "valk-example-knot", "valk-example-rings", "valk-probe", "valk-replay",
         "valk-run", "valkc"]


def run(*command, cwd=None, **variables):
    done = subprocess.run(command, cwd=cwd, env={**os.environ, **variables}, capture_output=True,
                          text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def prefix(build, tmp_path_factory):
    staged = tmp_path_factory.mktemp("staged")
    run("meson", "install", "-C", build, "--no-rebuild", "--destdir", staged)
    return next(staged.rglob("bin")).parent.rename(staged / "moved here")


@pytest.fixture(scope="module")
def libdir(prefix):
    return next(prefix.rglob("libvulkan_valk.so")).parent


def test_exactly_these_files_are_installed(prefix, libdir):
    version = run(prefix / "bin/valkc", "--version").stdout.split()[-1]
    libraries = ["libvulkan_valk.so", "libvalk.so", "libvalk.so.0", f"libvalk.so.{version}",
                 "pkgconfig/valk.pc", "valk/libvalk_model.so", "valk/libvalk_capture.so"]
    assert {path for path in prefix.rglob("*") if not path.is_dir()} == {
        *(prefix / "bin" / tool for tool in TOOLS),
        *(prefix / f"share/man/man1/{tool}.1" for tool in TOOLS),
        *(libdir / name for name in libraries),
        prefix / "include/valk/valk.h",
        prefix / f"share/vulkan/icd.d/valk_icd.{platform.machine()}.json",
    }


@pytest.mark.parametrize("library, pattern", [
    ("libvulkan_valk.so", r"vk_icd(Get(Instance|PhysicalDevice)ProcAddr|NegotiateLoader\w+)"),
    ("libvalk.so", r"valk_\w+"),
    ("valk/libvalk_capture.so", "ioctl"),
])
def test_a_library_exports_only_its_interface(libdir, library, pattern):
    names = run("nm", "-D", "--defined-only", "-j", libdir / library).stdout.split()
    assert names and [name for name in names if not re.fullmatch(pattern, name)] == []


def test_the_model_loads_the_libdrm_that_it_passes_calls_on_to(libdir):
    assert "[libdrm.so.2]" in run("readelf", "--dynamic", libdir / "valk/libvalk_model.so").stdout


def test_the_tools_find_each_other(prefix, build, tmp_path):
    on_model = [prefix / "bin/valk-run", "--model"]
    assert str(build) not in run(*on_model, "printenv", "VK_DRIVER_FILES", "LD_PRELOAD").stdout
    run(*on_model, "--capture=file", prefix / "bin/valk-probe", "driver-computes", cwd=tmp_path)
    assert "\n0 of " in run(prefix / "bin/valk-replay", tmp_path / "file").stdout
    run(prefix / "bin/valkc", "--stats", build / "src/tools/example/window.spv")


def test_without_a_g57_the_other_drivers_see_no_change(prefix, program):
    def devices(**variables):
        done = run(program("vulkaninfo"), "--summary", DISPLAY="", WAYLAND_DISPLAY="", **variables)
        return [name for name in re.findall(r"deviceName += (.*)", done.stdout)
                if "Mali-G57" not in name], done.stderr

    (manifest,) = (prefix / "share/vulkan/icd.d").iterdir()
    assert (manifest.parent / json.loads(manifest.read_text())["ICD"]["library_path"]).exists()
    assert devices(VK_ADD_DRIVER_FILES=str(manifest)) == devices()


def test_pkg_config_builds_a_program(prefix, libdir, tmp_path):
    (tmp_path / "prefix").symlink_to(prefix)
    flags = run("pkg-config", f"--define-variable=prefix={tmp_path}/prefix", "--cflags", "--libs",
                "valk", PKG_CONFIG_PATH=str(libdir / "pkgconfig")).stdout.split()
    (tmp_path / "main.c").write_text(
        "#include <stdio.h>\n#include <valk/valk.h>\nint main(void) { puts(valk_version()); }\n")
    run("cc", "-Werror", "main.c", *flags, cwd=tmp_path)
    version = run(tmp_path / "a.out", LD_LIBRARY_PATH=str(libdir)).stdout
    assert version == run("pkg-config", "--modversion", "valk",
                          PKG_CONFIG_PATH=str(libdir / "pkgconfig")).stdout


@pytest.mark.parametrize("tool", TOOLS)
def test_a_man_page_is_sound_and_has_every_option(prefix, program, tool):
    page = run(program("groff"), "-man", "-ww", "-Tascii", "-P-cbou", "-rHY=0",
               prefix / f"share/man/man1/{tool}.1")
    options = re.findall(r"--[a-z-]+", run(prefix / "bin" / tool, "--help").stdout)
    assert page.stderr == "" and [option for option in options if option not in page.stdout] == []
