"""Virtual threads under hunt, races, stack, activity, debug, JDWP, heap and oom, on each JDK that has them."""

import json
import re
import subprocess

import harness
import heisenbugs
import jdks

PROGRAM = harness.ROOT / "tests/e2e/hunting/Virtuals.java"
BUGS = heisenbugs.FOLDER / "virtual"
CASES = json.loads((BUGS / "cases.json").read_text())
ONE_CARRIER, TWO_CARRIERS = (f"-Djdk.virtualThreadScheduler.parallelism={count}" for count in (1, 2))
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


def line_of(mark):
    lines = enumerate(PROGRAM.read_text().splitlines(), 1)
    return next(number for number, line in lines if line.endswith(f"// {mark}"))


def classes():
    return harness.compile_files(PROGRAM, *sorted(BUGS.glob("*.java")), jdk=jdks.home("21"))


def program(*arguments):
    return ["-cp", classes(), "Virtuals", *arguments]


class OnEachJdk:
    version: str

    def execute(self, *command, env=None, **settings):
        return super().execute(*command, env={"JAVA_HOME": jdks.home(self.version), **(env or {})}, **settings)

    def java(self):
        return [jdks.home(self.version) / "bin/java", *QUICK]

    def hunt(self, *words, trials=3000, status=1):
        finding = self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", str(trials), *words, status=status)
        self.assertEqual((finding["found"], finding["unsupported"]), (status == 1, 0), finding)
        if finding["found"]:
            self.assertEqual(self.report("verify", "last")["outcome"], "same")
        return finding

    def console(self, *commands, options=()):
        return self.execute("sh", "-c", '"$@" 2>&1', "sh", harness.REPRISE, "debug", "last", *options,
                            stdin="\n".join(commands) + "\n").stdout

    def check_bug(self, case):
        words = ["-cp", classes(), *case["options"], case["name"]]
        if self.version not in case["jdks"]:
            self.hunt(*words, "buggy", trials=100, status=0)
            return
        finding = self.hunt(*words, "buggy")
        self.assertEqual(finding["failure"]["kind"], case["failure"])
        self.assertIn(case["says"], finding["failure"]["message"])
        if "pinned" in case["says"]:
            self.assertEqual(len(set(re.findall(r'"ForkJoinPool-1-worker-\d" by', finding["failure"]["message"]))), 2)
        if "mattered" in case:
            self.assertIn(case["mattered"], finding["mattered"])
            self.hunt("--without", ",".join(finding["mattered"]), *words, "buggy", trials=60, status=0)
        self.hunt(*words, "fixed", trials=60, status=0)

    def test_hunt_tells_the_story_in_their_names(self):
        finding = self.hunt(TWO_CARRIERS, *program("update"))
        self.assertEqual({step["thread"] for step in finding["story"]}, {"one", "other", "main"})
        self.assertIn("is preempted before it writes Virtuals.count", [step["text"] for step in finding["story"]])

    def test_hunt_finds_a_cycle_of_unmounted_threads_that_nobody_waits_for(self):
        finding = self.hunt(TWO_CARRIERS, *program("cycle"))
        self.assertRegex(finding["failure"]["message"], r'^"(left|right)" waits for "(left|right)", which waits for')
        self.assertEqual({step["thread"] for step in finding["story"]}, {"left", "right"})

    def test_hunt_follows_every_wait_of_an_unmounted_thread(self):
        for way, words in {"join": "joins", "future": "waits for a task run by", "stage": "waits for a task run by",
                           "close": "waits for its subtask", "permit": "waits for a permit held by",
                           "read": "waits for a read lock held by"}.items():
            with self.subTest(way):
                finding = self.hunt("--without", "all", *program("waitsInCycle", way), trials=1)
                self.assertEqual(finding["failure"]["message"], f'"outer" {words} "inner", which waits for "outer"')

    def test_hunt_lets_an_interrupt_break_a_cycle(self):
        self.hunt(*program("brokenCycle"), trials=2, status=0)

    def test_hunt_wakes_them_for_no_reason(self):
        for way in "park", "wait":
            with self.subTest(way):
                finding = self.hunt(*program("waitsOnce", way))
                self.assertEqual(finding["mattered"], ["spurious"])
                self.assertIn(("waiter", "wakes for no reason"),
                              [(step["thread"], step["text"]) for step in finding["story"]])
                self.hunt(*program("waitsOnce", way, "loops"), trials=100, status=0)

    def test_hunt_waits_for_a_sleeper(self):
        self.hunt(*program("patient"), trials=5, status=0)

    def test_races_keep_the_promised_edges(self):
        for carriers in ONE_CARRIER, TWO_CARRIERS:
            self.reprise("record", "--seed", "1", carriers, *program("ordered"))
            self.assertEqual(self.report("races", "last"), [])

    def test_races_are_not_hidden_by_the_scheduler(self):
        self.reprise("record", "--seed", "1", ONE_CARRIER, *program("unordered"))
        races = {race["field"]: {side["thread"] for side in race["accesses"]}
                 for race in self.report("races", "last", status=1)}
        self.assertEqual(set(races), {f"Virtuals.{field}" for field in ("count", "slept", "yielded", "pooled")})
        self.assertEqual(races["Virtuals.slept"], {"sleeper 0", "sleeper 1"})

    def test_stack_groups_the_crowd_and_finds_the_cycle(self):
        self.reprise("record", TWO_CARRIERS, *program("crowd", "30"))
        dump = self.report("stack", "last")
        threads = {thread["name"]: thread for thread in dump["threads"] if thread["virtual"]}
        crowd, = (thread for name, thread in threads.items() if name.startswith("VirtualThread[#"))
        self.assertEqual((crowd["count"], crowd["state"], crowd["waits_for"]["class"]),
                         (30, "WAITING", "java.util.concurrent.CountDownLatch$Sync"))
        self.assertTrue([frame for frame in crowd["stack"] if frame.startswith("Virtuals.hold(")])
        self.assertEqual(dump["deadlocks"], [["left", "right"]])
        self.assertEqual((threads["wanter"]["state"], threads["wanter"]["held_up_by"]), ("BLOCKED", "keeper"))
        self.assertEqual([lock["class"] for lock in threads["keeper"]["holds"]], ["java.lang.Object"])
        self.assertEqual(threads["keeper"]["carrier"] is not None, self.version == "21")
        text = self.reprise("stack", "last").stdout
        for line in "The first of 30 virtual threads", "Found 1 deadlock.", "- locked <":
            self.assertIn(line, text)

    def test_activity_has_a_lane_for_each(self):
        self.reprise("record", *program("nap"))
        lanes = {lane["name"]: lane["ticks"] for lane in self.report("activity", "last")["threads"]}
        self.assertGreater(min(lanes["napper"]["running"], lanes["napper"]["waiting"]), 0)

    def test_console_steps_across_a_sleep_in_both_directions(self):
        self.reprise("record", *program("nap"))
        text = self.console(f"break Virtuals:{line_of('before')}", "continue", "delete 1", "next", "next", "next",
                            "print twice", "reverse-next", "reverse-next", "last-write twice")
        stops = re.findall(r'thread "napper", Virtuals.nap\(Virtuals.java:(\d+)', text)
        self.assertEqual([int(line) for line in stops],
                         [line_of("before") + offset for offset in (0, 1, 2, 3, 2, 1, 0)], text)
        self.assertIn("twice = 43", text)

    def test_console_looks_into_unmounted_threads(self):
        self.reprise("record", TWO_CARRIERS, *program("crowd", "30"))
        stop = [f"break Virtuals:{line_of('standing')}", "continue"]
        listed = self.console(*stop, "threads")
        first = re.search(r'(\d+) +"VirtualThread\[#\d+]" and 29 more like it virtual WAITING', listed)
        self.assertTrue(first, listed)
        text = self.console(*stop, f"thread {first[1]}", "print buffer.length + number", "print never.getCount()",
                            "thread left", "print Thread.currentThread().getName()", "print first.isLocked()",
                            "thread ForkJoinPool-1-worker-1", "print Thread.currentThread().isVirtual()")
        for line in ("number = 16", "getCount() = 1", 'getName() = "left"', "isLocked() = true", "isVirtual() = false"):
            self.assertIn(line, text)

    def test_checksum_is_the_same_in_both_tiers(self):
        self.reprise("record", TWO_CARRIERS, *program("crowd", "300"))
        sums = [self.execute(harness.REPRISE, "debug", "last", "--at", "end", stdin="checksum\n",
                             env={"REPRISE_COMPILE_AFTER": after, "XDG_CACHE_HOME": self.directory / after}).stdout
                for after in ("0", "1")]
        self.assertIn("heap ", sums[0])
        self.assertEqual(sums[0], sums[1])

    def test_jdi_sees_what_it_sees_on_hotspot(self):
        tours = []
        for mark, arguments in ("napping", ["nap"]), ("standing", ["crowd", "3"]):
            words = [TWO_CARRIERS, *program(*arguments)]
            self.reprise("record", "--name", mark, *words)
            agent = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0,includevirtualthreads=y"
            command = [*self.java(), agent, *words]
            theirs = self.enterContext(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
            self.addCleanup(theirs.kill)
            for server in self.start("debug", mark, "--jdwp", "0"), theirs:
                tours.append(f"{int(server.stdout.readline().rpartition(':')[2])}:{line_of(mark)}")
        source = harness.ROOT / "tests/e2e/debugging/client/VirtualTour.java"
        client = harness.compile_files(source, jdk=jdks.home("21"))
        printed = self.execute(*self.java(), "-cp", client, "VirtualTour", *tours).stdout.split("==\n")[1:]
        self.assertIn("twice=42", printed[0])
        self.assertIn("number=2", printed[2])
        self.assertEqual(printed[0::2], printed[1::2])

    def test_oom_names_the_threads_and_their_variable(self):
        self.reprise("record", "-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "-XX:+HeapDumpOnOutOfMemoryError",
                     "-XX:HeapDumpPath=ours.hprof", *program("leak"), status=3)
        for subject, variable in ("last", "variable reply"), ("ours.hprof", "a local byte[]"):
            report = self.report("oom", subject, status=None)
            self.assertEqual((report["verdict"], report["suspects"][0]["threads_hold"]["holder"]),
                             ("thread-leak", f"Virtuals.serve ({variable})"))
        self.assertRegex(self.reprise("oom", "ours.hprof", status=None).stdout, r"they hold +\S+ MB in Virtuals.serve")

    def test_oom_names_them_in_hotspots_dump(self):
        self.execute(*self.java(), "-Xmx16m", "-XX:+ExitOnOutOfMemoryError", "-XX:+HeapDumpOnOutOfMemoryError",
                     "-XX:HeapDumpPath=theirs.hprof", *program("leak"), status=3)
        report = self.report("oom", "theirs.hprof", status=None)
        suspect = report["suspects"][0]
        self.assertEqual(report["verdict"], "thread-leak")
        self.assertRegex(suspect["holder"], r"^Virtuals\W")
        self.assertIn("a local byte[]", suspect["threads_hold"]["holder"])
        self.assertGreater(suspect["threads_hold"]["bytes"], 10_000_000)


for each in CASES:
    setattr(OnEachJdk, f"test_{each['name']}", lambda self, case=each: self.check_bug(case))


class Jdk21(OnEachJdk, harness.Case):
    version = "21"


class Jdk25(OnEachJdk, harness.Case):
    version = "25"

    def test_the_librarys_own_dump_is_hotspots(self):
        def threads(path):
            found = [thread for container in json.loads(path.read_text())["threadDump"]["threadContainers"]
                     for thread in container["threads"] if thread.get("virtual")]
            return sorted(re.sub(r'@[0-9a-f]+"', '"', json.dumps(thread | {"tid": 0, "time": 0})) for thread in found)

        ours, theirs = self.directory / "ours.json", self.directory / "theirs.json"
        self.record(*program("dump", ours))
        self.execute(*self.java(), *program("dump", theirs))
        self.assertEqual(len(threads(theirs)), 6)
        self.assertEqual(threads(ours), threads(theirs))
