"""The collectors: each against a model and the verifier, one recording under them all, and serial against HotSpot."""

import os
import random
import re
from datetime import datetime, timedelta, timezone

import harness
from collector_case import Case, GENERATIONAL, LEISURELY, VERIFIED, program

COLLECTORS = harness.collector_names()
COLLECTING = [name for name in COLLECTORS if name != "epsilon"]
SEEDS = int(os.environ.get("REPRISE_GC_SEEDS", 1))  # for each collector
# As the released header lays it out, with rubbish where later versions have more functions.
FIRST_VERSION_POLICY = """
static unsigned threshold(void *state, const void *ages) { return 3; }
const struct { unsigned version; unsigned long state_bytes; void *capacity, *threshold; long rubbish[4]; }
    reprise_policy = {1, 0, 0, threshold, {1, 1, 1, 1}};
"""


def drawn_heap(draw, collector, least_megabytes):
    """Options for a heap in stress mode, with the verifier, and with policies from all over their ranges."""
    megabytes = 96 if collector == "epsilon" else least_megabytes * (2 if collector == "semispace" else 1)
    choices = [["-Xms2m", "-Xms6m"], ["-Xmn256k", "-Xmn1m", "-XX:NewRatio=1"], ["-XX:-UseTLAB"],
               ["-XX:SurvivorRatio=1", "-XX:SurvivorRatio=30"], ["-XX:PretenureSizeThreshold=200"],
               [f"-XX:MaxTenuringThreshold={age}" for age in (0, 1, 16)], ["-XX:ParallelGCThreads=3"],
               ["-XX:MinHeapFreeRatio=5"], ["-XX:MaxHeapFreeRatio=40"], ["-XX:MaxGCPauseMillis=1"],
               ["-XX:CMSInitiatingOccupancyFraction=10"], [GENERATIONAL],
               ["-XX:G1HeapRegionSize=128k", "-XX:ShenandoahRegionSize=64k", "-XX:ShenandoahEvacReserve=1"]]
    return [f"-XX:Collector={collector}", f"-Xmx{megabytes + draw.randrange(8)}m", *VERIFIED,
            f"-XX:CollectEvery={draw.randrange(2000, 20000)}",
            *(draw.choice(each) for each in choices if draw.random() < 0.4)]


