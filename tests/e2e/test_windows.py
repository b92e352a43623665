"""Recordings that begin at a portable checkpoint: `record --keep`, `export --from`, and the commands on them."""

import random
import re
import time

import cluster_case
import harness
import jdks

SOURCES = harness.ROOT / "tests/e2e/windows"
DAMAGE = harness.BUILD / "release/checkpoint-damage"
MEGABYTE = 1 << 20


def ticker(rounds, round_bytes, round_millis):
    classes = harness.compile_files(SOURCES / "Ticker.java")
    return ["-cp", classes, "Ticker", *map(str, [rounds, round_bytes, round_millis])]


class Cutting(harness.Case):
    def cut(self, when, *words, recording="last"):
        """Cuts a recording, and leaves only the rest in the store that the next commands use."""
        exported = self.reprise("export", recording, "rest", "--from", when, *words)
        self.store = self.store.with_name(self.store.name + "-next")
        self.reprise("import", "rest")
        return exported


class Waits(Cutting):
    def check(self, program, version, *options):
        self.jdk = jdks.home(version)
        classes = harness.compile_files(SOURCES / f"{program}.java", jdk=self.jdk)
        whole = self.assert_like_hotspot(*options, "-cp", classes, program).stdout
        digest = self.report("show", "last")["digest"]
        dump = self.reprise("stack", "last", "--at", f"throw:{program}$Mark").stdout
        mark = int(dump.partition("(tick ")[2].partition(")")[0])

        self.assertIn("may still hold data", self.cut(f"throw:{program}$Mark").stderr)
        self.assertAlmostEqual(self.report("show", "last")["first_tick"], mark, delta=100)
        self.assertEqual(self.reprise("replay", "last").stdout, whole)
        for words in harness.stress_options(2000), ["--gc", "refcount"]:
            self.assertEqual(self.report("verify", "last", *words, "--heap", "64m")["digest"], digest)
        built = harness.build("checkpoint-damage")
        self.assertEqual(built.returncode, 0, built.stdout + built.stderr)
        self.assertRegex(self.execute(DAMAGE, self.store, "last", "1", "100").stdout, r"\d\d refused, 0 crashed")
        self.cut("1%")
        self.assertEqual(self.report("verify", "last")["digest"], digest)

    def test_on_17(self):
        self.check("Waits", "17")

    def test_on_25(self):
        self.check("Waits", "25")

    def test_virtual_threads_on_21(self):
        self.check("VirtualWaits", "21", "-Djdk.virtualThreadScheduler.parallelism=6")

    def test_virtual_threads_on_25(self):
        self.check("VirtualWaits", "25", "-Djdk.virtualThreadScheduler.parallelism=6")


