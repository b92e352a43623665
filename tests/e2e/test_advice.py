"""What a sweep advises, and what that rests on: measurements, HotSpot, windows, latency, the limit and the fit."""

import json
import re

import harness
import jdks
from cluster_case import Case, program

MEGABYTE = 1 << 20


def advice_of(rows):
    [row] = [row for row in rows if row["recommended"]]
    return row, row["recommendation"]


class Lists(Case):
    def setUp(self):
        super().setUp()
        self.reprise("record", "--name", "lists", *program("Lists", 4000, 16000))


class Flags(Lists):
    def test_a_tight_heap_gets_a_margin_in_which_hotspot_runs(self):
        for collector in "parallel", "g1":
            row, advice = advice_of(self.report("sweep", "lists", "--gc", f"{collector},markcompact", "--heap", "1.5x"))
            self.assertEqual(row["collector"], collector)
            self.assertGreater(int(re.search(r"-Xmx(\d+)m", advice["flags"])[1]) * MEGABYTE, row["heap_bytes"])
            self.execute(harness.JAVA, *advice["flags"].split(), *program("Lists", 4000, 16000))
        self.assertIn("leaves HotSpot no margin", self.reprise("results", "last").stdout)

    def test_what_java_lacks_is_only_for_reprise(self):
        for axes in (["--gc", "immix"], ["--gc", "serial", "--set", "CollectEvery=0"],
                     ["--gc", "g1", "--set", "G1HeapRegionSize=8m"]):
            _, advice = advice_of(self.report("sweep", "lists", "--heap", "20m", *axes))
            self.assertIsNone(advice["flags"])
            self.reprise("run", *advice["reprise_flags"].split(), *program("Lists", 1, 1))
            self.assertIn("only for reprise", self.reprise("results", "last").stdout)

    def test_the_recordings_own_flags_are_advised_and_confirmed_as_far_as_they_held(self):
        self.reprise("record", "-Xmx64m", "-Xmn40m", "-XX:SurvivorRatio=4", "-Xlog:gc:own.log",
                     *program("Lists", 1, 9000),
                     "-Xmx1m", "-XX:+UseG1GC")
        self.assertFalse(self.report("verify", "last", "--gc", "g1")["gc_checked"])
        row, advice = advice_of(self.report("sweep", "last", "--gc", "serial", "--heap", "16m", "--confirm", "--set",
                                            "CMSInitiatingOccupancyFraction=50"))
        self.assertEqual(advice["flags"], "-XX:+UseSerialGC -Xms16m -Xmx16m -XX:SurvivorRatio=4")
        self.assertAlmostEqual(row["hotspot"]["collections"], row["collections"], delta=1)
        self.assertEqual([file.name for file in self.directory.glob("own.log*")], ["own.log"])

    def test_each_jdk_takes_every_flag_that_is_advised_for_it(self):
        header = (harness.ROOT / "vm/gc/flags.h").read_text()
        numbers = dict(re.findall(r'X\(\w+, "(\w+)", (\d+),', header)) | {
            "MetaspaceSize": "21m", "MaxMetaspaceSize": "1g", "MaxGCPauseMillis": "50", "ParallelGCThreads": "1",
            "G1HeapRegionSize": "1m", "ShenandoahRegionSize": "1m", "SoftMaxHeapSize": "30m", "NewSize": "8m",
            "MaxNewSize": "8m", "InitialHeapSize": "32m"}
        own = ("CMS", "UseCMS", "Collect")
        settings = [f"{name}={value}" for name,
                    value in [*numbers.items(), *re.findall(r'"(\w+)", (true|false)\)', header)]
                    if not name.startswith((*own, "Scavenge"))]
        batches = [settings[start:start + 16] for start in range(0, len(settings), 16)]
        for version in jdks.VERSIONS:
            self.reprise("record", "--name", version, *program("Lists", 1, 1), env={"JAVA_HOME": jdks.home(version)})
            for batch, lacking in [*((batch, []) for batch in batches), (["ScavengeBeforeFullGC=true"], ["25"]),
                                   (["ShenandoahGCMode=generational", "ShenandoahGCHeuristics=adaptive"],
                                    ["17", "21"])]:
                with self.subTest(version=version, flags=batch):
                    _, advice = advice_of(self.report("sweep", version, "--gc", "shenandoah", "--heap", "32m",
                                                      *(f"--set={each}" for each in batch)))
                    self.assertEqual(advice["flags"] is None, version in lacking)
                    if advice["flags"]:
                        self.execute(jdks.home(version) / "bin/java", *advice["flags"].split(), "-version")


