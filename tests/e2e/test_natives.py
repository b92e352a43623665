"""Each native method of a supported JDK is bound or is listed in docs/natives.md, and each NATIVE has its method."""

import collections
import re
import unittest
from pathlib import Path

import harness
import jdks

PAGE = harness.ROOT / "docs/natives.md"
BINDER = harness.BUILD / "release/native-binder"
# Methods, or whole classes, that a supported JDK may lack.
OPTIONAL = re.compile(r"""
    java/lang/OnDemandEnvironment\..*  # reprise's own class
    |reprise/Gate\..*  # and its test runner's
    |java/security/SystemConfigurator\..*  # Red Hat's builds
    # These came or went with an update.
    |java/lang/ref/Reference\.get0\(.*
    |sun/management/VMManagementImpl\.endAOTRecording\(.*
    |jdk/net/LinuxSocketOptions\.[gs]etTcp[kK]eepAliveProbes0\(.*
    |java/io/Console\.(istty|ttyStatus)\(.*
    |sun/nio/ch/Net\.shouldShutdownWriteBeforeClose0\(.*
    |sun/nio/ch/NativeThread\.supportPendingSignals0\(.*""", re.VERBOSE)

Method = collections.namedtuple("Method", "module loader holder name descriptor kind")


def output_of(*command, stdin=""):
    done = harness.run(command, stdin=stdin)
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def signature(method):
    return f"{method.holder}.{method.name}{method.descriptor}"


def methods_of(jdk, classes):
    """All that are native, and all of these classes."""
    lister = harness.compile_files(Path(__file__).parent / "natives/ListNatives.java")
    modules = ",".join(line.partition("@")[0] for line in output_of(jdk / "bin/java", "--list-modules"))
    return [Method(*line.split()) for line in output_of(
        jdk / "bin/java", "-XX:TieredStopAtLevel=1", "--add-modules", modules, "-cp", lister, "ListNatives", *classes)]


def table_rows(heading):
    """The names in the first two columns of each row."""
    section = PAGE.read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return [[re.findall(r"`([\w.$]+)`", cell) for cell in row]
            for row in re.findall(r"^\| (`.*?) \| (.*?) \|", section, re.MULTILINE)]


class Natives(unittest.TestCase):
    maxDiff = None

    @classmethod
    def setUpClass(cls):
        built = harness.build("native-binder")
        assert built.returncode == 0, built.stdout + built.stderr
        cls.definitions = output_of(BINDER, "--definitions")
        classes = {each.partition(".")[0] for each in cls.definitions}
        # The page lists what any JDK lacks, and a definition needs its method in one of them.
        cls.methods, cls.natives, cls.unbound = [], [], []
        for version in jdks.VERSIONS:
            methods = methods_of(jdks.home(version), classes)
            natives = [method for method in methods if method.kind == "native"]
            questions = "".join(f"{each.loader} {each.holder} {each.name} {each.descriptor}\n" for each in natives)
            unbound = set(output_of(BINDER, version, stdin=questions))
            cls.methods += methods
            cls.natives += natives
            cls.unbound += [method for method in natives if signature(method) in unbound]

    def test_the_page_lists_what_is_not_bound(self):
        self.assertIn("java/lang/Object.hashCode()I", map(signature, self.natives))
        left_out = {module for modules, _ in table_rows("Modules without definitions") for module in modules}
        missing = {f"{method.holder.replace('/', '.')}.{method.name}" for method in self.unbound
                   if method.module not in left_out}
        listed = {f"{holder}.{name}" for (holder,), names in table_rows("Not implemented") for name in names}
        self.assertSetEqual(missing, listed)
        self.assertSetEqual(left_out - {method.module for method in self.unbound}, set())

    def test_every_definition_has_its_method(self):
        self.assertIn("java/lang/Object.hashCode()I", self.definitions)
        strays = set(self.definitions) - set(map(signature, self.methods))
        self.assertEqual(sorted(each for each in strays if not OPTIONAL.fullmatch(each)), [])

    def test_no_method_is_defined_twice(self):
        self.assertEqual([each for each, count in collections.Counter(self.definitions).items() if count > 1], [])
