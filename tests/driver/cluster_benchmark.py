"""Measures sweeps and the server, on loopback. docs/cluster.md explains each part, and has its results."""

import argparse
import json
import os
import random
import resource
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import zmq

import protocol
from cluster_case import Case, Host, Server, program

MEGABYTE = 1000 * 1000
ROUNDS = 3
CLIENTS, RESULTS_EACH = 500, 10


@dataclass
class Times:
    wall: float = 0
    cpu: float = 0  # of the commands that ran and ended


@contextmanager
def timed() -> Iterator[Times]:
    def now() -> Times:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return Times(time.monotonic(), usage.ru_utime + usage.ru_stime)

    start, taken = now(), Times()
    yield taken
    end = now()
    taken.wall, taken.cpu = end.wall - start.wall, end.cpu - start.cpu


def cpu_seconds(server: Server) -> float:
    fields = Path(f"/proc/{server.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def timed_sweep(case: Case, jobs: int, values: int) -> tuple[Times, list[Any]]:
    """In a copy of the store, since a store runs no cell twice."""
    host = case.host("sweeping")
    host.reprise("import", "lists.rec")
    with timed() as taken:
        rows = host.report("sweep", "lists", "--gc", "serial", "--heap", "32m", "--jobs", str(jobs), "--rounds", "0",
                           "--set", f"SurvivorRatio={','.join(map(str, range(1, values + 1)))}")
    assert [row["outcome"] for row in rows] == ["same"] * values
    shutil.rmtree(host.store)
    return taken, rows


def export_lists(case: Case, kept: int, allocated: int) -> None:
    case.reprise("record", "--name", "lists", *program("Lists", kept, allocated))
    case.reprise("export", "lists", "lists.rec")


def cores(case: Case) -> None:
    export_lists(case, 4000, 3_000_000)
    pairs = [[timed_sweep(case, jobs, 20)[0].wall for jobs in (1, 2)] for _ in range(ROUNDS)]
    one, two = (statistics.median(pair[i] for pair in pairs) for i in (0, 1))
    print(f"20 cells: {one:.2f} s with one job, {two:.2f} s with two: {one / two:.2f} times as fast")


def overhead(case: Case) -> None:
    export_lists(case, 1, 1)
    taken, rows = timed_sweep(case, 1, 100)
    wall, cpu = (1000 * (total - sum(row[own] for row in rows)) / len(rows)
                 for total, own in [(taken.wall, "seconds"), (taken.cpu, "cpu_seconds")])
    print(f"a cell beyond its replay: {wall:.1f} ms, {cpu:.1f} ms of CPU; with the replay of a program that does "
          f"nothing: {1000 * taken.wall / len(rows):.1f} ms, {1000 * taken.cpu / len(rows):.1f} ms of CPU")


def timed_copies(case: Case, with_keys: bool) -> Iterator[tuple[float, ...]]:
    """Of a push and then of a pull: megabytes for each second, each of the client's, and each of the server's."""
    far, third = case.host("far"), case.host("third")
    server = far.serve(clients=[case.here, third] if with_keys else [])
    for host, command in (case.here, "push"), (third, "pull"):
        before = cpu_seconds(server)
        with timed() as taken:
            [copy] = host.report(command, "noise", server.endpoint)
        yield tuple(copy["bytes"] / MEGABYTE / each for each in (taken.wall, taken.cpu, cpu_seconds(server) - before))
    server.kill()
    for host in far, third:
        shutil.rmtree(host.store)


def transfers(case: Case) -> None:
    case.record_noise(case.here, "noise", 200)
    os.sync()
    for with_keys in False, True:
        rounds = [list(timed_copies(case, with_keys)) for _ in range(ROUNDS)]
        for command, samples in zip(("push", "pull"), zip(*rounds)):
            wall, client, server = map(statistics.median, zip(*samples))
            print(f"{command}{' with keys' * with_keys}: {wall:.0f} MB/s; for each CPU second, {client:.0f} MB at the "
                  f"client and {server:.0f} MB at the server")


def connect_all(context: Any, server: Server, client: Host) -> list[Any]:
    public, secret = client.key(), (client.store / "key").read_text().strip()
    sockets = [protocol.connect(context, server.endpoint, public, secret) for _ in range(CLIENTS)]
    ask_all(sockets, [protocol.request(hello=True)] * CLIENTS)
    return sockets


def ask_all(sockets: list[Any], requests: list[bytes]) -> None:
    """All are under way at once."""
    for socket, request in zip(sockets, requests):
        socket.send(request)
    for socket in sockets:
        if refusal := protocol.reply(socket.recv()).refusal:
            sys.exit(refusal)


def clients(case: Case) -> None:
    resource.setrlimit(resource.RLIMIT_NOFILE, (resource.getrlimit(resource.RLIMIT_NOFILE)[1],) * 2)
    case.reprise("record", *program("Lists", 4000, 50_000))
    report = json.dumps(case.report("measure", "last", "--heap", "12m"), separators=(",", ":")).encode()
    server, chance = case.host("far").serve(clients=[case.here]), random.Random(1)
    cells = [[chance.randbytes(32) for _ in range(CLIENTS)] for _ in range(RESULTS_EACH)]
    rounds = [[protocol.request(put_result={"cell": cell, "report": report}) for cell in each] for each in cells]
    context: Any = zmq.Context()
    case.addCleanup(context.destroy, 0)
    with timed() as connecting:
        sockets = connect_all(context, server, case.here)
    before = cpu_seconds(server)
    with timed() as taken:
        for requests in rounds:
            ask_all(sockets, requests)
    count, cpu = CLIENTS * RESULTS_EACH, cpu_seconds(server) - before
    stored = sum(protocol.ask(sockets[0], get_results=b"".join(each)).frames.count(report) for each in cells)
    print(f"{CLIENTS} clients with keys connect in {connecting.wall:.1f} s; {stored} of their {count} results of "
          f"{len(report)} bytes are stored, {count / taken.wall:.0f} a second, for {1000 * cpu / count:.2f} ms of the "
          "server's CPU each")


def main() -> None:
    parts = {part.__name__: part for part in (cores, overhead, transfers, clients)}
    parser = argparse.ArgumentParser(prog="tests/cluster-benchmark", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"{', '.join(parts)}; all by default")
    names = parser.parse_args().parts or list(parts)
    if unknown := set(names) - set(parts):
        parser.error(f"there is no part {min(unknown)}")
    for name in names:
        case = Case()
        case.setUp()
        try:
            parts[name](case)
        finally:
            case.doCleanups()


if __name__ == "__main__":
    main()
