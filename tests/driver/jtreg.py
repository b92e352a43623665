"""Records and verifies each of OpenJDK's own tests that tests/jtreg/tests.txt lists. Exit status 0 is a pass.

A line of the list has a test's path; then the JDKs that it is for, as in @17 or @21+, unless it is for all; then
options for the JVM; then the test's arguments. The tests run in an empty network namespace and, if this is run as root,
as the user nobody.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
import jdks
import tiers
from checks import PROCESSORS, run_checks, selector, simple_check

HERE = harness.ROOT / "tests/jtreg"
NOBODY = 65534


@dataclass
class Test:
    path: str
    options: list[str]
    arguments: list[str]

    def classes(self, folder: Path) -> Path:
        return folder / "classes" / self.path.removesuffix(".java")


def listed(file: Path, version: str) -> list[Test]:
    tests = []
    for path, *words in map(str.split, file.read_text().splitlines()):
        if jdks.is_among(version, [word[1:] for word in words if word[0] == "@"]):
            tests.append(Test(path, [word for word in words if word[0] == "-"],
                              [word for word in words if word[0] not in "@-"]))
    return tests


def isolation() -> list[str]:
    if os.geteuid() != 0:
        return ["unshare", "--map-current-user", "--net"]
    return ["unshare", "--net", "setpriv", f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]


def within_reach(jdk: Path, shared: Path) -> Path:
    """The JDK, or a copy if it lies where the user nobody cannot read."""
    if harness.run([*isolation(), "test", "-r", jdk / "lib/modules"]).returncode == 0:
        return jdk
    return Path(shutil.copytree(jdk, shared / "jdk", ignore=shutil.ignore_patterns("jmods", "src.zip"),
                                ignore_dangling_symlinks=True))


def compile_missing(jdk: Path, folder: Path, tests: list[Test]) -> None:
    missing = [test for test in tests if not test.classes(folder).exists()]
    if missing:
        print(f"Compiling {len(missing)} tests", file=sys.stderr)
        words = [str(word) for test in missing
                 for word in (folder / test.path, test.classes(folder), "--enable-preview" in test.options)]
        subprocess.run([jdk / "bin/java", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1", HERE / "CompileEach.java",
                        *words], check=True, env=harness.environment())


@dataclass
class Runner:
    jdk: Path
    folder: Path
    reprise: Path | None  # None for HotSpot
    stress: list[str]
    tiers: Mapping[str, Mapping[str, str]]
    seconds: float

    def steps(self, java_arguments: list[str]) -> dict[str, list[harness.Word]]:
        if not self.reprise:
            return {"java": [self.jdk / "bin/java", *java_arguments]}
        steps: dict[str, list[harness.Word]] = {"record": [self.reprise, "record", *java_arguments]}
        for step, settings in self.tiers.items():
            steps[step] = ["env", *map("=".join, settings.items()), self.reprise, "verify", "last", *self.stress]
        return steps

    def complaint_about(self, test: Test) -> str:
        classes = test.classes(self.folder)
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
            words = [*test.options, "-cp", f"{scratch}/classes", classes.name, *test.arguments]
            for step, command in self.steps(words).items():
                try:
                    result = harness.run([*isolation(), *command], cwd=work, timeout=self.seconds,
                                         env={"REPRISE_STORE": f"{scratch}/store", "JAVA_HOME": self.jdk})
                except subprocess.TimeoutExpired:
                    return f"{step}: still running after {self.seconds:g} s"
                if result.returncode:
                    output = result.stderr[max(result.stderr.rfind("Exception in thread"), 0):] or result.stdout[-500:]
                    return f"{step}: exit status {result.returncode}: {output}"
        return ""


def main() -> int:
    parser = argparse.ArgumentParser("tests/jtreg/run", description=__doc__)
    parser.add_argument("filters", metavar="FILTER", nargs="*", help="run the tests whose path contains this")
    parser.add_argument("--jdk", choices=jdks.VERSIONS, default=jdks.VERSIONS[0], help="whose tests and library")
    parser.add_argument("--folder", type=Path, help="holds the sources under test/, which are fetched if missing, and "
                        "their classes (default: build/jtreg/JDK)")
    parser.add_argument("--list", type=Path, default=HERE / "tests.txt", help="another list of tests")
    parser.add_argument("--hotspot", action="store_true", help="run them on HotSpot instead")
    parser.add_argument("--collect-every", metavar="N", type=int, help="verify in the collector's stress mode")
    parser.add_argument("--tiers", action="store_true", help="verify in every tier of execution")
    parser.add_argument("--seconds", type=float, default=120, help="how long each step may take")
    parser.add_argument("--jobs", type=int, default=PROCESSORS, help="how many run at once")
    parser.add_argument("--lines", type=int, default=4, help="how much of a failure to print")
    parser.add_argument("--times", action="store_true", help="print how long each took")
    arguments = parser.parse_args()

    folder = (arguments.folder or harness.BUILD / "jtreg" / arguments.jdk).resolve()
    if not (folder / "test").exists():
        subprocess.run([HERE / "fetch", folder, arguments.jdk], check=True)
    tests = [test for test in listed(arguments.list, arguments.jdk) if selector(arguments.filters)(test.path)]
    jdk = jdks.home(arguments.jdk)
    compile_missing(jdk, folder, tests)
    stress = harness.stress_options(arguments.collect_every) if arguments.collect_every else []
    with tempfile.TemporaryDirectory(prefix="reprise-jtreg-") as shared:
        os.chmod(shared, 0o755)
        reprise = None if arguments.hotspot else Path(shutil.copy(harness.REPRISE, shared))
        runner = Runner(within_reach(jdk, Path(shared)), folder, reprise, stress,
                        tiers.ALL if arguments.tiers else {"verify": {}}, arguments.seconds)
        checks = [simple_check(test.path, partial(runner.complaint_about, test)) for test in tests]
        return run_checks(checks, arguments.jobs, arguments.lines, arguments.times)


if __name__ == "__main__":
    sys.exit(main())
