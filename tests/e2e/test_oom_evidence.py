"""What `oom` makes of reads, removals, limits and calls; whose code it shows; and what lies outside the heap."""

import harness
import jdks
import memory_programs

SCENES = """
import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.concurrent.*;
import java.util.logging.*;
import java.util.zip.*;
class Batch {
    static final List<long[]> rows = new ArrayList<>();
    public static void main(String[] args) {
        long sum = 0;
        for (int i = 0; i < 10_000; i++) {
            rows.add(new long[125]);
            Arrays.fill(rows.get(i), i);
        }
        if (args[0].equals("read")) for (long[] row : rows) sum += row[0];
    }
}
class Export {
    static List<byte[]> rows(int count) {
        List<byte[]> rows = new ArrayList<>();
        for (int i = 0; i < count; i++) rows.add(new byte[1000]);
        return rows;
    }
    public static void main(String[] args) { for (String count : args) rows(Integer.parseInt(count)); }
}
class Looping {
    static void serve() {
        List<byte[]> history = new ArrayList<>();
        while (true) history.add(new byte[1000]);
    }
    public static void main(String[] args) { serve(); }
}
class SideIndex {
    final Map<Integer, byte[]> pages = new LinkedHashMap<>();
    final Map<Integer, byte[]> digests = new HashMap<>();
    int size;
    void put(int key) {
        pages.put(key, new byte[100]);
        digests.put(key, new byte[300]);
        for (size++; size > 100; size--) pages.remove(pages.keySet().iterator().next());
    }
    static final SideIndex cache = new SideIndex();
    public static void main(String[] args) { for (int i = 0; i < 5000; i++) cache.put(i); }
}
class Filling {
    record Entry(long until, byte[] value) {}
    static final byte[][] ring = new byte[20_000][];
    static final List<byte[]> latest = new ArrayList<>();
    static final Queue<byte[]> array = new ArrayBlockingQueue<>(20_000), linked = new LinkedBlockingQueue<>(20_000);
    static final Map<Object, byte[]> weak = new WeakHashMap<>();
    static final Map<Integer, Entry> expiring = new HashMap<>();
    static final Deque<Integer> order = new ArrayDeque<>();
    static final List<byte[]> asked = new ArrayList<>();
    static final SortedMap<Integer, byte[]> window = new ConcurrentSkipListMap<>();
    static boolean isFull() { return asked.size() >= 20_000; }
    static void add(String kind, int now, byte[] value) {
        Arrays.fill(value, (byte) 1);
        switch (kind) {
            case "ring" -> ring[now % ring.length] = value;
            case "array" -> array.offer(value);
            case "linked" -> linked.offer(value);
            case "weak" -> weak.put(new Object(), value);
            case "asked" -> {
                if (isFull()) asked.remove(0);
                asked.add(value);
            }
            case "window" -> {
                window.put(now, value);
                if (now % 256 == 0) window.headMap(now - 20_000).clear();
            }
            case "latest" -> {
                if (latest.size() == 20_000) latest.remove(0);
                latest.add(value);
            }
            default -> {
                expiring.put(now, new Entry(now + 20_000, value));
                order.add(now);
                while (expiring.get(order.peek()).until < now) expiring.remove(order.poll());
            }
        }
    }
    public static void main(String[] args) { for (int i = 0; i < 10_000; i++) add(args[0], i, new byte[100]); }
}
class JobQueue {
    Object[] jobs = new Object[16];
    int head, tail;
    static final JobQueue queue = new JobQueue();
    public static void main(String[] args) {
        for (int i = 0; ; i++) {
            if (queue.tail == queue.jobs.length) queue.jobs = Arrays.copyOf(queue.jobs, 2 * queue.tail);
            queue.jobs[queue.tail++] = new byte[1000];
            if (args[0].equals("drain") && i % 3 == 2) queue.jobs[queue.head++] = null;
        }
    }
}
class Outlived {
    static final List<byte[]> rows = new ArrayList<>();
    public static void main(String[] args) {
        Thread main = Thread.currentThread();
        new Thread(() -> { try { main.join(); } catch (InterruptedException ignored) {} }).start();
        while (rows.size() < 9000) rows.add(new byte[1000]);
        if (args[0].equals("clear")) rows.clear();
    }
}
class Bystander {
    static final Logger ROOT = Logger.getLogger("");
    public static void main(String[] args) {
        while (true) ROOT.addHandler(new StreamHandler() { final byte[] buffer = new byte[20_000]; });
    }
}
class Many {
    static final List<byte[]> a = list(), b = list(), c = list(), d = list(), e = list(), f = list(), g = list(),
        h = list(), i = list(), j = list();
    static List<byte[]> list() { return new ArrayList<>(); }
    public static void main(String[] args) {
        for (int round = 0; round < 500; round++)
            for (List<byte[]> each : List.of(a, b, c, d, e, f, g, h, i, j)) each.add(new byte[1000]);
    }
}
class Streams {
    static final List<Deflater> kept = new ArrayList<>();
    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 200; i++) {
            Deflater deflater = new Deflater();
            if (args[0].equals("end")) deflater.end();
            if (args[0].equals("keep")) kept.add(deflater);
            if (args[0].equals("collect") && i % 100 == 99) {
                System.gc();
                Thread.sleep(200);
            }
        }
    }
}
class Nested {
    static final Map<Integer, Map<Integer, byte[]>> all = new ConcurrentHashMap<>();
    public static void main(String[] args) {
        for (int i = 0; i < 20_000; i++) {
            all.put(i * 0x9e3779b9, new ConcurrentHashMap<>());
            if (i % 5000 == 0) System.gc();
        }
    }
}
class Turnover {
    static final Deque<Object> open = new ArrayDeque<>();
    static long sum;
    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 2000; i++) {
            open.add(args[0].equals("files") ? new FileOutputStream("shard") : new Deflater());
            for (int j = 0; j < 200; j++) sum += j;
            if (i >= 300 && !args[0].equals("forget")) {
                Object oldest = open.poll();
                if (oldest instanceof Deflater deflater) deflater.end(); else ((Closeable) oldest).close();
            }
        }
    }
}
class Shards {
    static final List<OutputStream> open = new ArrayList<>();
    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 200; i++) {
            open.add(new FileOutputStream("shard"));
            for (int j = 0; j < 20; j++) open.get(args[0].equals("all") ? (i * 31 + j * 17) % open.size() : i).write(0);
        }
    }
}"""