class Goals(Lists):
    def test_the_best_few_are_measured_again_and_only_once(self):
        sweep = ["sweep", "lists", "--gc", "serial", "--heap", "16m,18m,20m,22m,24m,26m", "--rounds", "2"]
        rows = self.report(*sweep)
        row, advice = advice_of(rows)
        self.assertTrue(6 < sum(row["runs"] for row in rows) <= 6 + 2 * 3)
        self.assertEqual(advice["basis"], "replays" if row["runs"] == 3 else "model")
        self.assertEqual(self.report(*sweep), rows)
        self.assertEqual(self.report("results", "last"), rows)

    def test_bounds(self):
        self.reprise("sweep", "lists", "--gc", "serial", "--heap", "8m,16m,20m,64m", "--rounds", "0")
        for goal, megabytes in [("Footprint, pause < 10 s", 16), ("pause", 64), ("heap<=17m", 16),
                                ("footprint,gc=99%", 16)]:
            self.assertEqual(advice_of(self.report("results", "last", "--goal", goal))[0]["heap_bytes"],
                             megabytes * MEGABYTE)
        self.assertIn("with pauses under 0.001 ms and a heap of at most 20m:\n  lists: no configuration keeps",
                      self.reprise("results", "last", "--goal", "footprint,pause<1us,heap<20m").stdout)
        self.assertIn("it has no latency", self.reprise("results", "last", "--goal", "latency").stdout)
        for goal, message in [("pause<50", "needs a time such as 50ms"), ("heap<lots", "needs a size"),
                              ("speed<3s", 'no bound on "speed"'), ("pause,footprint", "there is one goal")]:
            self.assert_refused(self.reprise("results", "last", "--goal", goal, status=None), message)

    def test_a_search_finds_what_all_combinations_would(self):
        axes = ["lists", "--gc", "serial", "--heap", "16m,24m", "--set", "NewRatio=9,5,1", "--set", "SurvivorRatio=1,8",
                "--rounds", "0"]
        whole, searched = self.report("sweep", *axes), self.report("sweep", *axes, "--search", "9")
        self.assertLess(len(searched), 10)
        self.assertEqual(*(min(row["modelled_cost"] for row in rows) for rows in (whole, searched)))
        many = ",".join(map(str, range(1, 60)))
        huge = ["sweep", "lists", "--gc", "serial", "--heap", "24m", "--rounds", "0",
                *(f"--set={flag}={many}" for flag in ("NewRatio", "SurvivorRatio", "TargetSurvivorRatio"))]
        self.assertEqual(len(self.report(*huge, "--search", "3")), 3)
        self.assertIn("searches 205379 configurations a recording, and tries at most 200",
                      self.start(*huge).stderr.readline())


class Confirming(Case):
    def test_hotspot_runs_only_when_it_is_asked_to(self):
        classes = harness.compile_java(Counted="""import java.nio.file.*; class Counted {
            public static void main(String[] a) throws Exception {
                String flags = java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments() + "\\n";
                Files.writeString(Path.of(a[0]), flags, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
                System.gc();
                System.exit(flags.contains("Parallel") ? 4 : 3); } }""")
        (there := self.directory / "there").mkdir()
        harness.run([harness.REPRISE, "record", "--store", self.store, "--gc", "immix", "-cp", classes, "Counted",
                     "my runs"],
                    cwd=there)
        sweep = ["sweep", "last", "--gc", "parallel,serial", "--heap", "32m", "--rounds", "0"]
        self.reprise(*sweep)
        self.assertEqual(len((there / "my runs").read_text().splitlines()), 1)
        parallel, serial = rows = self.report(*sweep, "--confirm")
        self.assertEqual((parallel["hotspot"]["outcome"], parallel["recommended"]), ("failed", False))
        self.assertEqual((serial["hotspot"]["runs"], serial["hotspot"]["collections"]), (3, 1))
        self.assertEqual(serial["recommendation"]["basis"], "hotspot")
        self.assertEqual(self.report("results", "last"), rows)
        self.assertIn("its status was 4, and the recording's 3", self.reprise(*sweep, "--confirm").stdout)
        runs = (there / "my runs").read_text().splitlines()[1:]
        self.assertEqual([", ".join(serial["recommendation"]["flags"].split()) in run for run in runs].count(True), 3)
        self.assertEqual(len(runs), 4)


