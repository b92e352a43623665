"""Measures the collectors. docs/gc.md explains each part, and has its results."""

import argparse
import bisect
import functools
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import harness
import workloads

SCRATCH = tempfile.TemporaryDirectory(prefix="reprise-benchmark-")
HOTSPOT: list[harness.Word] = [harness.JAVA, "-Xint", "-XX:+UseSerialGC"]
REPRISE: list[harness.Word] = [harness.REPRISE, "run", "--seed", "1"]
HEAP_STEP_MEGABYTES = 2  # both round -Xmx up to this
PATIENCE_SECONDS = 150
STRESS_INTERVAL = 100003


def run(*command: harness.Word, timeout: float = 3600) -> harness.Result:
    return harness.run(command, cwd=Path(SCRATCH.name), env={"REPRISE_STORE": f"{SCRATCH.name}/store"}, timeout=timeout)


def report(*words: harness.Word) -> Any:
    result = run(harness.REPRISE, *words, "--json")
    return json.loads(result.stdout) if result.stdout else sys.exit(result.stderr)


def record(*words: harness.Word) -> None:
    result = run(harness.REPRISE, "record", "--seed", "1", *words)
    if result.returncode:
        sys.exit(result.stderr)


def heap_options(megabytes: int) -> list[str]:
    return [f"-Xms{megabytes}m", f"-Xmx{megabytes}m"]


@functools.cache
def smallest_heap(is_hotspot: bool, name: str, scale: int) -> int:
    """The least number of megabytes in which a workload prints what it prints in a large heap."""
    words = [*workloads.java_arguments(name), str(scale)]
    machine = HOTSPOT if is_hotspot else REPRISE
    expected = run(*machine, *words).stdout

    def serves(megabytes: int) -> bool:
        try:
            result = run(*machine, *heap_options(megabytes), *words, timeout=PATIENCE_SECONDS * scale)
        except subprocess.TimeoutExpired:  # a thread has died, and another waits for it
            return False
        return result.returncode == 0 and result.stdout == expected

    enough = next(megabytes for megabytes in (8, 16, 32, 64, 128, 256) if serves(megabytes))
    sizes = range(enough // 2 + HEAP_STEP_MEGABYTES if enough > 8 else HEAP_STEP_MEGABYTES, enough, HEAP_STEP_MEGABYTES)
    return [*sizes, enough][bisect.bisect_left(sizes, True, key=serves)]


def smallest(arguments: argparse.Namespace) -> None:
    print(f"{'smallest heap, MB':<20}{'HotSpot':>10}{'serial':>10}")
    for name in arguments.workloads or workloads.NAMES:
        print(f"{name:<20}{smallest_heap(True, name, 1):>10}{smallest_heap(False, name, 1):>10}", flush=True)


def same(arguments: argparse.Namespace) -> None:
    """The smaller heap is plain, and the larger is in stress mode. The heap verifier runs in both."""
    failures = 0
    print(f"{'replays':<20}{'same':>10}{'other':>10}{'collections':>14}{'most held, KB':>16}")
    for name in arguments.workloads or workloads.NAMES:
        least = smallest_heap(False, name, 1)
        record(*workloads.java_arguments(name))
        digest, results = report("show", "last")["digest"], []
        for collector in harness.collector_names():
            unit = 256 if collector == "epsilon" else least
            for options in heap_options(3 * unit), [*heap_options(6 * unit), f"-XX:CollectEvery={STRESS_INTERVAL}"]:
                results.append(report("verify", "last", "--gc", collector, "-XX:+VerifyAfterGC", *options))
        others = [result for result in results if (result["outcome"], result["digest"]) != ("same", digest)]
        failures += len(others)
        print(f"{name:<20}{len(results) - len(others):>10}{len(others):>10}"
              f"{sum(result['collections'] for result in results):>14}"
              f"{max(result['held_bytes'] for result in results) >> 10:>16}", *others, flush=True)
    if failures:
        sys.exit(f"{failures} replays were not the same")


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {"smallest": smallest, "same": same}


def main(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("tests/gc-benchmark", description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="+", choices=PARTS, help=", ".join(PARTS))
    parser.add_argument("--workloads", metavar="NAME", nargs="+", choices=workloads.NAMES)
    arguments = parser.parse_args(words)
    with SCRATCH:
        for part in arguments.parts:
            PARTS[part](arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
