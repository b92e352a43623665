"""The Java programs of tests/programs: on each JDK, each must print under `record` what HotSpot prints, and verify.

Lines at a program's top say what it needs: `// options: -Xmx8m` for the JVM, `// arguments:` for itself, `// javac:`
for the compiler, and `// jars: asm` from /usr/share/java. Versions before the colon, as in `// options 21+:`, keep a
line to those JDKs. `// jdk: 21+` or `// jdk: 17 21` does so for the whole file, which each of them then compiles
itself; the others are compiled once, by the oldest at hand. A file without a main method is compiled with every program
of its folder. `// no asan: REASON` skips a program in that build.
"""

import difflib
import json
import os
import re
import shlex
import tempfile
import unittest
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
import jdks
from checks import Check, Selector, Verdict, describe, simple_check

FOLDER = harness.ROOT / "tests/programs"
EAGER_COMPILATION = "12"
STRESS_INTERVAL = int(os.environ.get("REPRISE_COLLECT_EVERY", 1500))
TIMEOUT_SECONDS = 120


def directive(source: Path, name: str, version: str) -> list[str]:
    lines = re.findall(rf"^// {name}((?: \d+\+?)*):(.*)", source.read_text(encoding="utf-8"), re.MULTILINE)
    return shlex.split(" ".join(words for versions, words in lines if jdks.is_among(version, versions.split())))


def suits(source: Path, version: str) -> bool:
    return jdks.is_among(version, directive(source, "jdk", version))


def is_program(source: Path) -> bool:
    return "void main(" in source.read_text(encoding="utf-8")


@dataclass
class Program:
    source: Path
    version: str  # of the JDK that runs it

    @property
    def name(self) -> str:
        return f"programs/{self.source.relative_to(FOLDER).with_suffix('')}@{self.version}"

    def directive(self, name: str) -> list[str]:
        return directive(self.source, name, self.version)

    def jars(self) -> list[str]:
        return [f"/usr/share/java/{name}.jar" for name in self.directive("jars")]

    def compiler(self) -> str:
        return self.version if self.directive("jdk") else jdks.oldest()

    def compiler_options(self) -> tuple[str, ...]:
        return *self.directive("javac"), *(["-cp", ":".join(self.jars())] if self.jars() else [])

    def java_arguments(self, classes: Path) -> list[harness.Word]:
        return [*self.directive("options"), "-cp", ":".join([str(classes), *self.jars()]), self.source.stem,
                *self.directive("arguments")]

    def verifications(self) -> list[tuple[list[str], str]]:
        """The options of each, and after how many runs it compiles a method."""
        # Programs share their boot, so each collects at other points of it.
        interval = STRESS_INTERVAL + zlib.crc32(self.source.name.encode()) % (STRESS_INTERVAL // 4 + 1)
        # A program that fills its heap would not fit into half of it.
        stressed = [*harness.stress_options(interval), "--heap", "1g"], EAGER_COMPILATION
        if self.version == self.compiler():
            return [([], "0"), stressed]
        # The newest JDK has nearly all natives that those between have, so stress would find nothing more in them.
        return [stressed if self.version == jdks.VERSIONS[-1] else (["--gc", "markcompact", "--heap", "1g"], "0")]


def complaint_about(program: Program, classes: Path) -> str:
    words = program.java_arguments(classes)
    home = jdks.home(program.version)
    with tempfile.TemporaryDirectory(prefix="reprise-test-") as scratch:
        # The JDK unloads fontconfig with its caches, and LeakSanitizer can then not tell whose they were.
        variables = harness.NO_LEAK_CHECK if program.source.parent.name == "desktop" else {}

        def run(*command: harness.Word, compile_after: str | None = None) -> harness.Result:
            return harness.run(command, cwd=Path(tempfile.mkdtemp(dir=scratch)), timeout=TIMEOUT_SECONDS,
                               env={"REPRISE_STORE": f"{scratch}/store", "REPRISE_COMPILE_AFTER": compile_after,
                                    "JAVA_HOME": home, **variables})

        expected = run(*jdks.hotspot(program.version), *words)
        if not expected.stdout:
            return f"it prints nothing on HotSpot, so there is nothing to compare\n{describe(expected)}"
        seed = str(int.from_bytes(os.urandom(4)))
        recording = f"JAVA_HOME={home} reprise record --seed {seed} {shlex.join(map(str, words))}"
        actual = run(harness.REPRISE, "record", "--seed", seed, *words)
        if (actual.stdout, actual.returncode) != (expected.stdout, expected.returncode):
            lines = difflib.unified_diff(expected.stdout.splitlines(), actual.stdout.splitlines(), "HotSpot", "reprise",
                                         n=1, lineterm="")
            return "\n".join([recording, f"exit status {actual.returncode}, on HotSpot {expected.returncode}",
                              *actual.stderr.splitlines()[:12], *lines])
        for options, runs in program.verifications():
            verified = run(harness.REPRISE, "verify", "--json", "last", *options, compile_after=runs)
            if verified.returncode or json.loads(verified.stdout)["outcome"] != "same":
                return (f"{recording}\nREPRISE_COMPILE_AFTER={runs} reprise verify last {shlex.join(options)}\n"
                        f"{describe(verified)}")
    return ""


@dataclass
class Batch:
    """Programs that are compiled together."""
    programs: list[Program]
    sources: list[Path]  # with those of programs that were not chosen, since one may call another

    def compile(self) -> Path:
        first = self.programs[0]
        return harness.compile_files(*self.sources, options=first.compiler_options(), jdk=jdks.home(first.compiler()))


def batches(selected: Selector, versions: Sequence[str]) -> Iterator[Batch]:
    for area in sorted(FOLDER.glob("*/")):
        sources = sorted(area.glob("*.java"))
        by_compilation: dict[tuple[str, ...], list[Program]] = {}
        for program in (Program(source, version) for source in filter(is_program, sources) for version in versions):
            if suits(program.source, program.version):
                by_compilation.setdefault((program.compiler(), *program.compiler_options()), []).append(program)
        for (compiler, *_), programs in by_compilation.items():
            if chosen := [program for program in programs if selected(program.name)]:
                support = [source for source in sources if not is_program(source) and suits(source, compiler)]
                yield Batch(chosen, sorted({*support, *(program.source for program in programs)}))


def skipping(name: str, reason: str) -> Check:
    return Check(name, lambda: [Verdict(name, "skipped", reason)])


def program_check(program: Program, classes: Path) -> Check:
    if harness.IS_SANITIZED and (reason := program.directive("no asan")):
        return skipping(program.name, " ".join(reason))
    return simple_check(program.name, partial(complaint_about, program, classes))


def batch_checks(batch: Batch) -> list[Check]:
    try:
        classes = batch.compile()
    except AssertionError as refusal:
        return [simple_check(batch.programs[0].name, partial(str, refusal))]
    return [program_check(program, classes) for program in batch.programs]


def checks(selected: Selector) -> list[Check]:
    found, versions = [], []
    for version in jdks.VERSIONS:
        if any(batches(selected, [version])):
            try:
                jdks.home(version)
                versions.append(version)
            except unittest.SkipTest as missing:
                found.append(skipping(f"programs@{version}", str(missing)))
    return found + [check for batch in batches(selected, versions) for check in batch_checks(batch)]
