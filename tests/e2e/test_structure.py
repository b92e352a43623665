"""The rules of the architecture that can be read off the sources and the object files."""

import re
import unittest
from collections import Counter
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

# The subfolders of each layer, from the lowest up; "" is the layer's own files. A file includes only from those before
# its own. The machine's public headers lie below all of its folders, since they include none but each other.
ORDER = {
    "vm": ["include", "arena", "math", "classfile", "world", "gc", "objects", "offheap", "threads", "classes",
           "classlib", "linking", "interp", "compiler", "launch", "jni", "natives", "portable", "inspect", "control",
           ""],
    "replay": ["", "worlds", "gc", "log", "snapshots", "sandbox"],
    "debugger": ["core", "eval", "console", "jdwp", "dap", ""],
    "analysis": ["", "state", "races", "reordering", "hunt", "suite", "system", "heap", "oom", "activity", "diff",
                 "timeline", "gc"],
    "cluster": ["network", "", "sweep"],
    "cli": ["", "heap", "java", "cluster", "debug", "hunt", "web", "commands"],
}
# The includes that point up all the same, and why they must.
CYCLES = {
    ("vm/gc", "vm/objects"): "a collector traces from the roots, and throws OutOfMemoryError",
    ("vm/gc", "vm/threads"): "it wakes the Reference Handler",
    ("vm/gc", "vm/classes"): "it unloads classes",
    ("vm/objects", "vm/threads"): "an exception is pending on a thread, and its constructor is a call",
    ("vm/objects", "vm/classes"): "strings and exceptions need their classes loaded, and a class has an object",
    ("vm/objects", "vm/classlib"): "the library registers finalizers, and says which frames a trace hides",
    ("vm/objects", "vm/interp"): "probes hear of what clone copies, and it may be stale",
    ("vm/objects", "vm/compiler"): "a write to a static final field discards the code that relies on it",
    ("vm/threads", "vm/classes"): "a call from C loads its class, and loading locks and calls",
    ("vm/threads", "vm/classlib"): "a thread has a java.lang.Thread, whose methods run on it",
    ("vm/threads", "vm/linking"): "a virtual call from C selects its method",
    ("vm/threads", "vm/interp"): "a thread runs the interpreter, which blocks and switches threads",
    ("vm/classes", "vm/classlib"): "class loaders are written in Java",
    ("vm/classes", "vm/linking"): "defining a class resolves its supertypes, and resolving loads classes",
    ("vm/classes", "vm/interp"): "a new or redefined method needs an entry",
    ("vm/classes", "vm/compiler"): "a redefinition discards compiled code",
    ("vm/classlib", "vm/linking"): "reflection's objects stand for resolved members",
    ("vm/linking", "vm/interp"): "a method that linking makes up needs an entry",
    ("vm/linking", "vm/compiler"): "so do the primitives of method handles, from compiled code",
    ("vm/interp", "vm/compiler"): "each tier hands over to the other",
    ("vm/interp", "vm/launch"): "observers hear of the end while main's frame is still there",
    ("vm/interp", "vm/natives"): "bytecode calls natives, which call Java",
    ("vm/jni", "vm/natives"): "native code prints and fails as the natives of files do",
    ("replay/gc", "replay/log"): "a survey is a replay, and a replay follows a survey's script",
    ("replay/gc", "replay/snapshots"): "surveys are kept in the cache",
    ("replay/log", "replay/snapshots"): "a replay may start from a booted machine, which is checked against the log",
    ("cluster", "cluster/sweep"): "Slurm runs a sweep's cells, whose results name their node",
    ("cli", "cli/java"): "a replay takes the collector's options as a launch does",
}

# All of the machine that code outside it may include.
PUBLIC = re.compile(r"""vm/(\w+|(arena|world|include|inspect|control)/\w+
    |classfile/(classfile|bytecode|descriptor|symbol|symbol_map|jimage)|classlib/(fields|versions)
    |gc/(flags|statistics|costs|lifetimes|history|script|services)
    |launch/(options|option_syntax|spelling|prelink))\.h""", re.VERBOSE)
# Who may change the machine. All others only read it.
MAY_CONTROL = {
    "vm/control/evaluation.h": ("debugger/eval/", "debugger/jdwp/"),
    "vm/control/heap.h": ("analysis/oom/more_heap.c",),
    "vm/control/pausing.h": ("debugger/eval/", "replay/snapshots/"),
    "vm/control/perturbation.h": ("analysis/hunt/", "analysis/system/", "replay/log/"),
    "vm/control/stale_reads.h": ("analysis/reordering/", "replay/log/"),
    "vm/control/warming.h": ("analysis/hunt/warmup.c", "analysis/hunt/warm_start.c"),
}
# Members of public structures that say how a method or a thread runs, which depends on the tier.
TIER_MEMBERS = re.compile(r"(->|\.)(activation|translation|compiled_entry)\b")

