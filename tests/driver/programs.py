"""The Java programs of tests/programs: each must print under `record` what it prints on HotSpot, and verify.

A line such as `// options: -Xmx8m` in a program adds JVM options, `// arguments:` its own arguments and `// javac:`
options for compiling it. A file without a main method is compiled with every program of its folder.
"""

import difflib
import json
import os
import re
import shlex
import tempfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import harness
from checks import Check, Selector, describe, simple_check

FOLDER = harness.ROOT / "tests/programs"
EAGER_COMPILATION = "12"
STRESS_INTERVAL = int(os.environ.get("REPRISE_COLLECT_EVERY", 1500))
TIMEOUT_SECONDS = 120


def directive(source: Path, name: str) -> list[str]:
    lines = re.findall(rf"^// {name}:(.*)", source.read_text(encoding="utf-8"), re.MULTILINE)
    return shlex.split(" ".join(lines))


def is_program(source: Path) -> bool:
    return "static void main(" in source.read_text(encoding="utf-8")


def name_of(source: Path) -> str:
    return f"programs/{source.relative_to(FOLDER).with_suffix('')}"


def stress_options(source: Path) -> list[str]:
    # Programs share their boot, so each collects at other points of it.
    interval = STRESS_INTERVAL + zlib.crc32(source.name.encode()) % (STRESS_INTERVAL // 4 + 1)
    # A program that fills its heap would not fit into half of it.
    return [*harness.stress_options(interval), "--heap", "1g"]


def java_arguments(source: Path, classes: Path) -> list[harness.Word]:
    return [*directive(source, "options"), "-cp", classes, source.stem, *directive(source, "arguments")]


def complaint_about(source: Path, classes: Path) -> str:
    words = java_arguments(source, classes)
    with tempfile.TemporaryDirectory(prefix="reprise-test-") as scratch:
        # The JDK unloads fontconfig with its caches, and LeakSanitizer can then not tell whose they were.
        variables = harness.NO_LEAK_CHECK if source.parent.name == "desktop" else {}

        def run(*command: harness.Word, compile_after: str | None = None) -> harness.Result:
            return harness.run(command, cwd=Path(tempfile.mkdtemp(dir=scratch)), timeout=TIMEOUT_SECONDS,
                               env={"REPRISE_STORE": f"{scratch}/store", "REPRISE_COMPILE_AFTER": compile_after,
                                    **variables})

        expected = run(*harness.HOTSPOT, *words)
        if not expected.stdout:
            return f"it prints nothing on HotSpot, so there is nothing to compare\n{describe(expected)}"
        seed = str(int.from_bytes(os.urandom(4)))
        actual = run(harness.REPRISE, "record", "--seed", seed, *words)
        if (actual.stdout, actual.returncode) != (expected.stdout, expected.returncode):
            lines = difflib.unified_diff(expected.stdout.splitlines(), actual.stdout.splitlines(), "HotSpot", "reprise",
                                         n=1, lineterm="")
            return "\n".join([f"reprise record --seed {seed} {shlex.join(map(str, words))}",
                              f"exit status {actual.returncode}, on HotSpot {expected.returncode}",
                              *actual.stderr.splitlines()[:12], *lines])
        # Once in the interpreter alone, and once with nearly everything compiled.
        for options, runs in ((list[str](), "0"), (stress_options(source), EAGER_COMPILATION)):
            verified = run(harness.REPRISE, "verify", "--json", "last", *options, compile_after=runs)
            if verified.returncode or json.loads(verified.stdout)["outcome"] != "same":
                return (f"reprise record --seed {seed} {shlex.join(map(str, words))}\n"
                        f"REPRISE_COMPILE_AFTER={runs} reprise verify last {shlex.join(options)}\n"
                        f"{describe(verified)}")
    return ""


@dataclass
class Batch:
    """Programs that are compiled together."""
    sources: list[Path]
    support: list[Path]
    options: tuple[str, ...]

    def compile(self) -> Path:
        return harness.compile_files(*self.sources, *self.support, options=self.options)


def batches(selected: Selector) -> Iterator[Batch]:
    for area in sorted(FOLDER.glob("*/")):
        sources = sorted(area.glob("*.java"))
        by_options: dict[tuple[str, ...], list[Path]] = {}
        for source in sources:
            if is_program(source) and selected(name_of(source)):
                by_options.setdefault(tuple(directive(source, "javac")), []).append(source)
        for options, batch in by_options.items():
            yield Batch(batch, [source for source in sources if not is_program(source)], options)


def batch_checks(batch: Batch) -> list[Check]:
    try:
        classes = batch.compile()
    except AssertionError as refusal:
        return [simple_check(name_of(batch.sources[0].parent), partial(str, refusal))]
    return [simple_check(name_of(source), partial(complaint_about, source, classes)) for source in batch.sources]


def checks(selected: Selector) -> list[Check]:
    return [check for batch in batches(selected) for check in batch_checks(batch)]
