"""Files that a program maps while another process uses them too."""

import mmap
import struct
import time

import harness

SOURCE = """
import static java.nio.channels.FileChannel.MapMode.*;
import static java.nio.file.StandardOpenOption.*;
import java.lang.invoke.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;
import java.util.*;
import java.util.zip.*;

public class Share {
    static final VarHandle LONGS = MethodHandles.byteBufferViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    static final int FAR = 40_000;
    static volatile long spins;

    static void writeOutside(int position, String text) throws Exception {
        new ProcessBuilder("sh", "-c", "printf " + text + " | dd of=data conv=notrunc bs=1 seek=" + position)
            .start().waitFor();
    }

    static long sum(ByteBuffer map) {
        long sum = 0;
        for (int at = 0; at < map.capacity(); at += 8)
            sum += map.getLong(at);
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        FileChannel file = FileChannel.open(Path.of("data"), READ, WRITE);
        MappedByteBuffer map = file.map(READ_WRITE, 0, file.size());
        switch (arguments[0]) {
            case "beside" -> {
                Deflater deflater = new Deflater();
                deflater.setInput("zip".getBytes());
                deflater.finish();
                byte[] packed = new byte[50];
                Inflater inflater = new Inflater();
                inflater.setInput(packed, 0, deflater.deflate(packed));
                MappedByteBuffer own = file.map(PRIVATE, 0, file.size());
                byte old = map.get(1);
                own.get(0);
                writeOutside(1, "BBBBBBBBBBBBBBBBBBBBBBBBBBBBBB");
                map.put(1, old).putShort(4, (short) 0x6162).put(8, "bulk".getBytes());
                inflater.inflate(map.slice(14, 8));
                map.force();
                own.put(2, (byte) 'p');
                System.out.println(new String(Files.readAllBytes(Path.of("data")), 0, 32));
                System.out.println(java.nio.charset.StandardCharsets.US_ASCII.decode(own.slice(0, 32)));
            }
            case "spin" -> {
                System.out.println("mapped");
                map.put("COMMITTED".getBytes());
                while (true)
                    spins++;
            }
            case "answer" -> {
                for (long round = 1; round <= 20; round++) {
                    while ((long) LONGS.getAcquire(map, 0) != round)
                        spins++;
                    LONGS.setRelease(map, 8, (long) LONGS.get(map, FAR) + 1);
                }
                System.out.println(spins);
            }
            case "count" -> {
                LONGS.getAndAdd(map, 0, 1L);
                while ((long) LONGS.getVolatile(map, 0) < 2)
                    Thread.sleep(1);
                long seen = 0;
                for (int i = 0; i < 50_000; i++)
                    seen += (long) LONGS.getAndAdd(map, FAR, 1L);
                System.out.println(seen);
            }
            case "shrink" -> {
                sum(map);
                new ProcessBuilder("truncate", "--size=10", "data").start().waitFor();
                for (Runnable use : List.<Runnable>of(() -> sum(map), () -> map.put(FAR, (byte) 1)))
                    try {
                        use.run();
                    } catch (InternalError e) {
                        System.out.println("fault");
                    }
            }
            case "twice" -> {
                MappedByteBuffer other = file.map(READ_ONLY, 0, file.size());
                sum(other);
                map.putLong(FAR, 5);
                LONGS.getAndAdd(map, 8, 1L << 56);
                System.out.println("sum " + sum(other));
            }
        }
    }
}
"""
SIZE, FAR = 65536, 40_000


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "the program's write never came"
        time.sleep(0.002)


class Shared(harness.Case):
    def setUp(self):
        super().setUp()
        self.data = self.directory / "data"
        self.data.write_bytes(bytes(SIZE))

    def words(self, case):
        return ["-cp", harness.compile_java(Share=SOURCE), "Share", case]

    def view(self):
        with open(self.data, "r+b") as file:
            return self.enterContext(mmap.mmap(file.fileno(), SIZE))

    def assert_replays(self, name, printed):
        for threshold in ("0", "1", None):
            self.assertEqual(self.reprise("replay", name, env={"REPRISE_COMPILE_AFTER": threshold}).stdout, printed)

    def test_a_write_changes_its_own_bytes_and_no_others(self):
        printed = []
        for run in (self.hotspot, self.record):
            self.data.write_bytes(b"A" * SIZE)
            printed.append(run(*self.words("beside")).stdout)
        self.assertEqual(printed, ["AABBabBBbulkBBzipBBBBBBBBBBBBBBA\nAApBabBBbulkBBzipBBBBBBBBBBBBBBA\n"] * 2)

    def test_a_kill_loses_no_write(self):
        process = self.start("record", *self.words("spin"))
        self.assertEqual(process.stdout.readline(), "mapped\n")
        view = self.view()
        wait_until(lambda: view[:9] == b"COMMITTED")
        process.kill()
        process.wait()
        self.assertEqual(self.data.read_bytes()[:9], b"COMMITTED")

    def test_a_loop_that_polls_sees_the_flag_and_what_was_written_before_it(self):
        view = self.view()
        process = self.start("record", *self.words("answer"))
        for turn in range(1, 21):
            view[FAR:FAR + 8] = struct.pack("<q", 1000 * turn)
            view[0] = turn
            wait_until(lambda: view[8:16] == struct.pack("<q", 1000 * turn + 1))
        printed = process.communicate()[0]
        self.data.unlink()
        self.assert_replays("last", printed)

    def test_atomic_additions_of_two_processes_all_count(self):
        view = self.view()
        self.reprise("list")
        processes = {name: self.start("record", "--name", name, *self.words("count")) for name in ("one", "two")}
        wait_until(lambda: view[0] == 2)
        printed = {name: process.communicate()[0] for name, process in processes.items()}
        self.assertEqual(struct.unpack_from("<q", view, FAR), (100_000,))
        self.assertEqual(sum(map(int, printed.values())), sum(range(100_000)))
        self.assert_replays("one", printed["one"])

    def test_a_file_that_another_process_cuts_short_throws(self):
        self.assertEqual(self.record(*self.words("shrink")).stdout, "fault\nfault\n")

    def test_two_mappings_agree_in_a_hunt_and_the_file_stays(self):
        self.reprise("hunt", "--jobs", "1", "--trials", "3", "--fail-on", "^sum 6$", *self.words("twice"), status=1)
        self.assertEqual(self.reprise("replay", "last", status=None).stdout.strip(), "sum 6")
        self.assertEqual(self.data.read_bytes(), bytes(SIZE))
