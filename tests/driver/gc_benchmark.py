"""Measures the collectors. docs/gc.md explains each part, and has its results."""

import argparse
import bisect
import contextlib
import functools
import json
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import benchmark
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


def verify_twice(collector: str, megabytes: int) -> tuple[int, list[Any]]:
    """In this heap, doubled until the execution fits, and in stress mode in twice that. Returns the first heap too."""
    words = ["verify", "last", "--gc", collector, "-XX:+VerifyAfterGC"]
    while (plain := report(*words, *heap_options(megabytes)))["outcome"] == "out-of-memory":
        megabytes *= 2
    return megabytes, [plain, report(*words, *heap_options(2 * megabytes), f"-XX:CollectEvery={STRESS_INTERVAL}")]


def same(arguments: argparse.Namespace) -> None:
    failures = 0
    print(f"{'replays':<20}{'same':>10}{'other':>10}{'collections':>14}{'most held, KB':>16}")
    for name in arguments.workloads or workloads.NAMES:
        record(*workloads.java_arguments(name))
        digest, results, notes = report("show", "last")["digest"], [], []
        for collector in harness.collector_names():
            wanted = 3 * (256 if collector == "epsilon" else smallest_heap(False, name, 1))
            needed, pair = verify_twice(collector, wanted)
            results += pair
            notes += [f" {collector} needed {needed} MB"] * (needed > wanted)
        others = [result for result in results if (result["outcome"], result["digest"]) != ("same", digest)]
        failures += len(others)
        print(f"{name:<20}{len(results) - len(others):>10}{len(others):>10}"
              f"{sum(result['collections'] for result in results):>14}"
              f"{max(result['held_bytes'] for result in results) >> 10:>16}", *notes, *others, flush=True)
    if failures:
        sys.exit(f"{failures} replays were not the same")


def hotspot_pauses(*words: harness.Word) -> tuple[float, float]:
    """The seconds of its pauses: by its log, and as CPU time of the one thread that collects."""
    log = Path(SCRATCH.name, "hotspot.log")
    cpu_nanos = 0
    with subprocess.Popen([*HOTSPOT, f"-Xlog:gc:{log}::filecount=0", *words], cwd=SCRATCH.name,
                          env=harness.environment(), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for task in Path(f"/proc/{process.pid}/task").iterdir():
                    if (task / "comm").read_text() == "VM Thread\n":
                        cpu_nanos = int((task / "schedstat").read_text().split()[0])
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"HotSpot failed on {words}")
    return sum(map(float, re.findall(r"Pause .* ([\d.]+)ms", log.read_text()))) / 1e3, cpu_nanos / 1e9


def pauses(arguments: argparse.Namespace) -> None:
    headings = ["heap, MB", "HotSpot wall", "serial wall", "HotSpot CPU", "serial CPU", "CPU ratio"]
    print(f"{'all pauses, ms':<20}" + "".join(f"{heading:>14}" for heading in headings))
    ratios = []
    for name in arguments.workloads or workloads.NAMES:
        megabytes = 2 * smallest_heap(False, name, arguments.scale)
        words = [*heap_options(megabytes), *workloads.java_arguments(name), str(arguments.scale)]
        record(*words)
        samples = []
        for _ in range(arguments.repeats):
            (wall, cpu), own = hotspot_pauses(*words), report("measure", "last")
            samples.append([wall, own["gc_seconds"], cpu, own["gc_cpu_seconds"]])
        medians = [statistics.median(column) for column in zip(*samples)]
        ratios.append(medians[3] / medians[2])
        print(f"{name:<20}{megabytes:>14}" + "".join(f"{each * 1e3:>14.1f}" for each in medians)
              + f"{ratios[-1]:>14.2f}", flush=True)
    print(f"{'geometric mean':<90}{statistics.geometric_mean(ratios):>14.2f}")


def program(name: str, *megabytes: int) -> list[harness.Word]:
    classes = harness.compile_files(harness.ROOT / f"tests/e2e/collectors/{name}.java")
    return ["-cp", classes, name, *map(str, megabytes)]


def large(arguments: argparse.Namespace) -> None:
    figures = ["seconds", "gc_seconds", "gc_cpu_seconds", "max_pause_seconds"]
    record(*heap_options(1024), *program("Churn", 500, 1000))
    samples: dict[str, list[Any]] = {"serial": [], "parallel": [], "cms": []}
    for _ in range(arguments.repeats):
        for collector, results in samples.items():
            results.append(report("measure", "last", "--gc", collector))
    print(f"{'500 MB live in 1 GB':<20}" + "".join(f"{figure:>20}" for figure in figures))
    for collector, results in samples.items():
        print(f"{collector:<20}"
              + "".join(f"{statistics.median(each[figure] for each in results):>20.3f}" for figure in figures))


def peak_megabytes(*words: harness.Word) -> int:
    sample = benchmark.measure([*REPRISE, *words], SCRATCH.name)
    if sample.output != b"true\n":
        sys.exit(f"objects were lost in {words}")
    return sample.peak_bytes >> 20


def resident(_: argparse.Namespace) -> None:
    print(f"{'resident, MB':<20}{'trees in 4 GB':>20}{'an array in 1 GB':>20}")
    for collector in harness.collector_names():
        # Without a collector, all that the program allocates has to fit.
        trees, array = {"epsilon": (1300, 380), "semispace": (1500, 450)}.get(collector, (1500, 650))
        peaks = [peak_megabytes("--gc", collector, "--heap", "4g", *program("Churn", trees, 2 * trees)),
                 peak_megabytes("--gc", collector, "--heap", "1g", *program("Wide", array))]
        print(f"{collector:<20}" + "".join(f"{peak:>20}" for peak in peaks), flush=True)


PARTS: dict[str, Callable[[argparse.Namespace], None]] = {
    part.__name__: part for part in (same, smallest, pauses, large, resident)}


def main(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("tests/gc-benchmark", description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="+", choices=PARTS, help=", ".join(PARTS))
    parser.add_argument("--workloads", metavar="NAME", nargs="+", choices=workloads.NAMES)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1, help="how much work each workload does, for `pauses`")
    arguments = parser.parse_args(words)
    with SCRATCH:
        for part in arguments.parts:
            PARTS[part](arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
