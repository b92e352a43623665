"""Prints the CPU time (user and system) and the peak resident memory of reprise beside those of HotSpot.

The modes take turns in a random order, so that the machine's load falls on all alike. Each figure is a median.
"""

import argparse
import random
import statistics
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import harness
import jdks
import peak_benchmark
import workloads
from measuring import MEGABYTE, Sample, measure

SMALL_PROGRAMS = {source.stem.lower(): source for source in sorted(Path(__file__).parent.glob("benchmarks/*.java"))}
BASE = "java -Xint"
HOTSPOT_MODES: dict[str, list[str]] = {BASE: ["-Xint"], "java -zero": ["-zero"], "java": []}


@dataclass
class Row:
    name: str
    samples: dict[str, list[Sample]]
    export_bytes: int

    def seconds(self, mode: str) -> float:
        return statistics.median(sample.seconds for sample in self.samples[mode])

    def megabytes(self, mode: str) -> float:
        return statistics.median(sample.peak_bytes for sample in self.samples[mode]) / MEGABYTE


def measure_program(name: str, words: list[str], jdk: Path, hotspot_modes: list[str], repeats: int,
                    warm: bool) -> Row:
    commands: dict[str, list[harness.Word]] = {
        mode: [jdk / "bin/java", *HOTSPOT_MODES[mode], "-XX:+UseSerialGC", *words] for mode in hotspot_modes}
    commands |= {mode: [harness.REPRISE, mode, *words] for mode in ("run", "record")}
    commands["replay"] = [harness.REPRISE, "replay", "last"]
    samples: dict[str, list[Sample]] = {mode: [] for mode in commands}
    with tempfile.TemporaryDirectory(prefix="reprise-benchmark-") as scratch:
        for _ in range(2 * warm):  # a boot is kept when it has been seen twice
            measure(commands["record"], scratch, jdk)
        for repeat in range(repeats):
            place = scratch if warm else tempfile.mkdtemp(dir=scratch)
            # A process pays for the state in which the one before it left the memory. An empty store has no replay.
            for mode in random.sample(list(commands), len(commands)) if warm else commands:
                samples[mode].append(measure(commands[mode], place, jdk))
            for mode in commands:
                if samples[mode][-1].output != samples[BASE][0].output:
                    sys.exit(f"{name}: the output of {mode} differs from that of {BASE}")
        measure([harness.REPRISE, "export", "last", "export"], place, jdk)
        return Row(name, samples, Path(place, "export").stat().st_size)


def print_table(title: str, rows: list[Row], columns: dict[str, Callable[[Row], float]], digits: int,
                with_mean: bool = False) -> None:
    lines = [(row.name, [column(row) for column in columns.values()]) for row in rows]
    applications = [figures for name, figures in lines if name in workloads.NAMES]
    if with_mean and len(applications) > 1:
        lines.append(("workloads' geometric mean", [statistics.geometric_mean(each) for each in zip(*applications)]))
    print(f"\n{title:<25}" + "".join(f"{heading:>16}" for heading in columns))
    for name, figures in lines:
        print(f"{name:<25}" + "".join(f"{figure:>16.{digits}f}" for figure in figures))


def print_report(rows: list[Row]) -> None:
    def seconds(mode: str) -> Callable[[Row], float]:
        return lambda row: row.seconds(mode)

    def megabytes(mode: str) -> Callable[[Row], float]:
        return lambda row: row.megabytes(mode)

    def ratio(mode: str, other: str) -> Callable[[Row], float]:
        return lambda row: row.seconds(mode) / row.seconds(other)

    modes = list(rows[0].samples)
    print_table("CPU seconds", rows, {mode: seconds(mode) for mode in modes}, 3)
    ratios = {f"record/{mode.split()[-1]}": ratio("record", mode) for mode in modes if mode not in ("record", "replay")}
    print_table("CPU ratios", rows, ratios | {"replay/record": ratio("replay", "record")}, 2, with_mean=True)
    sizes = {mode: megabytes(mode) for mode in modes} | {"export": lambda row: row.export_bytes / MEGABYTE}
    print_table("Peak resident MB", rows, sizes, 1)


def java_arguments(name: str, jdk: Path) -> list[str]:
    if name in workloads.NAMES:
        return workloads.java_arguments(name)
    return ["-cp", str(harness.compile_files(SMALL_PROGRAMS[name], jdk=jdk)), SMALL_PROGRAMS[name].stem]


def main() -> None:
    names = [*SMALL_PROGRAMS, *workloads.NAMES]
    parser = argparse.ArgumentParser("tests/benchmark", description=__doc__)
    parser.add_argument("programs", metavar="PROGRAM", nargs="*",
                        help=f"all (hello and the workloads), or any of {', '.join(names)} (default: hello ecj)")
    parser.add_argument("--jdk", choices=jdks.VERSIONS, help="the version for both, in place of JAVA_HOME's")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--scale", type=int, default=1, help="how much work each workload does")
    parser.add_argument("--cold", action="store_true", help="record into an empty store each time")
    parser.add_argument("--jit", action="store_true", help="also measure HotSpot with its compilers")
    parser.add_argument("--zero", action="store_true", help="also measure HotSpot's C++ interpreter")
    parser.add_argument("--peak", choices=peak_benchmark.PARTS,
                        help="instead, time that part on the clock beside HotSpot with its compilers")
    arguments = parser.parse_args()
    if arguments.peak:
        usual = peak_benchmark.PARTS[arguments.peak]
        names = usual if arguments.peak in ("kernels", "service") else workloads.NAMES
    else:
        usual = ["hello", "ecj"]
    chosen = ["hello", *workloads.NAMES] if arguments.programs == ["all"] else arguments.programs or usual
    if unknown := set(chosen) - set(names):
        parser.error(f"no such program: {', '.join(sorted(unknown))}")
    if min(arguments.repeats, arguments.scale) < 1:
        parser.error("--repeats and --scale must be at least 1")
    jdk = jdks.home(arguments.jdk) if arguments.jdk else harness.JAVA_HOME
    if arguments.zero and not (jdk / "lib/zero").exists():
        parser.error("--zero needs the package openjdk-17-jre-zero")

    if arguments.peak:
        peak_benchmark.print_part(arguments.peak, chosen, jdk, arguments.repeats, arguments.scale)
        return
    hotspot_modes = [BASE] + ["java -zero"] * arguments.zero + ["java"] * arguments.jit
    rows = []
    for name in chosen:
        print(f"Measuring {name}", file=sys.stderr)
        words = [*java_arguments(name, jdk), str(arguments.scale)]
        rows.append(measure_program(name, words, jdk, hotspot_modes, arguments.repeats, not arguments.cold))
    print_report(rows)


if __name__ == "__main__":
    main()