class Cuts(Cutting):
    def test_seeded_cuts_replay_to_the_digest_of_the_whole_under_every_collector(self):
        generator = random.Random(1)
        origin = self.store
        for collector in harness.collector_names():
            with self.subTest(collector):
                self.store = origin
                self.reprise("record", "--gc", collector, "-Xmx32m", "-XX:CollectEvery=5000", *ticker(600, 1000, 0))
                whole = self.report("show", "last")
                self.cut(f"{generator.uniform(80, 100):.2f}%")
                self.assertGreater(self.report("show", "last")["first_tick"], 0)
                self.assertEqual(self.report("verify", "last")["digest"], whole["digest"])

    def test_what_was_read_before_the_cut_is_left_out(self):
        self.reprise("record", *ticker(20, MEGABYTE, 20))
        self.cut("+%.3fs" % (self.report("show", "last")["seconds"] - 0.05))
        self.assertLess((self.directory / "rest").stat().st_size, 9 * MEGABYTE)
        self.reprise("check")

    def test_a_cut_in_the_boot_keeps_the_whole_run(self):
        self.reprise("record", *ticker(1, 1, 0))
        self.assertIn("the whole run", self.cut("100").stderr)
        self.assertEqual(self.report("show", "last")["first_tick"], 0)

    def test_commands_say_where_it_begins(self):
        self.reprise("record", *ticker(50, 100, 0))
        self.cut("95%")
        first = self.report("show", "last")["first_tick"]
        for words in (["stack"], ["races"], ["heap", "--histo"], ["profile"], ["classes"], ["events"], ["activity"],
                      ["oom"]):
            with self.subTest(words):
                self.assertIn(f"begins at tick {first}", self.reprise(words[0], "last", *words[1:]).stderr)
        self.assertIn(f"(tick {first})", self.reprise("stack", "last", "--at", "0%").stdout)
        self.assertIn(f"has the ticks {first} to", self.reprise("stack", "last", "--at", "5", status=125).stderr)
        self.assertIn("the recording begins here", self.reprise("debug", "last", stdin="reverse-continue\n").stdout)

    def test_commands_count_only_what_was_kept(self):
        self.reprise("record", "--name", "whole", *ticker(50, 100, 5))
        for name, when in ("long", "97%"), ("short", "99%"):
            self.reprise("export", "whole", name, "--from", when)
            self.reprise("import", "--name", name, name)
        first = self.report("show", "short")["first_tick"]
        self.assertTrue(self.report("diff", "long", "short")["same"])
        self.assertTrue(self.report("diff", "short", "whole")["same"])
        self.assertEqual(len({row["tick"] for row in self.report("stat", "short", "-gc")}), 20)
        self.assertIn("may have been loaded before", self.reprise("classes", "short", "--why", "Ticker").stderr)
        self.assertEqual(self.report("activity", "short", "--log-only")["from"], first)
        window = self.report("activity", "short")
        (handler,) = [thread for thread in window["threads"] if thread["name"] == "Reference Handler"]
        self.assertEqual(sum(handler["ticks"].values()), window["to"] - first)

    def test_the_debugger_claims_nothing_of_what_was_cut_off(self):
        self.reprise("record", *ticker(50, 100, 0))
        self.cut("95%")
        session = self.reprise("debug", "last", stdin="allocated System.out\nhistory System.out\n")
        self.assertIn("older than the recording's beginning", session.stderr)
        self.assertIn("never writes System.out, in the part of the run that was kept", session.stdout)

    def test_carried_checkpoints_leave_the_recording_whole(self):
        self.reprise("record", "-cp", harness.compile_java(Spin="""class Spin { public static void main(String[] a) {
            long sum = 0; for (int i = 0; i < 9_000_000; i++) sum += i; System.out.println(sum); } }"""), "Spin")
        before = self.reprise("stack", "last", "--at", "90%").stdout
        self.reprise("export", "last", "all", "--checkpoints", env={"REPRISE_CHECKPOINT_SECONDS": "0"})
        self.store = self.store.with_name("next")
        self.reprise("import", "all")
        shown = self.report("show", "last")
        self.assertEqual(shown["first_tick"], 0)
        self.assertGreater(shown["checkpoints"], 0)
        self.assertTrue(self.report("verify", "last")["gc_checked"])
        after = self.reprise("stack", "last", "--at", "90%").stdout
        self.assertNotEqual(after, before)  # the objects lie elsewhere
        self.assertEqual(re.sub("<0x.*>", "", after), re.sub("<0x.*>", "", before))


class Stretches(Cutting):
    def test_jobs_find_what_one_replay_does(self):
        self.reprise("record", "-Xmx16m", "-cp", harness.compile_files(SOURCES / "Phases.java"), "Phases")
        self.assertIn("no checkpoint to split it at", self.reprise("verify", "last", "--jobs", "2").stderr)
        whole, races = self.report("verify", "last"), self.report("races", "last", status=1)
        self.assertEqual([race["field"] for race in races], ["Phases.early", "Phases.always", "Phases.late"])
        for cut in [], ["--from", "20%"]:
            self.reprise("export", "last", f"all{len(cut)}", "--checkpoints", *cut,
                         env={"REPRISE_CHECKPOINT_SECONDS": "0"})
            self.store = self.store.with_name(f"next{len(cut)}")
            self.reprise("import", f"all{len(cut)}")
            split = self.report("verify", "last", "--jobs", "3")
            self.assertEqual([split[field] for field in ("outcome", "ticks", "digest", "gc_checked")],
                             ["same", whole["ticks"], whole["digest"], False])
            self.assertEqual([race["field"] for race in self.report("races", "last", "--jobs", "3", status=1)],
                             [race["field"] for race in races[bool(cut):]])


