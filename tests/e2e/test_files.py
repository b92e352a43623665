"""Files, pipes and signals where another process, the locale or the recording's size takes part."""

import fcntl
import os
import random
import signal
import zipfile
from itertools import takewhile

import harness

SOURCE = """
import static java.nio.file.StandardOpenOption.*;
import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;

public class Use {
    interface Body { void run() throws Exception; }

    static Thread start(String name, Body body) {
        Thread thread = new Thread(() -> {
            try {
                body.run();
            } catch (Exception e) {
                System.out.println(e);
            }
        }, name);
        thread.start();
        return thread;
    }

    static void nest(Object outer, Object inner, java.util.concurrent.Phaser both) {
        synchronized (outer) {
            both.arriveAndAwaitAdvance();
            synchronized (inner) {}
        }
    }

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "fifo" -> {
                start("writer", () -> {
                    try (OutputStream out = new FileOutputStream("fifo")) {
                        out.write(new byte[300_000]);
                    }
                });
                Thread.sleep(5);
                try (InputStream in = new BufferedInputStream(new FileInputStream("fifo"))) {
                    System.out.println(in.transferTo(OutputStream.nullOutputStream()));
                }
            }
            case "input" -> {
                Thread reader = start("reader", () -> System.out.println(System.in.read()));
                Thread.sleep(20);
                reader.interrupt();
                System.out.println("others run");
            }
            case "map" -> {
                FileChannel file = FileChannel.open(Path.of("large"), READ, WRITE);
                MappedByteBuffer map = file.map(FileChannel.MapMode.READ_WRITE, 0, file.size());
                System.out.println(map.getLong(0) + " " + map.getLong(map.capacity() - 8));
                map.put(12_345_678, "written".getBytes());
            }
            case "shrink" -> {
                RandomAccessFile file = new RandomAccessFile("shrinks", "rw");
                MappedByteBuffer map = file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, 100_000);
                file.setLength(10);
                try {
                    map.get(50_000);
                } catch (InternalError e) {
                    System.out.println(map.get(9) + " " + e.getMessage());
                }
            }
            case "lock" -> {
                FileChannel file = FileChannel.open(Path.of("locked"), WRITE);
                System.out.println(file.tryLock());
                Thread waiter = start("waiter", () -> FileChannel.open(Path.of("locked"), WRITE).lock());
                Thread.sleep(20);
                waiter.interrupt();
                waiter.join();
                System.out.println(file.lock().isValid());
            }
            case "host" -> {
                for (String name : new TreeSet<>(List.of(new File(".").list())))
                    System.out.println(name.codePoints().boxed().toList() + " " + new File(name).exists());
                for (String name : List.of("sun.jnu.encoding", "file.encoding", "user.language", "user.country",
                                           "user.name", "user.home", "os.name", "os.arch", "os.version"))
                    System.out.println(System.getProperty(name));
                System.out.println(TimeZone.getDefault().getID() + " " + System.console());
            }
            case "deadlock" -> {
                var both = new java.util.concurrent.Phaser(2);
                Thread one = start("one", () -> nest(Use.class, both, both));
                Thread two = start("two", () -> nest(both, Use.class, both));
                while (one.getState() != Thread.State.BLOCKED || two.getState() != Thread.State.BLOCKED)
                    Thread.sleep(1);
                System.out.println("stuck");
            }
            default -> System.out.println(Class.forName(arguments[0]).getClassLoader());
        }
    }
}
"""


