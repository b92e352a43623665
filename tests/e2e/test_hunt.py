"""hunt, and the commands that explain what it found: races, stack and diff."""

import json
import os
import zipfile

import harness
import heisenbugs

SOURCES = harness.ROOT / "tests/e2e/hunting"
JUPITER = [f"/usr/share/java/{name}.jar" for name in (
    "junit-jupiter-api", "junit-jupiter-engine", "junit-platform-commons", "junit-platform-engine", "opentest4j",
    "apiguardian-api")]


def program(name):
    return ["-cp", harness.compile_files(SOURCES / "Hunted.java"), "Hunted", name]


def frames(finding):
    return [frame for step in finding["story"] for frame in step["at"]]


class Hunting(harness.Case):
    def hunt(self, *words, trials=20000, status=1, **settings):
        """One job, so that the seed decides everything."""
        return self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", str(trials), *words, status=status,
                           **settings)

    def assert_found(self, kind, *words, **settings):
        finding = self.hunt(*words, **settings)
        self.assertEqual((finding["found"], finding["failure"]["kind"]), (True, kind), finding)
        self.assertLessEqual(finding["preemptions"], 4)
        self.assertEqual(self.report("verify", finding["recording"])["outcome"], "same")
        return finding

    def assert_clean(self, *words, trials):
        finding = self.hunt(*words, trials=trials, status=0)
        self.assertEqual([finding[field] for field in ("found", "recording", "trials", "unsupported")],
                         [False, None, trials, 0])
        return finding


class Corpus(Hunting):
    def check(self, name):
        case = heisenbugs.CASES[name]
        finding = self.assert_found(case["failure"], *heisenbugs.java_arguments(name, "buggy"))
        self.assertFalse(finding["fails_always"])
        self.assertTrue([frame for frame in frames(finding) if f"({name}.java:" in frame], finding)
        if "mattered" in case:
            self.assertIn(case["mattered"], finding["mattered"] + finding["passes_with"])
        self.assertFalse(set(case.get("innocent", [])) & set(finding["mattered"]))
        replayed = self.reprise("replay", "last", status=1)
        self.assertIn("deadlock" if case["failure"] == "deadlock" else "Exception in thread", replayed.stderr)
        if "races" in case:
            self.assertLessEqual(set(case["races"]), {race["field"] for race in self.report("races", "last", status=1)})
        self.assert_clean(*heisenbugs.java_arguments(name, "fixed"), trials=60)


for each in heisenbugs.CASES:
    setattr(Corpus, f"test_{each}", lambda self, name=each: self.check(name))


class Failures(Hunting):
    def test_exit_status(self):
        finding = self.assert_found("exit", *program("exit"))
        self.assertEqual(finding["preemptions"], 1)
        self.assertIn("is preempted before it writes Hunted.count", [step["text"] for step in finding["story"]])
        self.reprise("replay", "last", status=3)
        del finding["recording"]
        self.assertEqual(self.report("show", "last")["hunt"], finding)

    def test_output_is_matched_and_stays_text(self):
        told = self.reprise("hunt", "--jobs", "2", "--fail-on", r"total (?!2)\d$", *program("print"), status=1).stdout
        self.assertIn(r"output: \x1b[2Jtotal 1", told.replace("x1B", "x1b"))
        self.assertNotIn("\033", told + self.reprise("show", "last").stdout)

    def test_caught_exception_counts_only_if_asked_for(self):
        self.assert_clean(*program("swallow"), trials=200)
        self.assert_found("exception", "--fail-on-throw", "java.lang.IllegalStateException", *program("swallow"))

    def test_hang(self):
        self.assert_found("hang", "--max-ticks", "1000000", *program("hang"))

    def test_livelock_is_a_hang_without_millions_of_switches(self):
        self.assert_found("hang", *program("livelock"))
        self.assertLess(self.report("show", "last")["events"], 500_000)

    def test_story_tells_who_had_the_monitor_meanwhile(self):
        story = self.assert_found("deadlock", *program("unheard"))["story"]
        self.assertIn(("ringer", "locks a java.lang.Object"), [(step["thread"], step["text"]) for step in story])

    def test_story_has_each_lock_where_it_is_taken(self):
        classes = harness.compile_java(Tally="""class Tally {
            static int count;
            static final Object gate = new Object();
            static synchronized int peek() { return count; }
            static void add() {
                int seen = peek();
                synchronized (gate) { count = seen + 1; }
            }
            public static void main(String[] args) throws Exception {
                Thread other = new Thread(Tally::add);
                other.start();
                add();
                other.join();
                if (count != 2) throw new AssertionError();
            }
        }""")
        story = self.assert_found("exception", "-cp", classes, "Tally")["story"]
        self.assertEqual({(step["text"], *step["at"]) for step in story if step["text"].startswith("locks")},
                         {("locks the class Tally", "Tally.peek(Tally.java:4)"),
                          ("locks a java.lang.Object", "Tally.add(Tally.java:7)")})

    def test_cycle_of_a_monitor_and_a_lock(self):
        self.assert_found("deadlock", *program("cycle"))
        self.assertEqual(len(self.report("stack", "last")["deadlocks"]), 1)
        dump = self.reprise("stack", "last").stdout
        for line in "Found one Java-level deadlock", "- waiting to lock <", "- parking to wait for", "BLOCKED":
            self.assertIn(line, dump)

    def test_standstill_beside_a_ticking_daemon(self):
        self.assertIn('"main"', self.assert_found("deadlock", *program("forgotten"))["failure"]["message"])

    def test_lock_behind_an_interface(self):
        self.assert_found("exception", *program("table"))

    def test_story_tells_calls_of_safe_classes_and_not_their_insides(self):
        finding = self.assert_found("exception", *program("absent"))
        texts = [step["text"] for step in finding["story"]]
        self.assertIn("calls java.util.Map.put", texts)
        self.assertIn("is preempted before it calls java.util.concurrent.ConcurrentHashMap.put", texts)
        self.assertEqual([text for text in texts if text.startswith(("reads", "writes"))], [])
        self.assertRegex(" ".join(finding["story"][-1]["at"]), r"^Hunted.check\S+ Hunted.lambda\$absent")

    def test_message_that_the_class_computes(self):
        classes = harness.compile_sources({"Told.java": """public class Told { public static void main(String[] a) {
            throw new IllegalStateException("") { public String getMessage() { return "worked out"; } };
        } }"""})
        self.assertEqual(self.assert_found("exception", "-cp", classes, "Told", trials=2)["failure"]["message"],
                         'Told$1: worked out, uncaught in thread "main"')

    def test_failure_on_every_schedule(self):
        finding = self.assert_found("exception", *program("always"), trials=50)
        self.assertEqual((finding["fails_always"], finding["preemptions"]), (True, 0))


