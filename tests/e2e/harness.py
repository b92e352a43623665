"""What end-to-end tests share: a scratch directory with a store, running reprise and HotSpot, and compiling Java.

    class Greeting(harness.Case):
        def test_replays(self):
            classes = harness.compile_java(Hello='class Hello { public static void main(String[] a) {} }')
            recorded = self.record("-cp", classes, "Hello")
            self.assertEqual(self.reprise("replay", "last").stdout, recorded.stdout)
"""

import hashlib
import json
import os
import re
import shutil
import subprocess
import tempfile
import unittest
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
REPRISE = Path(os.environ.get("REPRISE_BINARY", BUILD / "reprise")).resolve()
IS_SANITIZED = REPRISE.parent.name.endswith("asan")
JAVA_HOME = Path(os.environ.get("JAVA_HOME") or Path(shutil.which("java") or "java").resolve().parents[1])
JAVA = JAVA_HOME / "bin/java"
# The reference: the collector that reprise's default follows, and Math as the class library's source defines it.
HOTSPOT_OPTIONS = ["-XX:+UseSerialGC", "-XX:+UnlockDiagnosticVMOptions", "-XX:-UseLibmIntrinsic"]
HOTSPOT: list[str | Path] = [JAVA, *HOTSPOT_OPTIONS]
JAVAC_OPTIONS = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]
JAVAC: list[str | Path] = [JAVA_HOME / "bin/javac", *JAVAC_OPTIONS]
TIMEOUT_SECONDS = 300

Word = str | Path
Result = subprocess.CompletedProcess[str]

NO_LEAK_CHECK = {"ASAN_OPTIONS": "detect_leaks=0"}  # LeakSanitizer cannot work under strace, for one


def environment(changes: Mapping[str, Word | None] | None = None) -> dict[str, str]:
    """This process's environment without what would change a JVM's arguments. None removes a variable."""
    unwanted = ["CLASSPATH", "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "REPRISE_OPTIONS", "LC_ALL",
                "LC_CTYPE"]
    kept = {name: value for name, value in os.environ.items() if name not in unwanted} | {"LANG": "C.UTF-8"}
    kept["XDG_CACHE_HOME"] = str(BUILD / "cache")
    kept["LSAN_OPTIONS"] = f"print_suppressions=0:suppressions='{ROOT}/tests/e2e/leaks.supp'"
    pairs = [*kept.items(), *(changes or {}).items()]
    return {name: str(value) for name, value in dict(pairs).items() if value is not None}


def run(command: Sequence[Word], *, cwd: Path | None = None, env: Mapping[str, Word | None] | None = None,
        stdin: str = "", timeout: float = TIMEOUT_SECONDS) -> Result:
    """Runs a command to its end. Output that is not UTF-8 keeps its bytes as surrogates, and line ends stay."""
    done = subprocess.run(command, cwd=cwd, env=environment(env), input=stdin.encode(errors="surrogateescape"),
                          capture_output=True, timeout=timeout)
    stdout, stderr = (stream.decode(errors="surrogateescape") for stream in (done.stdout, done.stderr))
    return subprocess.CompletedProcess(command, done.returncode, stdout, stderr)


def build(*words: str) -> Result:
    return run(["scons", "-Q", "--silent", *words], cwd=ROOT, timeout=4 * TIMEOUT_SECONDS)


def collector_names() -> list[str]:
    table = (ROOT / "vm/gc/collector.c").read_text().partition("#define COLLECTORS(X)")[2].partition("\n\n")[0]
    return re.findall(r"X\((\w+)\)", table)


def stress_options(interval: int) -> list[str]:
    """Has every object moved after each `interval` allocations, so that a reference that is no root shows."""
    other = os.environ.get("REPRISE_STRESS_COLLECTOR")  # with the verifier, for a store that lacks its barrier
    collector = [f"-XX:Collector={other}", "-XX:+VerifyBeforeGC"] if other else ["-XX:Collector=semispace"]
    return [*collector, f"-XX:CollectEvery={interval}", "-Xmx2g"]


def compile_sources(sources: Mapping[str, str], options: Sequence[Word] = (), jdk: Path = JAVA_HOME) -> Path:
    """Compiles {file name: text}, or finds the result of having done so. Do not write to the returned directory."""
    compiler = (jdk.resolve(), (jdk / "lib/modules").stat().st_mtime)
    key = hashlib.sha256(repr((compiler, sorted(sources.items()), list(map(str, options)))).encode()).hexdigest()
    classes = BUILD / "classes" / key[:20]
    if classes.exists():
        return classes
    classes.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=classes.parent) as scratch:
        for name, text in sources.items():
            Path(scratch, name).parent.mkdir(parents=True, exist_ok=True)
            Path(scratch, name).write_text(text, encoding="utf-8")
        compiled = run([jdk / "bin/javac", *JAVAC_OPTIONS, "-encoding", "UTF-8", "-g", "-d", "classes", *options,
                        *sources], cwd=Path(scratch))
        if compiled.returncode != 0:
            raise AssertionError(compiled.stderr)
        try:
            Path(scratch, "classes").rename(classes)
        except OSError:
            if not classes.exists():  # otherwise a test beside this one was quicker
                raise
    return classes


