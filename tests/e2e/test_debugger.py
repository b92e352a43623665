"""The debugger's console, and replay --log and --trace."""

import os
import pty
import random
import re
import select
import subprocess

import harness
from debugging_programs import SOURCES, line_of, program
from recording_case import RecordingCase


class ConsoleCase(RecordingCase):
    def console(self, *commands, options=(), env=None):
        """Standard output and standard error as one text, with the ticks and the objects' ids left out."""
        return re.sub(r"tick \d+, |#\d+", "", self.raw_console(*commands, options=options, env=env))

    def raw_console(self, *commands, options=(), env=None):
        words = [harness.REPRISE, "debug", "last", *options]
        return self.execute("sh", "-c", '"$@" 2>&1', "sh", *words, stdin="\n".join(commands) + "\n", env=env).stdout

    def stops(self, *commands, **settings):
        """The method and the line of each stop after the opening one."""
        found = re.findall(r'^thread "[^"]*", ([^(]*)\(\w+\.java:(\d+)\)', self.console(*commands, **settings), re.M)
        return [(method, int(line)) for method, line in found[1:]]


class Clock(ConsoleCase):
    def test_goes_to_a_time_of_day_with_and_without_a_zone(self):
        self.reprise("record", *program("Shop", "x"), status=1)
        for zone in None, "Asia/Kolkata":
            started = self.report("show", "last", env={"TZ": zone})["started"][11:19]
            self.assertEqual(self.stops(f"goto {started}", "when", env={"TZ": zone}), self.stops("goto start", "when"))


TWO_CLASSES = """public class First {
    public static void main(String[] args) {
        // no code
        System.out.println(Node.twice(1));
    }

    static void unused() {}
}

class Node {
    static int twice(int number) {
        return 2 * number;
    }
}
"""


class ClassesToCome(ConsoleCase):
    def test_a_place_is_refused_only_if_no_class_can_have_it(self):
        self.reprise("record", "-cp", harness.compile_java(First=TWO_CLASSES), "First")
        for place in "First.java:12", "Node.twice", "Node:12":  # the JDK has loaded a Node of its own
            self.assertEqual(self.stops(f"break {place}", "continue"), [("Node.twice", 12)], place)
        self.assertIn("First.java has no code at line 3", self.console("break First.java:3"))
        self.assertIn("First.java has no code at line 9", self.console("goto end", "break First.java:9"))
        self.assertIn("has no method thrice", self.console("goto end", "break Node.thrice"))


class IndirectWrites(ConsoleCase):
    def test_a_field_of_every_object_shows_handles_and_reflection(self):
        self.reprise("record", *program("Indirect"))
        text = self.console("history Indirect$Cell.count", "history Indirect$Cell.second", "watch Indirect$Cell.count",
                            "continue")
        self.assertEqual(re.findall(r"\.(\w+ = \d+)$", text, re.M),
                         ["count = 5", "count = 6", "count = 7", "second = 9"])
        self.assertIn("Indirect$Cell.count: 0 -> 5", text)


