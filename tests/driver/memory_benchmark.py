"""Measures the memory commands. Times are CPU seconds, user and system, and each is the least of the repeats."""

import argparse
import http.client
import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness
import jdks
import memory_programs
from measuring import MEGABYTE, Sample, measure

TOMCAT = ":".join((harness.ROOT / "datasets/workloads/tomcat/classpath").read_text().split())
REQUESTS_A_SECOND = 100


def least(words: Sequence[harness.Word], scratch: str, repeats: int) -> Sample:
    """Without the cache, so that each is a first question."""
    command: list[harness.Word] = ["env", "REPRISE_CACHE_SIZE=0", harness.REPRISE, *words]
    return min((measure(command, scratch) for _ in range(repeats)), key=lambda sample: sample.seconds)


def chosen_cases(arguments: argparse.Namespace) -> list[dict[str, Any]]:
    return [case for case in memory_programs.leak_cases() if not arguments.names or case["name"] in arguments.names]


def verdicts(arguments: argparse.Namespace, scratch: str) -> None:
    java_home = jdks.home(arguments.jdk) if arguments.jdk else harness.JAVA_HOME
    cases, wrong = chosen_cases(arguments), 0
    for case in cases:
        directory = Path(scratch, case["name"])
        store: list[harness.Word] = ["--store", directory / "store"]
        if not directory.exists():
            directory.mkdir()
            memory_programs.record(case, directory, *store, "--gc", arguments.gc, java_home=java_home)
        command: list[harness.Word] = [harness.REPRISE, "oom", *store, "last"]
        answer, text = harness.run([*command, "--json"]), harness.run(command)
        (directory / "diagnosis.txt").write_text(text.stdout)
        mistakes = ([answer.stderr] if answer.returncode
                    else memory_programs.mistakes(case, json.loads(answer.stdout), text.stdout))
        wrong += bool(mistakes)
        print(f"{case['name']:20} {case['verdict']:18} {'; '.join(mistakes) or 'right'}", flush=True)
    print(f"{len(cases) - wrong} of {len(cases)} are right")
    sys.exit(wrong > 0)


