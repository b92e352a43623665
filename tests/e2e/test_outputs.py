"""What commands print and write: a program's text stays text, and a file is whole or absent."""

import os
import signal
import subprocess
import unicodedata
from pathlib import Path

import harness
from recording_case import RecordingCase, errand

OVERRIDE = "\u202e"
SHOWN_MASK = r"\u202E\u2066\u200B\u2028\u009B\u00AD\u3164\uDB40\uDC41\x1b[2J"


class Terminal(harness.Case):
    def disguised(self, *arguments):
        classes = self.directory / f"classes{OVERRIDE}"
        classes.mkdir()
        for file in harness.compile_files(Path(__file__).with_name("outputs") / "Disguised.java").iterdir():
            content = file.read_bytes().replace(b"QQQ", OVERRIDE.encode())
            content = content.replace(b"Disguised.java", f"Disgui{OVERRIDE}.java".encode())
            (classes / file.name.replace("QQQ", OVERRIDE)).write_bytes(content)
        return ["-cp", classes, "Disguised", *arguments]

    def shown(self, *words, **settings):
        result = self.reprise(*words, **{"status": None, **settings})
        text = result.stdout + result.stderr
        unsafe = {each for each in text if unicodedata.category(each) in ("Cc", "Cf", "Cs", "Zl", "Zp")}
        self.assertEqual(unsafe - set("\n\t"), set(), words)
        return text

    def test_reports_escape_what_is_invisible(self):
        self.reprise("record", "--name", f"run{OVERRIDE}", "-Xmx8m", *self.disguised("leak"), status=1)
        for command, *options in (["stack"], ["oom"], ["races"], ["classes"], ["activity"], ["show"], ["events"],
                                  ["heap", "--histo"], ["heap", "--dominators"], ["profile"],
                                  ["profile", "--collapsed"], ["profile", "--lifetimes", "/dev/stdout"],
                                  ["stack", "--json"], ["classes", "--why", f"Absent{OVERRIDE}"]):
            with self.subTest(command=command, options=options):
                self.assertIn(r"\u202E", self.shown(command, "last", *options))
        self.assertIn(r"run\u202E", self.shown("list"))
        self.shown("complete", "--", "show", "run")
        self.assertIn(SHOWN_MASK, self.shown("debug", "last", stdin="threads\nwhere\n").replace(r"\u001b", r"\x1b"))
        self.assertIn(f'"main{SHOWN_MASK}\\x00\\x0aforged line" #1 ', self.shown("stack", "last"))
        query = "select s from java.lang.String s where s.includes('ub')"
        self.assertIn("\u017cub\u0159 \u05d0\u4e2d" + SHOWN_MASK, self.shown("heap", "last", "--query", query))

    def test_a_hunt_escapes_it_too(self):
        told = self.shown("hunt", "--seed=1", "--jobs=1", f"--name=find{OVERRIDE}", *self.disguised("race"), status=1)
        for expected in (SHOWN_MASK, r"Hoard\u202E.count\u202E", r"Disgui\u202E.java", r"Recorded as find\u202E"):
            self.assertIn(expected, told)


class Files(RecordingCase):
    WRITERS = [["export", "last"], ["report", "last"], ["heap", "last", "--dump"], ["profile", "last", "--lifetimes"],
               ["verify", "last", "--at", "50%", "--save-snapshot"]]

    def setUp(self):
        super().setUp()
        self.reprise("record", *errand("time"))
        self.older = self.directory / "older"
        self.older.write_text("precious")
        (self.directory / "link").symlink_to("older")

    def assert_untouched(self):
        self.assertEqual(sorted(os.listdir(self.directory)), ["link", "older"])
        self.assertEqual(self.older.read_bytes()[:100], b"precious")

    def test_a_failure_leaves_the_older_file(self):
        for words in self.WRITERS:
            with self.subTest(words):
                result = self.execute("prlimit", "--fsize=100000", harness.REPRISE, *words, "link", status=125,
                                      env={"REPRISE_CACHE_SIZE": "0"})
                self.assertIn("cannot write link: File too large", result.stderr)
                self.assert_untouched()

    def test_a_signal_leaves_no_part(self):
        for number, name in (signal.SIGINT, "new"), (signal.SIGTERM, "link"), (signal.SIGKILL, "older"):
            with self.subTest(number):
                self.execute("env", "--default-signal", "strace", "-o", os.devnull, "-e",
                             f"inject=write:signal={number}:when=2", harness.REPRISE, "export", "last", name,
                             status=-number)
                self.assert_untouched()

    def test_a_dump_that_does_not_fit_is_not_left(self):
        disk = self.small_disk(100_000)
        classes = harness.compile_java(
            Big="class Big { public static void main(String[] a) { a = new String[1 << 24]; } }")
        result = self.reprise("run", "-Xmx8m", "-XX:+HeapDumpOnOutOfMemoryError", f"-XX:HeapDumpPath={disk}", "-cp",
                              classes, "Big", status=1)
        self.assertEqual(os.listdir(disk), [])
        self.assertRegex(result.stdout, "Unable to create .*: No space left")

    def test_links_pipes_and_open_files_are_written_through(self):
        self.reprise("export", "last", "link")
        whole = self.older.read_bytes()
        self.assertTrue(whole.startswith(b"reprise recording") and (self.directory / "link").is_symlink())
        (self.directory / "dangling").symlink_to("new")
        self.reprise("export", "last", "dangling")
        self.assertEqual((self.directory / "new").read_bytes(), whole)

        os.mkfifo(self.directory / "fifo")
        self.start("export", "last", "fifo")
        self.assertEqual((self.directory / "fifo").read_bytes(), whole)
        command = [harness.REPRISE, "export", "--store", self.store, "last", "/dev/stdout"]
        self.assertEqual(subprocess.check_output(command), whole)
        with self.older.open("ab") as appending:
            subprocess.run(command, stdout=appending, check=True)
        self.assertTrue(self.older.read_bytes() == whole + whole)
