"""Measures the debugger on a long recording: running to a breakpoint, jumping, and stepping backwards."""

import argparse
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import harness
from debugging_programs import program

TRIAL_ROUNDS = 100000


def processor_seconds(process: int) -> float:
    """Of a process and its descendants."""
    task = Path(f"/proc/{process}/task/{process}")
    own = int((task / "schedstat").read_text().split()[0]) / 1e9
    return own + sum(processor_seconds(int(child)) for child in (task / "children").read_text().split())


def run_timed(*words: str | Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run([harness.REPRISE, *words], check=True, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


class Console:
    def __init__(self, *options: str) -> None:
        self.process = subprocess.Popen([harness.REPRISE, "debug", "last", *options], text=True, stdin=subprocess.PIPE,
                                        stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
        self.command("when")
        self.opening = processor_seconds(self.process.pid)

    def command(self, line: str) -> tuple[float, float]:
        """Its processor time and its time on the clock."""
        assert self.process.stdin and self.process.stdout
        before, start = processor_seconds(self.process.pid), time.monotonic()
        print(f"{line}\nprint 0", file=self.process.stdin, flush=True)
        while (answer := self.process.stdout.readline()) != "0 = 0\n":
            if not answer or answer.startswith("reprise: "):
                sys.exit(f"{line}: {answer}")
        return processor_seconds(self.process.pid) - before, time.monotonic() - start

    def close(self) -> None:
        self.process.communicate()


def report(name: str, samples: list[tuple[float, float]]) -> None:
    processor, clock = zip(*samples)
    print(f"{name:<22} median {statistics.median(processor) * 1000:4.0f} ms, worst {max(processor) * 1000:4.0f} ms;"
          f" on the clock {statistics.median(clock) * 1000:4.0f} and {max(clock) * 1000:4.0f}", flush=True)


def measure(seconds: float, jumps: int) -> None:
    record = ["record", *program("Churn")]
    run_timed(*record, "1")
    per_round = (run_timed(*record, str(TRIAL_ROUNDS)) - run_timed(*record, "1")) / TRIAL_ROUNDS
    print(f"record                 {run_timed(*record, str(int(seconds / per_round))):.1f} s", flush=True)
    plain = run_timed("replay", "last")
    print(f"replay                 {plain:.1f} s", flush=True)

    console = Console()
    console.command("break Churn.report")
    first = console.command("continue")[0] + console.opening
    print(f"to a breakpoint, first {first:.1f} s, {first / plain:.2f} times the replay", flush=True)
    generator = random.Random(1)
    times: dict[str, list[tuple[float, float]]] = {"goto": [], "reverse-step": [], "reverse-next": []}
    for _ in range(jumps):
        times["goto"].append(console.command(f"goto {generator.uniform(2, 98):.3f}%"))
        for step in ["reverse-step", "reverse-step", "reverse-next", "reverse-next"]:
            times[step].append(console.command(step))
    for name, samples in times.items():
        report(name, samples)
    console.command("goto start")
    again = console.command("continue")[0]
    print(f"to a breakpoint, again {again:.1f} s, {again / plain:.2f} times the replay", flush=True)
    console.close()

    console = Console("--at", "95%")
    print(f"opening again at 95%   {console.opening:.1f} s")
    console.close()


def main() -> None:
    parser = argparse.ArgumentParser("tests/debug-benchmark", description=__doc__)
    parser.add_argument("--seconds", type=float, default=60, help="about how long the recording is to be")
    parser.add_argument("--jumps", type=int, default=20)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="reprise-benchmark-") as store:
        os.environ["REPRISE_STORE"] = store
        measure(options.seconds, options.jumps)


if __name__ == "__main__":
    main()
