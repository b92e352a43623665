"""Measures hunt and races, in CPU time. docs/hunt-reference.md has the results."""

import argparse
import json
import resource
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from types import ModuleType
from typing import Any

import harness
import heisenbugs
import reorderings
import workloads

SCRATCH = tempfile.TemporaryDirectory(prefix="reprise-benchmark-")
SEEDS = range(1, 6)
MOST_SECONDS, MOST_PREEMPTIONS = 10, 4
TEST_JARS = ("junit-jupiter-api junit-jupiter-engine junit-platform-commons junit-platform-engine opentest4j "
             "apiguardian-api mockito-core byte-buddy byte-buddy-agent objenesis")
STUCK_SECONDS = 5  # a run on HotSpot that takes longer has deadlocked
THREADED_WORKLOADS = ["h2", "lucene", "tomcat"]


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def reprise(*words: harness.Word) -> tuple[harness.Result, float]:
    start = cpu_seconds()
    result = harness.run([harness.REPRISE, *words], env={"REPRISE_STORE": f"{SCRATCH.name}/store"}, timeout=3600)
    return (result, cpu_seconds() - start) if result.returncode != 125 else sys.exit(result.stderr)


def hunt(seed: int, trials: int, words: list[str]) -> tuple[dict[str, Any], float]:
    """With one job, so that a seed repeats it. The time includes shrinking and recording."""
    result, seconds = reprise("hunt", "--json", "--jobs", "1", "--seed", str(seed), "--trials", str(trials), *words)
    return json.loads(result.stdout), seconds


def good_test(method: str) -> list[str]:
    jars = ":".join(heisenbugs.jars_of(TEST_JARS))
    sources = [heisenbugs.FOLDER / f"suite/src/{part}.java" for part in (
        "main/java/acme/Job", "main/java/acme/Registry", "test/java/acme/Helpers", "test/java/acme/GoodTest")]
    classes = harness.compile_files(*sources, options=["-cp", jars])
    return ["--junit", f"acme.GoodTest#{method}", "-cp", f"{classes}:{jars}"]


# Correct programs, each with the trials of its warm-up.
PACED: dict[str, tuple[int, Callable[[], list[str]]]] = {
    "small": (60000, lambda: heisenbugs.java_arguments("LockedCounter")),
    "junit": (3000, lambda: good_test("poll")),
    "mockito": (1500, lambda: good_test("mockTimeout")),
    "jetty": (500, lambda: heisenbugs.server_arguments("JettySharedField", "fixed")),
    "zookeeper": (500, lambda: heisenbugs.server_arguments("ZooKeeperStaleRead", "fixed")),
}


def pace(settings: argparse.Namespace) -> bool:
    """A hunt begins as a shorter one with its seed does, so their difference is the part after the warm-up."""
    print("| program | warm-up trials | warm-up s | trials a second after it |")
    for name in settings.programs or PACED:
        trials, words = PACED[name][0], PACED[name][1]()
        warm_up = hunt(1, trials, words)[1]
        finding, seconds = hunt(1, 3 * trials, words)
        if finding["found"]:
            sys.exit(f"{name}: {finding}")
        print(f"| {name} | {trials} | {warm_up:.1f} | {2 * trials / (seconds - warm_up):.0f} |", flush=True)
    return True


def servers(settings: argparse.Namespace) -> bool:
    print("| program | median trials | median s | worst s | most preemptions | right causes |")
    all_hold = True
    for name in settings.programs or heisenbugs.SERVERS:
        case, words = heisenbugs.SERVERS[name], heisenbugs.server_arguments(name, "buggy")
        findings, times = zip(*(hunt(seed, 100000, words) for seed in SEEDS))
        preemptions = max(finding["preemptions"] for finding in findings)
        right = sum(all(word in str(finding["cause"]) for word in case["cause"]) for finding in findings)
        print(f"| {name} | {statistics.median(finding['trials'] for finding in findings)} "
              f"| {statistics.median(times):.1f} | {max(times):.1f} | {preemptions} | {right} |", flush=True)
        all_hold &= preemptions <= case["preemptions"] and right == len(SEEDS)
    return all_hold