class Restraint(Hunting):
    def test_long_spin_is_no_hang(self):
        self.assert_clean(*program("spin"), trials=5)

    def test_yielding_until_a_timer_is_no_hang(self):
        self.assert_clean(*program("polite"), trials=10)

    def test_hurried_clock_runs_out_no_timeout(self):
        self.assert_clean(*program("watchdog"), trials=5)

    def test_a_pass_that_needs_the_hurry_is_no_plain_pass(self):
        classes = harness.compile_java(Slow="""class Slow { public static void main(String[] a) throws Exception {
            long start = System.nanoTime(), sum = 0;
            for (int i = 0; i < 500_000; i++) sum += i;
            long nanos = System.nanoTime() - start;
            new Thread().start();
            if (nanos < 12_000_000) throw new AssertionError("too quick");
        } }""")
        finding = self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", "40", "-cp", classes, "Slow", status=1)
        self.assertTrue(finding["fails_plainly"])

    def test_library_is_clean_and_has_no_races(self):
        self.assertGreater(self.assert_clean(*program("library"), trials=300)["schedules"], 100)
        self.record("--seed", "1", *program("library"))
        self.assertEqual(self.report("races", "last"), [])

    def test_caches_of_the_library_are_no_races(self):
        self.record("--seed", "1", *program("caches"))
        self.assertEqual(self.report("races", "last"), [])

    def test_variations_can_be_switched_off(self):
        for name, case in heisenbugs.CASES.items():
            if case.get("mattered") in ("spurious", "hashes", "liveness", "ports", "directory-order"):
                self.assert_clean("--without", case["mattered"], *heisenbugs.java_arguments(name, "buggy"), trials=600)

    def test_says_when_it_tested_nothing(self):
        self.assertIn("No second thread ran", self.reprise("hunt", "--trials", "9", *program("alone")).stdout)
        self.assertIn("Only one schedule ran", self.reprise("hunt", "--trials", "1", *program("exit")).stdout)
        self.assertIn("a child process", self.reprise("hunt", "--trials", "3", *program("spawn"), status=125).stderr)

    def test_mistakes_are_named(self):
        for words, cause in [(["-cp", ".", "Absent"], "Could not find or load main class Absent"),
                             (["--fail-on", "(", "Main"], "regular expression"),
                             (["--without", "luck", "Main"], "spurious"),
                             (["--time", "soon", "Main"], "--time"),
                             (["--trials", "0", "Main"], "at least 1"),
                             (["--name", "last", "Main"], "cannot be called"),
                             (["--junit", "Test", "Main"], "stands for the main class"),
                             (["--from", "nothing"], "no recording")]:
            self.assertIn(cause, self.reprise("hunt", *words, status=125).stderr)