def large(arguments: argparse.Namespace, scratch: str) -> None:
    classes = harness.compile_files(memory_programs.FOLDER / "Lru.java")
    for megabytes in arguments.heaps:
        name, entries = f"lru{megabytes}", megabytes * 1000
        harness.run([harness.REPRISE, "record", "--store", f"{scratch}/store", "--name", name, f"-Xms{megabytes}m",
                     f"-Xmx{megabytes}m", "-cp", classes, "Lru", str(entries), str(entries * 8 // 3)], timeout=3600)
        replay, whole = (least(words, scratch, arguments.repeats) for words in (["verify", name], ["oom", name]))
        print(f"-Xmx{megabytes}m: replay {replay.seconds:.1f} s and {replay.peak_bytes / MEGABYTE:.0f} MB, "
              f"oom {whole.seconds:.1f} s and {whole.peak_bytes / MEGABYTE:.0f} MB: "
              f"{whole.seconds / replay.seconds:.2f} times as long", flush=True)


def diagnoses(arguments: argparse.Namespace, scratch: str) -> None:
    print(f"{'program':20} {'replay':>7} {'oom':>7} {'ratio':>6} {'--try-heap 0':>13} {'ratio':>6}")
    for case in chosen_cases(arguments):
        name = case["name"]
        memory_programs.record(case, Path(scratch), "--store", f"{scratch}/store", "--name", name)
        replay, whole, untried = (least(words, scratch, arguments.repeats).seconds for words in (
            ["verify", name], ["oom", name], ["oom", name, "--try-heap", "0"]))
        print(f"{name:20} {replay:7.2f} {whole:7.2f} {whole / replay:6.1f} {untried:13.2f} {untried / replay:6.1f}")


def retained_sizes(parcels: int, links: int, scratch: str, repeats: int) -> Sample:
    """Leaves HotSpot's dump as heap.hprof."""
    dump = Path(scratch, "heap.hprof")
    dump.unlink(missing_ok=True)
    measure([*harness.HOTSPOT, "-Xmx1g", "-cp", memory_programs.warehouse(), "Warehouse", str(parcels), str(links),
             dump],
            scratch)
    sample = least(["heap", dump, "--dominators"], scratch, repeats)
    print(f"{parcels:7} parcels, {links:8} links: {dump.stat().st_size / MEGABYTE:4.0f} MB, {sample.seconds:5.2f} s, "
          f"{sample.peak_bytes / MEGABYTE:4.0f} MB of memory", flush=True)
    return sample


def scaling(arguments: argparse.Namespace, scratch: str) -> None:
    for parcels, links in (50_000, 0), (0, 1_000_000):
        small, large = (retained_sizes(parcels * n, links * n, scratch, arguments.repeats) for n in (1, 10))
        print(f"ten times the objects take {large.seconds / small.seconds:.1f} times as long")


def visualvm(arguments: argparse.Namespace, scratch: str) -> None:
    ours = retained_sizes(500_000, 100, scratch, arguments.repeats)
    theirs = measure([*memory_programs.visualvm(), "heap.hprof", "none"], scratch)
    print(f"VisualVM's library: {theirs.seconds:.1f} s, {theirs.peak_bytes / MEGABYTE:.0f} MB of memory; "
          f"{theirs.seconds / ours.seconds:.0f} times as long")


def tomcat(arguments: argparse.Namespace, scratch: str) -> None:
    classes = harness.compile_files(memory_programs.FOLDER / "Shop.java", options=["-cp", TOMCAT])
    command: list[harness.Word] = [harness.REPRISE, "record", "--store", f"{scratch}/store", "-Xmx64m", "-cp",
                                   f"{classes}:{TOMCAT}", "Shop"]
    with subprocess.Popen(command, cwd=scratch, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        assert server.stdout
        client = http.client.HTTPConnection("127.0.0.1", int(server.stdout.readline()))
        start, requests = time.monotonic(), 0
        while time.monotonic() < start + 60 * arguments.minutes:
            client.request("GET", f"/?order={requests}")
            client.getresponse().read()
            requests += 1
            time.sleep(max(0, start + requests / REQUESTS_A_SECOND - time.monotonic()))
    diagnosis = measure([harness.REPRISE, "oom", "last", "--json"], scratch)
    second = measure([harness.REPRISE, "heap", "last", "--at", "70%", "--dominators"], scratch)
    replay = least(["verify", "last"], scratch, 1)
    report = json.loads(diagnosis.output)
    suspect = report["suspects"][0]
    print(f"{requests} requests: {report['verdict']} in {suspect['holder']}, stored at {suspect['stored_at'][:1]}\n"
          f"replay {replay.seconds:.1f} s, oom {diagnosis.seconds:.1f} s, a second question {second.seconds:.1f} s")
    if (report["verdict"], suspect["holder"]) != ("leak", "Shop$Checkout.pending"):
        sys.exit("that is the wrong diagnosis")


def main() -> None:
    parts = {part.__name__: part for part in (verdicts, diagnoses, large, scaling, visualvm, tomcat)}
    parser = argparse.ArgumentParser(prog="tests/memory-benchmark", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("names", nargs="*", help="of the programs in datasets/leaks (default: all)")
    parser.add_argument("--gc", default="serial", help="the collector, for verdicts")
    parser.add_argument("--jdk", choices=jdks.LISTED, help="another than JAVA_HOME's, for verdicts")
    parser.add_argument("--heaps", type=int, nargs="+", default=[1500, 6000], metavar="MB", help="for large")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=15, help="how long Tomcat is under load")
    parser.add_argument("--keep", metavar="DIR", help="work there, and leave the store and the dump")
    arguments = parser.parse_intermixed_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.makedirs(arguments.keep or scratch, exist_ok=True)
        parts[arguments.part](arguments, os.path.abspath(arguments.keep or scratch))


if __name__ == "__main__":
    main()