class Keeping(harness.Case):
    def assert_replays_the_end_of(self, output):
        replayed = self.reprise("replay", "last").stdout
        self.assertTrue(output.endswith(replayed), replayed[-200:])
        self.assertLess(len(replayed), len(output))
        self.reprise("check")
        return len(replayed.splitlines())

    def test_a_time(self):
        output = self.reprise("record", "--keep", "1s", *ticker(250, 100, 20)).stdout
        shown = self.report("show", "last")
        self.assertGreaterEqual(shown["seconds"] - shown["first_millis"] / 1000, 1)
        self.assert_replays_the_end_of(output)

    def test_a_size(self):
        output = self.reprise("record", "--keep", "20MB", *ticker(200, MEGABYTE, 15)).stdout
        self.assertGreaterEqual(self.assert_replays_the_end_of(output), 19)

    def test_a_full_disk_drops_the_oldest_part(self):
        self.store = self.small_disk(120 * MEGABYTE) / "store"
        recorded = self.reprise("record", *ticker(1000, MEGABYTE // 4, 8))
        self.assertEqual(recorded.stderr, "")
        self.assertTrue(self.report("show", "last")["complete"])
        self.assert_replays_the_end_of(recorded.stdout)

    def test_a_kill_leaves_a_window_that_replays(self):
        recording = self.start("record", "--keep", "0.5s", *ticker(100000, 10000, 2))
        recording.stdout.readline()
        while not self.report("show", "last")["first_tick"]:
            recording.stdout.readline()
        time.sleep(random.random())
        recording.kill()
        recording.wait()
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_a_slow_export_keeps_its_window(self):
        recording = self.start("record", "--keep", "0.2s", *ticker(100000, 10000, 2))
        while recording.stdout.readline() and not self.report("show", "last")["first_tick"]:
            pass
        self.execute("sh", "-c", f"{harness.REPRISE} export last /dev/stdout | (sleep 2; cat > slow)")
        recording.kill()
        self.reprise("import", "--name", "slow", "slow")

    def test_the_program_meets_no_saver(self):
        classes = harness.compile_files(SOURCES / "Rebinder.java")
        self.assertEqual(self.reprise("record", "--keep", "0.1s", "-cp", classes, "Rebinder").stdout, "0 children\n")
        self.assertGreater(self.report("show", "last")["first_tick"], 0)

    def test_an_amount_needs_a_clear_unit(self):
        for amount in "10", "10m", "0s", "-1s", "1e3s", "min":
            self.assertIn("--keep needs a time", self.reprise("record", "--keep", amount, "X", status=125).stderr)


class Copies(cluster_case.Case):
    def test_a_window_travels_to_a_server_and_back(self):
        self.reprise("record", "--name", "window", "--keep", "0.2s", *ticker(80, 1000, 20))
        shown = self.report("show", "window")
        self.assertGreater(shown["first_tick"], 0)
        server, other = self.host("server").serve(), self.host("other")
        self.reprise("push", "--checkpoints", "window", server.endpoint)
        other.reprise("pull", "window", server.endpoint)
        self.assertEqual(other.report("show", "window")["first_tick"], shown["first_tick"])
        self.assertEqual(other.report("verify", "window")["digest"], shown["digest"])

    def test_a_server_that_follows_keeps_what_the_recorder_drops(self):
        host = self.host("server")
        output = self.reprise("record", "--keep", "2s", "--push", host.serve().endpoint, *ticker(250, 100, 20)).stdout
        self.assertGreater(self.report("show", "last")["first_tick"], 0)
        self.assertEqual(host.reprise("replay", "last").stdout, output)
        host.reprise("check")