LAYERS = {"shop/Main.java": """
package shop;
public class Main {
    public static void main(String[] args) { for (int i = 0; i < 3000; i++) frame.Work.descend(40); }
}""", "frame/Work.java": """
package frame;
public class Work {
    static final java.util.List<byte[]> kept = new java.util.ArrayList<>();
    public static void descend(int depth) { if (depth > 0) descend(depth - 1); else kept.add(new byte[1000]); }
}"""}

ARENAS = """
import java.lang.foreign.Arena;
class Arenas {
    public static void main(String[] args) {
        Arena.ofConfined().close();
        for (int i = 0; i < 3000; i++) Arena.ofConfined().allocate(10_000);
    }
}"""

MALLOCS = """
import java.lang.foreign.*;
class Mallocs {
    public static void main(String[] args) throws Throwable {
        Linker linker = Linker.nativeLinker();
        var malloc = linker.downcallHandle(linker.defaultLookup().findOrThrow("malloc"),
                                           FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.JAVA_LONG));
        for (int i = 0; i < Integer.parseInt(args[0]); i++) malloc.invoke(1000L);
    }
}"""


def facts(suspect):
    return {each["fact"] for each in suspect["evidence"]}


class Evidence(harness.Case):
    def diagnose(self, *words, heap="-Xmx64m", options=()):
        self.reprise("record", heap, "-cp", harness.compile_java(Scenes=SCENES), *words, status=None)
        report = self.report("oom", "last", "--try-heap", "32m", *options)
        self.assertEqual(report["verdict"], report["suspects"][0]["verdict"])
        return report, report["suspects"][0]

    def test_what_is_read_after_the_instant_or_in_the_trial_is_no_leak(self):
        for setting in {"options": ["--at", "70%"]}, {"heap": "-Xmx8m"}:
            for mode, verdict, fact in ("read", "undecided", "read-again"), ("unread", "leak", "not-read"):
                with self.subTest(setting=setting, mode=mode):
                    _, suspect = self.diagnose("Batch", mode, **setting)
                    self.assertEqual((suspect["holder"], suspect["verdict"]), ("Batch.rows", verdict))
                    self.assertIn(fact, facts(suspect))
                    self.assertEqual("would_decide" in suspect, verdict == "undecided")

    def test_one_call_is_compared_with_the_earlier_ones(self):
        for counts, verdict in (("10 10 10 10 10000", "oversized-request"), ("9000 9000", "heap-too-small"),
                                ("7000 7000 7000 7000 9000", "heap-too-small"), ("9000000", "oversized-request")):
            with self.subTest(counts=counts):
                self.assertEqual(self.diagnose("Export", *counts.split(), heap="-Xmx8m")[0]["verdict"], verdict)
        self.assertEqual(self.diagnose("Looping", heap="-Xmx8m")[0]["verdict"], "leak")

    def test_what_has_yet_to_reach_its_bound_is_no_leak(self):
        for kind, fact in (("ring", "capacity"), ("array", "capacity"), ("linked", "capacity"),
                           ("weak", "awaits-clearing"), ("latest", "eviction-path"), ("expiring", "oldest-read"),
                           ("asked", "eviction-path"), ("window", "eviction-path")):
            with self.subTest(kind=kind):
                _, suspect = self.diagnose("Filling", kind)
                self.assertEqual((suspect["holder"], suspect["verdict"]), (f"Filling.{kind}", "undecided"))
                self.assertIn(fact, facts(suspect))

    def test_a_queue_from_outside_the_jdk_has_a_backlog_if_it_is_drained(self):
        for mode, verdict in ("drain", "queue-backlog"), ("keep", "leak"):
            _, suspect = self.diagnose("JobQueue", mode, heap="-Xmx8m")
            self.assertEqual((suspect["holder"], suspect["verdict"]), ("JobQueue.jobs", verdict))

    def test_a_release_is_seen_though_a_thread_outlives_the_main_thread(self):
        for mode, outcome in ("clear", "released"), ("keep", "finished"):
            self.assertEqual(self.diagnose("Outlived", mode, heap="-Xmx8m")[0]["more_heap"]["outcome"], outcome)

    def test_a_limit_on_one_field_does_not_excuse_another(self):
        _, suspect = self.diagnose("SideIndex")
        self.assertEqual((suspect["holder"], suspect["verdict"]), ("SideIndex.digests", "leak"))

    def test_a_maps_own_upkeep_is_neither_use_nor_removal(self):
        _, suspect = self.diagnose("Nested")
        self.assertEqual((suspect["verdict"], facts(suspect)),
                         ("leak", {"steady", "not-read", "nothing-removed", "no-eviction-path"}))

    def test_a_field_that_refers_to_the_jdks_structure_is_not_blamed(self):
        _, suspect = self.diagnose("Bystander", heap="-Xmx8m")
        self.assertEqual(suspect["holder"], "java.util.logging.Logger$ConfigurationData.handlers")
        self.assertIn("Bystander.main", suspect["own_frame"])

    def test_leaks_that_are_not_shown_are_counted(self):
        report, _ = self.diagnose("Many")
        self.assertEqual(([each["verdict"] for each in report["suspects"]], report["more_suspects"]), (["leak"] * 8, 2))
        self.assertRegex(self.reprise("oom", "last").stdout, r"(?s)\n8\. Many\..*2 more holders grow")

    def test_zlib_streams_have_their_size_and_their_holder(self):
        report, suspect = self.diagnose("Streams", "keep")
        self.assertEqual((report["area"], report["verdict"], suspect["holder"], suspect["kind"]),
                         ("native", "native-memory", "Streams.kept", "zlib"))
        # zconf.h gives 256 kB for the default window and memory level, plus a few kB.
        self.assertAlmostEqual(suspect["retained_bytes"] / 200, 262_144 + 6_000, delta=4_000)
        self.assertEqual(report["outside_heap"]["zlib_bytes"], suspect["retained_bytes"])
        self.assertIn("left-to-collector", facts(self.diagnose("Streams", "collect")[1]))
        report, _ = self.diagnose("Streams", "end")
        self.assertEqual((report["verdict"], report["outside_heap"]["zlib_bytes"]), ("none", 0))

    def test_descriptors_that_are_in_use_are_no_leak(self):
        for mode, verdict in ("newest", "descriptor-leak"), ("all", "undecided"):
            _, suspect = self.diagnose("Shards", mode)
            self.assertEqual((suspect["verdict"], suspect["holder"], suspect["descriptors"]),
                             (verdict, "Shards.open", 200))

    def test_foreign_memory(self):
        home = jdks.home("25")
        self.reprise("record", "-cp", harness.compile_sources({"Arenas.java": ARENAS}, jdk=home), "Arenas",
                     env={"JAVA_HOME": home})
        suspect = self.report("oom", "last")["suspects"][0]
        self.assertEqual((suspect["verdict"], suspect["own_frame"]), ("native-memory", "Arenas.main(Arenas.java:6)"))
        self.assertAlmostEqual(suspect["retained_bytes"], 30_000_000, delta=100_000)

    def test_a_report_says_that_it_cannot_see_what_native_code_allocates(self):
        home = jdks.home("25")
        classes = harness.compile_sources({"Arenas.java": ARENAS, "Mallocs.java": MALLOCS}, jdk=home)

        def native_calls(*words):
            self.reprise("record", "-cp", classes, *words, env={"JAVA_HOME": home})
            calls = self.report("oom", "last")["outside_heap"]["native_calls"]
            self.assertEqual("is not seen" in self.reprise("oom", "last").stdout, calls > 0)
            return calls

        self.assertEqual(native_calls("Arenas"), 0)
        self.assertEqual(native_calls("Mallocs", "50") - native_calls("Mallocs", "10"), 40)

    def test_the_users_frame_is_shown_below_any_number_of_others(self):
        jar = self.directory / "all.jar"
        self.execute(harness.JAVA_HOME / "bin/jar", "cf", jar, "-C", harness.compile_sources(LAYERS), ".")
        self.reprise("record", "-cp", jar, "shop.Main")
        suspect, line = self.report("oom", "last")["suspects"][0], "shop.Main.main(Main.java:4)"
        self.assertEqual((suspect["own_frame"], suspect["stored_at"][-1]), (line, line))
        self.assertIn(line, self.reprise("oom", "last").stdout)
        self.assertEqual(self.report("oom", "last", "--own", "other, frame.*")["suspects"][0]["own_frame"],
                         "frame.Work.descend(Work.java:5)")
        self.reprise("export", "last", "rest", "--from", "90%")
        self.store = self.store.with_name("next")
        self.reprise("import", "rest")
        self.assertEqual(self.report("oom", "last")["suspects"][0]["own_frame"], line)


