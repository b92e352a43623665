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

import harness
import memory_programs
from benchmark import MEGABYTE, Sample, measure

TOMCAT = ":".join((harness.ROOT / "datasets/workloads/tomcat/classpath").read_text().split())
REQUESTS_A_SECOND = 100


def least(words: Sequence[harness.Word], scratch: str, repeats: int) -> Sample:
    """Without the cache, so that each is a first question."""
    command: list[harness.Word] = ["env", "REPRISE_CACHE_SIZE=0", harness.REPRISE, *words]
    return min((measure(command, scratch) for _ in range(repeats)), key=lambda sample: sample.seconds)


def diagnoses(arguments: argparse.Namespace, scratch: str) -> None:
    print(f"{'program':20} {'replay':>7} {'oom':>7} {'ratio':>6} {'--try-heap 0':>13} {'ratio':>6}")
    for case in memory_programs.leak_cases():
        name = case["name"]
        harness.run([harness.REPRISE, "record", "--store", f"{scratch}/store", "--name", name, *case["flags"], "-cp",
                     memory_programs.leaks(), name], cwd=Path(scratch))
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
    parts = {part.__name__: part for part in (diagnoses, scaling, visualvm, tomcat)}
    parser = argparse.ArgumentParser(prog="tests/memory-benchmark", description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--minutes", type=float, default=15, help="how long Tomcat is under load")
    parser.add_argument("--keep", metavar="DIR", help="work there, and leave the store and the dump")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.makedirs(arguments.keep or scratch, exist_ok=True)
        parts[arguments.part](arguments, os.path.abspath(arguments.keep or scratch))


if __name__ == "__main__":
    main()