class Moving(ConsoleCase):
    def setUp(self):
        super().setUp()
        self.reprise("record", *program("Shop"))

    def test_breakpoints_stop_in_both_directions(self):
        printing = line_of("printing")
        text = self.console("break Shop.sell", f"break Shop.java:{printing} if i == 2 && item.name == \"item2\"",
                            "continue", "print count", "continue", "print count", "continue", "print i",
                            "reverse-continue", "print count", "delete 1", "reverse-continue", "continue", "print i")
        self.assertEqual(re.findall(r"^(?:count|i) = \d|the program starts here|sold \d$", text, re.M),
                         ["count = 1", "sold 1", "count = 2", "i = 2", "count = 2", "the program starts here", "sold 1",
                          "i = 2"])

    def test_next_and_finish_and_their_reverses(self):
        calling, recursing = line_of("calling"), line_of("recursing")
        self.assertEqual(
            self.stops(f"break Shop:{calling}", "c", "delete", "next", "rn", "step", "next", "rf", "step", "finish",
                       "break Shop.factorial if n == 3", "c", "delete", "next", "rn", "rn", "rn", "rn", "undo"),
            [("Shop.main", calling), ("Shop.main", calling + 1), ("Shop.main", calling),
             ("Shop.sell", line_of("selling")), ("Shop.sell", line_of("totalling")), ("Shop.main", calling),
             ("Shop.sell", line_of("selling")), ("Shop.main", calling + 1),
             *(("Shop.factorial", recursing + lines) for lines in (0, 3, 0, 3, 3, 0, 3))])

    def test_reverse_steps_retrace_the_steps(self):
        count = 110
        ticks = re.findall(r"^tick (.*)", self.raw_console(*["step"] * count, *["reverse-step"] * count), re.M)
        self.assertGreater(len(set(ticks)), count - 5)
        self.assertEqual(ticks[count:], ticks[count::-1])

    def test_watchpoints_and_catchpoints(self):
        text = self.console("watch Shop$Item.price", "catch IllegalArgumentException", "c", "c", "delete 1", "c",
                            "print $exception.getMessage()", "up 2", "watch shop.counts[1]", "rc")
        self.assertEqual(re.findall(r"^\w+point \d: .*(?:: .*|Exception)$|^\$.*", text, re.M),
                         ["catchpoint 2: IllegalArgumentException", "watchpoint 1: Shop$Item.price: 0 -> 10",
                          "watchpoint 1: Shop$Item.price: 0 -> 20", "catchpoint 2: IllegalArgumentException",
                          '$exception.getMessage() = "too large: 12"', "watchpoint 3: shop.counts[1]: 0 -> 1"])

    def test_finds_writes_by_bytecodes_copies_and_atomics(self):
        text = self.console("history shop.total", "history shop.counts[1]", "last-write sales.value", "undo",
                            "last-write sum", "allocated shop.items.get(1)", "print i", "last-write shop.items",
                            "last-write", options=["--at", "end"])
        for expected in [*(f'thread "main", Shop.sell(Shop.java:{line_of("totalling")}): {n}\n' for n in (10, 50, 140)),
                         f'Shop.main(Shop.java:{line_of("copying")}): 8\n', "sales.value: 2 -> 3\n",
                         f'sum: assigned\nthread "main", Shop.main(Shop.java:{line_of("copying") + 2})',
                         f'allocating Shop$Item\nthread "main", Shop.main(Shop.java:{line_of("making")})\ni = 2\n',
                         "shop.items: null -> java.util.ArrayList\n", "has not written shop.items before"]:
            self.assertIn(expected, text)

    def test_goes_to_a_line_of_output(self):
        text = self.console("printed sold 2", "print i", "printed 3", "print i", "printed sold 4", "print i")
        self.assertEqual(re.findall(r"^i = \d|^reprise.*", text, re.M),
                         ["i = 2", "i = 3", "reprise: the run prints no such line", "i = 3"])

    def test_calls_leave_the_run_as_it_was(self):
        text = self.console("break Shop.sell", "c", "checksum", "print item", "print items.clear()",
                            "print System.gc()", "print System.exit(3)", "print this.wait()", "print check(10)",
                            "print items.size() + shown",
                            'print String.format("%s: %.1f", item.size, 0.25 * item.price)', "checksum", "delete", "c")
        for expected in ['item = Shop$Item {name = "item1", price = 10, size = SMALL} "item1 at 10"\n',
                         "the call ended the program", "the call waits for another thread",
                         "the call threw java.lang.IllegalArgumentException: too large: 10",
                         "items.size() + shown = 1\n", '= "SMALL: 2.5"\n', "x 1.5 152.0 0\n",
                         f"digest {self.report('show', 'last')['digest']}\n"]:
            self.assertIn(expected, text)
        before, after = re.findall("stacks .*", text)
        self.assertEqual(before, after)

    def test_names_are_found_as_in_the_source(self):
        text = self.console(f"break Shop:{line_of('taxing')}", "c", "print rate + total + amount", "print counts",
                            "print Size.LARGE", "print Integer.MAX_VALUE", "print items instanceof List", "up",
                            "locals")
        for expected in ["amount = 188.25\n", "counts = int[4] {7, 8, 1, 1}\n", "LARGE = LARGE\n", "= 2147483647\n",
                         "List = true\n", "letter = 'x'\nweight = 1.5\nproduct = 24\n"]:
            self.assertIn(expected, text)

    def test_mistakes_get_a_message_and_the_console_goes_on(self):
        mistakes = {"frobnicate": "no command", "print nope": "nope is no variable", "print 1 +": "expected a name",
                    "print shown = 1": "cannot be changed", "print 1 / 0": "division by zero",
                    "print #4000000000": "no object", "print " + "(" * 5000: "1000 characters",
                    'print "open': 'expected "', "print args[3]": "out of bounds",
                    "break Nope.java:3": "loads no class Nope",
                    "break Nope:3": "loads no class Nope", "break Shop.nope": "no method nope",
                    "break Shop:2": "no code", "break": "usage: break",
                    "break Shop.sell if items.isEmpty()": "cannot call", "watch sum": "local",
                    "watch 1": "not a variable", "goto soon": "soon", "goto throw:Nope": "no such throw",
                    "up 9": "no such", "thread nope": "no thread", "delete 7": "no breakpoint",
                    "step x": "not a number", "finish": "outermost", "list": "cannot find Shop.java",
                    "allocated sum": "not an object"}
        lines = self.console(*mistakes, "print sum", options=["--at", "end"]).splitlines()[1:]
        self.assertEqual(len(lines), len(mistakes) + 1, lines)
        for line, cause in zip(lines, mistakes.values()):
            self.assertRegex(line, f"^reprise: .*{cause}")
        self.assertEqual(lines[-1], "sum = 48")

    def test_reads_scripts_and_sources_as_users_save_them(self):
        saved = self.directory / "src/main/java/Shop.java"
        saved.parent.mkdir(parents=True)
        saved.write_bytes(b"\xef\xbb\xbf" + (SOURCES / "Shop.java").read_bytes().replace(b"\n", b"\r\n"))
        clean = self.console("break Shop.sell", "continue", "list", "list 1", options=["--source", SOURCES])
        self.assertIn(f"> {line_of('selling'):<5}         long cost = item.price * count; // selling\n", clean)
        self.assertEqual(self.console("\ufeffBreak Shop.sell\r", "\r", "# a note\r", " CONTINUE \r", "list\r",
                                      "list 1\r"), clean)

    def test_completes_at_a_terminal(self):
        master, slave = pty.openpty()
        self.addCleanup(os.close, master)
        process = subprocess.Popen([harness.REPRISE, "debug", "last", "--at", "end"], stdin=slave, stdout=slave,
                                   stderr=slave, env=harness.environment({"REPRISE_STORE": self.store, "TERM": "dumb"}))
        self.addCleanup(process.kill)
        os.close(slave)
        for keys, awaited in [(b"", b"(reprise) "), (b"p shop.tot\t + wei\t\n", b"shop.total + weight = 141.5"),
                              (b"", b"(reprise) ")]:
            os.write(master, keys)
            seen = b""
            while awaited not in seen:
                self.assertTrue(select.select([master], [], [], harness.TIMEOUT_SECONDS)[0], seen)
                seen += os.read(master, 1)
        os.write(master, b"qui\t\n")
        self.assertEqual(process.wait(harness.TIMEOUT_SECONDS), 0)


