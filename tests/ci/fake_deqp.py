#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Speaks dEQP's command line and output; each case does what its name says."""

import os
import sys
import time
from fnmatch import fnmatchcase

CASES = ["T.good.pass%d" % n for n in range(10)] + [
    "T.odd.warn", "T.odd.unsupported1", "T.odd.unsupported2", "T.odd.escape",
    "T.bad.fail", "T.bad.crash", "T.bad.pass_after_crash", "T.bad.lost", "T.bad.pass_after_lost",
    "T.bad.trap", "T.bad.pass_after_trap",
    "T.slow.pass_before", "T.slow.hang", "T.slow.pass_after"]
OUTPUT = {
    "warn": "  QualityWarning (Low precision)",
    "unsupported1": "  NotSupported (No fp64 at one.cpp:10)",
    "unsupported2": "  NotSupported (No fp64 at two.cpp:20)",
    "escape": "  NotSupported (\x1b[2Jwiped)",
    "fail": "a clue\n  Fail (Wrong value\nover two lines)",
    "lost": "  DeviceLost (VK_ERROR_DEVICE_LOST)",
    "trap": "valk-model: trap missing-wait\n  Pass (Looks right)",
}

options = dict(argument.split("=", 1) for argument in sys.argv[1:])
if os.environ.get("FAKE_NO_DRIVER"):
    sys.exit("no driver found")

if "--deqp-runmode" in options:
    for case in CASES:
        if any(fnmatchcase(case, pattern) for pattern in options["--deqp-case"].split(",")):
            print(f"TEST: {case}")
    sys.exit(0)

with open(options["--deqp-caselist-file"]) as caselist:
    wanted = caselist.read().split()
for case in filter(wanted.__contains__, CASES):
    print(f"\nTest case '{case}'..", flush=True)
    action = case.rsplit(".", 1)[1]
    with open(os.environ["FAKE_TRACE"], "a") as trace:
        print(case, file=trace)
    if action == "crash":
        os.abort()
    if action == "hang":
        time.sleep(60)
    print(OUTPUT.get(action, "  Pass (Fine)"), flush=True)
    if action == "trap":
        OUTPUT["pass_after_trap"] = "  Fail (VK_ERROR_DEVICE_LOST)"
    if action == "lost":
        sys.exit(1)
