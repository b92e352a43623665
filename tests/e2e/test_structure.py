"""The rules of the architecture that can be read off the sources and the object files."""

import re
import unittest
from pathlib import Path

import harness

MAY_INCLUDE = {
    "base": {"base"},
    "vm": {"vm"},
    "store": {"store", "base"},
    "replay": {"replay", "store", "vm", "base"},
    "debugger": {"debugger", "replay", "store", "vm", "base"},
    "analysis": {"analysis", "replay", "store", "vm", "base"},
    "cluster": {"cluster", "analysis", "replay", "store", "vm", "base"},
    "cli": {"cli", "cluster", "analysis", "debugger", "replay", "store", "vm", "base"},
}

# Functions whose result follows from their arguments alone, and what the linker supplies.
PURE = re.compile(r"""mem(cpy|move|set|cmp|chr|rchr|mem|pcpy)|bcmp|stpcpy|v?snprintf|sqrtf?|fmaf?|fmodf?
    |str(n?len|n?cmp|n?cpy|r?chr|chrnul|str|c?spn|pbrk)
    |(inflate|deflate)\w*|crc32(_z)?|adler32(_z)?|zError|XXH\w+
    |__(start|stop)_\w+|_GLOBAL_OFFSET_TABLE_|__popcountdi2|__u?(div|mod)ti3""", re.VERBOSE)
# The only files that may ask the host for anything, and for what.
HOST_CALLS = {
    "vm/arena/arena.c": {"mmap", "munmap", "madvise"},
}
# What binds the machine to this process, and so must stay out of snapshots.
HOST_BINDINGS: dict[str, set[str]] = {
    "vm/machine.c": {"host_bindings"},
    "vm/gc/trace/workers.c": {"gc_services"},
}


def sources(layer):
    return sorted(path.relative_to(harness.ROOT) for path in (harness.ROOT / layer).rglob("*.[ch]"))


def symbols_of_machine():
    """Yields (source, name, section) for every symbol of vm's objects."""
    objects = [str(source.with_suffix(".o")) for source in sources("vm") if source.suffix == ".c"]
    listed = harness.run(["nm", "--format=sysv", "--print-file-name", *objects], cwd=harness.BUILD / "release")
    assert listed.returncode == 0, listed.stderr
    for stem, name, section in re.findall(r"^(\S+)\.o:([^\s|]+) *\|.*\|(.*)$", listed.stdout, re.MULTILINE):
        yield f"{stem}.c", name, section


class Layers(unittest.TestCase):
    def test_includes_point_one_way(self):
        includes = [(layer, source, included) for layer in MAY_INCLUDE for source in sources(layer)
                    for included in re.findall(r'^#\s*include "(.*)"', (harness.ROOT / source).read_text(), re.M)]
        self.assertIn(("cli", Path("cli/java/java_arguments.c"), "vm/launch/options.h"), includes)
        self.assertEqual([f"{source} includes {included}" for layer, source, included in includes
                          if included.split("/")[0] not in MAY_INCLUDE[layer]], [])

    def test_every_file_starts_by_saying_what_it_is_for(self):
        files = [source for layer in [*MAY_INCLUDE, "tests"] for source in sources(layer)]
        self.assertEqual([str(file) for file in files if not (harness.ROOT / file).read_text().startswith("/*")], [])


class Machine(unittest.TestCase):
    maxDiff = None

    def test_asks_the_host_for_nothing(self):
        symbols = list(symbols_of_machine())
        defined = {name for _, name, section in symbols if section != "*UND*"}
        outside = [(source, name) for source, name, _ in symbols if name not in defined]
        self.assertIn(("vm/arena/arena.c", "mmap"), outside)
        self.assertEqual([f"{source} uses {name}" for source, name in outside
                          if not PURE.fullmatch(name) and name not in HOST_CALLS.get(source, ())], [])

    def test_has_all_its_state_where_snapshots_find_it(self):
        symbols = list(symbols_of_machine())
        self.assertIn(("vm/launch/options.c", "options", "machine_state"), symbols)
        self.assertEqual([f"{name} in {source} is not MACHINE_STATE" for source, name, section in symbols
                          if section.startswith((".data", ".bss", ".tdata", ".tbss", "*COM*"))
                          and name not in HOST_BINDINGS.get(source, ())], [])
