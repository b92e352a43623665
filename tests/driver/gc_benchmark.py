"""Measures the collectors. docs/gc.md explains each part, and has its results."""

import argparse
import bisect
import contextlib
import functools
import itertools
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

import harness
import jdks
import measuring
import workloads

SCRATCH = tempfile.TemporaryDirectory(prefix="reprise-benchmark-")
HOTSPOT: list[harness.Word] = [harness.JAVA, "-Xint", "-XX:+UseSerialGC"]
REPRISE: list[harness.Word] = [harness.REPRISE, "run", "--seed", "1"]
HEAP_STEP_MEGABYTES = 2  # both round -Xmx up to this
PATIENCE_SECONDS = 150
# Its compilers stay on, since their speed bears on its decisions, but they must allocate what the program says.
PEER: list[harness.Word] = [harness.JAVA, "-XX:-DoEscapeAnalysis"]
PEER_OPTIONS = {"serial": "-XX:+UseSerialGC", "parallel": "-XX:+UseParallelGC", "g1": "-XX:+UseG1GC"}
COMPARED = ["antlr4", "clojure", "ecj", "groovy", "h2", "jython", "lucene", "rhino"]
MODES = {"generational": ["--gc", "shenandoah", "-XX:ShenandoahGCMode=generational"]}


def run(*command: harness.Word, timeout: float = 3600, jdk: Path = harness.JAVA_HOME) -> harness.Result:
    return harness.run(command, cwd=Path(SCRATCH.name), timeout=timeout,
                       env={"REPRISE_STORE": f"{SCRATCH.name}/store", "JAVA_HOME": jdk})


def report(*words: harness.Word) -> Any:
    result = run(harness.REPRISE, *words, "--json")
    return json.loads(result.stdout) if result.stdout else sys.exit(result.stderr)


def record(*words: harness.Word, jdk: Path = harness.JAVA_HOME) -> None:
    result = run(harness.REPRISE, "record", "--seed", "1", *words, jdk=jdk)
    if result.returncode:
        sys.exit(result.stderr)


def heap_options(megabytes: int) -> list[str]:
    return [f"-Xms{megabytes}m", f"-Xmx{megabytes}m"]


@functools.cache
def expected_output(name: str, scale: int) -> str:
    return run(*REPRISE, *workloads.java_arguments(name), str(scale)).stdout