# Who may know the names of the class library's private fields. The last is for heap graphs, which may be of any JDK.
KNOW_FIELDS = ("vm/classlib/", "vm/natives/", "analysis/heap/jdk_fields.h")
FIELD_TABLES = {"vm/classlib/jdk17.c": r'\.fields\[\w+\] =\s*\{[^,]*,\s*"(\w+)"',
                "analysis/heap/jdk_fields.h": r'"(\w+)"'}
FIELD_BY_NAME = re.compile(r"""KNOWN_FIELD|known_field
    |(graph_get_\w+|graph_find_field|class_declared_field\w*)\(([^();"]|\([^();"]*\))*(\w+\()?"\w+"
    |field\w*(\[\w+\])?(->|\.)name(->text)?(\s*[!=]=\s*\w+\(|,\s*)"\w+"\)""", re.VERBOSE)

# Functions whose result follows from their arguments alone, and what the linker supplies.
PURE = re.compile(r"""mem(cpy|move|set|cmp|chr|rchr|mem|pcpy)|bcmp|stpcpy|v?snprintf|sqrtf?|fmaf?|fmodf?
    |str(n?len|n?cmp|n?cpy|r?chr|chrnul|str|c?spn|pbrk)
    |(inflate|deflate)\w*|crc32_\w+|isal_adler32|zError|XXH\w+|nettle_\w+|__gmpn_\w+
    |__(start|stop)_\w+|__executable_start|_end|_GLOBAL_OFFSET_TABLE_
    |__cpu_model|__popcountdi2|__u?(div|mod)ti3""", re.VERBOSE)
# The only files that may ask the host for anything, and for what.
HOST_CALLS = {
    "vm/arena/arena.c": {"mmap", "munmap", "madvise"},
}
# What binds the machine to this process, and so must stay out of snapshots.
HOST_BINDINGS: dict[str, set[str]] = {
    "vm/machine.c": {"host_bindings", "tier_settings"},
    "vm/gc/trace/workers.c": {"gc_services"},
}
# The machine's state that a portable checkpoint need not have, by folder, file or variable. An ARCHIVE_PART names the
# rest.
NOT_PORTABLE = {
    "made again from the launch": """vm/arena/ vm/classfile/ vm/classlib/library.c vm/launch/options.c
        vm/launch/vm_options.c vm/revision.c vm/machine.c""",
    "the collector's own": """vm/gc/collectors/ vm/gc/spaces/ vm/gc/trace/ vm/gc/collector.c vm/gc/enlargement.c
        vm/gc/flags.c vm/gc/history.c vm/gc/log.c vm/gc/log_output.c vm/gc/object_model.c vm/gc/pause.c vm/gc/policy.c
        vm/gc/script_playback.c vm/gc/barriers.c vm/gc/concurrent.c vm/gc/ergonomics.c vm/gc/pacing.c
        vm/gc/cycle_trigger.c vm/gc/marking_schedule.c vm/gc/pause_goal.c
        vm/gc/accounts.c vm/gc/lifetimes.c cards_young_start is_restoring last_collection_nanos first_in_scope cleared
        survey restored metaspace_peak charged_bytes""",
    "a tier's own": "vm/compiler/ vm/interp/",
    "of classes that are gone": "vm/reclaiming.c",
    "found again without a trace": "symbol_once class_once offset_once made limit landmarks states suspended names",
    "empty between two instructions": """on_trial class_units_skip_those_on_trial newest is_running no_descriptor
        cursors vm/threads/synchronizers.c vm/portable/ reentry ended last_shortage pretenures_next
        has_failed_to_refill""",
    "filled as the rest is restored": """vm/classes/array_class.c vm/classes/class_unit.c vm/objects/roots.c boot
        stack_pool current_thread member_numbers memory""",
}
# The simulated world is restored with the machine. These are its variables that need not be.
SIMULATED = "replay/worlds/simulated"
SIMULATED_HOST_STATE = {
    f"{SIMULATED}/simulated.c": {"simulated_options", "world", "output"},  # bindings, and one call's answer
    f"{SIMULATED}/host.c": {"answers"},  # the host's, which every trial must get alike
    f"{SIMULATED}/disk.c": set(),  # it hands the log to the next life
    f"{SIMULATED}/class_host.c": {"host", "world", "status"},  # it stands in for the host
}
HOST_ALLOCATORS = re.compile(r"(m|c|re)alloc|strn?dup|v?asprintf|mmap|tsearch|(buffer|hash_map)_\w+")


