"""The JDWP server, beside HotSpot's: through JDI, through jdb, and packet by packet."""

import os
import random
import re
import select
import socket
import struct
import subprocess
import zipfile

import harness
from debugging_programs import SOURCES, line_of, program
from recording_case import RecordingCase

AGENT = "-agentlib:jdwp=transport=dt_socket,server=y,address=127.0.0.1:0"
QUICK = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"]


class ServerCase(RecordingCase):
    def setUp(self):
        super().setUp()
        self.reprise("record", *program("Shop", "x"), status=1)

    def listening(self, process):
        process.port = int(process.stdout.readline().rpartition(":")[2])
        return process

    def server(self, *words, env=None):
        return self.listening(self.start("debug", "last", "--jdwp", "0", *words, env=env))

    def hotspot_server(self):
        process = self.enterContext(subprocess.Popen([*harness.HOTSPOT, AGENT, *program("Shop", "x")], text=True,
                                                     stdout=subprocess.PIPE, stderr=subprocess.DEVNULL))
        self.addCleanup(process.kill)
        return self.listening(process)

    def assert_ran_to_the_digest(self, server):
        errors = server.communicate(timeout=harness.TIMEOUT_SECONDS)[1]
        self.assertEqual(server.returncode, 0, errors)
        self.assertIn(f"digest {self.report('show', 'last')['digest']}\n", errors)
        return errors


class Jdi(ServerCase):
    def tours(self, pairs):
        """What each (tour, server) prints."""
        classes = harness.compile_files(SOURCES / "client/Tour.java")
        words = [f"{name}:{server.port}" for name, server in pairs]
        return self.execute(harness.JAVA, *QUICK, "-cp", classes, "Tour", *words).stdout.split("== ")[1:]

    def test_stops_and_values_are_hotspots(self):
        names = ["lines", "events", "inspection", "1"]
        # Every other server compiles each method at its first call.
        ours = [self.server(env={"REPRISE_COMPILE_AFTER": "1"} if i % 2 else None) for i in range(len(names))]
        printed = self.tours([*zip(names, ours), *((name, self.hotspot_server()) for name in names)])
        for server, actual, expected in zip(ours, printed[:len(names)], printed[len(names):], strict=True):
            self.assertGreater(expected.count("\n"), 40)
            self.assertEqual(actual.splitlines(), expected.splitlines())
            self.assert_ran_to_the_digest(server)

    def test_turns_backwards_through_a_helper_class(self):
        lines = "public class Lines { public static void main(String[] a) {\nint i = 2;\ni++;\ni++;\n}}"
        self.reprise("record", "-cp", harness.compile_java(Lines=lines), "Lines")
        client = harness.compile_files(SOURCES / "client/Helped.java")
        printed = self.execute(harness.JAVA, *QUICK, "-cp", client, "Helped", str(self.server().port), "2", "4").stdout
        self.assertEqual(printed, "line 2\nline 4\n3\njava.lang.ClassNotFoundException\n"
                                  "prepared Helped$Helper\nunloaded Helped$Helper\nline 2\n")

    def test_goes_backwards_and_refuses_changes(self):
        servers = [self.server(), self.server()]
        backward, changes = self.tours(zip(["backward", "changes"], servers))
        _, there, back, watched = re.split(r"-- \w+\n", backward)
        # On the way back there is no frame of a lambda's proxy to return to.
        steps_there, steps_back = ([step for step in text.split("StepEventImpl ")[1:] if not step.startswith("Shop$$")]
                                   for text in (there, back))
        self.assertGreater(len(steps_there), 100)
        self.assertEqual(steps_back[:len(steps_there) - 1], steps_there[-2::-1])
        self.assertEqual(re.findall(r"is \d+ becomes \d+|StepEventImpl Shop.main:\d+", watched),
                         ["is 50 becomes 140", "is 10 becomes 50", f"StepEventImpl Shop.main:{line_of('calling')}",
                          f"StepEventImpl Shop.main:{line_of('calling')}"])
        self.assertEqual(changes.partition("-- calls\n")[2], '"item1 at 10" 0\n1\n' + "refused\n" * 6 + "death\n")
        for server in servers:
            self.assert_ran_to_the_digest(server)


