"""The store and its commands: bad input, many users at once, kills, full disks and damage."""

import os
import random
import re
import time
import unittest

import harness
from exports import Export, join_frames, pack
from recording_case import RecordingCase, errand

MEGABYTE = 1 << 20
KILLS = int(os.environ.get("REPRISE_KILLS", "12"))


class Commands(RecordingCase):
    def test_each_has_help_with_an_example_and_a_place_in_the_manual(self):
        manual = (harness.ROOT / "docs/commands.md").read_text()
        commands = re.findall(r"^  (?!reprise )([a-z]+) ", self.reprise("--help").stdout, re.MULTILINE)
        self.assertIn("record", commands)
        for command in commands:
            self.assertRegex(self.reprise(command, "--help").stdout, rf"example:\n.*reprise {command}")
        self.assertEqual([command for command in commands if not re.search(f"[|,] `{command}[ `]", manual)], [])

    def test_ways_to_name_a_recording(self):
        self.reprise("record", "--name", "é 100%% %p", "--group", "pair", *errand("time"))
        self.reprise("record", *errand("exit", "3"), status=3)
        first, second = self.report("list")
        self.assertRegex(first["name"], r"^é 100% \d+$")
        self.assertEqual((first["group"], second["name"]), ("pair", f"Errands-{second['id'][:8]}"))
        for reference, meant in [(first["name"], first), (first["id"][:12], first), ("last", second)]:
            self.assertEqual(self.report("show", reference), meant)

    def test_show_agrees_with_the_events(self):
        self.reprise("record", *errand("time"))
        shown, events = self.report("show", "last"), self.report("events", "last")
        self.assertEqual((len(events), events[-1]["kind"], events[-1]["tick"]),
                         (shown["events"], "end", shown["ticks"]))
        self.assertEqual(sum(event.get("event") == "load" for event in events), shown["classes_loaded"])
        self.assertEqual(self.report("events", "last", "--kind", "class", "--from", "5000", "--to", "90000"),
                         [event for event in events if event["kind"] == "class" and 5000 <= event["tick"] <= 90000])

    def test_the_store_and_exports_are_private(self):
        self.reprise("record", *errand("time"), env={"REPRISE_STORE": None, "XDG_DATA_HOME": self.store})
        self.reprise("--store", self.store / "reprise", "export", "last", "exported")
        for path in [*self.store.rglob("*"), self.directory / "exported"]:
            self.assertEqual(path.stat().st_mode & 0o077, 0, path)

    def test_importing_twice(self):
        path = self.exported("--name", "one", *errand("time"))
        for words in ([], [], ["--name", "two"]):
            self.reprise("import", *words, path)
        self.assertEqual(self.names(), ["one", "two"])
        self.assert_whole()

    def test_remove_frees_only_what_nothing_else_uses(self):
        shared, own = self.noise("shared", 2 * MEGABYTE), self.noise("own", 4 * MEGABYTE)
        for name, path in [("first", shared), ("second", shared), ("third", own)]:
            self.reprise("record", "--name", name, *errand("read", path))
        sizes = [self.report("compact")["after_bytes"]]
        for name in ("first", "third", "second"):
            self.reprise("remove", name)
            sizes.append(self.report("compact")["after_bytes"])
            self.assert_whole()
        self.assertLess(sizes[0] - sizes[1], MEGABYTE)
        self.assertGreater(sizes[1] - sizes[2], 4 * MEGABYTE)
        self.assertLess(sizes[3], MEGABYTE // 8)
        self.assertEqual((self.store / "data.mdb").stat().st_size, sizes[3])

    def test_a_long_recording_replays_in_the_memory_of_a_short_one(self):
        def peak_kilobytes(clocks):
            self.reprise("record", *errand("clocks", str(clocks)))
            process = self.start("verify", "last")
            _, process.returncode, usage = os.wait4(process.pid, 0)
            self.assertEqual(process.returncode, 0)
            return usage.ru_maxrss

        self.assertLess(peak_kilobytes(3_000_000), peak_kilobytes(300_000) + 16 * 1024)


class BadInput(RecordingCase):
    def setUp(self):
        super().setUp()
        self.reprise("record", "--name", "earlier", *errand("time"))

    def tearDown(self):
        self.assertEqual(self.names(), ["earlier"])
        self.assert_whole()

    def test_unknown_recording(self):
        for command in ("replay", "verify", "show", "events", "remove"):
            self.assert_refused('no recording "absent"', command, "absent")
        self.assert_refused('no recording ""', "remove", "")
        self.assert_refused('no recording "absent"', "export", "absent", "file")
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_names(self):
        self.assert_refused("already has", "record", "--name", "earlier", *errand("time"))
        for name in ("", "last", "-x", "a\nb", "n" * 201):
            self.assert_refused("cannot be called", "record", "--name", name, *errand("time"))

    def test_usage(self):
        self.assert_refused('did you mean "replay"', "repaly", "last")
        self.assert_refused("did you mean --seed", "record", "--sead", "1", "Main")
        self.assert_refused("whole number", "record", "--seed", "-1", "Main")
        self.assert_refused("needs a size", "record", "--max-size", "big", "Main")
        self.assert_refused("needs REC FILE", "export", "last")
        self.assert_refused("the kinds are world", "events", "last", "--kind", "none")
        self.assert_refused("outside the run", "verify", "last", "--save-snapshot", "file", "--at", "101%")

    def test_missing_jdk(self):
        self.assert_refused("no JDK at", "record", *errand("time"), env={"JAVA_HOME": self.directory / "absent"})

    def test_unwritable_places(self):
        (self.directory / "file").touch()
        self.assert_refused("cannot open the store file/store: Not a directory", "record", "--store", "file/store",
                            *errand("time"))
        self.assert_refused("cannot write absent/file: No such file", "export", "last", "absent/file")
        self.assert_refused("cannot write /dev/full: No space", "export", "last", "/dev/full")

    def test_no_result_replaces_a_file_of_the_store(self):
        (self.directory / "link").symlink_to(self.store / "data.mdb")
        self.reprise("keygen")
        (self.directory / "backup").mkdir()
        self.execute("cp", self.store / "data.mdb", "backup")
        for path in (self.store / "data.mdb", self.store / "lock.mdb", self.store / "key", "link", "backup/data.mdb"):
            self.assert_refused("part of a store", "export", "last", path)
        for _ in range(2):
            self.reprise("export", "last", "data.mdb")
            self.reprise("export", "last", "key")

    def test_damaged_exports(self):
        whole = self.exported(*errand("time")).read_bytes()
        generator = random.Random(1)
        variants = [b"", b"text", whole[:-1], whole[:len(whole) // 2], whole + b"\n", whole.replace(b"\n", b"\r\n")]
        for place in generator.sample(range(len(whole)), 10):
            variants.append(whole[:place] + bytes([whole[place] ^ 1 << generator.randrange(8)]) + whole[place + 1:])
        for variant in variants:
            (self.directory / "bad").write_bytes(variant)
            self.assert_refused("bad is damaged", "import", "bad")
        self.assert_refused("cannot read absent", "import", "absent")
        self.assert_refused("cannot read .: Is a directory", "import", ".")

    def test_forged_exports(self):
        def swap_blob(export):
            export.chunks[0].blobs[0] += b"!"

        def borrow_blob(export):
            export.chunks[0].blobs[0] = b""

        def lose_blob(export):
            export.events("world")[0].world.blob = 1 << 30

        def overflow_tick(export):
            export.events()[1].tick = (1 << 64) - 1

        path = self.exported(*errand("time"))
        for alter, cause in [(swap_blob, "does not match its hash"), (borrow_blob, "does not match its hash"),
                             (lose_blob, "blob that is missing"), (overflow_tick, "impossible tick"),
                             (lambda export: export.chunks[0].events.pop(), "events instead of"),
                             (lambda export: export.chunks.pop(), "ends too early"),
                             (lambda export: setattr(export, "version", 99), "newer release"),
                             (lambda export: setattr(export.summary, "name", "\x1b[2J"), "cannot be called")]:
            export = Export(path)
            alter(export)
            export.write(self.directory / "forged")
            self.assert_refused(cause, "import", "forged")


@unittest.skipIf(harness.IS_SANITIZED, "ASan cannot start under `ulimit -v`")
class MemoryCap(RecordingCase):
    def capped(self, *words, status=0):
        return self.execute("prlimit", f"--as={1200 * MEGABYTE}", harness.REPRISE, *words, status=status)

    def test_the_store_works_and_the_machine_says_why_it_cannot(self):
        self.capped("import", self.exported(*errand("time")))
        for words in (["list"], ["show", "last"], ["events", "last"], ["export", "last", "again"], ["check"]):
            self.assertEqual(self.capped(*words).stdout, self.reprise(*words).stdout)
        self.assertIn("ulimit -v", self.capped("replay", "last", status=125).stderr)
        self.capped("remove", "last")
        self.capped("compact")

    def test_small_exports_that_would_unpack_to_gigabytes(self):
        export = Export(self.exported(*errand("time")))
        export.summary.chunks = 1
        head = join_frames([export.id, export.summary.SerializeToString()])
        launch, event = export.launch.SerializeToString(), export.events()[0].SerializeToString()
        unknown_field = b"\x78\x00"
        for content in (head + b"\xff" * 4, head + join_frames([launch]) + b"\xff" * 4,
                        head + join_frames([launch + unknown_field * 8_000_000]),
                        head + join_frames([launch, join_frames([event + unknown_field * 16_000_000]), b"", b""])):
            (self.directory / "bomb").write_bytes(pack(content, export.version))
            self.assertRegex(self.capped("import", "bomb", status=125).stderr, r"\Areprise: .*over the size limit\n\Z")
        self.assertEqual(self.names(), [])


class Hardship(RecordingCase):
    slow = True

    def test_eight_recorders_at_once(self):
        processes = [self.start("record", "--name", f"run{number}", *errand("wait")) for number in range(8)]
        for process in processes:
            self.assertEqual(process.stdout.readline(), "ready\n")
        self.assertEqual([each["state"] for each in self.report("list")], ["running"] * 8)
        self.assert_refused("another process is using", "compact")
        for number, process in enumerate(processes):
            process.stdin.write(str(number))
            process.stdin.close()
        for number, process in enumerate(processes):
            printed = process.stdout.read()
            self.assertEqual(process.wait(), 0)
            self.assertEqual(self.reprise("replay", f"run{number}").stdout, "ready\n" + printed)
        self.assert_whole()

    def test_removed_while_it_is_recorded(self):
        process = self.start("record", *errand("wait"))
        process.stdout.readline()
        self.reprise("remove", "last")
        _, warning = process.communicate("x")
        self.assertEqual((process.returncode, self.names()), (0, []))
        self.assertIn("removed from the store", warning)

    def test_kills_at_random_instants(self):
        """Whenever the kill comes, the outcome must be sound; so the machine's speed cannot fail this."""
        generator = random.Random(KILLS)
        path = self.exported(*errand("read", self.noise("imported", 4 * MEGABYTE)))
        self.reprise("record", "--name", "earlier", *errand("time"))
        reading = errand("read", self.noise("read", 4 * MEGABYTE))
        commands = [["record", "--name", "victim", *reading], ["import", "--name", "victim", path],
                    ["remove", "victim"], ["compact"]]
        seconds = {}
        for turn in range(KILLS + len(commands)):
            words = commands[turn % len(commands)]
            if words[0] == "remove":
                self.reprise("import", "--name", "victim", path)
            start, process = time.monotonic(), self.start(*words)
            if words[0] in seconds:
                time.sleep(generator.uniform(0, seconds[words[0]]))
                process.kill()
            self.assertIn(process.wait(), (0, -9), process.stderr.read())
            seconds.setdefault(words[0], time.monotonic() - start)
            self.assert_whole()
            if "victim" in self.names():
                self.assertTrue(words[0] == "record" or self.report("show", "victim")["complete"])
                self.reprise("remove", "victim")
            self.assertEqual(self.names(), ["earlier"])
        self.reprise("remove", "earlier")
        self.assertLess(self.report("compact")["after_bytes"], MEGABYTE // 8)

    def test_a_full_disk(self):
        large = self.noise("large", 20 * MEGABYTE)
        path = self.exported(*errand("read", large))
        self.store = self.small_disk(16 * MEGABYTE)
        self.reprise("record", "--name", "earlier", *errand("time"))
        self.assert_refused("(No space|disk full)", "import", path)
        self.assertEqual(self.names(), ["earlier"])

        result = self.reprise("record", "--name", "cut", *errand("read", large))
        self.assertEqual(result.stdout, f"{20 * MEGABYTE}\n")
        self.assertRegex(result.stderr, r"\Areprise: warning: .*incomplete.*(No space|disk full).*\n\Z")
        self.assertFalse(self.report("show", "cut")["complete"])
        with open(self.store / "filler", "wb", buffering=0) as filler, self.assertRaises(OSError):
            while True:
                filler.write(bytes(4096))
        self.assert_whole()
        self.reprise("compact")
        self.reprise("remove", "cut")
        self.record("--name", "later", *errand("time"))
        self.assertEqual([each["complete"] for each in self.report("list")], [True, True])
        self.assert_whole()


class Damage(RecordingCase):
    def test_check_names_the_recordings_affected(self):
        noise = self.noise("noise", 50_000)
        for name, words in [("first", ["read", noise]), ("spared", ["time"]), ("second", ["read", noise])]:
            self.reprise("record", "--name", name, *errand(*words))
        self.reprise("compact")
        data = bytearray((self.store / "data.mdb").read_bytes())
        data[data.index(noise.read_bytes()[1000:1032])] ^= 1
        (self.store / "data.mdb").write_bytes(data)

        self.assertEqual([each["name"] for each in self.report("check", status=125)["damaged"]], ["first", "second"])
        self.assert_refused("damaged", "verify", "first")
        self.assert_refused("damaged", "export", "first", "exported")
        self.assertFalse((self.directory / "exported").exists())
        self.reprise("verify", "spared")
        self.reprise("record", *errand("read", noise))
        self.assert_whole()

    def test_a_wrecked_file_gives_a_message_and_no_wrong_answer(self):
        printed = self.reprise("record", *errand("time")).stdout
        self.reprise("compact")
        whole, generator = (self.store / "data.mdb").read_bytes(), random.Random(2)
        pages = len(whole) // 4096
        variants = [whole[:len(whole) // 2], whole[:8192], generator.randbytes(len(whole))]
        for page in [*range(pages - 6, pages), *generator.sample(range(pages), 6)]:
            variants.append(whole[:page * 4096] + generator.randbytes(4096) + whole[(page + 1) * 4096:])
        for variant in variants:
            (self.store / "data.mdb").write_bytes(variant)
            replayed = self.reprise("replay", "last", status=None)
            if (replayed.returncode, replayed.stdout) != (0, printed):
                self.assertEqual(replayed.returncode, 125)
                self.assertRegex(replayed.stderr, r"\Areprise: .*\n\Z")
                self.reprise("check", status=125)