class Opening(ConsoleCase):
    def test_a_failed_run_opens_at_its_failure(self):
        self.reprise("record", *program("Shop", "x"), status=1)
        self.assertEqual(self.console("print value"), "throwing java.lang.IllegalArgumentException: too large: 48\n"
                         f'thread "main", Shop.check(Shop.java:{line_of("refusing")})\nvalue = 48\n')

    def test_an_exception_that_is_thrown_again_opens_where_it_began(self):
        for kind, thread, method in [("later", "main", "check"), ("elsewhere", "worker", "check"),
                                     ("shared", "main", "refuse")]:
            self.reprise("record", "-Xmx8m", *program("Rethrown", kind), status=1)
            self.assertRegex(self.console("print round", "where 1"),
                             rf'^throwing .*\nthread "{thread}", Rethrown.{method}.*\nround = 2\n> 0 .*\n$')
            self.assertIn(f"at Rethrown.{method}", self.reprise("stack", "last").stdout)

    def test_last_write_leads_from_a_lost_update_to_the_other_thread(self):
        self.reprise("hunt", "--jobs", "1", "--seed", "1", *program("LostUpdate"), status=1)
        text = self.console("last-write account.balance", "print before", "last-write")
        stores = re.findall(r'balance: (\d+) -> (\d+)\nthread "(\w+)", LostUpdate\$Account.deposit', text)
        self.assertIn(stores,
                      [[("10", "20", "bob"), ("0", "10", "alice")], [("20", "10", "alice"), ("0", "20", "bob")]])
        self.assertIn("before = 0\n", text)

    def test_a_hunted_exception_opens_where_its_thread_threw_it(self):
        self.reprise("hunt", "--jobs", "1", "--seed", "1", *program("LostUpdate", "in a thread"), status=1)
        text = self.console("print account.balance < 30")
        self.assertRegex(text, r'^throwing java.lang.AssertionError.*\nthread "auditor", LostUpdate.audit.*\n.* = true')

    def test_a_class_without_debug_information(self):
        self.reprise("record", "-cp", harness.compile_files(SOURCES / "Shop.java", options=["-g:none"]), "Shop")
        text = self.console("break Shop:42", "break Shop.sell", "c", "c", "locals", "print count", "list", "next", "rn",
                            "print total")
        self.assertEqual(text.count("compile it with javac -g"), 4, text)
        self.assertTrue(text.endswith("total = 10\n"), text)

    def test_arguments_without_names_go_by_number(self):
        classes = harness.compile_files(SOURCES / "LostUpdate.java", options=["-g:lines,source"])
        self.reprise("record", "-cp", classes, "LostUpdate", status=None)
        text = self.console("goto start", "break Account.deposit if arg0 == 20", "c", "locals", "print arg1")
        self.assertIn("this = LostUpdate$Account\narg0 = 20\n", text)
        self.assertIn("arg1 is unknown here", text)

    def test_a_reverse_step_stays_at_the_first_line_of_a_thread(self):
        self.reprise("record", *program("LostUpdate"), status=None)
        text = self.console("goto start", "break LostUpdate.lambda$main$1", "c", "delete", "rs 2", "rn")
        self.assertEqual(text.count('the thread runs no line before this\nthread "bob", LostUpdate.lambda'), 2, text)

    def test_the_frames_behind_a_lambda_are_left_out(self):
        self.reprise("record", *program("LostUpdate"), status=None)
        text = self.console("goto start", "break Account.deposit", "c", "where", "up 2", "down")
        self.assertNotIn("$$Lambda", text)
        self.assertEqual(re.findall(r"^> \d +(\w+)", text, re.M), ["LostUpdate", "java", "LostUpdate"])

    def test_an_enclosing_instance_has_its_name(self):
        self.reprise("record", *program("Shop"))
        text = self.console("break Till.*", "c", "c", "print Shop.this == this$0", "print Till.this == this",
                            "print String.this")
        self.assertEqual(text.count(" = true\n"), 2, text)
        self.assertIn("no instance of java.lang.String", text)