class Files(harness.Case):
    def words(self, case):
        return ["-cp", harness.compile_java(Use=SOURCE), "Use", case]

    def test_a_fifo_joins_two_threads(self):
        os.mkfifo(self.directory / "fifo")
        self.assertEqual(self.assert_like_hotspot(*self.words("fifo")).stdout, "300000\n")

    def test_reading_standard_input_parks_one_thread(self):
        process = self.start("record", *self.words("input"))
        self.assertEqual(process.stdout.readline(), "others run\n")
        self.assertEqual(process.communicate("A")[0], "65\n")
        self.assertEqual(self.reprise("replay", "last").stdout, "others run\n65\n")

    def test_a_recording_holds_only_the_touched_part_of_a_mapping(self):
        large = self.directory / "large"
        large.write_bytes(random.Random(1).randbytes(16 << 20))
        printed = self.record(*self.words("map")).stdout
        self.assertEqual(large.read_bytes()[12_345_678:][:7], b"written")
        self.assertEqual(printed, self.hotspot(*self.words("map")).stdout)
        large.unlink()
        self.assertEqual(self.reprise("replay", "last").stdout, printed)
        self.reprise("export", "last", "exported")
        self.assertLess((self.directory / "exported").stat().st_size, 3 << 20)

    def test_a_mapping_past_the_end_of_its_file_throws(self):
        self.assertEqual(self.record(*self.words("shrink")).stdout,
                         "0 a fault occurred in an unsafe memory access operation\n")

    def test_waits_for_the_lock_of_another_process(self):
        with open(self.directory / "locked", "w") as held:
            fcntl.lockf(held, fcntl.LOCK_EX)
            process = self.start("record", *self.words("lock"))
            self.assertEqual(process.stdout.readline(), "null\n")
            self.assertEqual(process.stdout.readline(), "java.nio.channels.FileLockInterruptionException\n")
        self.assertEqual(process.communicate()[0], "true\n")
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_one_of_two_processes_that_wait_for_each_other_is_refused(self):
        classes = harness.compile_java(Crossing="""
            class Crossing {
                public static void main(String[] arguments) throws Exception {
                    var file = new java.io.RandomAccessFile("locked", "rw").getChannel();
                    int own = Integer.parseInt(arguments[0]);
                    file.lock(own, 1, false);
                    System.out.println("holding");
                    System.in.read();
                    try {
                        System.out.println(file.lock(1 - own, 1, false).isValid());
                    } catch (java.io.IOException refusal) {
                        System.out.println(refusal.getMessage());
                    }
                }
            }""")
        both = [self.start("record", "--name", own, "-cp", classes, "Crossing", own) for own in "01"]
        self.assertEqual([each.stdout.readline() for each in both], ["holding\n"] * 2)
        for each in both:
            each.stdin.close()
        for each in both:
            self.assertEqual(each.wait(60), 0)
        self.assertCountEqual([each.stdout.read() for each in both], ["true\n", "Resource deadlock avoided\n"])
        for own in "01":
            self.assertEqual(self.report("verify", own)["outcome"], "same")

    def test_follows_the_locale_and_the_time_zone(self):
        for name in (b"gr\xc3\xbc\xc3\x9f", b"latin \xfc", b"cut \xe2\x82", b"overlong \xc0\x80", b"half \xed\xa0\x80"):
            open(bytes(self.directory) + b"/" + name, "w").close()
        if not str(harness.ROOT).isascii():
            self.skipTest("in the C locale, HotSpot cannot reach classes under this path")
        for locale, zone in (("C.UTF-8", None), ("C", ":Asia/Kolkata"), ("xx_YY", "ABC-3:30")):
            with self.subTest(locale):
                self.assert_like_hotspot(*self.words("host"), env={"LANG": locale, "TZ": zone})

    def test_appends_jars_and_directories_to_the_boot_path(self):
        classes = harness.compile_java(InJar="class InJar {}", InFolder="class InFolder {}")
        with zipfile.ZipFile(self.directory / "extra.jar", "w", zipfile.ZIP_DEFLATED) as jar:
            jar.write(classes / "InJar.class", "InJar.class")
        for name, path in (("InJar", "missing:extra.jar"), ("InFolder", f"extra.jar:{classes}")):
            self.assertEqual(self.record(f"-Xbootclasspath/a:{path}", *self.words(name)).stdout, "null\n")

    def test_quit_prints_the_threads_and_their_deadlock(self):
        process = self.start("record", *self.words("deadlock"))
        self.assertEqual(process.stdout.readline(), "stuck\n")
        process.send_signal(signal.SIGQUIT)
        dump = "".join(takewhile(lambda line: line != "Found 1 deadlock.\n", process.stdout))
        process.terminate()
        self.assertEqual(process.wait(), 128 + signal.SIGTERM)
        self.assertRegex(dump, r'"one" #\d+ prio=5 .* waiting for monitor entry\n'
                               r"   java.lang.Thread.State: BLOCKED \(on object monitor\)\n"
                               r"\tat Use.nest\(Use.java:\d+\)\n"
                               r"\t- waiting to lock <0x\w{16}> \(a java.util.concurrent.Phaser\)\n"
                               r"\t- locked <0x\w{16}> \(a java.lang.Class for Use\)\n")
        self.assertIn('  which is held by "two"\n', dump)
        self.assertIn(dump, self.reprise("replay", "last", status=143).stdout)
