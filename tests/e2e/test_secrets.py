"""What stays out of a recording (variables that the program did not ask for, and keys), and listing what is in it."""

import random
from pathlib import Path

import exports
import harness

SECRETS = {"PASSWORD": "made-up-hunter2", "TOKEN": "made-up-t0ken", "PIN": "made-up-p1n", "UNASKED": "made-up-0ther"}
KEY = random.Random("key").randbytes(32).hex()
MASKED = "*" * len(KEY)


def program(*actions):
    return ["-cp", harness.compile_files(Path(__file__).with_name("secrets") / "Secrets.java"), "Secrets", *actions]


class SecretsCase(harness.Case):
    def bare(self, *command, variables=None, **settings):
        """Runs a command with no environment but made-up variables."""
        self.home = self.store.with_name("home")
        given = {"PATH": "/usr/bin:/bin", "JAVA_HOME": harness.JAVA_HOME, "LANG": "C.UTF-8", "HOME": self.home,
                 "REPRISE_STORE": self.store, "WANTED": "asked for", "EMPTY": "", "GRÜN": "grün",
                 **harness.NO_LEAK_CHECK, **SECRETS, **(variables or {})}
        return self.execute("env", "-i", *(f"{name}={value}" for name, value in given.items()), *command, **settings)

    def record_bare(self, *words, **settings):
        result = self.bare(harness.REPRISE, "record", *words, **settings)
        self.assertEqual(self.reprise("replay", "last").stdout, result.stdout)
        return result

    def assert_bare_like_hotspot(self, *words, options=()):
        self.assertEqual(self.record_bare(*options, *words).stdout, self.bare(*harness.HOTSPOT, *words).stdout)

    def held(self):
        """All that the last recording holds, uncompressed, and the files of the store and of the caches."""
        path = self.directory / "held.rec"
        self.reprise("export", "last", path)
        export = exports.Export(path)
        path.unlink()
        parts = [each.SerializeToString() for each in (export.launch, export.summary, *export.events())]
        parts += [blob for chunk in export.chunks for blob in chunk.blobs]
        parts += [file.read_bytes() for folder in (self.store, self.home) for file in folder.rglob("*")
                  if file.is_file() and file.name != "key"]
        return b"\n".join(parts)

    def assert_not_held(self, *texts):
        held = self.held()
        self.assertIn(b"java/lang/Object", held)
        self.assertEqual([text for text in texts if text.encode() in held], [])


class Variables(SecretsCase):
    def test_a_lookup_records_no_other(self):
        words = program("get:WANTED", "get:WANTED", "get:ABSENT", "get:EMPTY", "library")
        self.assert_bare_like_hotspot(*words)
        self.record_bare(*words)  # the second boot is kept
        self.bare(harness.REPRISE, "stack", "last", "--at", "99%", variables={"REPRISE_CHECKPOINT_SECONDS": "0.01"})
        self.assertTrue(list(self.home.glob(".cache/reprise/*")))
        self.assert_not_held(*SECRETS.values(), "UNASKED")
        self.assertIn(b"asked for", self.held())

    def test_children_inherit_what_is_not_recorded(self):
        def listings():
            return {name: (self.directory / name).read_text() for name in "plain exec given changed cleared".split()}

        expected = self.bare(*harness.HOTSPOT, *program("children")).stdout, listings()
        self.assertIn(SECRETS["UNASKED"], expected[1]["changed"])
        for name in expected[1]:
            (self.directory / name).unlink()
        self.assertEqual((self.record_bare(*program("children")).stdout, listings()), expected)
        self.assert_not_held(*SECRETS.values(), "UNASKED")

    def test_a_hunt_records_no_other(self):
        self.bare(harness.REPRISE, "hunt", "--trials", "2", "--jobs", "1", *program("get:WANTED", "fail"), status=1)
        self.assertEqual(self.reprise("replay", "last", status=1).stdout, "asked for\n")
        self.assert_not_held(*SECRETS.values())

    def test_the_whole_map_is_hotspots_also_when_a_test_library_writes_to_it(self):
        opened = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.lang", "java.util")]
        self.assert_bare_like_hotspot(*opened, *program("overwrite", "all"))

    def test_random_changes_to_a_childs_environment(self):
        self.assert_bare_like_hotspot(*program("random:1"))
        self.assert_bare_like_hotspot(*program("random:2"), options=harness.stress_options(500))


