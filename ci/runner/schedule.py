# SPDX-License-Identifier: MIT
"""Runs cases in parallel batches, starting dEQP again after each crash or hang."""

import math
import os
import signal
import sys
import time
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from threading import Event

from ci.runner.deqp import Deqp, Stopped
from ci.runner.results import Journal, Result, Status

# Large, since each start of deqp-vk costs seconds; bounded, so that the workers end together.
MAX_BATCH = 2000


class Schedule:
    def __init__(self, deqp: Deqp, journal: Journal, folder: Path, keep_logs: bool) -> None:
        self._deqp, self._journal, self._folder, self._keep_logs = deqp, journal, folder, keep_logs
        self._stop = Event()
        self._finished: list[Status] = []

    def _record(self, result: Result) -> None:
        self._journal.add(result)
        self._finished.append(result.status)

    def _run_batch(self, number: int, cases: list[str]) -> None:
        caselist = self._folder / f"batch-{number}.txt"
        pending = dict.fromkeys(cases)
        with suppress(Stopped):
            while pending and not self._stop.is_set():
                caselist.write_text("".join(f"{case}\n" for case in pending))
                count = len(pending)
                log = caselist.with_suffix(f".{count}.qpa") if self._keep_logs else Path(os.devnull)
                for result in self._deqp.run(caselist, log, self._stop):
                    pending.pop(result.case, None)
                    self._record(result)
                if len(pending) == count:
                    while pending:
                        self._record(Result(pending.popitem()[0], Status.MISSING,
                                            "the binary has no such case"))
        caselist.unlink(missing_ok=True)

    def _show_progress(self, total: int, elapsed_s: float) -> None:
        done = len(self._finished)
        failed = sum(status.is_failure for status in self._finished[:done])
        left = f", about {elapsed_s * (total - done) / done:.0f} s left" if done else ""
        print(f"{done} of {total} run, {failed} failed, {elapsed_s:.0f} s{left}   ",
              end="\r" if sys.stderr.isatty() else "\n", file=sys.stderr, flush=True)

    def run(self, cases: list[str], jobs: int, limit_s: float) -> None:
        """Returns early on SIGINT, SIGTERM or after `limit_s`, with the journal up to date."""
        for signal_number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signal_number, lambda *_: self._stop.set())

        size = max(1, min(MAX_BATCH, math.ceil(len(cases) / jobs)))
        began = time.monotonic()
        interval_s = 1 if sys.stderr.isatty() else 30
        with ThreadPoolExecutor(jobs) as pool:
            running = {pool.submit(self._run_batch, at // size, cases[at:at + size])
                       for at in range(0, len(cases), size)}
            try:
                while running and (left_s := began + limit_s - time.monotonic()) > 0:
                    done, running = wait(running, min(interval_s, left_s), FIRST_EXCEPTION)
                    for batch in done:
                        batch.result()
                    self._show_progress(len(cases), time.monotonic() - began)
            finally:
                self._stop.set()
