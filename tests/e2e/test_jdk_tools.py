"""jps, jstack, jmap, jstat, jinfo and jcmd on a program that is being recorded, and its commands for lack of memory."""

import os
import random
import socket
import stat
import time
from pathlib import Path

import harness
import jdks

SERVICE = r"""
import java.util.*;
public class Service {
    static class Order {}
    static final List<Object> orders = new ArrayList<>();
    public static void main(String[] args) throws Exception {
        System.setProperty("odd name", " a=\\\"\u00e9\n");
        for (int i = 0; i < 1234; i++)
            orders.add(new Order());
        if (args[0].equals("leak"))
            for (;;)
                orders.add(new long[100]);
        for (int i = 0; args[0].equals("dump") && i < 2; i++)
            try {
                java.lang.management.ManagementFactory.getPlatformMXBean(
                    com.sun.management.HotSpotDiagnosticMXBean.class).dumpHeap("own.hprof", true);
            } catch (java.io.IOException e) {
                System.out.println(e);
            }
        var weak = new java.lang.ref.WeakReference<>(new Object());
        System.out.println("ready");
        System.in.read();
        System.out.println(args[0].equals("dump") || weak.get() == null);
    }
}
"""


def service(mode):
    return ["-cp", harness.compile_java(Service=SERVICE), "Service", mode]


