"""Measures `record --keep` on Tomcat with H2 under load. docs/checkpoints-reference.md has the results."""

import argparse
import json
import os
import random
import shutil
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import harness
from measuring import MEGABYTE, measure

JARS = ":".join(jar for name in ("tomcat", "h2")
                for jar in (harness.ROOT / "datasets/workloads" / name / "classpath").read_text().split())
END_OF_ANSWER = b" spent."
BATCH = 50  # requests that are sent at once, so that the client costs little


class Service:
    def __init__(self, scratch: Path, megabytes: int, words: Sequence[str]) -> None:
        classes = harness.compile_files(harness.ROOT / "tests/e2e/windows/Storefront.java", options=["-cp", JARS])
        self.store, folder = scratch / "store", scratch / "service"
        for old in self.store, folder:
            shutil.rmtree(old, ignore_errors=True)
        folder.mkdir()
        heap = 2 * megabytes + 64
        self.process = subprocess.Popen(
            [harness.REPRISE, "record", "--store", self.store, *words, f"-Xms{heap}m", f"-Xmx{heap}m", "-cp",
             f"{classes}:{JARS}", "Storefront", str(megabytes)],
            cwd=folder, env=harness.environment(), stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self.process.stdout
        self.client = socket.create_connection(("127.0.0.1", int(self.process.stdout.readline())))
        self.status = Path(f"/proc/{self.process.pid}/task/{self.process.pid}")
        self.requests = 0

    def ask(self, count: int) -> None:
        self.client.sendall(b"".join(b"GET /?order=%d HTTP/1.1\r\nHost: shop\r\n\r\n" % order
                                     for order in range(self.requests, self.requests + count)))
        self.requests += count
        answers = b""
        while answers.count(END_OF_ANSWER) < count:
            answers += self.client.recv(1 << 16) or sys.exit(f"the service hung up after {answers[-2000:]!r}")

    def saver(self) -> str:
        """The id of the process that is saving a checkpoint, or nothing."""
        return (self.status / "children").read_text().strip()

    def machine_seconds(self) -> float:
        """The CPU time of the thread that runs Java, which also pays for the fork and the pages that it copies."""
        return int((self.status / "schedstat").read_text().split()[0]) / 1e9

    def queued_seconds(self) -> float:
        """For how long that thread and this one have been ready to run while others had the processors."""
        return sum(int((each / "schedstat").read_text().split()[1]) for each in (self.status, Path("/proc/self"))) / 1e9

    def resident_megabytes(self) -> float:
        return int((self.status / "statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / MEGABYTE

    def stored_megabytes(self) -> float:
        return sum(file.stat().st_blocks for file in self.store.rglob("*")) * 512 / MEGABYTE

    def kill(self) -> None:
        with self.process, self.client:
            self.process.kill()


def report(store: Path, command: str, *words: str) -> Any:
    done = harness.run([harness.REPRISE, command, "--json", "--store", store, "last", *words], timeout=3600)
    return json.loads(done.stdout) if done.returncode == 0 else sys.exit(f"{command}: {done.stdout}{done.stderr}")


def describe_window(store: Path) -> str:
    shown, outcome = report(store, "show"), report(store, "verify")["outcome"]
    if outcome != "same":
        sys.exit(f"the window's replay is {outcome}")
    return f"the window from {shown['first_millis'] / 1000:.1f} to {shown['seconds']:.1f} s replays"


def steady(arguments: argparse.Namespace, scratch: Path) -> None:
    """A request meets a fork if the saving process appears during it, and the saving if that is there at its start."""
    service = Service(scratch, arguments.live, ["--keep", arguments.keep, f"-Xlog:gc:{scratch}/gc.log"])
    waits: dict[str, list[tuple[float, float]]] = defaultdict(list)
    start, saver = time.monotonic(), service.saver()
    print("| minute | store MB | resident MB |")
    for tenth in range(1, 11):
        while (before := time.monotonic()) < start + 6 * tenth * arguments.minutes:
            queued, logged = service.queued_seconds(), (scratch / "gc.log").stat().st_size
            service.ask(1)
            queued, wait = service.queued_seconds() - queued, time.monotonic() - before
            earlier, saver = saver, service.saver()
            met = "a fork" if saver and saver != earlier else "the saving" if earlier else "no checkpoint"
            has_collected = (scratch / "gc.log").stat().st_size > logged
            waits[met + " and a collection" * has_collected].append((1000 * wait, 1000 * (wait - queued)))
            time.sleep(max(0, before + 1 / arguments.rate - time.monotonic()))
        print(f"| {tenth * arguments.minutes / 10:g} | {service.stored_megabytes():.0f} "
              f"| {service.resident_megabytes():.0f} |", flush=True)
    service.kill()
    print("| met | requests | median ms | longest ms | longest without the waits for a processor |")
    for met, pairs in sorted(waits.items()):
        whole, net = zip(*pairs)
        print(f"| {met} | {len(pairs)} | {statistics.median(whole):.1f} | {max(whole):.0f} | {max(net):.0f} |")
    print(describe_window(service.store))


def window(arguments: argparse.Namespace, scratch: Path) -> None:
    """Of what `steady` left in the folder."""
    shutil.rmtree(scratch / "other/store", ignore_errors=True)
    (scratch / "other").mkdir(exist_ok=True)
    export = scratch / "window.rec"
    export.unlink(missing_ok=True)
    other: list[harness.Word] = ["env", "REPRISE_CACHE_SIZE=0", arguments.other_build.resolve()]
    steps: list[tuple[list[harness.Word], Path]] = [
        ([harness.REPRISE, "export", "last", export], scratch),
        ([*other, "import", export], scratch / "other"),
        ([*other, "stack", "last", "--at", "100%", "--gc", arguments.gc], scratch / "other"),
        ([*other, "oom", "last", "--json"], scratch / "other")]
    for command, folder in steps:
        start = time.monotonic()
        sample = measure(command, str(folder))
        print(f"{command[3 if command[0] == 'env' else 1]}: {time.monotonic() - start:.1f} s, "
              f"{sample.seconds:.1f} s of CPU, {sample.peak_bytes / MEGABYTE:.0f} MB", flush=True)
    diagnosis = json.loads(sample.output)
    suspect = diagnosis["suspects"][0]
    print(f"the export has {export.stat().st_size / MEGABYTE:.0f} MB; "
          f"{diagnosis['verdict']} in {suspect['holder']}, stored at {suspect['stored_at'][:1]}")
    if (diagnosis["verdict"], suspect["holder"]) != ("leak", "Storefront$Checkout.pending"):
        sys.exit("that is the wrong diagnosis")


def throughput(arguments: argparse.Namespace, scratch: Path) -> None:
    """Both services run at once and take turns, so that the machine's noise falls on both alike."""
    services = {}
    for name, words in ("record", []), ("record --keep", ["--keep", arguments.keep]):
        (scratch / name).mkdir(exist_ok=True)
        services[name] = Service(scratch / name, arguments.live, words)
    for service in services.values():
        for _ in range(100):
            service.ask(BATCH)
    before = {name: service.machine_seconds() for name, service in services.items()}
    waited, start, rounds = dict.fromkeys(services, 0.0), time.monotonic(), 0
    while time.monotonic() < start + 60 * arguments.minutes:
        rounds += 1
        for name, service in services.items():
            waited[name] -= time.monotonic()
            service.ask(BATCH)
            waited[name] += time.monotonic()
    for name, service in services.items():
        print(f"{name}: {rounds * BATCH / waited[name]:.0f} requests a second, "
              f"{rounds * BATCH / (service.machine_seconds() - before[name]):.0f} in a second of the machine's thread")
        service.kill()


def kills(arguments: argparse.Namespace, scratch: Path) -> None:
    """Every other kill comes while a checkpoint is being saved."""
    for count in range(arguments.kills):
        service = Service(scratch, arguments.live, ["--keep", arguments.keep])
        end = time.monotonic() + 60 * arguments.minutes * random.uniform(0.5, 1)
        while time.monotonic() < end or (count % 2 and not service.saver()):
            service.ask(1)
            time.sleep(1 / arguments.rate)
        time.sleep(random.uniform(0, 0.1))
        during = "during" if service.saver() else "between"
        service.kill()
        print(f"killed {during} checkpoints: {describe_window(service.store)}", flush=True)


def main() -> None:
    parts = {part.__name__: part for part in (steady, window, throughput, kills)}
    parser = argparse.ArgumentParser(prog="tests/service-benchmark", description=__doc__)
    parser.add_argument("parts", nargs="+", choices=parts, help="window needs steady before it, or its --folder")
    parser.add_argument("--minutes", type=float, default=30, help="of load; for kills, the most before each")
    parser.add_argument("--keep", default="2min")
    parser.add_argument("--live", type=int, default=500, metavar="MB")
    parser.add_argument("--rate", type=float, default=100, help="steady, kills: requests a second")
    parser.add_argument("--kills", type=int, default=10)
    parser.add_argument("--gc", default="marksweep", help="window: the other collector")
    parser.add_argument("--other-build", type=Path, default=harness.REPRISE, metavar="REPRISE",
                        help="window: such as build/clang-release/reprise")
    parser.add_argument("--folder", help="work there, and leave the store")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.makedirs(arguments.folder or scratch, exist_ok=True)
        for part in arguments.parts:
            parts[part](arguments, Path(arguments.folder or scratch).resolve())


if __name__ == "__main__":
    main()