class EveryCollector(Case):
    def test_keeps_exactly_what_a_model_of_a_random_graph_reaches(self):
        self.assertGreaterEqual(len(COLLECTORS), 13)
        for seed in range(SEEDS * len(COLLECTORS)):
            name = COLLECTORS[seed % len(COLLECTORS)]
            words = [*drawn_heap(random.Random(seed), name, 16), *program("RandomGraph", str(seed), "3", "1000")]
            with self.subTest(" ".join(map(str, words))):
                ran = self.reprise("run", *words, *["inexact"] * (name == "epsilon"))
                self.assertRegex(ran.stdout, r"^(\d+\n){3}0\n$")
                self.assertGreater(int(ran.stdout.split()[2]), 100)

    def test_a_concurrent_one_keeps_what_the_model_reaches_when_it_works_in_slices(self):
        for seed in range(SEEDS):
            for options in (["-XX:+UseG1GC", "-XX:InitiatingHeapOccupancyPercent=0", "-Xmn1m"],
                            ["-XX:+UseShenandoahGC"], ["-XX:+UseShenandoahGC", GENERATIONAL]):
                with self.subTest(seed=seed, options=options):
                    ran = self.reprise("run", *options, "-XX:ShenandoahGCHeuristics=aggressive", "-Xmx16m",
                                       *program("RandomGraph", str(seed), "3", "1000"))
                    self.assertRegex(ran.stdout, r"^(\d+\n){3}0\n$")

    def test_traces_a_list_a_million_long(self):
        for name in COLLECTING:
            with self.subTest(name):
                ran = self.reprise("run", "--gc", name, "--heap", "64m", *program("RandomGraph", "1", "1", "1000000"))
                self.assertRegex(ran.stdout, r"^\d{4}\n0\n$")

    def test_traces_and_frees_a_wide_array(self):
        for options in [*(["--gc", name] for name in COLLECTING), ["--gc", "refcount", "-XX:-CollectCycles"]]:
            with self.subTest(options):
                ran = self.reprise("run", *options, "--heap", "14m", "-XX:+VerifyAfterGC", *program("Wide", "6"))
                self.assertEqual(ran.stdout, "true\n")

    def test_scattered_objects_leave_room_for_large_arrays_but_not_more_than_the_heap(self):
        for name in set(COLLECTING) - {"semispace"}:
            with self.subTest(name):
                ran = self.record("--gc", name, "--heap", "16m", "-XX:+VerifyAfterGC", *program("Pressure", "islands"))
                # An array of just over 1 MB takes two of g1's regions.
                self.assertIn(int(ran.stdout), range(6 if name == "g1" else 8, 16))

    def test_treats_references_exhaustion_and_classes_as_hotspot_does(self):
        for main in "Reachability", "Exhaustion", "Unloading":
            expected = self.hotspot("-Xmx10m", *program(main)).stdout
            for name in COLLECTING:
                with self.subTest(main=main, collector=name):
                    ran = self.reprise("run", "--gc", name, "-Xmx10m", "-XX:+VerifyAfterGC", *program(main))
                    self.assertEqual(ran.stdout, expected)

    def test_cleaners_make_room_for_direct_buffers(self):
        for name in COLLECTING:
            with self.subTest(name):
                ran = self.reprise("run", "--gc", name, "-XX:MaxDirectMemorySize=4m", *program("Pressure", "direct"))
                self.assertEqual(ran.stdout, "20\n")

    def test_the_beans_have_hotspots_names(self):
        for option in "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:+UseEpsilonGC", "-XX:+UseG1GC", \
                      "-XX:+UseShenandoahGC":
            with self.subTest(option):
                words = ["-XX:+UnlockExperimentalVMOptions", option, "-Xmx64m", *program("Pressure", "names")]
                expected = self.execute(harness.JAVA, "-Xlog:disable", *words).stdout
                self.assertEqual(self.reprise("run", *words).stdout, expected)

    def test_the_verifier_finds_a_damaged_field(self):
        failed = self.reprise("run", "-XX:+VerifyBeforeGC", *program("Pressure", "damage"), status=125)
        self.assertIn("the heap is damaged before a collection (System.gc()): offset 16 of a [Ljava", failed.stderr)

    def test_unloading_makes_room_in_a_full_metaspace(self):
        ran = self.record("-XX:MaxMetaspaceSize=8m", *program("Unloading", "fill"))
        self.assertRegex(ran.stdout, "Metaspace\ntwice as many unloaded\n$")
        self.assertIn("Metadata GC Clear Soft References",
                      [event["cause"] for event in self.report("events", "last", "--kind", "gc")])
        self.assertEqual(self.report("verify", "last", "--gc", "immix")["outcome"], "same")
        self.assertEqual(self.report("verify", "last", "--gc", "epsilon", status=None)["outcome"], "out-of-memory")