class Windows(Lists):
    def test_the_parts_add_up_to_the_whole(self):
        for collector in "serial", "shenandoah":
            whole, *parts = [self.report("measure", "lists", "--gc", collector, "--heap", "10m", *window)
                             for window in ([], ["--window", "..90%"], ["--window", "90%..95%"], ["--window", "95%"])]
            for name in "collections", "copied_bytes", "modelled_gc_cost", "allocated_bytes":
                self.assertEqual(sum(part[name] for part in parts), whole[name])
            self.assertEqual({part["digest"] for part in parts}, {whole["digest"]})
        [row] = self.report("sweep", "lists", "--gc", "shenandoah", "--heap", "10m", "--window", "95%")
        self.assertEqual(row["modelled_cost"], parts[-1]["modelled_cost"])
        for window, message in ("60%..50%", "has none of the ticks"), ("oom", "a window takes"), ("soon", "soon"):
            self.assert_refused(self.reprise("measure", "lists", "--window", window, status=None), message)

    def test_requests_wait_for_pauses(self):
        self.reprise("record", *program("Echo", 600))
        calm, paused = self.report("sweep", "last", "--gc", "markcompact", "--heap", "64m,8m", "--rounds", "0",
                                   "--goal", "latency")
        self.assertEqual((calm["requests"], calm["collections"], calm["recommended"]), (600, 0, True))
        self.assertGreaterEqual(dict(paused["modelled_latencies"])[100] * 1e9, paused["modelled_max_pause"])
        # More than the few requests in which a pause falls.
        self.assertLess(paused["collections"], 600 * 0.01)
        self.assertGreater(dict(paused["modelled_latencies"])[95], 2 * dict(calm["modelled_latencies"])[95])
        self.assertIn("99% ms", self.reprise("results", "last").stdout)


class Limit(Case):
    def test_what_is_alive_is_what_collections_find_and_no_policy_does_better(self):
        self.reprise("record", "--name", "phases", *program("Phases"))
        limit = self.report("limit", "phases")
        self.assertAlmostEqual(limit["unstored_share"], 0.5, delta=0.03)
        for tick, live in limit["live"][5:-1:6]:
            found = sum(row["bytes"]
                        for row in self.report("heap", "phases", "--histo", "--at", str(tick), "--top", "9999"))
            self.assertAlmostEqual(live, found, delta=100_000)
        rows = self.report("sweep", "phases", "--gc", "markcompact", "--heap", "12m,16m,24m", "--rounds", "0")
        self.assertAlmostEqual(rows[0]["peak_live_bytes"], 8_400_000 + min(live for _, live in limit["live"][5:]),
                               delta=400_000)
        for row in rows:
            self.assertEqual(row["limit"], limit["limit"])
            self.assertGreater(row["limit_ratio"], 1.5)

    def test_a_level_heap_is_best_for_a_level_program(self):
        self.reprise("record", *program("Lists", 4000, 200000))
        [row] = self.report("sweep", "last", "--gc", "markcompact", "--heap", "12m", "--window", "60%")
        self.assertTrue(1 <= row["limit_ratio"] < 1.6, row["limit_ratio"])
        self.assertEqual(*(self.report("limit", "last", env=tiers) for tiers in ({}, {"REPRISE_COMPILE_AFTER": "0"})))


class Prices(Lists):
    def test_a_recording_keeps_those_that_steered_it(self):
        options = ["-XX:+UseG1GC", "-Xmx64m", "-XX:MaxGCPauseMillis=20", *program("Lists", 4000, 60000)]
        (self.directory / "dear").write_text("# of a slow computer\n-XX:Cost=copied_bytes:50.5\n")
        self.reprise("record", "--name", "usual", *options)
        self.reprise("record", "--name", "dear", "@dear", *options)
        (self.directory / "dear").unlink()
        usual, dear = self.report("verify", "usual"), self.report("verify", "dear")
        self.assertTrue(dear["gc_checked"])
        self.assertGreater(dear["collections"], 1.5 * usual["collections"])
        for option, message in ("-XX:Cost=luck:1", "names no kind of work"), ("-XX:Cost=holes:-1", "needs from 0 to"):
            self.assertIn(message, self.reprise("run", option, "-version", status=None).stderr)

    def test_fitted_prices_are_those_of_the_next_sweep(self):
        self.reprise("record", "--name", "phases", *program("Phases"))
        axes = ["--gc", "serial,markcompact", "--heap", "16m,24m"]
        self.assert_refused(self.reprise("sweep", "lists", *axes, "--fit", "prices", status=None), "at least two")
        fit = self.report("sweep", "lists", "phases", *axes, "--fit", "prices")
        self.assertEqual([(each["recording"], each["configurations"]) for each in fit["left_out"]],
                         [("lists", 4), ("phases", 4)])
        [row] = self.report("sweep", "lists", "--gc", "markcompact", "--heap", "16m", "--costs", "prices")
        expected = sum(round(fit["prices"][name], 3) * count for name, count in row["work"]["collector"].items())
        self.assertAlmostEqual(row["modelled_gc_cost"], expected, delta=100)
        (self.directory / "prices").write_text(json.dumps(fit))
        self.assert_refused(self.reprise("sweep", "lists", "--costs", "prices", status=None), "prices:1: a line is")

    def test_threads_shorten_a_pause_and_not_the_work(self):
        one, eight = self.report("sweep", "lists", "--gc", "parallel", "--heap", "16m", "--set",
                                 "ParallelGCThreads=1,8", "--rounds", "0")
        self.assertEqual(one["modelled_gc_cost"], eight["modelled_gc_cost"])
        self.assertGreater(one["modelled_max_pause"], 3 * eight["modelled_max_pause"])