class Tools(harness.Case):
    def tool(self, version, name, *words):
        quick = ["-J-XX:TieredStopAtLevel=1", "-J-XX:+UseSerialGC"]
        return self.execute(jdks.home(version) / "bin" / name, *quick, *map(str, words)).stdout

    def running(self, *options):
        process = self.start("record", *options, *service("wait"))
        self.assertEqual(process.stdout.readline(), "ready\n")
        return process, Path(f"/tmp/.java_pid{process.pid}")

    def wait_for(self, path):
        for _ in range(600):
            if path.exists():
                return
            time.sleep(0.05)
        self.fail(f"no {path}")

    def orders_in(self, dump):
        rows = self.report("heap", dump, "--histo", "--top", "9999")
        return next(row["instances"] for row in rows if row["class"] == "Service$Order")

    def check(self, version):
        process, door = self.running("-Xmx40m")
        pid = process.pid
        self.wait_for(door)
        self.assertEqual(stat.S_IMODE(door.stat().st_mode), 0o600)
        self.assertIn("at Service.main(Service.java:", self.tool(version, "jstack", "-l", pid))
        self.assertIn(f"{pid} Service wait -Xmx40m\n", self.tool(version, "jps", "-mv"))
        self.assertRegex(self.tool(version, "jmap", "-histo:live", pid), r" 1234 +19744  Service\$Order\n")
        self.assertIn("Heap dump file created", self.tool(version, "jmap", "-dump:format=b,file=a.hprof", pid))
        self.assertEqual(self.orders_in("a.hprof"), 1234)
        self.assertIn("File exists", self.tool(version, "jcmd", pid, "GC.heap_dump", "a.hprof"))
        self.assertIn('odd\\ name=\\ a\\=\\\\"\\u00E9\\n\n', self.tool(version, "jcmd", pid, "VM.system_properties"))
        self.tool(version, "jcmd", pid, "GC.run")
        self.assertIn("-XX:MaxHeapSize=41943040", self.tool(version, "jinfo", "-flags", pid))
        columns = dict(zip(*map(str.split, self.tool(version, "jstat", "-gc", pid).splitlines())))
        self.assertEqual((columns["YGC"], columns["FGC"]), ("0", "1"))

        self.assertEqual(process.communicate("\n"), ("true\n", ""))
        self.assertEqual([door.exists(), list(Path("/tmp").glob(f"hsperfdata_*/{pid}"))], [False, []])
        self.assertAlmostEqual(self.report("stat", "-gc", "last")[-1]["OU"], float(columns["OU"]), delta=0.1)
        for words in [], ["--gc", "marksweep"]:
            self.assertEqual(self.report("verify", "last", *words)["outcome"], "same")

    def test_of_17(self):
        self.check("17")

    def test_of_25(self):
        self.check("25")

    def ask(self, door, request):
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(door))
            connection.sendall(request)
            connection.shutdown(socket.SHUT_WR)
            return connection.makefile(errors="replace").read()

    def test_bad_requests_and_a_cleaned_folder(self):
        _, door = self.running()
        self.wait_for(door)
        door.unlink()
        self.wait_for(door)
        time.sleep(0.05)
        self.assertEqual(self.ask(door, b"1\0jcmd"), "")
        self.assertEqual(self.ask(door, b"7\0jcmd\0"), "101\n")
        self.assertRegex(self.ask(door, b"1\0jcmd\0JFR.start\0\0\0"), '^1\n.*no diagnostic command "JFR.start"')
        self.assertRegex(self.ask(door, b"1\0load\0instrument\0\0\0"), '^1\n.*"load"')
        for name in self.ask(door, b"1\0jcmd\0help\0\0\0").splitlines()[2:]:
            self.assertRegex(self.ask(door, f"1\0jcmd\0{name}\0\0\0".encode()), r"^0\n *\S")
        if os.geteuid() == 0:
            door.chmod(0o666)
            script = (f"import os, socket; os.setuid(65534); s = socket.socket(socket.AF_UNIX); s.connect('{door}'); "
                      "print(s.recv(9))")
            self.assertEqual(self.execute("/usr/bin/python3", "-c", script, timeout=4).stdout, "b''\n")

    def test_answers_every_random_request(self):
        process, door = self.running("-Xmx16m")
        self.wait_for(door)
        time.sleep(0.05)
        generator = random.Random(2)
        names = [*self.ask(door, b"1\0jcmd\0help\0\0\0").splitlines()[2:], *["GC.heap_dump"] * 5, ""]
        operations = [*["jcmd"] * 8, "threaddump", "properties", "inspectheap", "dumpheap", ""]
        # Without a slash, each file that is named lies in the test's folder.
        pieces = ["", " ", " ", " ", "\n", "'", '"', "=", "-", "a", "..", "filename", "-gz", "-overwrite", "true", "0",
                  "9" * 30, "%p", "%s", "\udcff", "x" * 280, " a" * 20]

        def words():
            return "".join(generator.choices(pieces, k=generator.randrange(4)))

        statuses = set()
        for _ in range(int(os.environ.get("REPRISE_QUESTIONS", "40"))):
            operation = generator.choice(operations)
            first = f"{generator.choice(names)} {words()}{words()}" if operation == "jcmd" else words()
            request = "\0".join(["1", operation, first, words(), words(), ""]).encode(errors="surrogateescape")
            answer = self.ask(door, request)
            self.assertRegex(answer, r"(?s)^[01]\n.*\n$", request)
            statuses.add(answer[0])
        self.assertEqual((statuses, process.communicate("\n")[1]), ({"0", "1"}, ""))
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_they_can_be_kept_out(self):
        process, door = self.running("-XX:+DisableAttachMechanism", "-XX:-UsePerfData")
        time.sleep(0.6)
        self.assertEqual([door.exists(), list(Path("/tmp").glob(f"hsperfdata_*/{process.pid}"))], [False, []])

    def test_a_program_dumps_its_own_heap(self):
        expected = self.hotspot(*service("dump")).stdout
        (self.directory / "own.hprof").unlink()
        self.assertEqual(self.reprise("record", *service("dump")).stdout, expected)
        self.assertEqual(self.orders_in("own.hprof"), 1234)
        (self.directory / "own.hprof").unlink()
        self.assertEqual(self.reprise("replay", "last").stdout, expected)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_commands_at_an_out_of_memory_error(self):
        commands = f"-XX:OnOutOfMemoryError={harness.JAVA_HOME}/bin/jstack %p >> stacks; kill -9 %p"
        printed = self.reprise("record", "-Xmx8m", commands, *service("leak"), status=-9).stdout
        self.assertIn("# java.lang.OutOfMemoryError: Java heap space\n", printed)
        stacks = (self.directory / "stacks").read_text()
        self.assertIn("at Service.main", stacks)
        self.assertIn("Service.orders", self.reprise("oom", "last").stdout)
        self.assertEqual((self.directory / "stacks").read_text(), stacks)
