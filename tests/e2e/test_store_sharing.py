"""A store among others: the recorded program itself, containers, other hosts, and users who may only read it."""

import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import harness
import releases
from recording_case import RecordingCase, errand

SOURCES = Path(__file__).with_name("sharing")
MEGABYTE = 1 << 20


def neighbour(*arguments):
    return ["-cp", harness.compile_files(SOURCES / "Neighbour.java"), "Neighbour", *arguments]


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


class SharingCase(RecordingCase):
    def library(self, name):
        path = self.directory / f"lib{name}.so"
        includes = [f"-I{harness.JAVA_HOME / folder}" for folder in ("include", "include/linux")]
        self.execute("gcc", "-shared", "-fPIC", "-D_GNU_SOURCE", *includes, "-o", path, SOURCES / f"{name}.c")
        return path

    def unshare(self, *options):
        if self.execute("unshare", *options, "true", status=None).returncode:
            self.skipTest("there are no user namespaces here")
        return ["unshare", *options]

    def start_waiting(self, *command):
        """Starts a recording that lasts until its standard input ends."""
        process = self.enterContext(subprocess.Popen(
            [*command, *errand("wait")], env=harness.environment({"REPRISE_STORE": self.store}),
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, encoding="utf-8"))
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process

    def finish(self, process):
        _, warnings = process.communicate("", harness.TIMEOUT_SECONDS)
        self.assertEqual((process.returncode, warnings or ""), (0, ""))


class RecordedProgram(SharingCase):
    def test_opens_and_locks_the_files_while_others_use_them(self):
        exported = self.exported(*errand("read", self.noise("imported", MEGABYTE)))
        with ThreadPoolExecutor() as pool:
            for turn in range(20):
                scanner = self.start("record", *neighbour("scan", self.store))
                self.assertEqual(scanner.stdout.readline(), "scanned\n")
                others = [["import", "--name", f"copy{turn}", exported], ["record", *errand("time")], ["list"]]
                results = list(pool.map(lambda words: self.reprise(*words), others))
                self.assertEqual([result.stderr for result in results[1:]], ["", ""])
                self.finish(scanner)
        self.assertEqual([each["complete"] for each in self.report("list")], [True] * 60)
        self.assertEqual(self.report("check")["damaged"], [])

    def test_has_native_code_that_reuses_descriptors(self):
        self.reprise("record", *errand("time"))
        self.assertEqual(self.reprise("record", *neighbour("native", self.library("descriptors"))).stderr, "")
        self.assertEqual((self.directory / "own").stat().st_size, 0)
        self.assertEqual([each["complete"] for each in self.report("list")], [True, True])
        self.assert_whole()

    def test_reads_the_file_that_it_is_recorded_in(self):
        noise = self.noise("noise", 10 * MEGABYTE)
        for way in ("stream", "channel", "stdin"):
            with self.subTest(way):
                self.store = self.store.with_name(way)
                self.reprise("record", *errand("read", noise))
                data = self.store / "data.mdb"
                before = data.stat().st_size
                total = self.execute("sh", "-c", '"$@" <"$0"', data, harness.REPRISE, "record",
                                     *neighbour(way, data)).stdout
                self.assertTrue(before <= int(total) < before + 4 * MEGABYTE, (before, total))
                self.assertEqual(self.reprise("replay", "last").stdout, total)


class Containers(SharingCase):
    def test_with_equal_process_ids(self):
        contained = [*self.unshare("--map-root-user", "--pid", "--mount-proc", "--kill-child"), harness.REPRISE]
        recorders = [self.start_waiting(*contained, "record") for _ in range(2)]
        self.assertEqual(self.execute(*contained, "list").stdout.count("running"), 2)
        for recorder in recorders:
            self.finish(recorder)
        self.assertEqual([each["complete"] for each in self.report("list")], [True, True])
        self.assert_whole()