def compile_files(*files: Path, options: Sequence[Word] = (), jdk: Path = JAVA_HOME) -> Path:
    return compile_sources({file.name: file.read_text(encoding="utf-8") for file in files}, options, jdk)


def compile_java(**classes: str) -> Path:
    """Compiles ClassName="source text" pairs."""
    return compile_sources({f"{name}.java": text for name, text in classes.items()})


class Case(unittest.TestCase):
    """Each test gets `directory`, where its commands run, and `store`, which lies outside it and does not exist yet."""

    maxDiff = 4000
    jdk = JAVA_HOME  # for reprise and for HotSpot

    def setUp(self) -> None:
        scratch = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="reprise-test-")))
        self.store = scratch / "store"
        self.directory = scratch / "work"
        self.directory.mkdir()

    def choosing_the_jdk(self) -> dict[str, Word]:
        return {} if self.jdk == JAVA_HOME else {"JAVA_HOME": self.jdk}

    def execute(self, *command: Word, status: int | None = 0, env: Mapping[str, Word | None] | None = None,
                stdin: str = "", timeout: float = TIMEOUT_SECONDS) -> Result:
        """Runs a command and checks its exit status, unless `status` is None."""
        result = run(command, cwd=self.directory, stdin=stdin, timeout=timeout,
                     env={"REPRISE_STORE": self.store, **self.choosing_the_jdk(), **(env or {})})
        if status is not None:
            self.assertEqual(result.returncode, status, f"{command}\n{result.stdout[-2000:]}\n{result.stderr[:4000]}")
        return result

    def reprise(self, *words: Word, **settings: Any) -> Result:
        return self.execute(REPRISE, *words, **settings)

    def hotspot(self, *words: Word, **settings: Any) -> Result:
        return self.execute(self.jdk / "bin/java", *HOTSPOT_OPTIONS, *words, **settings)

    def report(self, command: str, *words: Word, **settings: Any) -> Any:
        """What a command prints with --json."""
        return json.loads(self.reprise(command, "--json", *words, **settings).stdout)

    def record(self, *words: Word, **settings: Any) -> Result:
        """Records, and checks that the recording verifies."""
        result = self.reprise("record", *words, **settings)
        self.assertEqual(self.report("verify", "last")["outcome"], "same")
        return result

    def assert_like_hotspot(self, *words: Word, **settings: Any) -> Result:
        """Records and verifies JAVA_ARGS, which must give HotSpot's standard output and exit status."""
        expected = self.hotspot(*words, **{"status": None, **settings})
        actual = self.record(*words, **{**settings, "status": expected.returncode})
        self.assertEqual(actual.stdout, expected.stdout, actual.stderr)
        return actual

    def start(self, *words: Word, env: Mapping[str, Word | None] | None = None) -> "subprocess.Popen[str]":
        """Starts reprise with pipes for its three streams. It is killed when the test ends."""
        process = self.enterContext(subprocess.Popen(
            [REPRISE, *words], cwd=self.directory,
            env=environment({"REPRISE_STORE": self.store, **self.choosing_the_jdk(), **(env or {})}),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE, encoding="utf-8"))
        self.addCleanup(process.kill)
        return process

    def with_mounts(self, script: str) -> list[Word]:
        """The start of a command that runs in a mount namespace of its own, after the script has mounted there."""
        start: list[Word] = ["unshare", "--map-root-user", "--mount", "sh", "-c", f'({script}) && exec "$@"', "sh"]
        if (tried := run([*start, "true"])).returncode:
            self.skipTest(f"cannot mount here: {tried.stderr}")
        return start

    def small_disk(self, size: int) -> Path:
        """An empty directory on a file system of that size, which lasts as long as the process that holds it."""
        place = Path(tempfile.mkdtemp(dir=self.directory.parent))
        holder = self.enterContext(subprocess.Popen(
            ["unshare", "--map-root-user", "--mount", "sh", "-c",
             'mount -t tmpfs -o "size=$1" none "$0" && echo mounted && read -r _', place, str(size)],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        assert holder.stdout
        if not holder.stdout.readline():
            self.skipTest("a tmpfs cannot be mounted here")
        (link := place.with_suffix(".link")).symlink_to(f"/proc/{holder.pid}/root{place}")
        return link
