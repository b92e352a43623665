"""What a store takes of its disk, and what removing leaves behind."""

import os
import random
import shutil
from contextlib import suppress

from recording_case import RecordingCase, errand, program

MEGABYTE = 1 << 20
SECRET = "made-up-secret-7f3a9c1e"


def gulp(megabytes, read_bytes=65536):
    return program("Gulp", "/dev/urandom", str(megabytes), str(read_bytes))


def files_under(*folders):
    return [path for folder in folders for path in folder.rglob("*") if path.is_file()]


def fill(folder, but=0):
    with open(folder / "filler", "ab", buffering=0) as filler, suppress(OSError):
        while True:
            filler.write(bytes(4096))
    os.truncate(folder / "filler", (folder / "filler").stat().st_size - but)


class Case(RecordingCase):
    def execute(self, *command, env=None, **settings):
        return super().execute(*command, env={"XDG_CACHE_HOME": self.caches, **(env or {})}, **settings)

    @property
    def caches(self):
        return self.directory / "caches"

    def taken(self):
        return (self.store / "data.mdb").stat().st_blocks * 512

    def free(self):
        return shutil.disk_usage(self.store).free

    def start_waiting(self, *words):
        """A recorder that has the store open until its input ends."""
        process = self.start("record", *words, *errand("wait"), env={"REPRISE_CACHE_SIZE": "0"})
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process


class Naming(Case):
    def test_remove_takes_a_whole_name_or_a_long_prefix_and_says_what_went(self):
        for name in ("2", "by-id", "latest"):
            self.reprise("record", "--name", name, *errand("time"))
        first, second, third = self.report("list")
        self.assert_refused("at least 8 digits", "remove", second["id"][:7])
        self.assertEqual(self.reprise("remove", "2").stdout, f'removed the recording "2" ({first["id"]})\n')
        self.assertEqual(self.report("remove", second["id"][:8]),
                         {"removed": "recording", "id": second["id"], "name": "by-id"})
        self.assert_refused("no recording", "remove", third["id"][0])
        self.assertIn('"latest"', self.reprise("remove", "last").stdout)
        self.assertEqual(self.names(), [])

    def test_a_sweep_goes_with_the_results_that_no_other_has(self):
        def sweep(name, heaps):
            rows = self.report("sweep", "subject", "--name", name, "--gc", "immix", "--heap", heaps, "--rounds", "0")
            return [row["seconds"] for row in rows]

        self.reprise("record", "--name", "subject", *errand("time"))
        shared, own = sweep("wide", "16m,32m")
        sweep("wider", "16m")
        self.assert_refused("--sweeps", "remove", "wide")
        self.assert_refused("no sweep", "remove", "--sweeps", "wid")
        self.assertIn('removed the sweep "wide"', self.reprise("remove", "--sweeps", "wide").stdout)
        self.assertEqual([(each["name"], each["cells_done"]) for each in self.report("list", "--sweeps")],
                         [("wider", 1)])
        again = sweep("again", "16m,32m")
        self.assertEqual(again[0], shared)
        self.assertNotEqual(again[1], own)
        self.assertEqual(self.names(), ["subject"])


class Sizes(Case):
    def test_max_size_and_the_size_shown_are_those_of_the_store(self):
        for read_bytes in (1000, 4096, 65536):
            with self.subTest(read_bytes=read_bytes):
                shutil.rmtree(self.store, ignore_errors=True)
                self.assertIn("--max-size", self.reprise("record", "--max-size", "60m", *gulp(70, read_bytes)).stderr)
                self.assertAlmostEqual(self.taken() / (60 * MEGABYTE), 1, delta=0.2)
                self.assertAlmostEqual(self.report("show", "last")["bytes"] / self.report("compact")["after_bytes"], 1,
                                       delta=0.2)

    def test_a_recording_has_one_size_in_any_store_and_counts_a_blob_once(self):
        path = self.directory / "twice"
        path.write_bytes(2 * self.noise("once", 6 * MEGABYTE).read_bytes())
        exported = self.exported(*program("Gulp", path, "12", "65536"))
        original = self.report("show", "--store", self.store.with_name("elsewhere"), "last")["bytes"]
        self.assertAlmostEqual(original / self.report("import", exported)["bytes"], 1, delta=0.01)
        self.assertAlmostEqual(original / self.taken(), 1, delta=0.2)
        self.assertIn(f" {self.report('show', 'last')['bytes'] / 1e6:.1f} MB ", self.reprise("list").stdout)

    def test_remove_gives_the_space_back_whether_or_not_the_store_is_in_use(self):
        self.reprise("record", "--name", "large", *gulp(20))
        waiting = self.start_waiting()
        self.reprise("remove", "large")
        self.assertLess(self.taken(), 5 * MEGABYTE)
        self.assertEqual(waiting.communicate("x")[1], "")
        self.reprise("record", *gulp(20))
        self.reprise("remove", "last")
        self.assertLess((self.store / "data.mdb").stat().st_size, 5 * MEGABYTE)
        self.assert_whole()


