"""`oom` on the programs of datasets/leaks, on runs that do not fail, and on dumps."""

import harness
import memory_programs

GROWER = """
import java.util.*;
class Grower {
    static final Map<Integer, byte[]> cache = new HashMap<>();
    static final List<String> log = new ArrayList<>();
    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 60_000; i++) {
            cache.put(i % 2000, new byte[1000]);
            if (args[0].equals("leak") && i % 10 == 0) log.add("entry ".concat(Integer.toString(i)));
        }
        System.out.println("done");
        System.in.read();
    }
}"""

SCENES = """
import java.lang.ref.Cleaner;
import java.util.*;
import java.util.concurrent.*;
import java.util.stream.*;
class Bounded {
    public static void main(String[] args) {
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) kept.add(new byte[1000]);
    }
}
class Report {
    static int rows() {
        return IntStream.range(0, 10_000).mapToObj(i -> new byte[1000]).collect(Collectors.toList()).size();
    }
    public static void main(String[] args) { System.out.printf("%d%n", rows()); }
}
class Unread {
    public static void main(String[] args) throws Exception {
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) kept.add(new byte[1000]);
        new java.io.FileInputStream("/elsewhere/rows.csv").read();
    }
}
class Sudden {
    static final byte[][] tiles = new byte[45][];
    static final List<byte[]> log = new ArrayList<>();
    public static void main(String[] args) {
        System.out.println("starting with " + args.length);
        for (int i = 0; i < tiles.length; i++) tiles[i] = new byte[100_000];
        while (true) log.add(new byte[50_000]);
    }
}
class Sessions {
    static final Map<Integer, Map<String, Object>> open = new HashMap<>();
    static Map<String, Object> begin(int id) { return open.computeIfAbsent(id, key -> new HashMap<>()); }
    public static void main(String[] args) {
        for (int id = 0; ; id++) {
            begin(id).put("cart", new byte[4000]);
            if (id % 3 != 0) open.remove(id);
        }
    }
}
class Cleanups {
    static final Cleaner CLEANER = Cleaner.create();
    final byte[] buffer = new byte[4000];
    public static void main(String[] args) {
        while (true) {
            Cleanups owner = new Cleanups();
            byte[] buffer = owner.buffer;
            CLEANER.register(owner, args[0].equals("itself") ? () -> owner.hashCode() : () -> {
                java.util.concurrent.locks.LockSupport.parkNanos(1_000_000_000);
                buffer[0]++;
            });
        }
    }
}
class Evicting extends LinkedHashMap<Integer, byte[]> {
    protected boolean removeEldestEntry(Map.Entry<Integer, byte[]> eldest) { return size() > 10_000; }
    public static void main(String[] args) {
        Evicting cache = new Evicting();
        for (int i = 0; i < 200_000; i++) cache.put(i, new byte[1000]);
    }
}
class Reminders {
    public static void main(String[] args) {
        Timer timer = new Timer(true);
        while (true) timer.schedule(new TimerTask() { byte[] note = new byte[4000]; public void run() { } }, 3_600_000);
    }
}
class Completions {
    public static void main(String[] args) throws Exception {
        ExecutorService pool = Executors.newSingleThreadExecutor();
        pool.submit(() -> { Thread.sleep(3_600_000); return null; });
        BlockingQueue<Future<byte[]>> done = new LinkedBlockingQueue<>();
        new ExecutorCompletionService<>(pool, done).submit(() -> null);
        try {
            while (true) done.add(CompletableFuture.completedFuture(new byte[4000]));
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
class Probing {
    public static void main(String[] args) {
        try {
            args = new String[1 << 28];
        } catch (OutOfMemoryError tooMuch) {
            Bounded.main(args);
        }
    }
}
class Request {
    final ThreadLocal<Request> current = new ThreadLocal<>();
    final byte[] body = new byte[4000];
    void handle() { current.set(this); }
    public static void main(String[] args) { while (true) new Request().handle(); }
}
class GiantBuffer {
    public static void main(String[] args) { java.nio.ByteBuffer.allocateDirect(1 << 30); }
}
class Matching {
    public static void main(String[] args) { "ab".repeat(50_000).matches("(a|b)*"); }
}
class Threads {
    static void spawn() {
        Thread thread = new Thread(() -> { while (true) java.util.concurrent.locks.LockSupport.park(); });
        thread.setDaemon(true);
        thread.start();
    }
    public static void main(String[] args) { while (true) spawn(); }
}"""