class OneExecution(Case):
    def test_verifies_under_every_collector_whichever_recorded_it(self):
        outputs = set()
        for index, recorder in enumerate(COLLECTORS):
            heap = "64m" if recorder == "epsilon" else "8m"
            outputs.add(self.reprise("record", "--seed", "1", "--gc", recorder, "--heap", heap,
                                     *program("ReferenceStorm")).stdout)
            own = self.report("verify", "last")
            self.assertEqual((own["outcome"], own["collector"], own["gc_checked"]), ("same", recorder, True))
            for name in COLLECTORS if recorder == "serial" else [COLLECTORS[index - 1], COLLECTORS[index - 4]]:
                with self.subTest(recorder=recorder, collector=name):
                    heap = "80m" if name == "epsilon" else "20m"
                    other = self.report("verify", "last", "--gc", name, "--heap", heap, "-XX:+VerifyAfterGC")
                    self.assertEqual((other["outcome"], other["digest"], other["collector"], other["gc_checked"]),
                                     ("same", own["digest"], name, False))
        # At least these differ: with generations, with half of the heap, with all of it, and with no collection.
        self.assertGreaterEqual(len(outputs), 4)

    def test_verifies_under_any_policy_whichever_recorded_it(self):
        for seed in range(SEEDS * 4):
            draw = random.Random(seed)
            recorded, other = (drawn_heap(draw, draw.choice(COLLECTORS), least) for least in (6, 24))
            with self.subTest(recorded=" ".join(recorded), other=" ".join(other)):
                self.reprise("record", "--seed", str(seed), *recorded, *program("ReferenceStorm"))
                self.assertEqual(self.report("verify", "last", *other)["outcome"], "same")

    def test_a_referent_goes_after_its_last_read_though_the_recording_never_collected(self):
        held = set()
        # By the last time, the boot comes from the cache, and the last reads from a plain `verify`.
        for record in 3 * [lambda *words: self.reprise("record", *words)] + [self.record]:
            self.assertEqual(record("--seed", "1", "--gc", "epsilon", *program("LastRead", "early")).stdout, "80\n")
            small = self.report("verify", "last", "--gc", "MarkCompact", "--heap", "6m")
            self.assertEqual(small["outcome"], "same")
            held.add(small["held_bytes"])
        self.assertEqual(len(held), 1)
        self.assertLess(held.pop(), 3 << 19)

    def test_a_snapshot_goes_on_following(self):
        self.reprise("record", "--heap", "8m", *program("ReferenceStorm"))
        whole = self.report("verify", "last", "--gc", "cms", "--heap", "12m", "--save-snapshot", "half", "--at", "50%")
        self.assertEqual((whole["outcome"], whole["collector"]), ("same", "cms"))
        self.assertEqual(self.report("verify", "last", "--from-snapshot", "half"), whole)

    def test_a_referent_is_held_until_its_last_read(self):
        self.assertEqual(self.reprise("record", "--gc", "epsilon", *program("LastRead", "late")).stdout, "40\n")
        growing = self.report("verify", "last", "--gc", "markcompact", "-Xms4m", "-Xmx64m")
        self.assertEqual(growing["outcome"], "same")
        self.assertGreater(growing["held_bytes"], 20 << 20)
        small = self.report("verify", "last", "--gc", "markcompact", "--heap", "20m", status=None)
        self.assertEqual(small["outcome"], "out-of-memory")

    def test_a_recorded_exhaustion_recurs_in_a_larger_heap(self):
        recorded = self.reprise("record", "-Xmx8m", *program("Exhaustion"))
        self.assertEqual(self.reprise("replay", "last", "--gc", "epsilon", "--heap", "1g").stdout, recorded.stdout)

    def test_the_log_is_the_same_on_replay_and_can_be_asked_for_later(self):
        logged = self.reprise("record", "--seed", "1", "-Xmx8m", "-Xlog:gc*", *program("Churn", "1", "10"))
        self.assertEqual(self.reprise("replay", "last").stdout, logged.stdout)
        self.reprise("record", "-Xmx8m", *program("Churn", "1", "10"))
        self.assertIn("GC(1) Pause Young (Allocation Failure)", self.reprise("replay", "last", "-verbose:gc").stdout)
        self.assertTrue(self.report("verify", "last", "-verbose:gc", "--gc", "serial")["gc_checked"])


