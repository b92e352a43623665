"""Records and verifies each of OpenJDK's own tests that tests/jtreg/tests.txt lists. Exit status 0 is a pass.

The tests run in an empty network namespace and, if this is run as root, as the user nobody.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
from checks import PROCESSORS, run_checks, selector, simple_check

HERE = harness.ROOT / "tests/jtreg"
NOBODY = 65534
TIMEOUT_SECONDS = 120


def isolation() -> list[str]:
    if os.geteuid() != 0:
        return ["unshare", "--map-current-user", "--net"]
    return ["unshare", "--net", "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def classes_of(folder: Path, test: str) -> Path:
    return folder / "classes" / test.removesuffix(".java")


def compile_missing(folder: Path, tests: list[str]) -> None:
    pairs = [(folder / test, classes_of(folder, test)) for test in tests if not classes_of(folder, test).exists()]
    if pairs:
        print(f"Compiling {len(pairs)} tests", file=sys.stderr)
        subprocess.run([harness.JAVA, "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", HERE / "CompileEach.java",
                        *(path for pair in pairs for path in pair)], check=True, env=harness.environment())


def complaint_about(reprise: Path, classes: Path, stress: list[str]) -> str:
    if not classes.exists():
        return "it does not compile"
    with tempfile.TemporaryDirectory(prefix="reprise-jtreg-") as scratch:
        # Copied, since the project may lie where the user nobody cannot read.
        shutil.copytree(classes, f"{scratch}/classes")
        work = Path(scratch, "work")
        work.mkdir()
        if os.geteuid() == 0:
            for folder in (Path(scratch), work):
                os.chown(folder, NOBODY, NOBODY)
        for words in (["record", "-cp", f"{scratch}/classes", classes.name], ["verify", "last", *stress]):
            try:
                result = harness.run([*isolation(), reprise, *words], cwd=work, timeout=TIMEOUT_SECONDS,
                                     env={"REPRISE_STORE": f"{scratch}/store"})
            except subprocess.TimeoutExpired:
                return f"{words[0]}: still running after {TIMEOUT_SECONDS} s"
            if result.returncode:
                output = result.stderr[max(result.stderr.rfind("Exception in thread"), 0):] or result.stdout[-500:]
                return f"{words[0]}: exit status {result.returncode}: {output}"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser("tests/jtreg/run", description=__doc__)
    parser.add_argument("filters", metavar="FILTER", nargs="*", help="run the tests whose path contains this")
    parser.add_argument("--folder", type=Path, default=harness.BUILD / "jtreg",
                        help="holds the sources under test/, which are fetched if missing, and their classes")
    parser.add_argument("--collect-every", metavar="N", type=int, help="verify in the collector's stress mode")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    parser.add_argument("--lines", type=int, default=4, help="how much of a failure to print")
    parser.add_argument("--times", action="store_true", help="print how long each took")
    arguments = parser.parse_args()

    folder = arguments.folder.resolve()
    if not (folder / "test").exists():
        subprocess.run([HERE / "fetch", folder], check=True)
    tests = list(filter(selector(arguments.filters), (HERE / "tests.txt").read_text().split()))
    compile_missing(folder, tests)
    stress = harness.stress_options(arguments.collect_every) if arguments.collect_every else []
    with tempfile.TemporaryDirectory(prefix="reprise-jtreg-") as shared:
        os.chmod(shared, 0o755)
        reprise = Path(shutil.copy(harness.REPRISE, shared))
        checks = [simple_check(test, partial(complaint_about, reprise, classes_of(folder, test), stress))
                  for test in tests]
        return run_checks(checks, arguments.jobs, arguments.lines, arguments.times)


if __name__ == "__main__":
    sys.exit(main())
