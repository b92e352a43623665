"""Records programs with random seeds and collectors, and verifies each recording, half of them under another collector.

Each verification runs in a random tier of execution. The programs are the workloads and those of tests/programs, on
each JDK, in turn; a FILTER selects by name. Some recordings are first cut at a random instant, and the rest must then
replay, in another store, to the digest of the whole. The stores of a pair that fails are kept in build/soak.
"""

import argparse
import json
import random
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
import jdks
import programs
import tiers
import workloads
from checks import PROCESSORS, Selector, describe, run_checks, selector, simple_check

FAILURE_STATUS = 125
# A program may wait for ever for what only its usual collector does. What is recorded by then must verify all the same.
RECORDING_SECONDS = 60


@dataclass
class Subject:
    name: str
    version: str
    words: Sequence[harness.Word]


def subjects(selected: Selector, versions: Sequence[str]) -> list[Subject]:
    found = []
    for batch in programs.batches(selected, versions):
        classes = batch.compile()
        found += [Subject(each.name, each.version, each.java_arguments(classes)) for each in batch.programs]
    return found + [Subject(f"workloads/{name}@{version}", version, workloads.java_arguments(name))
                    for name in workloads.NAMES for version in versions if selected(f"workloads/{name}@{version}")]


@dataclass
class Pair:
    subject: Subject
    settings: Sequence[str]
    cut_at: str | None
    verifying: Sequence[str]
    tiers: Sequence[str]


def complaint_in(scratch: str, pair: Pair) -> str:
    variables = {"REPRISE_STORE": f"{scratch}/store", "JAVA_HOME": jdks.home(pair.subject.version)}
    run = partial(harness.run, cwd=Path(tempfile.mkdtemp(dir=scratch)), env=variables)
    try:
        recorded = run([harness.REPRISE, "record", *pair.settings, *pair.subject.words], timeout=RECORDING_SECONDS)
        if recorded.returncode == FAILURE_STATUS or recorded.returncode < 0:
            return f"record: {recorded.stderr[-2000:]}"
    except subprocess.TimeoutExpired:
        pass
    store = ["--store", f"{scratch}/cut"] if pair.cut_at else []
    if pair.cut_at:
        for step in ["export", "last", f"{scratch}/rest", "--from", pair.cut_at], ["import", *store, f"{scratch}/rest"]:
            done = run([harness.REPRISE, *step])
            if done.returncode:
                return describe(done)
    for tier in pair.tiers:
        verified = run([harness.REPRISE, "verify", "--json", *store, "last", *pair.verifying],
                       env={**variables, **tiers.ALL[tier]})
        if verified.returncode or json.loads(verified.stdout)["outcome"] != "same":
            return f"with {dict(tiers.ALL[tier])}: {describe(verified)}"
    return ""


def complaint_about(pair: Pair) -> str:
    with tempfile.TemporaryDirectory(prefix="reprise-soak-") as scratch:
        complaint = complaint_in(scratch, pair)
        if not complaint:
            return ""
        kept = harness.BUILD / "soak" / Path(scratch).name
        shutil.copytree(scratch, kept, ignore=shutil.ignore_patterns("tmp*"))
        store = kept / ("cut" if pair.cut_at else "store")
        return f"reprise verify --store {store} last {' '.join(pair.verifying)}\n{complaint}"


def main() -> int:
    parser = argparse.ArgumentParser("tests/soak", description=__doc__)
    parser.add_argument("filters", metavar="FILTER", nargs="*")
    parser.add_argument("--pairs", type=int, default=2000, help="how many recordings to make and verify")
    parser.add_argument("--seed", type=int, help="repeats the choices of another soak")
    parser.add_argument("--cut", type=float, default=0.5, help="the share of the recordings to cut")
    parser.add_argument("--tiers", action="store_true", help="verify each recording in every tier")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    arguments = parser.parse_args()
    chosen = subjects(selector(arguments.filters), jdks.VERSIONS)
    if not chosen:
        parser.error("no program has such a name")

    generator = random.Random(arguments.seed)
    collectors = [name for name in harness.collector_names() if name != "epsilon"]
    generator.shuffle(chosen)
    checks = []
    for pair in range(arguments.pairs):
        subject = chosen[pair % len(chosen)]
        settings = ["--seed", str(generator.getrandbits(32)), "--boot-seed", str(generator.randrange(4)),
                    "--gc", generator.choice(collectors)]
        verifying = ["--gc", generator.choice(collectors), "--heap", "1g"] if generator.random() < 0.5 else []
        cut_at = f"{generator.uniform(10, 100):.2f}%" if generator.random() < arguments.cut else None
        chosen_tiers = generator.sample(list(tiers.ALL), len(tiers.ALL) if arguments.tiers else 1)
        complaint = partial(complaint_about, Pair(subject, settings, cut_at, verifying, chosen_tiers))
        name = " ".join([subject.name, *settings, *(["--from", cut_at] if cut_at else [])])
        checks.append(simple_check(name, complaint))
    return run_checks(checks, arguments.jobs, detail_lines=20)


if __name__ == "__main__":
    sys.exit(main())
