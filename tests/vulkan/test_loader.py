# SPDX-License-Identifier: MIT
"""The driver as the loader, vulkaninfo and VALK_DEBUG meet it."""

import os
import re
import subprocess
import sys

import pytest

COUNT_DEVICES = """
import ctypes
vulkan, instance, count = ctypes.CDLL("libvulkan.so.1"), ctypes.c_void_p(), ctypes.c_uint32()
assert vulkan.vkCreateInstance((ctypes.c_uint64 * 8)(1), None, ctypes.byref(instance)) == 0
vulkan.vkEnumeratePhysicalDevices(instance, ctypes.byref(count), None)
vulkan.vkDestroyInstance(instance, None)
print(count.value)
"""


def test_without_a_g57_there_is_no_device_and_no_output(build, on_model):
    assert on_model(sys.executable, "-c", COUNT_DEVICES).stdout == "1\n"

    has_g57 = "Mali-G57 at" in subprocess.run([build / "valk-run", "true"], capture_output=True,
                                              text=True).stderr
    manifest = str(build / "src/vulkan/valk_icd.json")
    done = subprocess.run([sys.executable, "-c", COUNT_DEVICES], capture_output=True, text=True,
                          env={**os.environ, "VK_DRIVER_FILES": manifest,
                               "VK_ICD_FILENAMES": manifest})
    assert (done.stdout, done.stderr) == (f"{has_g57:d}\n", "")


def test_vulkaninfo_describes_the_device_and_every_format(on_model, program):
    done = on_model(program("vulkaninfo"), "--show-formats")
    assert done.returncode == 0 and "valk-model" not in done.stderr, done.stderr
    for fact in (r"apiVersion += 1\.3", "driverName += Valk", "subgroupSize += 16",
                 "maxBoundDescriptorSets += 8", "maxPushConstantsSize += 256",
                 "maxComputeSharedMemorySize += 32768", "FORMAT_ASTC_4x4_UNORM_BLOCK",
                 r"queueFlags += QUEUE_COMPUTE\w* \| QUEUE_TRANSFER\w*\n"):
        assert re.search(fact, done.stdout), fact


def test_the_library_exports_only_what_the_loader_calls(build, program):
    symbols = subprocess.run([program("nm"), "-D", "--defined-only", "-j",
                              build / "src/vulkan/libvulkan_valk.so"],
                             capture_output=True, text=True, check=True).stdout.split()
    assert sorted(symbols) == ["vk_icdGetInstanceProcAddr", "vk_icdGetPhysicalDeviceProcAddr",
                               "vk_icdNegotiateLoaderICDInterfaceVersion"]


@pytest.mark.parametrize("flags, said", [
    ("help", "no-merge"), ("startup", "a Mali-G57"), ("nir", "@load_buffer_g57"),
    (" asm, sync ", "LD_BUFFER"), ("no-merge,no-push,\x1b[2J", "no flag '?[2J'")])
def test_each_debug_flag_speaks_and_keeps_the_picture(on_model, build, tmp_path, flags, said):
    done = on_model(build / "valk-example", tmp_path / "window.png", env={"VALK_DEBUG": flags})
    assert done.returncode == 0 and said in done.stderr, done.stderr
