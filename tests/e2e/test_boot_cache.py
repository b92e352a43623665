"""Starting from a kept boot changes nothing but the time, and a kept boot that might be wrong is not used."""

import os
import random

from recording_case import RecordingCase, errand, program

CLASSES_OF_A_BOOT = 300
PROPERTIES = "-XshowSettings:properties", "-version"


class BootCache(RecordingCase):
    def setUp(self):
        super().setUp()
        self.cache = self.store.with_name("caches") / "reprise"

    def execute(self, *command, env=None, **settings):
        return super().execute(*command, env={"XDG_CACHE_HOME": self.cache.parent, **(env or {})}, **settings)

    def kept(self):
        return list(self.cache.glob("boot-*"))

    def warm_up(self, *words):
        for _ in range(2):
            self.assertEqual(self.kept(), [])
            self.reprise("run", *words)
        (kept,) = self.kept()
        return kept

    def course(self, *words, env=None):
        """All that a recording shows, but for what depends on the time."""
        result = self.reprise("record", "--seed", "5", *words, env=env)
        shown = self.report("show", "last")
        events = [{**event, "millis": 0, "blob": "blob" in event} for event in self.report("events", "last")
                  if event["kind"] != "check"]
        for size in ("0", "1g"):
            self.assertEqual(self.report("verify", "last", env={"REPRISE_CACHE_SIZE": size})["digest"], shown["digest"])
        return result.stdout, result.stderr, events, [shown[name] for name in ("digest", "threads", "classes_loaded")]

    def assert_as_if_cold(self, *words, env=None):
        course = self.course(*words, env=env)
        self.assertEqual(course, self.course(*words, env={**(env or {}), "REPRISE_CACHE_SIZE": "0"}))
        return course

    def test_same_events_and_digest(self):
        kept = self.warm_up(*PROPERTIES)
        written = kept.stat()
        self.assertGreater(self.assert_as_if_cold(*PROPERTIES)[-1][-1], CLASSES_OF_A_BOOT)
        # A second cold boot would have kept the machine anew.
        self.assertEqual((kept.stat().st_ino, kept.stat().st_mtime_ns), (written.st_ino, written.st_mtime_ns))

    def test_the_seed_is_not_kept(self):
        def hashes(seed, size):
            printed = self.reprise("run", "--seed", seed, *program("Accidents"), env={"REPRISE_CACHE_SIZE": size})
            return [line for line in printed.stdout.splitlines() if line.startswith("hashes")]

        self.warm_up("--seed", "1", *program("Accidents"))
        self.assertEqual(hashes("2", "1g"), hashes("2", "0"))
        self.assertNotEqual(hashes("2", "1g"), hashes("1", "1g"))

    def test_an_early_answer_changes(self):
        self.warm_up(*PROPERTIES)
        self.assertIn("ANSI_X3.4", self.assert_as_if_cold(*PROPERTIES, env={"LANG": "C"})[1])

    def test_a_late_answer_changes(self):
        """By then the signals have their handlers: asking again would give another answer."""
        words = "-cp", "later", *PROPERTIES
        self.warm_up(*words)
        (self.directory / "later").mkdir()
        self.assert_as_if_cold(*words)

    def test_a_recording_that_booted_otherwise_replays(self):
        recorded = self.reprise("record", *PROPERTIES, env={"LANG": "C", "REPRISE_CACHE_SIZE": "0"})
        self.warm_up(*PROPERTIES)
        self.assertEqual(self.reprise("replay", "last").stderr, recorded.stderr)

    def test_a_boot_that_prints_or_logs_does_so_each_time(self):
        for option in ("-verbose:class", "-Xlog:gc", "-Djdk.module.showModuleResolution=true"):
            printed = {self.reprise("run", option, *errand("exit", "0")).stdout[:30] for _ in range(3)}
            self.assertEqual((len(printed), self.kept()), (1, []))
            self.assertNotIn("", printed)

    def test_damage_is_noticed_and_mended(self):
        kept, generator = self.warm_up(*PROPERTIES), random.Random(3)
        expected = self.reprise("run", *PROPERTIES).stderr
        for damage in range(12):
            data = bytearray(kept.read_bytes())
            if damage < 2:
                del data[damage * len(data) // 2:]
            else:
                data[(damage - 2) * 8 if damage < 8 else generator.randrange(len(data))] ^= 0x10
            kept.write_bytes(data)
            os.utime(kept, (0, 0))
            self.assertEqual(self.reprise("run", *PROPERTIES).stderr, expected)
            self.assertNotEqual(kept.stat().st_mtime, 0)

    def test_a_file_that_others_could_write_is_replaced(self):
        kept = self.warm_up(*PROPERTIES)
        kept.chmod(0o666)
        self.reprise("run", *PROPERTIES)
        self.assertEqual(kept.stat().st_mode & 0o777, 0o600)

    def test_a_cache_that_cannot_be_made_is_no_error(self):
        self.cache.parent.touch()
        for _ in range(3):
            self.assertEqual(self.record(*errand("exit", "0")).stderr, "")
