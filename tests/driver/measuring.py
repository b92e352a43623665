"""Runs a command for a benchmark."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import harness

MEGABYTE = 1 << 20


@dataclass
class Sample:
    seconds: float  # of the processors
    clock_seconds: float
    peak_bytes: int
    output: bytes


def measure(command: Sequence[harness.Word], scratch: str, jdk: Path = harness.JAVA_HOME) -> Sample:
    environment = harness.environment({"REPRISE_STORE": f"{scratch}/store", "JAVA_HOME": jdk})
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        start = time.monotonic()
        process = subprocess.Popen(command, cwd=scratch, env=environment, stdin=subprocess.DEVNULL, stdout=output,
                                   stderr=errors)
        _, process.returncode, usage = os.wait4(process.pid, 0)
        took = time.monotonic() - start
        output.seek(0)
        errors.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(map(str, command))} failed:\n{errors.read().decode(errors='replace')}")
        return Sample(usage.ru_utime + usage.ru_stime, took, usage.ru_maxrss * 1024, output.read())
