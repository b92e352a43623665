"""Times `reprise record` on the clock, beside HotSpot with its compilers and the serial collector."""

import random
import re
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import harness
import workloads
from measuring import MEGABYTE, Sample, measure

FOLDER = Path(__file__).parent / "kernels"
KERNELS = re.findall(r"static long (\w+)\(int scale\)", (FOLDER / "Kernels.java").read_text())
APPLICATIONS = ["antlr4", "compress", "ecj", "h2", "jackson", "javac", "lucene", "rhino"]
PARTS = {"kernels": KERNELS, "applications": APPLICATIONS, "steady": APPLICATIONS, "service": ["service"]}
APPLICATION_SCALE = 25
STEADY_SECONDS = 20
SERVICE_SECONDS = 5


def engines(jdk: Path) -> dict[str, list[harness.Word]]:
    return {"java": [jdk / "bin/java", "-XX:+UseSerialGC"], "record": [harness.REPRISE, "record"]}


def steady_scale(name: str, jdk: Path, scratch: str, scale: int) -> tuple[int, Sample]:
    """A scale at which HotSpot takes long enough, with that run. It does more in each second as it warms up."""
    while True:
        sample = measure([*engines(jdk)["java"], *workloads.java_arguments(name), str(scale)], scratch, jdk)
        if sample.clock_seconds >= STEADY_SECONDS:
            return scale, sample
        scale = int(scale * 1.5 * STEADY_SECONDS / sample.clock_seconds)


def compare(part: str, name: str, jdk: Path, repeats: int, scale: int, scratch: str) -> dict[str, list[Sample]]:
    samples: dict[str, list[Sample]] = {"java": [], "record": []}
    if part == "kernels":
        words = ["-cp", str(harness.compile_files(FOLDER / "Kernels.java")), "Kernels", name]
    else:
        words, scale = workloads.java_arguments(name), scale * APPLICATION_SCALE
    if part == "steady":
        scale, first = steady_scale(name, jdk, scratch, scale)
        samples["java"].append(first)
    for repeat in range(repeats):
        for engine in random.sample(list(samples), len(samples)):
            if len(samples[engine]) == repeat:
                samples[engine].append(measure([*engines(jdk)[engine], *words, str(scale)], scratch, jdk))
    if len({sample.output for each in samples.values() for sample in each}) != 1:
        sys.exit(f"{name}: the outputs differ")
    return samples


def requests_a_second(engine: str, jdk: Path, scratch: str) -> int:
    words: list[harness.Word] = ["-cp", harness.compile_files(FOLDER / "Service.java"), "Service"]
    environment = harness.environment({"REPRISE_STORE": f"{scratch}/store", "JAVA_HOME": jdk})
    with subprocess.Popen([*engines(jdk)[engine], *words], env=environment, stdin=subprocess.PIPE,
                          stdout=subprocess.PIPE, text=True) as service:
        assert service.stdout
        port = service.stdout.readline().strip()
        return int(measure([*engines(jdk)["java"], *words, port, str(SERVICE_SECONDS)], scratch, jdk).output)


def print_service(jdk: Path, repeats: int, scratch: str) -> None:
    runs = [[requests_a_second(engine, jdk, scratch) for engine in engines(jdk)] for _ in range(repeats)]
    theirs, ours = (statistics.median(column) for column in zip(*runs))
    print(f"requests a second: java {theirs:.0f}, record {ours:.0f}; each takes {theirs / ours:.2f} times as long")


def print_part(part: str, names: Sequence[str], jdk: Path, repeats: int, scale: int) -> None:
    with tempfile.TemporaryDirectory(prefix="reprise-benchmark-") as scratch:
        if part == "service":
            print_service(jdk, repeats, scratch)
            return
        print(f"{part:<14}{'java':>32}{'record':>32}{'ratio':>8}")
        ratios = []
        for name in names:
            cells = [(statistics.median(sample.clock_seconds for sample in samples),
                      statistics.median(sample.seconds / sample.clock_seconds for sample in samples),
                      statistics.median(sample.peak_bytes for sample in samples) / MEGABYTE)
                     for samples in compare(part, name, jdk, repeats, scale, scratch).values()]
            ratios.append(cells[1][0] / cells[0][0])
            figures = "".join(f"{seconds:>9.2f} s{cores:>6.1f} cores{size:>6.0f} MB" for seconds, cores, size in cells)
            print(f"{name:<14}{figures}{ratios[-1]:>8.2f}", flush=True)
        print(f"{'geometric mean':<78}{statistics.geometric_mean(ratios):>8.2f}")