class Leaks(harness.Case):
    """Has a test for each quick row of cases.json; `tests/memory-benchmark verdicts` has them all."""

    def check(self, case):
        errors = memory_programs.record(case, self.directory, "--store", self.directory / "store")
        # A full heap may leave no room to print the message, on HotSpot too.
        if case["message"] not in (None, "Java heap space"):
            self.assertIn(f"MemoryError: {case['message']}", errors)
        words = ["oom", "--store", self.directory / "store", "last", "--try-heap",
                 "32m" if case["verdict"] == "heap-too-small" else "20m"]
        report = self.report(*words)
        text = self.reprise(*words).stdout if memory_programs.marked_lines(case) else ""
        self.assertEqual(memory_programs.mistakes(case, report, text), [], report)
        if case["name"] == "UuidList":
            suspect = report["suspects"][0]
            self.assertEqual(suspect["path"][-2:], ["java.util.ArrayList.elementData", "java.lang.Object[]"])
            lines = (memory_programs.LEAKS / "UuidList.java").read_text().splitlines()
            line = 1 + [text.strip() for text in lines].index("batches.add(text);")
            self.assertEqual(suspect["stored_at"], [f"UuidList.main(UuidList.java:{line})"])


for each in memory_programs.leak_cases():
    if each.get("quick"):
        setattr(Leaks, f"test_{each['name']}", lambda self, case=each: self.check(case))


