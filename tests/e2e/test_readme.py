"""The README's commands work as they are printed."""

import re
import shlex
import shutil
import urllib.request

import harness

MAIN = """import java.util.*;
public class Main {
    static final List<byte[]> kept = new ArrayList<>();
    public static void main(String[] args) {
        try {
            while (true)
                kept.add(new byte[1 << 16]);
        } catch (OutOfMemoryError error) {
            kept.clear();
            System.out.println("ran out");
        }
    }
}"""
QUEUE_TEST = """import java.util.*;
public class QueueTest {
    @org.junit.Test public void keepsBoth() throws Exception {
        Queue<String> queue = new LinkedList<>();
        Thread other = new Thread(() -> queue.add("other"));
        other.start();
        queue.add("own");
        other.join();
        org.junit.Assert.assertEquals(2, queue.size());
    }
}"""
JUNIT = ["/usr/share/java/junit4.jar", "/usr/share/java/hamcrest.jar"]


def commands():
    blocks = re.findall(r"^```sh\n(.*?)^```", (harness.ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
    return [shlex.split(line, comments=True) for block in blocks for line in block.splitlines()]


class Readme(harness.Case):
    slow = True

    def test_the_demo(self):
        self.assertEqual([words for words in commands() if words[0] != "reprise"], [["./demo"], ["tests/run"]])
        printed = self.execute(harness.ROOT / "demo").stdout
        for part in "Recorded as stuck", "CacheBesideLeak.java", "semispace":
            self.assertIn(part, printed)

    def test_the_commands_run_in_their_order(self):
        classes = harness.compile_sources({"Main.java": MAIN, "QueueTest.java": QUEUE_TEST}, ["-cp", JUNIT[0]])
        shutil.copytree(classes, self.directory / "classes")
        (self.directory / "lib").mkdir()
        for jar in JUNIT:
            shutil.copy(jar, self.directory / "lib")
        expected = {"record": "ran out", "replay": "ran out", "hunt": "QueueTest.keepsBoth", "debug": "AssertionError",
                    "oom": "Main.kept", "sweep": "immix"}
        for program, *words in commands():
            if program == "reprise" and words == ["web"]:
                address = self.start(*words).stdout.readline().strip()
                with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
                    self.assertIn(b"reprise", page.read())
            elif program == "reprise":
                result = self.reprise(*words, env={"JAVA_TOOL_OPTIONS": "-Xmx16m"}, stdin="where\n",
                                      status=int(words[0] == "hunt"))
                self.assertIn(expected.pop(words[0]), result.stdout)
        self.assertEqual(expected, {})