class Properties(ConsoleCase):
    def test_every_way_to_a_tick_leads_to_the_same_state(self):
        self.reprise("record", "--seed", "5", "-Xmx8m", *program("Churn", "400"))
        shown = self.report("show", "last")
        self.assertGreater(shown["collections"], 2)
        generator = random.Random(9)
        ticks = sorted(generator.randrange(shown["ticks"] // 8, shown["ticks"]) for _ in range(12))
        straight = self.raw_console(*(f"goto {tick}\nchecksum" for tick in ticks),
                                    env={"REPRISE_CACHE_SIZE": "0", "REPRISE_COMPILE_AFTER": "0"})
        expected = dict(zip(ticks, re.findall(r"tick \d+: stacks.*", straight), strict=True))
        self.assertEqual(len(set(expected.values())), len(ticks))
        moves = ["step 3", "next 4", "finish", "rs 3", "rn 2", "rf", "print Churn.shared.toString().length()", "undo",
                 "print Churn.round(5)", "last-write Churn.checksum", "break Churn.round\nc\nrc\nrc\ndelete",
                 "goto gc:1", "catch\nrc\ndelete", "watch Churn.checksum\nc\ndelete", "allocated Churn.shared.root",
                 "goto end"]
        for budget in ["1g", "1m"]:
            order = generator.sample(ticks, len(ticks))
            script = [line for tick in order for line in [*generator.choices(moves, k=3), f"goto {tick}", "checksum"]]
            text = self.raw_console(*script, "continue", options=["--checkpoints", budget],
                                    env={"REPRISE_CHECKPOINT_SECONDS": "0.05"})
            self.assertEqual(re.findall(r"tick \d+: stacks.*", text), [expected[tick] for tick in order])
            self.assertTrue(text.endswith(f"exit status 0; digest {shown['digest']}\n"), text[-500:])

    def test_a_visit_to_a_time_of_less_memory_leaves_no_garbage(self):
        self.reprise("record", "--seed", "5", "-Xmx8m", *program("Churn", "400"))
        script = [f"goto {late}%\ngoto 0\ngoto {late - 1}%\ngoto {late + 2}%" for late in range(50, 95, 4)]
        text = self.raw_console(*script, "continue", env={"REPRISE_CACHE_SIZE": "0"})
        self.assertTrue(text.endswith(f"exit status 0; digest {self.report('show', 'last')['digest']}\n"), text[-500:])

    def test_expressions_have_the_values_that_java_gives_them(self):
        generator = random.Random(4)
        wholes = ["0", "7", "-3", "2147483647", "-2147483648", "5000000000L", "0xffL", "'a'", "(byte) 200", "0b101",
                  "1_000"]

        def number(depth, whole=False):
            if depth == 0:
                return generator.choice(wholes if whole else [*wholes, "1.5f", "0.1", "1e10", ".25f", "0.0"])
            left, right = number(depth - 1, whole), number(depth - 1, whole)
            forms = [f"{left} + {right}", f"{left} - ({right})", f"({left}) * {right}", f"-({left})",
                     f"({left}) {generator.choice('/%')} {generator.choice(['3', '-1', '7L'])}",
                     f"({generator.choice(['int', 'long', 'short', 'char'])}) ({number(depth - 1)})",
                     f"({number(depth - 1, True)} {generator.choice(['<<', '>>', '>>>', '&', '|', '^'])} "
                     f"{number(depth - 1, True)})"]
            return generator.choice(forms)

        expressions = [f'"" + ({number(3)})' for _ in range(150)]
        expressions += [f'"" + ({number(2)} {generator.choice(["<", "<=", "==", "!=", ">", ">="])} {number(2)} '
                        f"{generator.choice(['&&', '||', '^'])} !({number(1)} < 1))" for _ in range(50)]
        body = "".join(f"System.out.println({each});\n" for each in expressions)
        classes = harness.compile_java(Sums=f"class Sums {{ public static void main(String[] a) {{\n{body}}} }}")
        expected = self.reprise("record", "-cp", classes, "Sums").stdout.splitlines()
        actual = re.findall(r' = "(.*)"$', self.raw_console(*(f"print {each}" for each in expressions)), re.M)
        for expression, java, ours in zip(expressions, expected, actual, strict=True):
            # Double.toString of Java 17 sometimes has a digit to spare.
            if re.fullmatch(r"-?\d\.\d+E\d+", java):
                self.assertAlmostEqual(float(ours) / float(java), 1, 6, expression)
            elif java.isprintable() and java not in '"\\':
                self.assertEqual(ours, java, expression)


class Statements(RecordingCase):
    def setUp(self):
        super().setUp()
        self.output = self.reprise("record", *program("Shop", "x"), status=1).stdout

    def replay(self, *words):
        result = self.reprise("replay", "last", *words, status=1)
        self.assertEqual(re.sub(r"(?m)^\[.*\n", "", result.stdout), self.output)
        return re.sub(r'(?m)^\[\d+ "main"\] ', "", result.stdout), result.stderr

    def test_log_prints_among_the_output(self):
        total, finishing, printing = line_of("totalling"), line_of("finally"), line_of("printing")
        text, _ = self.replay("--log", f"Shop:{total}=cost", "--log", f'Shop.java:{printing}="now " + item',
                              "--log", f"Shop:{finishing}=text")
        self.assertIn(f"sold 1\nShop:{total}: cost = 40\nShop.java:{printing}: now item2 at 20\nsold 2\n", text)
        self.assertIn(f'Shop:{finishing}: text = "7"\nShop:{finishing}: text = "12"\n', text)

    def test_trace_shows_arguments_results_and_exceptions(self):
        text, _ = self.replay("--trace", "Shop.parse", "--trace", "Shop.check", "--trace", "Shop.factorial")
        self.assertIn("      -> Shop.factorial(n = 1)\n      <- Shop.factorial = 1\n    <- Shop.factorial = 2\n", text)
        self.assertIn('-> Shop.parse(text = "12")\n  -> Shop.check(value = 12)\n'
                      "  <- Shop.check throws java.lang.IllegalArgumentException: too large: 12\n<- Shop.parse = -1\n",
                      text)

    def test_mistakes(self):
        text, errors = self.replay("--log", f"Shop:{line_of('first')}=nope", "--log", "Shop:2=1", "--trace",
                                   "Shop.nope")
        self.assertIn("nope is no variable", text)
        self.assertIn("reprise: Shop has no code at line 2\nreprise: Shop has no method nope", errors)
        self.assert_refused("Class:LINE=EXPRESSION", "replay", "last", "--log", "Shop:3")
        self.assert_refused("expected a name", "replay", "last", "--log", "Shop:3=1+")
        self.assert_refused("Class.method", "replay", "last", "--trace", "Shop")
        self.assert_refused("loads no class Nope", "replay", "last", "--trace", "Nope.main")