@functools.cache
def smallest_heap(is_hotspot: bool, name: str, scale: int, collector: str = "serial") -> int:
    """The least number of megabytes in which a workload prints what it prints in a large heap."""
    words = [*workloads.java_arguments(name), str(scale)]
    machine = [*(PEER if is_hotspot else REPRISE), PEER_OPTIONS[collector], "-XX:+ExitOnOutOfMemoryError"]
    expected = expected_output(name, scale)

    def serves(megabytes: int) -> bool:
        try:
            result = run(*machine, *heap_options(megabytes), *words, timeout=PATIENCE_SECONDS * scale)
        except subprocess.TimeoutExpired:  # a thread has died, and another waits for it
            return False
        return result.returncode == 0 and result.stdout == expected

    enough = next(megabytes for megabytes in (8, 16, 32, 64, 128, 256) if serves(megabytes))
    sizes = range(enough // 2 + HEAP_STEP_MEGABYTES if enough > 8 else HEAP_STEP_MEGABYTES, enough, HEAP_STEP_MEGABYTES)
    return [*sizes, enough][bisect.bisect_left(sizes, True, key=serves)]


def compared(arguments: argparse.Namespace) -> list[str]:
    return [collector for collector in PEER_OPTIONS if collector in arguments.collectors]


def print_peer_headings(title: str, arguments: argparse.Namespace) -> None:
    print(f"{title:<20}" + "".join(f"{collector:>12}{'HotSpot':>8}" for collector in compared(arguments)))


def smallest(arguments: argparse.Namespace) -> None:
    print_peer_headings("smallest heap, MB", arguments)
    for name in arguments.workloads or COMPARED:
        pairs = [(smallest_heap(False, name, 1, each), smallest_heap(True, name, 1, each))
                 for each in compared(arguments)]
        print(f"{name:<20}" + "".join(f"{own:>12}{theirs:>8}" for own, theirs in pairs), flush=True)


def count_collections(*command: harness.Word) -> int:
    """Young, mixed and full ones, by the log."""
    result = run(*command)
    if result.returncode:
        sys.exit(result.stderr)
    return len(re.findall(r"Pause (Young|Full) .*ms", result.stdout))


def counts(arguments: argparse.Namespace) -> None:
    print_peer_headings("collections", arguments)
    for name in arguments.workloads or COMPARED:
        for megabytes in 32, 64:
            words = [*heap_options(megabytes), "-Xlog:gc", *workloads.java_arguments(name), str(arguments.scale)]
            print(f"{f'{name} in {megabytes} MB':<20}", end="")
            for option in (PEER_OPTIONS[collector] for collector in compared(arguments)):
                theirs = [count_collections(*PEER, option, *words) for _ in range(arguments.repeats)]
                print(f"{count_collections(*REPRISE, option, *words):>12}{statistics.median_low(theirs):>8}", end="")
            print(flush=True)


def verify(collector: str, megabytes: int, stress_interval: int) -> tuple[int, Any]:
    """In this heap, doubled until the execution fits. Returns that heap too."""
    words = ["verify", "last", *MODES.get(collector, ["--gc", collector]), "-XX:+VerifyAfterGC",
             f"-XX:CollectEvery={stress_interval}"]
    while (result := report(*words, *heap_options(megabytes)))["outcome"] == "out-of-memory":
        megabytes *= 2
    return megabytes, result


def live_megabytes() -> int:
    """A little more than the most that a collection leaves of the last recording, in a heap that grows from 4 MB."""
    log = run(harness.REPRISE, "replay", "last", "--gc", "markcompact", "-Xms4m", "-Xmx256m", "-Xlog:gc:stderr").stderr
    return 2 + max(map(int, re.findall(r"M->(\d+)M", log)), default=0)


def same(arguments: argparse.Namespace) -> None:
    failures = 0
    print(f"{'replays':<20}{'same':>10}{'other':>10}{'collections':>14}{'most held, KB':>16}")
    for version, name in itertools.product(arguments.jdks, arguments.workloads or workloads.NAMES):
        record(*workloads.java_arguments(name), jdk=jdks.home(version))
        digest, live, results, notes = report("show", "last")["digest"], live_megabytes(), [], []
        for collector, interval in itertools.product(arguments.collectors, arguments.stress):
            wanted = 768 if collector == "epsilon" else (6 if interval else 3) * live
            needed, result = verify(collector, wanted, interval)
            results.append(result)
            notes += [f" {collector} needed {needed} MB"] * (needed > wanted)
        others = [result for result in results if (result["outcome"], result["digest"]) != ("same", digest)]
        failures += len(others)
        print(f"{f'{name} on {version}':<20}{len(results) - len(others):>10}{len(others):>10}"
              f"{sum(result['collections'] for result in results):>14}"
              f"{max(result['held_bytes'] for result in results) >> 10:>16}", *notes, *others, flush=True)
    if failures:
        sys.exit(f"{failures} replays were not the same")


def hotspot_pauses(*command: harness.Word) -> tuple[list[float], float, str]:
    """The seconds of its pauses: each by its log, and all as CPU time of the threads that work in them; the log."""
    log = Path(SCRATCH.name, "hotspot.log")
    cpu_nanos = {}
    with subprocess.Popen([command[0], f"-Xlog:gc,gc+heap+exit:{log}::filecount=0", *command[1:]], cwd=SCRATCH.name,
                          env=harness.environment(), stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(OSError):
                for task in Path(f"/proc/{process.pid}/task").iterdir():
                    if (task / "comm").read_text().startswith(("VM Thread", "GC Thread")):
                        cpu_nanos[task] = int((task / "schedstat").read_text().split()[0])
            time.sleep(0.02)
    if process.returncode:
        sys.exit(f"HotSpot failed on {command}")
    millis = re.findall(r"Pause .* ([\d.]+)ms", log.read_text())
    return [float(each) / 1e3 for each in millis], sum(cpu_nanos.values()) / 1e9, log.read_text()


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
            (walls, cpu, _), own = hotspot_pauses(*HOTSPOT, *words), report("measure", "last")
            samples.append([sum(walls), own["gc_seconds"], cpu, own["gc_cpu_seconds"]])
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


def goal(arguments: argparse.Namespace) -> None:
    """2 GB stay alive in 4 GB, and all that is allocated outlives the young generation."""
    options, words = [*heap_options(4096), "-XX:MaxGCPauseMillis=100"], program("Churn", 2048, 4096)

    def print_row(name: str, *cells: float | str) -> None:
        print(f"{name:<20}" + "".join(f"{each:>14.2f}" if isinstance(each, float) else f"{each:>14}" for each in cells),
              flush=True)

    print_row("2 GB live in 4 GB", "pauses", "full", "all, s", "all CPU, s", "99%, ms", "longest, ms", "the run, s")
    record(*options, "--gc", "markcompact", *words)  # which is the quickest at it
    for collector in (each for each in ("g1", "shenandoah", "generational") if each in arguments.collectors):
        own = report("measure", "last", *MODES.get(collector, ["--gc", collector]))
        print_row(collector, own["collections"], own["full_collections"], own["gc_seconds"], own["gc_cpu_seconds"],
                  *(dict(own["pauses"])[percent] * 1e3 for percent in (99, 100)), own["seconds"])
    walls, cpu, log = hotspot_pauses(*PEER, "-XX:+UseG1GC", "-XX:ParallelGCThreads=1", "-XX:+AlwaysPreTouch", *options,
                                     *words)
    walls.sort()
    # From its first pause on, since it touches the heap before, which `measure` leaves out too.
    seconds = [float(each) for each in re.findall(r"(?m)^\[([\d.]+)s\].*(?:Pause|Heap$)", log)]
    print_row("HotSpot, G1", len(walls), len(re.findall(r"Pause Full .*ms", log)), sum(walls), cpu,
              walls[(len(walls) * 99 - 1) // 100] * 1e3, walls[-1] * 1e3, seconds[-1] - seconds[0])


def peak_megabytes(*words: harness.Word) -> int:
    sample = measuring.measure([*REPRISE, *words], SCRATCH.name)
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
    part.__name__: part for part in (same, smallest, counts, pauses, large, goal, resident)}


def main(words: Sequence[str]) -> None:
    parser = argparse.ArgumentParser("tests/gc-benchmark", description=__doc__)
    parser.add_argument("parts", metavar="PART", nargs="+", choices=PARTS, help=", ".join(PARTS))
    parser.add_argument("--workloads", metavar="NAME", nargs="+", choices=workloads.NAMES)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--scale", type=int, default=1,
                        help="how much work each workload does, for `pauses` and `counts`")
    collectors = [*harness.collector_names(), *MODES]
    parser.add_argument("--collectors", metavar="NAME", nargs="+", choices=collectors, default=collectors,
                        help="for `same`, `smallest`, `counts` and `goal`")
    parser.add_argument("--jdks", metavar="VERSION", nargs="+", choices=jdks.VERSIONS, default=jdks.VERSIONS,
                        help="for `same`")
    parser.add_argument("--stress", metavar="N", type=int, nargs="+", default=[0, 100003],
                        help="for `same`: a replay for each -XX:CollectEvery=N, where 0 is without")
    arguments = parser.parse_args(words)
    with SCRATCH:
        for part in arguments.parts:
            PARTS[part](arguments)


if __name__ == "__main__":
    main(sys.argv[1:])