class Serial(Case):
    def megabytes_by_space(self, output):
        """To a quarter of a megabyte, less what start-up left in the old generation."""
        start_up = int(re.findall(r"GC\(0\) Tenured: \S+->(\d+)K", output)[0])
        eden, survivor = (int(re.findall(rf"{name} space +\d+K, +(\d+)%", output)[0]) for name in ("eden", "from"))
        old = int(re.findall(r"tenured generation +total \d+K, used (\d+)K", output)[0]) - start_up
        return {"eden": round(eden / 100 * 8), "survivor": round(survivor / 25) / 4, "old": round(old / 256) / 4}

    def test_objects_end_in_the_same_generation_as_on_hotspot(self):
        ends = []
        for case, *options in [["eden"], ["overflow"], ["large"], ["large", "-XX:PretenureSizeThreshold=3m"],
                               ["ageing"], ["ageing", "-XX:MaxTenuringThreshold=1"], ["crowd"],
                               ["crowd", "-XX:TargetSurvivorRatio=90"], ["guarantee"]]:
            with self.subTest(case=case, options=options):
                words = ["-Xms20m", "-Xmx20m", "-Xmn10m", "-Xlog:gc*", *options, *program("Generations", case)]
                ends.append(self.megabytes_by_space(self.hotspot("-Xint", *words).stdout))
                self.assertEqual(self.megabytes_by_space(self.reprise("run", *words).stdout), ends[-1])
        self.assertGreaterEqual(len(set(map(str, ends))), 7)

    def test_generations_have_hotspots_sizes(self):
        for options in ["-Xms16m -Xmx100m", "-Xms8m -Xmx64m -XX:NewSize=4m -XX:MaxNewSize=20m",
                        "-Xmx30m -XX:NewRatio=4 -XX:SurvivorRatio=3", "-Xms8m -Xmx64m -Xmn16m",
                        "-Xms10m -Xmx40m -XX:NewSize=30m", "-Xms64m -Xmx64m -XX:NewSize=2m -XX:MaxNewSize=30m"]:
            words = [*options.split(), *program("Pressure", "sizes")]
            self.assertEqual(self.reprise("run", *words).stdout, self.hotspot("-Xlog:disable", *words).stdout, options)

    def test_logs_in_hotspots_formats(self):
        def shapes(output):
            lines = (re.sub(r" *\d+| +(?=\])", "", line) for line in output.splitlines())
            return {line for line in lines if "GC(" in line}

        words = ["-Xms20m", "-Xmx20m", "-Xmn10m", "-XX:+PrintGCDetails", *program("Generations", "guarantee")]
        self.assertEqual(shapes(self.reprise("run", *words).stdout), shapes(self.hotspot(*words).stdout))

    def test_logs_to_a_file(self):
        ran = self.record("-Xlog:gc:file=gc.log:none", *program("Generations", "eden"))
        self.assertEqual(ran.stdout, "")
        self.assertRegex((self.directory / "gc.log").read_text(),
                         r"^Using Serial\nGC\(0\) Pause Full \(System.gc\(\)\)")
        self.reprise("run", "--gc", "immix", "-Xloggc:gc.log", "-version")
        self.assertIn("Using Immix", (self.directory / "gc.log").read_text())
        self.assertIn("Using Serial", (self.directory / "gc.log.0").read_text())
        self.assertIn("writes no file", self.reprise("replay", "last", "-Xlog:gc:other.log", status=125).stderr)

    def test_the_logs_clock_goes_on_while_the_program_is_idle(self):
        started = datetime.now(timezone.utc).replace(microsecond=0)
        logged = self.reprise("record", "-Xlog:gc::time,uptimemillis", *program("Idle", "150")).stdout
        lines = [(datetime.fromisoformat(date), int(millis))
                 for date, millis in re.findall(r"\[(\S+)\]\[(\d+)ms\] GC", logged)]
        self.assertEqual(len(lines), 3)
        for (date, millis), (later_date, later_millis) in zip(lines, lines[1:]):
            self.assertGreaterEqual(later_millis - millis, 149)
            self.assertEqual(later_date - date, timedelta(milliseconds=later_millis - millis))
        self.assertTrue(started < lines[0][0] < datetime.now(timezone.utc))
        self.assertEqual(self.reprise("replay", "last").stdout, logged)

    def test_the_heap_grows_to_the_free_ratio(self):
        events = self.collections("-Xms4m", "-Xmx200m", "-Xmn1m", "-XX:MinHeapFreeRatio=60",
                                  *program("Churn", "12", "0"))
        major = [event for event in events if event["scope"] == "major"][-1]
        self.assertEqual(major["reason"], "the old generation grew for promotions")
        self.assertAlmostEqual(major["after_bytes"] / (major["capacity_bytes"] - (1 << 20)), 0.4, delta=0.02)

    def test_soft_references_last_as_long_as_the_flag_says(self):
        for millis, printed in (0, "cleared\n"), (1000, "kept\n"):
            words = [f"-XX:SoftRefLRUPolicyMSPerMB={millis}", *program("Pressure", "soft")]
            self.assertEqual((self.reprise("run", *words).stdout, self.hotspot(*words).stdout), (printed, printed))

    def test_explicit_collections_can_be_disabled(self):
        self.assertEqual(self.collections("-XX:+DisableExplicitGC", *program("Generations", "eden")), [])