def sources(layer):
    return sorted(path.relative_to(harness.ROOT) for path in (harness.ROOT / layer).rglob("*.[ch]"))


def all_texts():
    return {str(source): (harness.ROOT / source).read_text() for layer in MAY_INCLUDE for source in sources(layer)}


def includes_of(texts):
    return [(file, included) for file, text in texts.items()
            for included in re.findall(r'^#\s*include "(.*)"', text, re.M) if not included.endswith(".pb-c.h")]


def folder_of(file):
    return "/".join(file.split("/")[:-1][:2])


def rank_of(file):
    layer, _, subfolder = folder_of(file).partition("/")
    return ORDER.get(layer, [""]).index(subfolder)


def upward_includes(texts):
    """The pairs of folders, within a layer, of which the lower includes the higher."""
    return {(folder_of(file), folder_of(included)) for file, included in includes_of(texts)
            if file.split("/")[0] == included.split("/")[0] and not PUBLIC.fullmatch(included)
            and rank_of(file) < rank_of(included)}


def reaches_into_machine(texts):
    outside = {file: text for file, text in texts.items() if not file.startswith("vm/")}
    public = {file: text for file, text in texts.items() if PUBLIC.fullmatch(file)}
    return ([f"{file} includes {included}" for file, included in includes_of(outside | public)
             if included.startswith("vm/") and not PUBLIC.fullmatch(included)
             or included.startswith("vm/control/") and not file.startswith(MAY_CONTROL.get(included, ()))]
            + [f"{file} reads {found[2]}" for file, text in outside.items() for found in TIER_MEMBERS.finditer(text)])


def shared_type_names(texts):
    """The names of types that a header defines and that mean something else in another file."""
    types = [(name, file) for file, text in texts.items()
             for name in re.findall(r"^(?:struct|union|enum) (\w+)\s\{", text, re.M)]
    counts = Counter(name for name, _ in types)
    return sorted({name for name, file in types if file.endswith(".h") and counts[name] > 1})


def private_fields_named(texts):
    """Look-ups of a field by a literal name; and, however it is used, a name from the tables that is no plain word."""
    names = {name for table, pattern in FIELD_TABLES.items() for name in re.findall(pattern, texts[table])}
    telling = re.compile("|".join(f'"{name}"' for name in names if not name.islower()))
    return [f"{file} has {found[0]}" for file, text in texts.items() if not file.startswith(KNOW_FIELDS)
            for pattern in (FIELD_BY_NAME, telling) for found in pattern.finditer(text)]


def symbols_of(folder):
    """Yields (source, name, section) for every symbol of the folder's objects."""
    objects = [str(source.with_suffix(".o")) for source in sources(folder) if source.suffix == ".c"]
    listed = harness.run(["nm", "--format=sysv", "--print-file-name", *objects], cwd=harness.BUILD / "release")
    assert listed.returncode == 0, listed.stderr
    for stem, name, section in re.findall(r"^(\S+)\.o:([^\s|]+) *\|.*\|(.*)$", listed.stdout, re.MULTILINE):
        yield f"{stem}.c", name, section


def unsaved_variables(symbols, allowed):
    # The compiler numbers a function's static variables: world.0.
    return [f"{name} in {source} is not MACHINE_STATE" for source, name, section in symbols
            if section.startswith((".data", ".bss", ".tdata", ".tbss", "*COM*"))
            and name.partition(".")[0] not in allowed.get(source, ())]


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