class SmallDisk(Case):
    def setUp(self):
        super().setUp()
        self.roomy, self.store = self.store, self.small_disk(30 * MEGABYTE)
        self.reprise("record", "--name", "earlier", *errand("time"))

    def assert_reserve_left(self):
        self.assertGreater(self.free(), 2 * MEGABYTE)

    def test_recording_and_importing_leave_a_reserve(self):
        self.reprise("record", "--store", self.roomy, *gulp(40))
        self.reprise("export", "--store", self.roomy, "last", "large.rec")
        before = self.free()
        self.assert_refused("disk full", "import", "large.rec")
        self.assertGreater(self.free(), before - MEGABYTE)
        result = self.reprise("record", *gulp(40))
        self.assertEqual(result.stdout, "fed\n")
        self.assertIn("reserve", result.stderr)
        self.assert_reserve_left()
        self.assert_whole()

    def test_a_hunt_whose_find_could_not_be_kept_does_not_start(self):
        fill(self.store, but=MEGABYTE)
        self.assert_refused("disk full", "hunt", "--trials", "1", *errand("time"))

    def test_a_data_file_that_is_linked_here_stays_here_and_leaves_the_reserve(self):
        self.roomy.mkdir()
        (link := self.roomy / "data.mdb").symlink_to(self.store / "data.mdb")
        self.assertIn("reserve", self.reprise("record", "--store", self.roomy, *gulp(40)).stderr)
        self.assert_reserve_left()
        self.reprise("remove", "--store", self.roomy, "last")
        self.reprise("compact", "--store", self.roomy)
        self.assertTrue(link.is_symlink())
        self.assertLess(self.taken(), 5 * MEGABYTE)
        self.assert_whole()

    def test_caches_leave_the_reserve(self):
        fill(self.store, but=14 * MEGABYTE)
        settings = {"XDG_CACHE_HOME": self.store / "boots", "REPRISE_CHECKPOINT_SECONDS": "0"}
        for _ in range(3):
            self.reprise("run", *errand("time"), env=settings)
        self.assert_reserve_left()
        fill(self.store, but=3 * MEGABYTE)
        self.reprise("stack", "earlier", "--at", "90%", env=settings)
        self.assertEqual(self.free(), 3 * MEGABYTE)

    def test_remove_and_compact_work_when_another_program_has_filled_the_disk(self):
        # Small blobs lie among those of other recordings, so that deleting them changes pages all over the store.
        for name, words in [("kept", gulp(1, 600)), ("scattered", gulp(2, 600)), ("large", gulp(4))]:
            self.assertEqual(self.reprise("record", "--name", name, *words).stderr, "")
            self.reprise("compact")
        for name in ("scattered", "large"):
            fill(self.store)
            self.reprise("compact")
            fill(self.store)
            self.reprise("remove", name)
        self.assertGreater(self.free(), 3 * MEGABYTE)
        self.assertEqual(self.names(), ["earlier", "kept"])
        self.assert_whole()


class Traces(Case):
    def holders(self, *needles):
        return [path.name for path in files_under(self.store, self.caches)
                for content in [path.read_bytes()] if any(needle in content for needle in needles)]

    def test_a_secret_is_in_no_file_afterwards(self):
        self.reprise("record", "--name", "kept", *gulp(4))
        noise = self.noise("noise", 100_000)
        words = [f"-Dpassword={SECRET}", *errand("read", noise)]
        for _ in range(2):
            self.reprise("run", *words)
        self.reprise("record", "--name", SECRET, *words)
        self.reprise("stack", SECRET, "--at", "90%", env={"REPRISE_CHECKPOINT_SECONDS": "0"})
        shutil.copy(self.store / "data.mdb", self.store / "compacting")  # as a killed compaction leaves it
        needles = SECRET.encode(), noise.read_bytes()[1000:1032]
        self.assertLessEqual({"data", "boot"}, {name[:4] for name in self.holders(*needles)})
        self.assertTrue(files_under(self.store / "cache"))
        self.reprise("remove", SECRET, env={"REPRISE_CACHE_SIZE": "0"})
        self.assertEqual(self.holders(*needles) + files_under(self.store / "cache"), [])
        self.assert_whole()

    def test_the_users_own_files_in_a_folder_called_cache_stay(self):
        (self.store / "cache").mkdir(parents=True)
        own = [self.store / "cache" / name for name in ("notes", "2024-01-01", "0123456789abcdef-old")]
        for path in own:
            path.write_bytes(bytes(MEGABYTE))
        self.reprise("record", *errand("time"))
        self.reprise("stack", "last", "--at", "90%",
                     env={"REPRISE_CHECKPOINT_SECONDS": "0", "REPRISE_CACHE_SIZE": "1m"})
        self.reprise("compact")
        self.assertCountEqual(files_under(self.store / "cache"), own)

    def test_a_debugger_that_runs_on_keeps_no_checkpoint(self):
        self.reprise("record", *errand("time"))
        debugger = self.start("debug", "last", env={"REPRISE_CHECKPOINT_SECONDS": "0"})
        debugger.stdin.write("goto 10%\n")
        debugger.stdin.flush()
        debugger.stdout.readline()
        self.reprise("remove", "last")
        debugger.communicate("continue\n")
        self.assertEqual(files_under(self.store / "cache"), [])

    def test_random_removals_leave_no_trace_and_harm_nothing_else(self):
        generator, present = random.Random(14), {}
        for turn in range(12):
            name = f"{SECRET}-{turn:02}"
            noise = self.noise(name, generator.choice([700, 3000, 300_000]))
            self.reprise("record", "--name", name, *program("Gulp", noise, "1", str(generator.choice([600, 3000]))))
            present[name] = noise.read_bytes()[100:132]
            self.assertIn("data.mdb", self.holders(present[name]))
            if generator.random() < 0.6:
                gone = generator.choice(sorted(present))
                self.reprise("remove", gone)
                self.assertEqual(self.holders(gone.encode(), present.pop(gone)), [])
        self.assertEqual(self.names(), sorted(present))
        self.assert_whole()