class Particular(Case):
    def test_parallel_decides_the_same_with_any_number_of_threads(self):
        events = self.collections("--gc", "parallel", "-Xms4m", "-Xmx24m", "-XX:ParallelGCThreads=1",
                                  *program("RandomGraph", "1", "3", "200000"))
        self.assertEqual({event["scope"] for event in events}, {"minor", "major", "full"})
        for threads in 2, 7:
            verified = self.report("verify", "last", f"-XX:ParallelGCThreads={threads}", "-XX:+VerifyAfterGC")
            self.assertEqual((verified["outcome"], verified["gc_checked"]), ("same", True))

    def test_parallel_shrinks_the_young_generation_to_a_pause_goal(self):
        def last_pause(*options):
            events = self.collections("--gc", "parallel", "--heap", "48m", *options, *program("Churn", "8", "40"))
            return [event["modelled_nanos"] for event in events if event["scope"] == "minor"][-1]

        self.assertLess(last_pause("-XX:MaxGCPauseMillis=3"), 3.5e6)
        self.assertGreater(last_pause(), 5e6)

    def test_parallel_has_hotspots_habits(self):
        for case in "soft", "creep":
            words = ["-XX:+UseParallelGC", "-Xmx16m", "-verbose:gc", *program("Pressure", case)]
            own, theirs = ({*re.findall(r"Pause \w+ \(\S+", result.stdout)}
                           for result in (self.reprise("record", *words), self.execute(harness.JAVA, *words)))
            self.assertEqual(own - {"Pause Full (Allocation"}, theirs - {"Pause Full (Allocation"})
        replayed = self.reprise("replay", "last", "--gc", "g1", "--heap", "40m")
        self.assertIn("GC overhead limit exceeded\n", replayed.stdout)
        self.assertIn("GC overhead limit exceeded", self.reprise("oom", "last").stdout)
        ran = self.reprise("run", "-XX:-UseGCOverheadLimit", *(word for word in words if word != "-verbose:gc"))
        self.assertEqual(ran.stdout, "Java heap space\n")

    def test_cms_logs_a_cycle_under_one_number(self):
        logged = self.reprise("run", "--gc", "cms", "-Xmx24m", "-Xmn2m", "-verbose:gc", LEISURELY,
                              *program("Churn", "6", "30"))
        number = re.findall(r"GC\((\d+)\) Pause Initial Mark \d+M", logged.stdout)[0]
        self.assertEqual(re.findall(rf"GC\({number}\) (\D+) .*ms", logged.stdout),
                         ["Pause Initial Mark", "Concurrent Mark", "Concurrent Preclean", "Pause Remark",
                          "Concurrent Sweep"])

    def test_cms_collects_concurrently_unless_it_starts_too_late(self):
        words = ["--heap", "24m", "-XX:+UseConcMarkSweepGC", "-XX:+UseParNewGC", "-Xmn2m", "-XX:+VerifyAfterGC"]
        timely = self.collections(*words, LEISURELY, *program("Churn", "6", "50"))
        self.assertEqual({event["pause"] for event in timely}, {"Young", "Initial Mark", "Remark"})
        late = self.collections(*words, "-XX:+UseCMSInitiatingOccupancyOnly", *program("Churn", "14", "30"))
        self.assertIn("concurrent mode failure", [event["reason"] for event in late])

    def test_cms_compacts_when_its_holes_are_too_small(self):
        events = self.collections("--gc", "cms", "--heap", "20m", "-Xmn2m", "-XX:CMSInitiatingOccupancyFraction=10",
                                  *program("Pressure", "holes"))
        full = [event for event in events if event["scope"] == "full"]
        self.assertEqual(len(full), 1)
        self.assertLess(full[0]["before_bytes"], 11 << 20)

    def test_counting_alone_leaks_cycles_and_nothing_else(self):
        words = ["run", "--gc", "refcount", "--heap", "8m"]
        self.reprise(*words, *program("Churn", "1", "20", "cyclic"))
        self.reprise(*words, "-XX:-CollectCycles", *program("Churn", "1", "20"))
        leaking = self.reprise(*words, "-XX:-CollectCycles", *program("Churn", "1", "20", "cyclic"), status=1)
        self.assertIn("OutOfMemoryError", leaking.stderr)


