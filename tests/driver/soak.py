"""Records programs with random seeds and collectors, and verifies each recording, half of them under another collector.

The programs are the workloads and those of tests/programs, in turn; a FILTER selects by name. The store of a pair that
fails is kept in build/soak.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import harness
import jdks
import programs
import workloads
from checks import PROCESSORS, Selector, describe, run_checks, selector, simple_check

FAILURE_STATUS = 125
# A program may wait for ever for what only its usual collector does. What is recorded by then must verify all the same.
RECORDING_SECONDS = 60


def java_arguments_by_name(selected: Selector) -> dict[str, Sequence[harness.Word]]:
    found: dict[str, Sequence[harness.Word]] = {}
    for batch in programs.batches(selected, jdks.VERSIONS[:1]):
        classes = batch.compile()
        found |= {program.name: program.java_arguments(classes) for program in batch.programs}
    return found | {f"workloads/{name}": workloads.java_arguments(name) for name in workloads.NAMES
                    if selected(f"workloads/{name}")}


def complaint_in(scratch: str, recording: Sequence[harness.Word], verifying: Sequence[str]) -> str:
    run = partial(harness.run, cwd=Path(tempfile.mkdtemp(dir=scratch)), env={"REPRISE_STORE": f"{scratch}/store"})
    try:
        recorded = run([harness.REPRISE, "record", *recording], timeout=RECORDING_SECONDS)
        if recorded.returncode == FAILURE_STATUS or recorded.returncode < 0:
            return f"record: {recorded.stderr[-2000:]}"
    except subprocess.TimeoutExpired:
        pass
    verified = run([harness.REPRISE, "verify", "--json", "last", *verifying])
    return "" if verified.returncode == 0 and json.loads(verified.stdout)["outcome"] == "same" else describe(verified)


def complaint_about(recording: Sequence[harness.Word], verifying: Sequence[str]) -> str:
    with tempfile.TemporaryDirectory(prefix="reprise-soak-") as scratch:
        complaint = complaint_in(scratch, recording, verifying)
        if not complaint:
            return ""
        kept = shutil.copytree(f"{scratch}/store", harness.BUILD / "soak" / Path(scratch).name)
        return f"reprise verify --store {kept} last {' '.join(verifying)}\n{complaint}"


def main() -> int:
    parser = argparse.ArgumentParser("tests/soak", description=__doc__)
    parser.add_argument("filters", metavar="FILTER", nargs="*")
    parser.add_argument("--pairs", type=int, default=2000, help="how many recordings to make and verify")
    parser.add_argument("--seed", type=int, help="repeats the choices of another soak")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    arguments = parser.parse_args()
    chosen = list(java_arguments_by_name(selector(arguments.filters)).items())
    if not chosen:
        parser.error("no program has such a name")

    generator = random.Random(arguments.seed)
    collectors = [name for name in harness.collector_names() if name != "epsilon"]
    checks = []
    for pair in range(arguments.pairs):
        name, words = chosen[pair % len(chosen)]
        settings = ["--seed", str(generator.getrandbits(32)), "--boot-seed", str(generator.randrange(4)),
                    "--gc", generator.choice(collectors)]
        verifying = generator.choice([[], ["--gc", generator.choice(collectors), "--heap", "1g"]])
        complaint = partial(complaint_about, [*settings, *words], verifying)
        checks.append(simple_check(" ".join([name, *settings]), complaint))
    return run_checks(checks, arguments.jobs, detail_lines=20)


if __name__ == "__main__":
    sys.exit(main())