class Jdb(ServerCase):
    def converse(self, server, *commands):
        """jdb's answer to each command. One that runs the program is answered by the next stop."""
        jdb = self.enterContext(subprocess.Popen(
            [harness.JAVA_HOME / "bin/jdb", *(f"-J{each}" for each in QUICK), "-sourcepath", SOURCES, "-attach",
             f"127.0.0.1:{server.port}"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, bufsize=0))
        self.addCleanup(jdb.kill)

        def read_until(pattern):
            text = ""
            while not re.search(pattern, text, re.S):
                self.assertTrue(select.select([jdb.stdout], [], [], harness.TIMEOUT_SECONDS)[0], text)
                more = os.read(jdb.stdout.fileno(), 4096).decode()
                self.assertTrue(more, text)
                text += more
            return text

        read_until(r"VM Started.*main\[1\] $")
        answers = []
        for command in commands:
            jdb.stdin.write(f"{command}\n".encode())
            runs = command.split()[0] in ("cont", "step", "next")
            text = read_until(r"bci=.*\n\w+\[\d\] $|application exited" if runs else r"\n?main\[\d\] $")
            # Its threads print their prompts in any order.
            answers.append(" ".join(re.sub(r"main\[\d\] |(?<!\w)> |id=\d+", " ", text).split()))
        return answers

    def test_a_session_is_as_on_hotspot(self):
        script = [f"stop at Shop:{line_of('calling')}", "stop in Shop.kind", "cont", "locals", "dump item", "step",
                  "where", "print item.price * count + 1", "print items.size()", "print items", "threadlocks", "next",
                  "list", "up", "print i", "down", "step up", f"clear Shop:{line_of('calling')}", "watch Shop.total",
                  "cont", "print total", "unwatch Shop.total", "catch java.lang.IllegalArgumentException", "cont",
                  "wherei", "step", "cont", "clear Shop.kind", "fields Shop$Item", "print nope", "cont", "locals",
                  "cont"]
        server = self.server()
        expected = self.converse(self.hotspot_server(), *script)
        self.assertIn("Exception occurred: java.lang.IllegalArgumentException (uncaught)", expected[-3])
        self.assertEqual(self.converse(server, *script), expected)
        self.assert_ran_to_the_digest(server)

    def test_a_breakpoint_holds_though_an_evaluation_loads_its_class_first(self):
        late = "public class Late { public static void main(String[] a) {\nnew java.util.zip.Adler32().reset();\n}}"
        self.reprise("record", "-cp", harness.compile_java(Late=late), "Late")
        answers = self.converse(self.server(), "stop at Late:2", "stop in java.util.zip.Adler32.reset", "cont",
                                'print java.lang.Class.forName("java.util.zip.Adler32")', "classes", "cont")
        self.assertIn("Set deferred breakpoint java.util.zip.Adler32.reset", answers[3] + answers[4])
        self.assertIn("java.util.zip.Adler32.reset(), line=", answers[5])

    def test_a_class_that_is_still_in_its_jar_is_not_found(self):
        source = "public class Early { static class Unused {} public static void main(String[] a) {\nint i = 2;\n}}"
        with zipfile.ZipFile(self.directory / "early.jar", "w") as jar:
            for file in harness.compile_java(Early=source).iterdir():
                jar.write(file, file.name)
        self.reprise("record", "-cp", "early.jar", "Early")
        answers = self.converse(self.server(), "stop at Early:2", "cont",
                                'print java.lang.ClassLoader.getSystemClassLoader().loadClass("Early$Unused")')
        self.assertIn("java.lang.ClassNotFoundException", answers[2])

    def test_stops_in_code_that_an_agent_has_changed(self):
        source = (SOURCES / "Changed.java").read_text()
        line = source[:source.index("// adding")].count("\n") + 1
        first = harness.compile_java(Changed=source)
        second = harness.compile_java(Changed=re.sub(r"/\* the test.*", "long a = count * 7L, b = a + count;", source))
        with zipfile.ZipFile(self.directory / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Premain-Class: Changed\nCan-Redefine-Classes: true\n")
        self.reprise("record", "-javaagent:agent.jar", "-cp", first, "Changed", second / "Changed.class")
        answers = self.converse(self.server(), f"stop at Changed:{line}", "cont", "cont", "locals", "next")
        self.assertIn(f"Changed.sum(), line={line} ", answers[2])
        self.assertIn("count = 3 Local variables: total = 1 i = 2 square = 4", answers[3])
        self.assertIn(f"Changed.sum(), line={line - 2} ", answers[4])

    def test_goes_backwards_from_the_failure(self):
        answers = self.converse(self.server("--at", "end"), "where", "set Shop.shown = 3", "watch Shop.total",
                                'print java.lang.System.setProperty("reprise.direction", "backward")', "cont",
                                "print cost", "next")
        self.assertIn(f"[1] Shop.check (Shop.java:{line_of('refusing')})", answers[0])
        self.assertIn("UnsupportedOperationException", answers[1])
        self.assertIn("is 50, will be 140", answers[4])
        self.assertEqual(answers[5], "cost = 90")
        self.assertIn(f"Shop.sell(), line={line_of('totalling')} ", answers[6])


class Packets(ServerCase):
    def attach(self, server):
        connection = self.enterContext(socket.create_connection(("127.0.0.1", server.port), harness.TIMEOUT_SECONDS))
        connection.sendall(b"JDWP-Handshake")
        stream = self.enterContext(connection.makefile("rwb"))
        self.assertEqual(stream.read(14), b"JDWP-Handshake")
        return stream

    def ask(self, stream, command_set, command, content=b""):
        """The error and the reply. Events are passed over."""
        stream.write(struct.pack(">IIBBB", 11 + len(content), 1, 0, command_set, command) + content)
        stream.flush()
        while True:
            length, _, flags, error = struct.unpack(">IIBH", stream.read(11))
            reply = stream.read(length - 11)
            if flags:
                return error, reply

    def test_malformed_packets_get_errors_and_the_server_goes_on(self):
        server = self.server("--at", "end")
        with socket.create_connection(("127.0.0.1", server.port)) as stranger:
            stranger.sendall(b"GET / HTTP/1.0\r\n\r\n")
            select.select([stranger], [], [])
        stream = self.attach(server)
        stream.write(struct.pack(">I", 3))
        stream.flush()
        stream.read()
        stream = self.attach(server)
        self.assertEqual(self.ask(stream, 77, 1)[0], 99)
        self.assertEqual(self.ask(stream, 2, 1, b"\0\0")[0], 103)
        self.assertEqual(self.ask(stream, 9, 1, struct.pack(">Q", 1 << 31))[0], 20)

        thread = self.ask(stream, 1, 4)[1][4:12]
        shop = self.ask(stream, 1, 2, struct.pack(">I", 6) + b"LShop;")[1][5:13]
        members = [self.ask(stream, 2, command, shop)[1][4:12] for command in (4, 5)]
        words = [thread, thread, shop, shop, *members, *(struct.pack(">Q", n) for n in (0, 1, 5000)),
                 *(struct.pack(">i", n) for n in (0, 0, 1, 1, 2, -1, 1 << 30)), b"\1", b"\2", b"\7", b"I", b"L", b"["]
        table = re.findall(r"X\((\d+), (\d+), (\w+)", (harness.ROOT / "debugger/jdwp/commands.h").read_text())
        commands = [(int(a), int(b)) for a, b, name in table if not re.search("leave|resume|suspend$|hold", name)]
        generator = random.Random(3)
        errors = {self.ask(stream, *generator.choice(commands),
                           b"".join(generator.choices(words, k=generator.randrange(6))))[0]
                  for _ in range(1200)}
        self.assertGreater(len(errors), 10)
        self.ask(stream, 1, 9)
        stream.read()
        stream.close()
        messages = self.assert_ran_to_the_digest(server)
        for expected in ["did not begin with JDWP's handshake", "length is wrong",
                         "malformed packet: command 1 of set 2"]:
            self.assertIn(expected, messages)

    def test_mistakes_show_before_anybody_attaches(self):
        self.assert_refused("port from 0", "debug", "last", "--jdwp", "70000")
        self.assert_refused("soon", "debug", "last", "--jdwp", "0", "--at", "soon")
        self.assert_refused("nope", "debug", "nope", "--jdwp", "0")
        self.assert_refused("in use", "debug", "last", "--jdwp", str(self.server().port))