class Worlds(Hunting):
    def test_files_stay_untouched(self):
        (self.directory / "counter.txt").write_text("start")
        self.assertFalse(self.assert_found("exception", *program("file"))["fails_plainly"])
        self.assertEqual([(file.name, file.read_text()) for file in self.directory.iterdir()],
                         [("counter.txt", "start")])

    def test_loopback_sockets(self):
        self.assertFalse(self.assert_found("exception", *program("socket"))["fails_plainly"])

    def test_input_that_only_some_trials_read(self):
        finding = self.report("hunt", "--jobs", "4", *program("input"), stdin="strict\n", status=1)
        self.assertIn("broken", finding["failure"]["message"])

    def test_input_that_cannot_be_read_is_not_taken_for_empty(self):
        result = self.execute("sh", "-c", '"$@" 0>/dev/null', "sh", harness.REPRISE, "hunt", "--jobs", "2",
                              *program("input"), status=125)
        self.assertIn("reads standard input", result.stderr)


class Differences(Hunting):
    def test_input(self):
        for letter in "ab":
            self.reprise("record", "--name", letter, "--seed", "1", *program("echo"), stdin=letter)
        self.assertTrue(self.report("diff", "a", "a")["same"])
        first = self.report("diff", "a", "b", status=1)["first"]
        self.assertEqual((first["kind"], [event["output"] for event in first["events"]]), ("input", ["a", "b"]))
        self.assertIn("Hunted.main(", first["stack"][-1])

    def test_a_file_that_was_only_read_is_the_same_input(self):
        jar = self.directory / "library.jar"
        zipfile.ZipFile(jar, "w").close()
        _, classes, *rest = program("alone")
        words = ["--seed", "1", "-cp", f"{jar}:{classes}", *rest]
        self.reprise("record", "--name", "a", *words)
        self.reprise("record", "--name", "b", *words)
        self.assertIsNone(self.report("diff", "a", "b", status=None)["input"])
        os.utime(jar, (5, 7))
        self.reprise("record", "--name", "c", *words)
        self.assertEqual(self.report("diff", "a", "c", status=1)["input"]["events"][1]["output"]["modified"],
                         "7.000000000")

    def test_classes_and_collections(self):
        self.reprise("record", "--name", "a", *program("alone"))
        self.reprise("record", "--name", "b", "-XX:CollectEvery=10000", *program("library"))
        difference = self.report("diff", "a", "b", status=1)
        self.assertIn("java.util.concurrent.CompletableFuture", difference["classes"]["only_in"][1])
        self.assertEqual([event and event["kind"] for event in difference["collections"]["first"]["events"]],
                         [None, "gc"])

    def test_thread_that_initialises(self):
        self.hunt("--passing", "good", *program("initialiser"))
        classes = self.report("diff", "good", "last", status=1)["classes"]
        self.assertIn("Hunted$Lazy", [entry["class"] for entry in classes["initialised_by"]])


class Jupiter(Hunting):
    def class_path(self, *more):
        classes = harness.compile_files(SOURCES / "JupiterTest.java", SOURCES / "ChoosyTest.java",
                                        options=["-cp", ":".join(JUPITER)])
        return ["-cp", ":".join([str(classes), *JUPITER, *more])]

    def test_class_through_the_launcher(self):
        launcher = "/usr/share/java/junit-platform-launcher.jar"
        finding = self.assert_found("exception", "--junit", "JupiterTest", *self.class_path(launcher))
        self.assertEqual(frames(finding)[-1], "JupiterTest.addsTogether(JupiterTest.java:19)")

    def test_methods_through_the_engine(self):
        self.assert_clean("--junit", "JupiterTest#addsAlone", *self.class_path(), trials=3)
        refusal = self.reprise("hunt", "--junit", "JupiterTest#absent", *self.class_path(), status=125).stderr
        self.assertIn("ran no test for JupiterTest#absent", refusal)

    def test_a_skipped_test_is_neither_clean_nor_failed(self):
        refusal = self.reprise("hunt", "--junit", "ChoosyTest#neverRuns", *self.class_path(), status=125).stderr
        self.assertIn("skipped all", refusal)
        finding = json.loads(self.reprise("hunt", "--json", "--seed", "1", "--jobs", "1", "--trials", "200", "--junit",
                                          "ChoosyTest#skipsTheLoss", *self.class_path()).stdout)
        self.assertGreater(finding["unsupported"], 0)

    def test_grouped_assertions_give_their_message(self):
        finding = self.assert_found("exception", "--junit", "ChoosyTest#groups", *self.class_path())
        self.assertIn("expected: <2> but was: <1>", finding["failure"]["message"])