class Walls(unittest.TestCase):
    """Each rule holds, and is then shown a line that breaks it."""

    maxDiff = None

    @classmethod
    def setUpClass(cls):
        cls.texts = all_texts()

    def planted(self, file, line):
        return {table: self.texts[table] for table in FIELD_TABLES} | {file: line}

    def test_subfolders_include_downwards_but_for_the_named_cycles(self):
        self.assertEqual({folder_of(file) for file in self.texts if file.split("/")[0] in ORDER}
                         - {f"{layer}/{name}".rstrip("/") for layer in ORDER for name in ORDER[layer]}, set())
        self.assertEqual(upward_includes(self.texts), set(CYCLES))
        self.assertEqual(upward_includes({"vm/objects/a.c": '#include "vm/natives/native.h"',
                                          "analysis/heap/a.c": '#include "analysis/oom/suspects.h"'}),
                         {("vm/objects", "vm/natives"), ("analysis/heap", "analysis/oom")})

    def test_only_the_public_headers_of_the_machine_are_used_outside_it(self):
        self.assertEqual(reaches_into_machine(self.texts), [])
        for file, line in [("analysis/races/a.c", '#include "vm/objects/object.h"'),
                           ("replay/log/a.c", '#include "vm/gc/heap.h"'),
                           ("vm/inspect/objects.h", '#include "vm/objects/object.h"'),
                           ("vm/inspect/objects.h", '#include "vm/control/evaluation.h"'),
                           ("analysis/races/a.c", '#include "vm/control/evaluation.h"'),
                           ("cli/a.c", "if (thread->activation)")]:
            with self.subTest(file=file, line=line):
                self.assertEqual(len(reaches_into_machine({file: line})), 1)

    def test_private_fields_are_named_only_behind_the_seam(self):
        self.assertEqual(private_fields_named(self.texts), [])
        for file, line in [("vm/threads/a.c", 'KNOWN_FIELD("java/lang/Thread", "name")'),
                           ("debugger/jdwp/a.c", 'class_declared_field(class_of(thread), SYMBOL("tid"))'),
                           ("analysis/hunt/a.c", 'field->name == SYMBOL("interrupted")'),
                           ("analysis/oom/a.c", 'strcmp(class->fields[i].name, "queue") == 0'),
                           ("analysis/oom/a.c", 'graph_get_object(graph, parent_of(map), "table")'),
                           ("analysis/oom/a.c", 'claim(thread, "threadLocals")'),
                           ("debugger/eval/a.c", 'find(object, "detailMessage")')]:
            with self.subTest(file=file, line=line):
                self.assertEqual(len(private_fields_named(self.planted(file, line))), 1)
                self.assertEqual(private_fields_named(self.planted("vm/natives/lang/a.c", line)), [])

    def test_a_type_in_a_header_has_its_name_to_itself(self):
        self.assertEqual(shared_type_names(self.texts), [])
        self.assertEqual(shared_type_names({"a.h": "struct plan {", "b.c": "enum plan {"}), ["plan"])


class Machine(unittest.TestCase):
    maxDiff = None

    def test_asks_the_host_for_nothing(self):
        symbols = list(symbols_of("vm"))
        defined = {name for _, name, section in symbols if section != "*UND*"}
        outside = [(source, name) for source, name, _ in symbols if name not in defined]
        self.assertIn(("vm/arena/arena.c", "mmap"), outside)
        self.assertEqual([f"{source} uses {name}" for source, name in outside
                          if not PURE.fullmatch(name) and name not in HOST_CALLS.get(source, ())], [])

    def test_has_all_its_state_where_snapshots_find_it(self):
        symbols = list(symbols_of("vm"))
        self.assertIn(("vm/launch/options.c", "options", "machine_state"), symbols)
        self.assertEqual(unsaved_variables(symbols, HOST_BINDINGS), [])

    def test_has_all_of_it_in_portable_checkpoints_or_says_why_not(self):
        excused = " ".join(NOT_PORTABLE.values()).split()
        state = {(source, name.partition(".")[0]) for source, name, section in symbols_of("vm")
                 if section == "machine_state"}
        self.assertIn(("vm/world/digest.c", "digest"), state)

        def is_saved(source, name):
            text = (harness.ROOT / source).read_text()
            parts = re.findall(r"^ARCHIVE_PART.*?^}|^static void transfer_.*?^}", text, re.M | re.S)
            return re.search(rf"\b{name}\b", "".join(parts))

        self.assertEqual(sorted(f"{name} in {source}" for source, name in state if name not in excused
                                and not source.startswith(tuple(each for each in excused if "/" in each))
                                and not is_saved(source, name)), [])

    def test_so_has_the_simulated_world(self):
        symbols = list(symbols_of(SIMULATED))
        self.assertIn((f"{SIMULATED}/overlay.c", "overlay", "machine_state"), symbols)
        self.assertEqual(unsaved_variables(symbols, SIMULATED_HOST_STATE), [])
        allocating = {source for source, name, _ in symbols if HOST_ALLOCATORS.fullmatch(name)}
        self.assertEqual(allocating, set(SIMULATED_HOST_STATE))