class Release(SharingCase):
    """The first release has only LMDB's locks."""

    slow = True

    def setUp(self):
        super().setUp()
        self.release = releases.build(releases.COMMITS[0])

    def test_is_there_first(self):
        earlier = self.start_waiting(self.release, "record")
        later = self.start("record", *neighbour("scan", self.store))
        self.assertEqual(later.stdout.readline(), "scanned\n")
        for program in (self.release, harness.REPRISE):
            self.execute(program, "record", *errand("read", self.noise("noise", 2 * MEGABYTE)))
        self.finish(earlier)
        self.execute(self.release, "record", *errand("time"))
        self.finish(later)
        self.assertEqual([each["complete"] for each in self.report("list")], [True] * 5)
        self.assert_whole()

    def test_is_kept_out_when_it_comes_second(self):
        self.execute(self.release, "record", *errand("time"))
        recorder = self.start_waiting(harness.REPRISE, "record")
        self.assertIn("cannot open the store", self.execute(self.release, "remove", "last", status=125).stderr)
        self.finish(recorder)
        self.execute(self.release, "record", *errand("time"))
        self.assertEqual([each["complete"] for each in self.report("list")], [True] * 3)
        self.assert_whole()


class ReadOnly(SharingCase):
    def setUp(self):
        super().setUp()
        self.printed = self.reprise("record", "--name", "kept", *errand("time")).stdout
        self.reprise("export", "kept", "expected")

    def assert_only_read(self, reason, *prefix):
        def reprise(*words, status=0):
            return self.execute(*prefix, harness.REPRISE, *words, status=status)

        before = contents(self.store)
        self.assertIn("kept", reprise("list").stdout)
        self.assertEqual(reprise("replay", "kept").stdout, self.printed)
        reprise("check")
        reprise("export", "kept", "actual")
        self.assertEqual((self.directory / "actual").read_bytes(), (self.directory / "expected").read_bytes())
        for words in (["record", *errand("time")], ["import", "--name", "copy", "actual"], ["remove", "kept"],
                      ["compact"], ["hunt", "--trials", "1", *errand("time")]):
            self.assertRegex(reprise(*words, status=125).stderr, f"cannot write to the store .*{reason}")
        self.assertEqual({path: data for path, data in contents(self.store).items() if path.name != "cache"}, before)

    def test_by_its_modes(self):
        (self.store / "presence").unlink()  # as in a copy of the data alone
        self.execute("chmod", "-R", "a-w", self.store)
        self.assert_only_read("read-only", *self.unshare("--map-user=1", "--map-group=1"))

    def test_by_its_mount(self):
        self.assert_only_read("read-only", *self.unshare("--map-root-user", "--mount"), "sh", "-c",
                              'mount --bind -o ro "$0" "$0" && exec "$@"', self.store)

    def test_by_being_on_the_network(self):
        self.store = self.store.rename(self.store.with_name("nfs"))
        self.assert_only_read("network file system", "env", f"LD_PRELOAD={self.library('nfs')}",
                              "ASAN_OPTIONS=verify_asan_link_order=0")


class NetworkHome(SharingCase):
    def setUp(self):
        super().setUp()
        self.home = self.directory / "nfs"
        self.home.mkdir()
        self.variables = {"LD_PRELOAD": self.library("nfs"), "ASAN_OPTIONS": "verify_asan_link_order=0",
                          "HOME": self.home, "REPRISE_STORE": None, "XDG_DATA_HOME": None, "XDG_CACHE_HOME": None}

    def on(self, host, *words, status=0):
        return self.execute(*self.unshare("--map-root-user", "--uts"), "sh", "-c", 'hostname "$0" && exec "$@"', host,
                            harness.REPRISE, *words, env=self.variables, status=status)

    def test_each_host_writes_to_a_store_of_its_own(self):
        printed = {host: self.on(host, "record", "--name", "run", *errand("time")).stdout for host in ("one", "two")}
        for host in printed:
            self.assertEqual(self.on(host, "replay", "run").stdout, printed[host])
        first = self.home / ".local/share/reprise/hosts/one"
        self.assertEqual(self.on("two", "replay", "--store", first, "run").stdout, printed["one"])
        self.assertIn("network file system", self.on("two", "remove", "--store", first, "run", status=125).stderr)
        self.on("one", "remove", "--store", first, "run")

    def test_boots_are_kept(self):
        for _ in range(3):
            self.on("one", "run", *errand("time"))
        self.assertEqual(len(list(self.home.glob(".cache/reprise/hosts/one/boot-*"))), 1)

    def test_a_named_store_is_refused_before_anything_is_written(self):
        refused = self.on("one", "record", "--store", self.home / "deep/store", *errand("time"), status=125)
        self.assertRegex(refused.stderr, r"\Areprise: cannot open the store .*network file system.*\n\Z")
        self.assertEqual((refused.stdout, list(self.home.iterdir())), ("", []))
