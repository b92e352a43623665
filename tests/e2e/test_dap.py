"""`debug --dap`, driven as an editor would."""

import json
import os
import random
import re

import harness

SOURCE = """package shop;
public class Till {
    int total;
    int[] sales = new int[3];
    void sell(int i) {
        sales[i] = 10 * i;
        total += sales[i];
    }
    public static void main(String[] args) {
        Till till = new Till();
        for (int i = 0; i < 3; i++)
            till.sell(i);
        System.out.println("total " + till.total);
        if (args.length == 0)
            throw new IllegalStateException();
    }
}
"""


class Editor(harness.Case):
    def open(self, *words):
        self.path = self.directory / "src/shop/Till.java"
        self.path.parent.mkdir(parents=True)
        self.path.write_text(SOURCE)
        self.reprise("record", "-cp", harness.compile_files(self.path), "shop.Till", status=1)
        self.adapter, self.events = self.start("debug", "last", "--dap", *words), []
        self.assertTrue(self.ask("initialize", adapterID="reprise")["supportsStepBack"])
        self.ask("launch")

    def receive(self):
        stream = self.adapter.stdout.buffer
        length = int(stream.readline().removeprefix(b"Content-Length: "))
        self.assertEqual(stream.readline(), b"\r\n")
        return json.loads(stream.read(length))

    def ask(self, command, success=True, **arguments):
        text = json.dumps({"seq": 7, "type": "request", "command": command, "arguments": arguments})
        self.adapter.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}")
        self.adapter.stdin.flush()
        while (message := self.receive())["type"] == "event":
            self.events.append(message)
        self.assertEqual((message["request_seq"], message["success"]), (7, success), message)
        return message["body" if success else "message"]

    def move(self, command):
        """Returns the reason for the stop, and its line."""
        self.ask(command, threadId=1)
        while (message := self.receive())["event"] != "stopped":
            self.events.append(message)
        frames = self.ask("stackTrace", threadId=message["body"]["threadId"])["stackFrames"]
        self.frame = frames[0] if frames else {"line": None}
        return message["body"]["reason"], self.frame["line"]

    def variables(self, reference):
        return {each["name"]: each for each in self.ask("variables", variablesReference=reference)["variables"]}

    def value(self, expression):
        return self.ask("evaluate", expression=expression, frameId=self.frame["id"])["result"]

    def watch(self, reference, name):
        known = self.ask("dataBreakpointInfo", variablesReference=reference, name=name)
        self.ask("setDataBreakpoints", breakpoints=[{"dataId": known["dataId"]}])

    def test_a_file_of_another_package_is_not_the_source(self):
        (other := self.directory / "other").mkdir()
        (other / "Till.java").write_text(SOURCE.replace("package shop", "package shop.other"))
        self.open("--source", other)
        self.move("configurationDone")
        self.assertNotIn("source", self.frame)
        self.assertIn("cannot find", self.reprise("debug", "last", "--source", other, stdin="list\n").stderr)

    def test_goes_back_from_the_failure_to_a_watched_write(self):
        self.open()
        self.assertEqual(self.move("configurationDone"), ("exception", 15))
        self.assertEqual(self.frame["source"]["path"], str(self.path.resolve()))
        (scope,) = self.ask("scopes", frameId=self.frame["id"])["scopes"]
        till = self.variables(scope["variablesReference"])["till"]["variablesReference"]
        fields = self.variables(till)
        self.assertEqual((fields["total"]["value"], self.value("String.valueOf(till.total)")), ("30", '"30"'))
        self.assertEqual([each["value"] for each in self.variables(fields["sales"]["variablesReference"]).values()],
                         ["0", "10", "20"])
        self.watch(till, "total")
        self.assertEqual((self.move("reverseContinue"), self.value("total")), (("data breakpoint", 7), "10"))
        self.watch(self.ask("evaluate", expression="sales", frameId=self.frame["id"])["variablesReference"], "[1]")
        self.assertEqual((self.move("reverseContinue"), self.value("i")), (("data breakpoint", 6), "1"))
        self.assertEqual(self.move("reverseContinue"), ("entry", 10))

    def test_breakpoints_steps_and_output(self):
        self.open("--at", "0")
        wanted = [{"line": 7, "condition": "i == 2"}, {"line": 6, "condition": "i =="}]
        accepted = self.ask("setBreakpoints", source={"path": str(self.path)}, breakpoints=wanted)["breakpoints"]
        self.assertEqual([each["verified"] for each in accepted], [True, False])
        self.ask("setExceptionBreakpoints", filters=["uncaught"])
        moves = ["configurationDone", "continue", "stepBack", "stepOut", "next", "continue", "continue", "stepBack"]
        self.assertEqual([self.move(each) for each in moves][:-1],
                         [("entry", 10), ("breakpoint", 7), ("step", 6), ("breakpoint", 7), ("step", 8),
                          ("exception", 15), ("pause", None)])
        self.assertEqual(self.frame["line"], 15)
        self.assertIn("total 30\n", "".join(each["body"].get("output", "") for each in self.events))
        self.assertIn("cannot be changed", self.ask("setVariable", success=False))
        self.assertIn("has moved", self.ask("variables", success=False, variablesReference=99))
        self.ask("disconnect")
        self.assertEqual(self.adapter.wait(), 0)

    def test_answers_every_random_request(self):
        self.open()
        table = (harness.ROOT / "debugger/dap/requests.h").read_text()
        commands = [name for name in re.findall(r"X\((\w+)\)", table) if name != "disconnect"] + ["", "other"]
        generator = random.Random(4)
        names = """threadId frameId variablesReference start count levels startFrame filter name expression context
                   source path breakpoints line condition dataId filters linesStartAt1""".split()
        plain = [0, 1, 1, 2, 3, 7, -1, 2**31, 2**63 - 1, -2**63, 0.5, None, True, "", "till", "total", "[1]", "[-9",
                 "i >", "Till.main", "1:2:", "9:", "thrown", "named", "a\0b", "é" * 400, str(self.path)]

        def value(depth):
            kind = generator.randrange(4) if depth else 0
            return (generator.choice(plain) if kind < 2 else [members(depth - 1)] if kind == 2 else members(depth - 1))

        def members(depth):
            return {name: value(depth) for name in generator.sample(names, 12)}

        outcomes = set()
        for number in range(int(os.environ.get("REPRISE_QUESTIONS", "150"))):
            text = json.dumps({"seq": number, "command": generator.choice(commands), "arguments": members(2)})
            self.adapter.stdin.write(f"Content-Length: {len(text)}\r\n\r\n{text}")
            self.adapter.stdin.flush()
            while (message := self.receive())["type"] == "event":
                pass
            self.assertEqual(message["request_seq"], number)
            outcomes.add(message["success"])
        self.assertEqual(outcomes, {True, False})