class Keys(SecretsCase):
    def make_key(self, store):
        self.reprise("keygen", "--store", store)
        return (store / "key").read_text().strip()

    def test_the_variable_reaches_neither_the_program_nor_its_children(self):
        words = program("get:REPRISE_KEY", "shell:env", "file:/proc/self/environ", "bytewise:/proc/self/environ", "all")
        printed = self.record_bare(*words, variables={"REPRISE_KEY": KEY}).stdout
        self.assertTrue(printed.startswith("null\n"))
        self.assertEqual((printed.count(SECRETS["TOKEN"]), printed.count("REPRISE_KEY=" + MASKED)), (4, 2))
        self.assertEqual(printed.count("REPRISE_KEY"), 2)
        self.assert_not_held(KEY[:16], KEY[-16:])

    def test_copies_of_the_variable_are_masked(self):
        (self.directory / "copy").write_text(f"key {KEY}.\n")
        words = program("get:COPY", "shell:echo $COPY", "input", "file:copy", "bytewise:copy")
        result = self.record_bare(*words, variables={"REPRISE_KEY": KEY, "COPY": KEY}, stdin=KEY + "\n")
        self.assertEqual(result.stdout.splitlines(), [*[MASKED] * 3, f"key {MASKED}.", f"key {KEY[:11]}{MASKED[11:]}."])
        self.assertEqual(result.stderr.count("secret key"), 1)
        self.assert_not_held(KEY[:16], KEY[-16:])

    def test_the_key_file_is_masked(self):
        key = self.make_key(self.store)
        (self.directory / "link").symlink_to(self.store / "key")
        words = program("file:link", "bytewise:link", "mapped:link", "shell:cat link")
        self.assertEqual(self.record_bare(*words).stdout.splitlines(), [MASKED] * 4)
        self.assert_not_held(key[:16], key[-16:])

    def test_the_usual_stores_key_stays_out_of_a_hunt_in_another(self):
        usual = self.store.with_name("usual")
        key = self.make_key(usual)
        self.bare(harness.REPRISE, "hunt", "--store", self.store, "--trials", "2", "--jobs", "1",
                  *program(f"file:{usual}/key", "get:REPRISE_KEY", "fail"), status=1,
                  variables={"REPRISE_STORE": usual, "REPRISE_KEY": KEY})
        self.assertEqual(self.reprise("replay", "last", status=1).stdout, MASKED + "\nnull\n")
        self.assert_not_held(key[:16], KEY[:16])

    def test_a_key_in_the_arguments_is_masked(self):
        (self.directory / "words").write_text(f"-Dfile={KEY}")
        result = self.record_bare("@words", f"-Dtyped={KEY}", *program(f"shell:echo {KEY}"),
                                  variables={"REPRISE_KEY": KEY, "JAVA_TOOL_OPTIONS": f"-Dvariable={KEY}"})
        self.assertIn("secret key", result.stderr)
        self.assert_not_held(KEY[:16], KEY[-16:])

    def test_a_key_in_a_hunts_arguments_and_input_is_masked(self):
        self.bare(harness.REPRISE, "hunt", "--trials", "2", "--jobs", "1", f"-Dtyped={KEY}", *program("input", "fail"),
                  status=1, variables={"REPRISE_KEY": KEY}, stdin=KEY + "\n")
        self.assertEqual(self.reprise("replay", "last", status=1).stdout, MASKED + "\n")
        self.assert_not_held(KEY[:16], KEY[-16:])

    def test_other_hexadecimal_text_is_untouched(self):
        self.make_key(self.store)
        (self.directory / "digits").write_text(digits := random.Random(1).randbytes(100_000).hex())
        result = self.record_bare(*program("file:digits"), variables={"REPRISE_KEY": KEY})
        self.assertEqual((result.stdout, result.stderr), (digits, ""))


class Contents(SecretsCase):
    def test_lists_variables_and_files(self):
        for name, size in ("read", 700), ("mapped", 30), ("odd\x1b[31m", 5):
            (self.directory / name).write_text("x" * size)
        self.record_bare(*program("get:WANTED", "get:ABSENT", "file:read", "mapped:mapped", "file:odd\x1b[31m", "input",
                                  "shell:echo hi"), stdin="typed", variables={"JAVA_TOOL_OPTIONS": "-Dfrom=variable"})
        contents = self.report("show", "last", "--contents")["contents"]
        self.assertEqual((contents["variables"], contents["whole_environment"]), (["WANTED"], False))
        files = {Path(file["path"]).name: file["bytes"] for file in contents["files"]}
        self.assertEqual([files[name] for name in ("read", "mapped", "odd\x1b[31m")], [700, 30, 5])
        self.assertIn("Secrets.class", files)
        others = contents["other_bytes"]
        self.assertEqual((others["standard_input"], others["children"], others["network"]), (5, 3, 0))
        self.assertIn("-Dfrom=variable", " ".join(contents["arguments"]))

        text = self.reprise("show", "last", "--contents").stdout
        self.assertIn("Variables:\n  WANTED\n\n", text)
        self.assertRegex(text, r"\n +700  read\n")
        self.assertNotIn("\x1b", text)
        self.assertNotIn("asked for", text)
        self.assertNotIn("contents", self.report("show", "last"))

    def test_says_when_it_holds_the_whole_environment(self):
        self.record_bare(*program("get:WANTED", "all"))
        contents = self.report("show", "last", "--contents")["contents"]
        self.assertTrue(contents["whole_environment"])
        self.assertEqual([contents["variables"].count(name) for name in ("WANTED", *SECRETS)], [1] * 5)