class Policies(Case):
    def build(self, source, *options):
        self.execute("cc", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", "-I", harness.ROOT / "vm/include", "-o",
                     "policy.so", source, "-lm", *options)

    def test_a_dearer_byte_buys_more_collections_and_a_recording_needs_no_policy(self):
        example = harness.ROOT / "datasets/policies/membalancer.c"
        self.build(example)
        self.reprise("record", "--gc", "markcompact", "--policy", "policy.so", "-Xms4m", *program("Churn", "2", "30"))
        own, without = self.report("verify", "last", "--policy", "policy.so"), self.report("verify", "last")
        self.build(example, "-DPRICE_OF_A_BYTE=1e-6")
        dear = self.report("verify", "last", "--policy", "policy.so")
        self.assertEqual([(each["outcome"], each["gc_checked"]) for each in (own, without, dear)],
                         [("same", True), ("same", False), ("same", False)])
        self.assertGreater(dear["collections"], 2 * own["collections"])

    def decide(self, macro, collector, *words):
        """The pauses under a policy that takes one decision."""
        self.build(harness.ROOT / "tests/e2e/collectors/decisions.c", f"-D{macro}")
        events = self.collections("--gc", collector, "--policy", "policy.so", "--heap", "64m", *words)
        verified = self.report("verify", "last", "--policy", "policy.so", "-XX:+VerifyBeforeGC")
        self.assertEqual((verified["outcome"], verified["gc_checked"]), ("same", True))
        return events

    def test_sizes_the_nursery(self):
        for name in "serial", "parallel", "cms", "g1", "stickyimmix":
            with self.subTest(name):
                events = self.decide("NURSERY=3<<20", name, *program("Churn", "1", "45"))
                self.assertAlmostEqual(events[3]["before_bytes"] - events[2]["after_bytes"], 3 << 20, delta=1 << 16)

    def test_says_when_to_collect_and_what(self):
        for name, kind, pause in [("serial", "MINOR", "Young"), ("immix", "MINOR", "Full"), ("g1", "FULL", "Full"),
                                  ("g1", "CYCLE", "Young (Concurrent Start)"), ("cms", "CYCLE", "Initial Mark"),
                                  ("shenandoah", "CYCLE", "Init Mark (unload classes)")]:
            with self.subTest(name=name, kind=kind):
                events = self.decide(f"COLLECTION=REPRISE_{kind}", name, LEISURELY, *program("Churn", "1", "30"))
                self.assertEqual([event["pause"] for event in events].count(pause), 3)
                self.assertIn("Policy", [event["cause"] for event in events])

    def test_pretenures_by_site(self):
        for name, *options in ["serial"], ["parallel"], ["cms"], ["g1"], ["stickyimmix"], ["shenandoah", GENERATIONAL]:
            with self.subTest(name):
                self.decide('PRETENURED_IN="settled"', name, *options, "-XX:MaxTenuringThreshold=0",
                            *program("Pressure", "settled"))
                with_it = self.report("measure", "last", "--policy", "policy.so")
                without = self.report("measure", "last")
                self.assertLess(with_it["promoted_bytes"], without["promoted_bytes"] - (4 << 20))

    def test_chooses_regions(self):
        for name in "g1", "shenandoah":
            with self.subTest(name):
                words = ["-XX:InitiatingHeapOccupancyPercent=10", "-XX:MaxTenuringThreshold=0", LEISURELY,
                         *program("Churn", "8", "40")]
                never, always = (self.decide(f"PRIORITY={priority}", name, *words) for priority in (0, 1))
                evacuating = "Young (Mixed)" if name == "g1" else "Init Update Refs"
                self.assertEqual([evacuating in [event["pause"] for event in events] for events in (never, always)],
                                 [False, True])

    def test_one_of_the_first_version_is_not_read_past_its_end(self):
        (self.directory / "first.c").write_text(FIRST_VERSION_POLICY)
        self.build("first.c")
        events = self.collections("--policy", "policy.so", "-Xmx16m", *program("Churn", "1", "20"))
        self.assertEqual(events[1]["tenuring_threshold"], 3)

    def test_a_file_that_is_no_policy_is_refused(self):
        (self.directory / "empty.c").write_text("int unrelated;\n")
        self.build("empty.c")
        complaints = {"policy.so": "defines no reprise_policy", "empty.c": "cannot load", "no": "cannot read"}
        for path, complaint in complaints.items():
            self.assertIn(complaint, self.reprise("run", "--policy", path, "-version", status=125).stderr)