def corpus(settings: argparse.Namespace, dataset: ModuleType = heisenbugs) -> bool:
    print("| program | median trials | median s | worst s | most preemptions | same replays | fixed |")
    all_hold = True
    for name in settings.programs or dataset.CASES:
        findings, times = zip(*(hunt(seed, 100000, dataset.java_arguments(name, "buggy")) for seed in SEEDS))
        if any((finding["failure"] or {}).get("kind") != dataset.CASES[name]["failure"] for finding in findings):
            sys.exit(f"{name}: {findings}")
        replays = [reprise("replay", "last")[0] for _ in range(settings.replays)]
        same = sum(replay.returncode == 1 and replay.stderr == replays[0].stderr for replay in replays)
        fixed = hunt(1, settings.trials, dataset.java_arguments(name, "fixed"))[0]
        preemptions = max(finding["preemptions"] for finding in findings)
        print(f"| {name} | {statistics.median(finding['trials'] for finding in findings)} "
              f"| {statistics.median(times):.1f} | {max(times):.1f} | {preemptions} | {same} "
              f"| {fixed['failure'] or 'clean'} |", flush=True)
        all_hold &= max(times) < MOST_SECONDS and preemptions <= MOST_PREEMPTIONS
        all_hold &= same == settings.replays and not fixed["found"]
    return all_hold


def stale(settings: argparse.Namespace) -> bool:
    return corpus(settings, reorderings)


def stale_pace(settings: argparse.Namespace) -> bool:
    print("| program | s with stale reads | s without | pace |")
    for name in settings.programs or ["LockedCounter", *heisenbugs.CASES]:
        words = heisenbugs.java_arguments(name, "fixed")
        varied = hunt(1, settings.trials, words)[1]
        unvaried = hunt(1, settings.trials, ["--without", "memory", *words])[1]
        print(f"| {name} | {varied:.2f} | {unvaried:.2f} | {unvaried / varied:.2f} |", flush=True)
    return True


def fails_on_hotspot(words: list[str]) -> bool:
    try:
        return harness.run([harness.JAVA, *words], timeout=STUCK_SECONDS).returncode != 0
    except subprocess.TimeoutExpired:
        return True


def reruns(settings: argparse.Namespace) -> bool:
    print("| program | hunt s | runs on HotSpot | HotSpot s | failed there |")
    for name in settings.programs or heisenbugs.CASES:
        words = heisenbugs.java_arguments(name, "buggy")
        seconds = hunt(1, 100000, words)[1]
        start, runs, has_failed = cpu_seconds(), 0, False
        while not has_failed and cpu_seconds() < start + settings.seconds:
            runs, has_failed = runs + 1, fails_on_hotspot(words)
        print(f"| {name} | {seconds:.1f} | {runs} | {cpu_seconds() - start:.1f} | {'yes' if has_failed else 'no'} |",
              flush=True)
    return True


def races(settings: argparse.Namespace) -> bool:
    print("| workload | replay s | races s | ratio | races |")
    for name in settings.programs or THREADED_WORKLOADS:
        reprise("record", "--seed", "1", *workloads.java_arguments(name))
        plain = reprise("verify", "last")[1]
        result, seconds = reprise("races", "--json", "last")
        print(f"| {name} | {plain:.1f} | {seconds:.1f} | {seconds / plain:.1f} | {len(json.loads(result.stdout))} |",
              flush=True)
    return True


PARTS: dict[str, Callable[[argparse.Namespace], bool]] = {
    "pace": pace, "servers": servers, "corpus": corpus, "reruns": reruns, "races": races,
    "stale": stale, "stale-pace": stale_pace}


def main() -> None:
    parser = argparse.ArgumentParser(prog="tests/hunt-benchmark", description=__doc__)
    parser.add_argument("part", choices=PARTS)
    parser.add_argument("programs", nargs="*", help="default: all")
    parser.add_argument("--replays", type=int, default=100, help="corpus, stale: of each failing run")
    parser.add_argument("--trials", type=int, default=5000, help="corpus, stale, stale-pace: of each fixed variant")
    parser.add_argument("--seconds", type=float, default=10, help="reruns: HotSpot's CPU time for each program")
    settings = parser.parse_args()
    sys.exit(not PARTS[settings.part](settings))


if __name__ == "__main__":
    main()
