"""Builds an earlier COMMIT, records programs with it, and replays them with today's build: from the earlier release's
store, and from its exports. The programs are those of tests/soak; a FILTER selects by name.
"""

import argparse
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import harness
import releases
from checks import PROCESSORS, describe, run_checks, selector, simple_check
from soak import subjects


def complaint_about(earlier: Path, words: Sequence[harness.Word]) -> str:
    with tempfile.TemporaryDirectory(prefix="reprise-test-") as scratch:
        def run(store: str, *command: harness.Word) -> harness.Result:
            return harness.run(command, cwd=Path(tempfile.mkdtemp(dir=scratch)),
                               env={"REPRISE_STORE": f"{scratch}/{store}"})

        recorded = run("earlier", earlier, "record", *words)
        for step in (run("earlier", earlier, "export", "last", "../exported"),
                     run("today", harness.REPRISE, "import", "../exported")):
            if step.returncode:
                return describe(step)
        for store in ("earlier", "today"):
            replayed = run(store, harness.REPRISE, "replay", "last")
            if (replayed.stdout, replayed.returncode) != (recorded.stdout, recorded.returncode):
                return f"{replayed.stderr}exit status {replayed.returncode}, and {recorded.returncode} when recorded"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser("tests/compatibility", description=__doc__)
    parser.add_argument("commit", metavar="COMMIT")
    parser.add_argument("filters", metavar="FILTER", nargs="*")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    arguments = parser.parse_args()
    try:
        earlier = releases.build(arguments.commit)
    except releases.NotInHistory as missing:
        parser.error(str(missing))
    checks = [simple_check(subject.name, partial(complaint_about, earlier, subject.words))
              for subject in subjects(selector(arguments.filters), ["17"])]
    return run_checks(checks, arguments.jobs, detail_lines=20)


if __name__ == "__main__":
    sys.exit(main())
