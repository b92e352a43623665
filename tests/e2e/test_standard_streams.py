"""What a program prints through other names for its standard streams is its output everywhere."""

import shlex

import harness

SOURCE = """
import static java.nio.file.StandardOpenOption.*;
import java.io.*;
import java.nio.*;
import java.nio.channels.*;
import java.nio.file.*;

public class Print {
    static ByteBuffer bytes(String text) {
        return ByteBuffer.wrap(text.getBytes());
    }

    public static void main(String[] names) throws Exception {
        System.out.println("first");
        for (String name : names) {
            try (OutputStream stream = new FileOutputStream(name, true)) {
                stream.write((name + " " + Files.exists(Path.of(name))).getBytes());
            }
            try (FileChannel channel = FileChannel.open(Path.of(name), WRITE, APPEND);
                 FileChannel source = FileChannel.open(Path.of("source"))) {
                channel.write(bytes(" channel"));
                channel.write(new ByteBuffer[] {bytes(" gath"), bytes("ered")});
                source.transferTo(0, source.size(), channel);
            }
            Files.writeString(Path.of("plain"), "the descriptor's number is used again");
        }
    }
}
"""
OUTPUT = ["/dev/stdout", "/dev/fd/1", "/proc/self/fd/1", "/proc/thread-self/fd/1", "/dev/../dev//stdout", "logs/chain"]
ERROR = ["/dev/stderr", "/dev/fd/2", "logs/error"]


def lines(names):
    return "".join(f"{name} true channel gathered sent\n" for name in names)


class OtherNames(harness.Case):
    def setUp(self):
        super().setUp()
        (self.directory / "source").write_text(" sent\n")
        (self.directory / "logs").mkdir()
        for link, target in (("out", "/dev/stdout"), ("logs/chain", "../out"), ("logs/error", "/proc/self/fd/2")):
            (self.directory / link).symlink_to(target)
        self.program = ["-cp", harness.compile_java(Print=SOURCE), "Print"]

    def record_with(self, redirection, *names):
        self.execute("sh", "-c", f'"$@" {redirection}', "sh", harness.REPRISE, "record", *self.program, *names)

    def assert_replays(self, output, error):
        replayed = self.reprise("replay", "last", status=None)
        self.assertEqual((replayed.stdout, replayed.stderr), ("first\n" + lines(output), lines(error)))

    def test_replay_the_debugger_and_the_page_have_it(self):
        self.assert_like_hotspot(*self.program, *OUTPUT, *ERROR)
        self.assert_replays(OUTPUT, ERROR)
        self.assertIn(lines(OUTPUT), self.reprise("debug", "last", stdin="continue\n").stdout)
        written = self.report("activity", "last")["output"]
        self.assertEqual("".join(write["text"] for write in written), "first\n" + lines(OUTPUT + ERROR))

    def test_the_name_decides_where_both_streams_are_one_file(self):
        for redirection, own_name in ((">/dev/null 2>&1", "/dev/null"), (">>log 2>&1", "log")):
            with self.subTest(redirection):
                self.record_with(redirection, *OUTPUT, own_name, *ERROR)
                self.assert_replays(OUTPUT, ERROR)

    def test_the_terminal(self):
        for redirection, output, error in (("", ["/dev/tty"], []), (">log", [], ["/dev/tty"])):
            command = shlex.join(map(str, [harness.REPRISE, "record", *self.program, "/dev/tty"]))
            self.execute("script", "--quiet", "--return", "--command", f"{command} {redirection}", "/dev/null")
            self.assert_replays(output, error)

    def test_a_hunt_hears_it_and_prints_none_of_it(self):
        told = self.reprise("hunt", "--jobs", "1", "--trials", "2", *self.program, *OUTPUT, *ERROR)
        self.assertNotIn("gathered", told.stdout + told.stderr)
        self.reprise("hunt", "--jobs", "1", "--trials", "2", "--fail-on", "^/dev/tty .* sent$", *self.program, *OUTPUT,
                     *ERROR, "/dev/tty", status=1)
        self.assert_replays(OUTPUT, [*ERROR, "/dev/tty"])