class Flags(Case):
    def test_impossible_flags_are_refused_by_name(self):
        for *options, named in [
            ["-Xms64m", "-Xmx32m", "-Xms"], ["-Xmx32m", "-Xmn32m", "-Xmn"], ["-Xmx1k", "-Xmx1k"], ["-Xmx1t", "-Xmx1t"],
            ["-Xmx12q", "-Xmx12q"], ["-XX:NewSize=8m", "-XX:MaxNewSize=4m", "MaxNewSize"],
            ["-XX:SurvivorRatio=0", "SurvivorRatio"], ["-XX:NewRatio=-1", "NewRatio"],
            ["-XX:MaxTenuringThreshold=17", "MaxTenuringThreshold"], ["-XX:MinHeapFreeRatio=80", "MinHeapFreeRatio"],
            ["-XX:+UseSerialGC", "-XX:+UseParallelGC", "UseParallelGC"], ["-XX:Collector=zgc", "semispace"],
            ["-XX:+UseZGC", "-XX:+UseShenandoahGC", "UseZGC"], ["-XX:ShenandoahGCMode=young", "generational"],
            ["-XX:G1NewSizePercent=70", "G1MaxNewSizePercent"], ["-XX:ZFragmentationLimit=1.2.3", "ZFragmentation"],
            ["-Xlog:gc=loud", "loud"],
        ]:
            with self.subTest(options):
                refused = self.reprise("run", *options, *program("LastRead", "early"), status=1)
                self.assertIn(named, refused.stderr)
                self.assertEqual(refused.stdout, "")

    def test_a_replay_refuses_options_that_are_not_the_heaps(self):
        self.reprise("record", *program("LastRead", "early"))
        refused = self.reprise("verify", "last", "-XX:MaxDirectMemorySize=1m", status=125)
        self.assertIn("MaxDirectMemorySize", refused.stderr)