class Cut(harness.Case):
    """Recordings that begin at a checkpoint."""

    def diagnose(self, when, heap, *words, classes=None):
        self.reprise("record", heap, "-cp", classes or harness.compile_java(Scenes=SCENES), *words, status=None)
        self.reprise("export", "last", self.store.name + ".rec", "--from", when)
        exported, self.store = self.store.name + ".rec", self.store.with_name(self.store.name + "-next")
        self.reprise("import", exported)
        report = self.report("oom", "last")
        self.assertEqual(report["first_tick"], self.report("show", "last")["first_tick"])
        self.assertNotIn("more_heap", report)
        return report, report["suspects"][0]

    def test_a_leak_that_goes_on_is_found_with_its_line(self):
        report, suspect = self.diagnose("90%", "-Xmx16m", "CacheBesideLeak", classes=memory_programs.leaks())
        self.assertEqual((report["verdict"], suspect["holder"], report["heap_bytes"]),
                         ("leak", "CacheBesideLeak$AuditTrail.visits", 16 << 20))
        self.assertIn("AuditTrail.record(", suspect["stored_at"][0])
        self.assertIn("predates", facts(suspect))
        self.assertGreater(suspect["history"][0]["tick"], report["first_tick"])
        self.assertRegex(self.reprise("oom", "last").stdout, r"(?s)begins at tick \d+.*More heap cannot be tried")

    def test_what_filled_the_heap_earlier_is_undecided(self):
        report, suspect = self.diagnose("90%", "-Xmx16m", "EarlyIncident", classes=memory_programs.leaks())
        self.assertEqual((report["verdict"], suspect["holder"], suspect["stored_at"]),
                         ("undecided", "EarlyIncident.FAILED", []))
        self.assertIn("before the recording begins", suspect["would_decide"])

    def test_a_call_that_might_have_returned_is_undecided(self):
        _, suspect = self.diagnose("90%", "-Xmx16m", "LateSort", classes=memory_programs.leaks())
        self.assertEqual((suspect["verdict"], suspect["holder"]), ("undecided", "LateSort$Concordance.words"))
        self.assertIn("one-call", facts(suspect))

    def test_the_size_of_the_request_is_known(self):
        report, _ = self.diagnose("99%", "-Xmx16m", "GiantFrame", classes=memory_programs.leaks())
        self.assertEqual(report["verdict"], "huge-allocation")

    def test_what_replaces_older_blocks_is_no_leak(self):
        for kind in "files", "zlib":
            with self.subTest(kind=kind):
                report, suspect = self.diagnose("90%", "-Xmx64m", "Turnover", kind)
                self.assertEqual(report["verdict"], "undecided")
                self.assertIn("replaces-earlier", facts(suspect))
        report, _ = self.diagnose("90%", "-Xmx64m", "Turnover", "forget")
        self.assertEqual(report["verdict"], "native-memory")
