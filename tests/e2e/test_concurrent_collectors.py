"""g1 and shenandoah, the barriers that they need, and observers that look at a heap while it moves."""

import re

import harness
from collector_case import Case, GENERATIONAL, VERIFIED, program

SHENANDOAH = "-XX:+UseShenandoahGC"
WITH_BARRIERS = [["-XX:+UseG1GC"], [SHENANDOAH], [SHENANDOAH, GENERATIONAL], ["--gc", "stickyimmix"],
                 ["--gc", "incremental"]]


def pauses(events):
    return {event["pause"] for event in events}


def shapes(output):
    lines = (re.sub(r" *\d+| +(?=\])", "", line) for line in output.splitlines())
    return {line for line in lines if "GC(" in line}


class Barriers(Case):
    def test_every_kind_of_load_and_store_has_them_in_both_tiers(self):
        for options in WITH_BARRIERS:
            with self.subTest(options):
                ran = self.reprise("record", *options, "-Xmx8m", "-XX:CollectEvery=4000", *program("Barriers", "12000"))
                self.assertEqual(ran.stdout, "done\n")
                # The verifier moves all that it reaches, and the interpreter loads at other times than compiled code.
                checked = self.report("verify", "last", "-XX:+VerifyBeforeGC", env={"REPRISE_COMPILE_AFTER": "0"})
                self.assertEqual((checked["outcome"], checked["gc_checked"]), ("same", True))

    def test_they_hold_while_the_collector_works_in_slices(self):
        for options in WITH_BARRIERS:
            with self.subTest(options):
                ran = self.reprise("run", *options, "-Xmx8m", "-XX:InitiatingHeapOccupancyPercent=0",
                                   "-XX:MaxTenuringThreshold=1", "-XX:ShenandoahGCHeuristics=aggressive",
                                   *program("Barriers", "30000"))
                self.assertEqual(ran.stdout, "done\n")

    def test_an_observer_sees_one_heap_in_the_middle_of_an_evacuation(self):
        events = self.collections(SHENANDOAH, "-Xmx8m", "-XX:CollectEvery=4000", *program("Barriers", "6000"))
        start, end = next((first["tick"], second["tick"]) for first, second in zip(events[::-1][1:], events[::-1])
                          if first["pause"].startswith("Final Mark") and second["tick"] > first["tick"] + 1000)
        at = ["--at", str((start + end) // 2)]
        counts = {row["class"]: row["instances"] for row in self.report("heap", "last", "--histo", *at)}
        self.assertEqual(counts["Barriers$Token"], 4000)
        self.reprise("verify", "last", "--save-snapshot", "moving", *at)
        self.assertTrue(self.report("verify", "last", "--from-snapshot", "moving")["gc_checked"])
        self.reprise("races", "last")

        digest = self.report("show", "last")["digest"]
        self.reprise("export", "last", "rest", "--from", at[1])
        self.store = self.store.with_name("rest-store")
        self.reprise("import", "rest")
        self.assertTrue(start < self.report("show", "last")["first_tick"] < end)
        for options in WITH_BARRIERS:
            with self.subTest(options):
                self.assertEqual(self.report("verify", "last", *options, *VERIFIED)["digest"], digest)

    def test_what_is_freed_between_pauses_still_counts_as_allocated(self):
        self.reprise("record", "-Xmx16m", *program("Churn", "3", "30"))
        counts = [self.report("measure", "last", *options)["allocated_bytes"] for options in [[], *WITH_BARRIERS]]
        self.assertEqual(set(counts), {counts[0]})

    def test_an_address_that_unsafe_reads_is_an_input(self):
        self.reprise("record", "-Xmx8m", *program("Addresses"))
        for options, env in (["--gc", "g1"], {}), (["--gc", "immix"], {"REPRISE_COMPILE_AFTER": "0"}):
            self.assertEqual(self.report("verify", "last", *options, env=env)["outcome"], "same")
        reading = self.report("show", "last")["events"]
        self.reprise("record", "-Xmx8m", *program("Addresses", "plain"))
        self.assertLess(self.report("show", "last")["events"], min(reading - 2000 * 7, 4000))


class G1(Case):
    def test_reclaims_old_regions_without_a_full_collection(self):
        events = self.collections("-XX:+UseG1GC", "-Xmx64m", "-XX:+VerifyAfterGC", *program("Churn", "12", "90"))
        self.assertEqual(pauses(events), {"Young (Normal)", "Young (Concurrent Start)", "Remark", "Cleanup",
                                          "Young (Prepare Mixed)", "Young (Mixed)"})
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_keeps_to_the_pause_goal(self):
        def longest(*options):
            events = self.collections("-XX:+UseG1GC", "-Xmx200m", *options, *program("Churn", "40", "120"))
            return max(event["modelled_nanos"] for event in events)

        self.assertLess(longest("-XX:MaxGCPauseMillis=8"), 8e6)
        self.assertGreater(longest(), 20e6)

    def test_a_late_cycle_paces_the_program_and_spares_it_a_full_collection(self):
        self.reprise("record", "-XX:+UseG1GC", "-Xmx64m", "-XX:MaxGCPauseMillis=4", *program("Churn", "28", "60"))
        paced, late = self.report("measure", "last"), self.report("measure", "last", "-XX:-G1Pacing")
        self.assertEqual((paced["full_collections"], late["modelled_stall"]), (0, 0))
        self.assertTrue(paced["modelled_stall"] and late["full_collections"])
        self.assertLess(dict(paced["modelled_pauses"])[95], 4e-3)

    def test_says_what_size_its_regions_have(self):
        for heap in "-Xmx32m", "-Xmx5g":
            words = ["-XX:+UseG1GC", "-Xms16m", heap, "-XX:+PrintFlagsFinal", "-version"]
            own, theirs = (re.search(r"G1HeapRegionSize += (\d+)", ran.stdout)[1]
                           for ran in (self.reprise("run", *words), self.execute(harness.JAVA, *words)))
            self.assertEqual(own, theirs)

    def test_an_evacuation_that_fails_leads_to_a_full_collection(self):
        events = self.collections("-XX:+UseG1GC", "-Xmx16m", "-Xmn6m", *VERIFIED, *program("Churn", "12", "6"))
        self.assertTrue(any(event["promotion_failed"] for event in events))
        self.assertIn(("Full", "G1 Compaction Pause"), [(event["pause"], event["cause"]) for event in events])

    def test_young_pauses_free_humongous_arrays(self):
        events = self.collections("-XX:+UseG1GC", "-Xmx32m", *VERIFIED, *program("Pressure", "humongous"))
        self.assertEqual([event["cause"] for event in events if event["scope"] == "full"], ["System.gc()"])
        self.assertIn("G1 Humongous Allocation", [event["cause"] for event in events])

    def test_a_cycle_unloads_classes(self):
        words = ["-XX:+UseG1GC", "-XX:+ExplicitGCInvokesConcurrent", "-XX:MaxTenuringThreshold=0", "-Xmx16m"]
        self.assertEqual(self.reprise("run", *words, *VERIFIED, *program("Unloading")).stdout,
                         self.hotspot(*program("Unloading")).stdout)

    def test_has_hotspots_lines_and_columns(self):
        words = ["-XX:+UseG1GC", "-Xmx32m", "-Xlog:gc*", *program("Pressure", "humongous")]
        own, theirs = shapes(self.reprise("record", *words).stdout), shapes(self.execute(harness.JAVA, *words).stdout)
        # Whether HotSpot's cycles are undone, end or are cut short by the exit is a matter of timing, and so is whether
        # an array finds no room during one.
        own = {line for line in own if "(Normal) (G Humongous Allocation)" not in line}
        self.assertEqual({line for line in own - theirs if "Concurrent " not in line or "Pause" in line}, set())
        row, events = self.report("stat", "last", "-gc")[-1], self.report("events", "last", "--kind", "gc")
        scopes = [event["scope"] for event in events]
        self.assertEqual([row[column] for column in ("YGC", "CGC", "FGC", "S0C")],
                         [*map(scopes.count, ("minor", "major", "full")), 0])


class Shenandoah(Case):
    def test_paces_the_program_or_else_degenerates(self):
        words = [SHENANDOAH, "-Xmx40m", "-XX:+VerifyAfterGC"]
        paced = self.collections(*words, *program("Churn", "14", "40"))
        self.assertEqual(pauses(paced), {"Init Mark (unload classes)", "Final Mark (unload classes)",
                                         "Init Update Refs", "Final Update Refs"})
        self.assertLess(max(event["modelled_nanos"] for event in paced), 1e6)
        late = self.collections(*words, "-XX:-ShenandoahPacing", "-XX:ShenandoahGCHeuristics=static",
                                *program("Churn", "14", "40"))
        self.assertTrue(any(pause.startswith("Degenerated GC") for pause in pauses(late)))

    def test_young_cycles_leave_the_old_objects_alone(self):
        self.reprise("record", "-Xmx40m", *program("Pressure", "settled"))
        single, young = (self.report("measure", "last", SHENANDOAH, *mode) for mode in ([], [GENERATIONAL]))
        self.assertLess(young["marked_bytes"], single["marked_bytes"] / 2)

    def test_a_passive_one_only_degenerates(self):
        events = self.collections(SHENANDOAH, "-XX:ShenandoahGCMode=passive", "-Xmx16m", *program("Churn", "2", "40"))
        self.assertEqual(pauses(events), {"Degenerated GC (Outside of Cycle)"})

    def test_every_result_says_that_it_stands_in_for_zgc(self):
        words = ["-XX:+UseZGC", "-XX:ZFragmentationLimit=12.5", "-XX:ZCollectionInterval=0.01"]
        ran = self.reprise("record", *words, "-XX:+PrintFlagsFinal", *program("Churn", "1", "30"))
        self.assertEqual(ran.stderr.count("shenandoah stands in for ZGC"), 1)
        self.assertRegex(ran.stdout, r"ShenandoahGarbageThreshold += 12 ")
        self.assertIn("guaranteed interval", self.report("events", "last", "--kind", "gc")[0]["reason"])
        for command in "show", "verify", "measure":
            report = self.report(command, "last")
            self.assertEqual((report["collector"], report["stands_in_for"]), ("shenandoah", "ZGC"))
        self.assertIn("by shenandoah, standing in for ZGC", self.reprise("verify", "last").stdout)
        self.assertNotIn("stands_in_for", self.report("verify", "last", SHENANDOAH))
