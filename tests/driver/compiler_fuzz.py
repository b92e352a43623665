"""Records random programs in the interpreter, and verifies each recording in every tier, under a random collector.

A verification compares ticks, allocations, output, and the locals of the running frame at intervals.
"""

import argparse
import itertools
import json
import random
import shlex
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path

import harness
import random_programs
import tiers

CLASSES_AT_ONCE = 8
BYTECODE = harness.ROOT / "tests/programs/lang/RandomBytecode.java"
ASM = "/usr/share/java/asm.jar"


def complaints_about(words: list[str], seed: int, scratch: Path) -> list[str]:
    def reprise(*command: str, settings: Mapping[str, str]) -> harness.Result:
        return harness.run([harness.REPRISE, *command], cwd=scratch,
                           env={"REPRISE_STORE": scratch / "store", "REPRISE_CACHE_SIZE": "0", **settings})

    collector = random.Random(seed).choice(harness.collector_names())
    heap = "2g" if collector == "epsilon" else "24m"
    recording = ["record", "--seed", str(seed), "--gc", collector, "--heap", heap, *words]
    recorded = reprise(*recording, settings=tiers.INTERPRETED)
    if recorded.returncode:
        return [f"reprise {shlex.join(recording)}\n{recorded.stderr[-2000:]}"]
    verified = {tier: reprise("verify", "--json", "last", settings=settings)
                for tier, settings in tiers.COMPILED.items()}
    return [f"reprise {shlex.join(recording)}\n{dict(tiers.COMPILED[tier])}\n{result.stderr[-2000:]}"
            for tier, result in verified.items() if result.returncode or json.loads(result.stdout)["outcome"] != "same"]


def java_arguments(seed: int, scratch: Path) -> list[str]:
    if seed // CLASSES_AT_ONCE % 4 == 3:
        classes = harness.compile_files(BYTECODE, options=["-cp", ASM])
        return ["-cp", f"{classes}:{ASM}", BYTECODE.stem, str(seed), str(CLASSES_AT_ONCE)]
    source = scratch / "RandomPrograms.java"
    source.write_text(random_programs.write_program(range(seed, seed + CLASSES_AT_ONCE)))
    compiled = harness.run([harness.JAVA_HOME / "bin/javac", *harness.JAVAC_OPTIONS, source])
    if compiled.returncode:
        sys.exit(compiled.stderr)
    return ["-cp", str(scratch), source.stem]


def main() -> None:
    parser = argparse.ArgumentParser("tests/compiler-fuzz", description=__doc__)
    parser.add_argument("--minutes", type=float, default=5)
    parser.add_argument("--seed", type=int, default=random.randrange(1 << 24), help="the first")
    arguments = parser.parse_args()
    deadline = time.monotonic() + arguments.minutes * 60
    for seed in itertools.count(arguments.seed, CLASSES_AT_ONCE):
        with tempfile.TemporaryDirectory(prefix="reprise-fuzz-") as scratch:
            if complaints := complaints_about(java_arguments(seed, Path(scratch)), seed, Path(scratch)):
                sys.exit("\n".join([*complaints, f"To repeat it: tests/compiler-fuzz --seed {seed} --minutes 0"]))
        if time.monotonic() > deadline:
            break
    print(f"The tiers agree on seeds {arguments.seed} to {seed + CLASSES_AT_ONCE - 1}.")


if __name__ == "__main__":
    main()