class Verdicts(harness.Case):
    def diagnose(self, *words, heap="-Xmx8m", classes=None, seed=1):
        self.reprise("record", "--seed", str(seed), heap, "-cp", classes or harness.compile_java(Scenes=SCENES), *words,
                     status=1)
        return self.report("oom", "last", "--try-heap", "32m")

    def test_merely_finishing_is_still_a_leak(self):
        report = self.diagnose("Bounded")
        self.assertEqual((report["verdict"], report["more_heap"]["outcome"]), ("leak", "finished"))

    def test_the_heap_that_served_does_serve(self):
        report = self.diagnose("Report")
        self.assertEqual(report["verdict"], "heap-too-small")
        self.assertIn("Report.rows", report["suspects"][0]["holder"])
        self.reprise("run", f"-Xmx{report['more_heap']['heap_bytes']}", "-cp", harness.compile_java(Scenes=SCENES),
                     "Report")

    def test_classes_come_from_a_jar_past_the_end(self):
        jar = self.directory / "leaks.jar"
        self.execute(harness.JAVA_HOME / "bin/jar", "cf", jar, "-C", memory_programs.leaks(), ".")
        self.assertEqual(self.diagnose("LateSort", heap="-Xmx16m", classes=jar)["verdict"], "heap-too-small")

    def test_an_input_that_is_lacking_is_named(self):
        trial = self.diagnose("Unread")["more_heap"]
        self.assertEqual(trial["outcome"], "needs-input")
        self.assertIn("/elsewhere", trial["reason"])

    def test_a_cache_that_fills_just_before_the_leak_comes_second(self):
        self.assertEqual([suspect["holder"] for suspect in self.diagnose("Sudden")["suspects"]][:2],
                         ["Sudden.log", "Sudden.tiles"])

    def test_the_store_is_the_one_into_the_holder(self):
        self.assertIn("Sessions.begin", self.diagnose("Sessions")["suspects"][0]["stored_at"][0])

    def test_a_cleaner_is_behind_only_if_its_objects_are_dead(self):
        # The seed decides whether the dead are still pending, being queued, or in the queue.
        for seed in (1, 10, 11):
            self.assertEqual(self.diagnose("Cleanups", "slowly", seed=seed)["verdict"], "finalizer-backlog")
        self.assertEqual(self.diagnose("Cleanups", "itself")["verdict"], "leak")

    def test_a_cleaner_is_not_blamed_for_what_the_program_holds(self):
        self.assertIn("Reminders.main", self.diagnose("Reminders")["suspects"][0]["holder"])

    def test_the_nearest_variable_of_a_frame_is_the_holder(self):
        self.assertRegex(self.diagnose("Completions")["suspects"][0]["holder"], "done|LinkedBlockingQueue")

    def test_a_bounded_cache_that_does_not_fit_is_no_leak(self):
        report = self.diagnose("Evicting")
        self.assertEqual((report["verdict"], report["more_heap"]["outcome"]), ("heap-too-small", "steady"))

    def test_an_error_that_was_survived_points_to_the_next(self):
        self.assertEqual(self.diagnose("Probing")["verdict"], "huge-allocation")
        self.assertIn("ran out again", self.reprise("oom", "last").stdout)
        self.assertEqual(self.report("oom", "last", "--at", "throw:java.lang.OutOfMemoryError:2")["verdict"], "leak")

    def test_recursion_in_the_library_names_the_programs_line(self):
        self.assertIn("Matching.main", self.diagnose("Matching")["suspects"][0]["stored_at"][0])

    def test_a_thread_local_of_each_object_is_the_holder(self):
        suspect = self.diagnose("Request")["suspects"][0]
        self.assertEqual(suspect["holder"], "Request.current")
        self.assertIn("Request.handle", suspect["stored_at"][0])

    def test_one_direct_buffer_can_be_too_large(self):
        report = self.diagnose("GiantBuffer")
        self.assertEqual((report["area"], report["verdict"], report["suspects"][0]["holder"]),
                         ("direct", "huge-allocation", "GiantBuffer.main"))

    def test_threads_run_out(self):
        report = self.diagnose("Threads", heap="-Xmx200m")
        self.assertEqual((report["area"], report["verdict"]), ("threads", "thread-leak"))
        self.assertIn("Threads.spawn", report["suspects"][0]["stored_at"][0])

    def test_a_run_that_did_not_fail(self):
        for mode, verdict, holder in ("leak", "leak", "Grower.log"), ("steady", "none", "Grower.cache"):
            self.reprise("record", "-cp", harness.compile_java(Grower=GROWER), "Grower", mode)
            report = self.report("oom", "last")
            self.assertEqual((report["ran_out"], report["verdict"], report["suspects"][0]["holder"]),
                             (False, verdict, holder))

    def test_a_recording_that_is_still_being_written(self):
        process = self.start("record", "-cp", harness.compile_java(Grower=GROWER), "Grower", "leak")
        self.assertEqual(process.stdout.readline(), "done\n")
        query = "select heap.findClass('Grower').log.size"
        while self.reprise("heap", "last", "--query", query, status=None).stdout != "6000\n":
            self.assertIsNone(process.poll())
        self.assertEqual(self.report("oom", "last")["suspects"][0]["holder"], "Grower.log")
        self.assertEqual(self.report("profile", "last")[0]["bytes"] // 1016, 60_000)
        self.assertEqual(len(self.report("stat", "last", "-gc")), 20)
        self.assertFalse(self.report("show", "last")["complete"])


class Dumps(harness.Case):
    def test_hotspots_and_ours_get_the_same_diagnosis(self):
        for name, gzip in ("ThreadLocalPool", 1), ("GiantFrame", 0):
            case = next(case for case in memory_programs.leak_cases() if case["name"] == name)
            for run in self.hotspot, lambda *words, **settings: self.reprise("record", *words, **settings):
                folder = self.directory / "dumps"
                folder.mkdir()
                result = run("-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=dumps",
                             f"-XX:HeapDumpGzipLevel={gzip}",
                             *case["flags"], "-cp", memory_programs.leaks(), name, status=1)
                dump, = folder.iterdir()
                self.assertRegex(result.stdout,
                                 r"^java.lang.OutOfMemoryError: Java heap space\nDumping heap to dumps/java_pid\d+"
                                 rf".hprof{'.gz' * gzip} \.\.\.\n"
                                 r"Heap dump file created \[\d+ bytes in [\d.]+ secs\]\n$")
                report = self.report("oom", dump)
                self.assertEqual((report["verdict"], report["has_history"]), (case["verdict"], False))
                self.assertTrue(report["suspects"][0]["holder"].endswith(case["culprit"]), report)
                self.assertNotIn("growth_bytes", report["suspects"][0])
                self.assertIn("It cannot say what grew", self.reprise("oom", dump).stdout)
                dump.unlink()
                folder.rmdir()

    def test_a_file_in_the_way_is_kept(self):
        (self.directory / "old.hprof").write_text("precious")
        result = self.record("-XX:+HeapDumpOnOutOfMemoryError", "-XX:HeapDumpPath=old.hprof", "-Xmx16m", "-cp",
                             memory_programs.leaks(), "GiantFrame", status=1)
        self.assertIn("Unable to create old.hprof: File exists", result.stdout)
        self.assertEqual((self.directory / "old.hprof").read_text(), "precious")
