"""A check is one job that gives one or more verdicts. Checks run side by side, each in one of a few processes."""

import multiprocessing
import os
import signal
import sys
import time
import traceback
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass
from typing import Literal

import harness

PROCESSORS = len(os.sched_getaffinity(0))
PROGRESS_SECONDS = 30


@dataclass
class Verdict:
    name: str
    kind: Literal["passed", "failed", "skipped"]
    detail: str = ""


@dataclass
class Check:
    name: str
    run: Callable[[], list[Verdict]]
    slow: bool = False  # started first, so that it does not end last


Selector = Callable[[str], bool]


def selector(filters: Sequence[str]) -> Selector:
    return lambda name: not filters or any(each in name for each in filters)


def simple_check(name: str, complaint: Callable[[], str], slow: bool = False) -> Check:
    """A check that passes if `complaint` returns nothing."""
    def run() -> list[Verdict]:
        detail = complaint()
        return [Verdict(name, "failed" if detail else "passed", detail)]
    return Check(name, run, slow)


def describe(result: harness.Result) -> str:
    return f"{result.stdout}{result.stderr}exit status {result.returncode}"


def command_check(name: str, command: Sequence[harness.Word], slow: bool = False) -> Check:
    def complaint() -> str:
        result = harness.run(command, cwd=harness.ROOT)
        return describe(result) if result.returncode else ""
    return simple_check(name, complaint, slow)


# Workers inherit this when they fork, since a closure cannot be sent to them.
pending: list[Check] = []


def run_pending(index: int) -> tuple[list[Verdict], float]:
    # A shell starts a background job with these ignored, and tests send them.
    for number in (signal.SIGINT, signal.SIGQUIT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)
    started = time.monotonic()
    try:
        verdicts = pending[index].run()
    except Exception:
        verdicts = [Verdict(pending[index].name, "failed", traceback.format_exc(limit=-1))]
    return verdicts, time.monotonic() - started


def show(verdict: Verdict, detail_lines: int) -> None:
    print(f"{verdict.kind.upper()} {verdict.name}")
    for line in verdict.detail.splitlines()[:detail_lines]:
        print("   ", line[:400].encode(errors="replace").decode())
    sys.stdout.flush()


def run_checks(checks: Sequence[Check], jobs: int, detail_lines: int, times: bool = False) -> int:
    """Prints what did not pass and the closing line, and returns the exit status."""
    pending[:] = sorted(checks, key=lambda check: not check.slow)
    counts: Counter[str] = Counter()
    reported = time.monotonic()
    sys.stdout.flush()
    with ProcessPoolExecutor(jobs, multiprocessing.get_context("fork")) as pool:
        futures = {pool.submit(run_pending, index): check for index, check in enumerate(pending)}
        for done, future in enumerate(as_completed(futures), 1):
            verdicts, seconds = future.result()
            counts.update(verdict.kind for verdict in verdicts)
            for verdict in verdicts:
                if verdict.kind != "passed":
                    show(verdict, detail_lines)
            if times:
                print(f"{seconds:7.2f} s  {futures[future].name}", flush=True)
            elif time.monotonic() - reported > PROGRESS_SECONDS:
                print(f"... {done} of {len(pending)}", file=sys.stderr, flush=True)
                reported = time.monotonic()
    skipped = f", {counts['skipped']} skipped" if counts["skipped"] else ""
    print(f"{counts['passed']} passed, {counts['failed']} failed{skipped}")
    return 1 if counts["failed"] or not counts["passed"] else 0
