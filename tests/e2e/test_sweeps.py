"""sweep, results, measure and work on one computer."""

import csv
import io
import json
import os
import pty
import random
import re
import signal
from xml.etree import ElementTree

import guides
import harness
from cluster_case import Case, exact, program, wait_for

MEGABYTE = 1 << 20
SVG = "{http://www.w3.org/2000/svg}"
POLICY = """
#include "reprise_policy.h"
static uint64_t capacity(void *state, const struct reprise_sizing *sizing) { %s; }
const struct reprise_policy reprise_policy = {REPRISE_POLICY_VERSION, 0, capacity};
"""


class SweepCase(Case):
    def setUp(self):
        super().setUp()
        self.record_lists("lists")

    def reprise(self, *words, **settings):
        """Without the further runs of the best few, which test_advice is about."""
        return super().reprise(*words, *["--rounds", "0"] * (words[0] == "sweep"), **settings)

    def record_lists(self, name, kept=4000):
        self.reprise("record", "--name", name, *program("Lists", kept, 16000))

    def build_policy(self, name, body):
        (self.directory / name).parent.mkdir(exist_ok=True)
        self.execute("gcc", "-shared", "-fPIC", "-I", harness.ROOT / "vm/include", "-o", name, "-xc", "-",
                     stdin=POLICY % body)


class Results(SweepCase):
    def test_each_row_is_the_replay_that_it_names(self):
        rows = self.report("sweep", "lists", "--gc", "serial,immix", "--heap", "2x,14m", "--set", "NewRatio=1,3")
        self.assertEqual([(row["collector"], row["flags"], row["heap_factor"]) for row in rows],
                         [(collector, f"-XX:NewRatio={ratio}", factor)
                          for collector in ("serial", "immix") for ratio in (1, 3) for factor in (2, None)])
        self.assertEqual({(row["outcome"], row["digest"]) for row in rows},
                         {("same", self.report("show", "lists")["digest"])})
        self.assertNotEqual(rows[1]["collections"], rows[3]["collections"])
        for row in rows[1], rows[6]:
            verified = self.report("verify", "lists", "--gc", row["collector"], "--heap", str(row["heap_bytes"]),
                                   row["flags"])
            for name in "collections", "heap_bytes", "held_bytes", "ticks":
                self.assertEqual(row[name], verified[name])

        smallest = rows[0]["smallest_heap_bytes"]
        self.assertEqual([row["heap_bytes"] for row in rows[:2]], [2 * smallest, 14 * MEGABYTE])
        self.reprise("verify", "lists", "--heap", str(smallest))
        self.reprise("verify", "lists", "--heap", str(smallest - 2 * MEGABYTE), status=1)
        self.assertEqual(self.report("results", "last"), rows)

    def test_counters_are_the_sums_of_the_recorded_collections(self):
        self.reprise("record", "--name", "tight", "--heap", "12m", *program("Lists", 4000, 16000))
        pauses = self.report("events", "tight", "--kind", "gc")
        figures = self.report("measure", "tight")
        self.assertGreater(len(pauses), 3)
        self.assertEqual(figures["collections"], len(pauses))
        for name in "copied_bytes", "marked_bytes", "promoted_bytes":
            self.assertEqual(figures[name], sum(pause[name] for pause in pauses))
        lengths = [pause["modelled_nanos"] for pause in pauses]
        self.assertEqual((figures["modelled_gc_cost"], figures["modelled_max_pause"]), (sum(lengths), max(lengths)))
        self.assertEqual([round(figures["modelled_pauses"][end][1] * 1e9) for end in (0, -1)],
                         [min(lengths), max(lengths)])
        self.assertTrue(0 < figures["max_pause_seconds"] < figures["gc_seconds"] < figures["seconds"])

    def test_an_unfinished_sweep_recommends_nothing(self):
        classes = harness.compile_java(Idle="class Idle { public static void main(String[] a) {} }")
        self.reprise("record", "-cp", classes, "Idle")
        sweep = self.start("sweep", "last", "--name", "cut", "--gc", "serial,immix", "--heap", "8m,10m", "--repeat",
                           "500", "--jobs", "1")
        while len(json.loads(self.reprise("results", "cut", "--json", status=None).stdout or "[]")) < 2:
            self.assertIsNone(sweep.poll())
        sweep.kill()
        runs = [row["runs"] for row in self.report("results", "cut")]
        self.assertLessEqual(max(runs) - min(runs), 1, "the configurations take turns")
        self.assertEqual({row["recommended"] for row in self.report("results", "cut")}, {False})
        self.assertIn("The sweep is unfinished", self.reprise("results", "cut").stdout)

    def test_repeats_give_intervals_and_goals_give_recommendations(self):
        axes = ["lists", "--gc", "semispace,markcompact,epsilon", "--heap", "8m,14m,64m"]
        self.assertEqual({(row["runs"], row["gc_seconds_margin"]) for row in self.report("sweep", *axes)}, {(1, None)})
        [chosen] = [row for row in self.report("results", "last", "--goal", "pause") if row["recommended"]]
        self.assertEqual((chosen["collections"], chosen["recommendation"]["basis"]), (0, "model"))
        self.assertIn(f"lists: -XX:Collector={chosen['collector']} -Xms64m -Xmx64m\n",
                      self.reprise("results", "last", "--goal", "pause").stdout)
        self.assertNotEqual(chosen["collector"], "epsilon")

        repeated = self.reprise("sweep", "lists", "--gc", "semispace", "--heap", "14m", "--repeat", "3", "--json")
        self.assertIn("3 cells, 2 of them to run", repeated.stderr)
        [row] = json.loads(repeated.stdout)
        self.assertEqual(row["runs"], 3)
        self.assertGreater(row["gc_seconds_margin"], 0)
        self.assertLess(row["fastest"]["cpu_seconds"], row["cpu_seconds"])
        self.assertGreater(row["lower_bound_overhead"], 1)

    def test_a_hostile_name_stays_text_in_csv_and_in_plots(self):
        name = '=1+1, "<script>&'
        self.record_lists(name)
        printed = self.reprise("sweep", name, "--gc", "serial,immix", "--heap", "2m,12m,16m", "--csv", "--plots", "p")
        table = list(csv.DictReader(io.StringIO(printed.stdout)))
        self.assertEqual([(row["recording"], int(row["copied_bytes"]), row["outcome"]) for row in table],
                         [("'" + name, row["copied_bytes"], row["outcome"]) for row in self.report("results", "last")])
        plots = {file.stem: ElementTree.parse(file) for file in (self.directory / "p").iterdir()}
        self.assertEqual(sorted(plots), ["cost", "limit", "overhead", "pauses", "utilisation"])
        for plot in plots.values():
            texts = [text.text for text in plot.iter(f"{SVG}text")]
            self.assertLessEqual({"serial", "immix"}, set(texts))
            self.assertTrue(any(text.startswith(name) for text in texts))
        self.assertEqual([len(list(plots[name].iter(f"{SVG}circle"))) for name in ("cost", "overhead", "pauses")],
                         [2 * 2, 2 * 2, 2 * 9])


class Failures(SweepCase):
    def test_a_cell_that_fails_is_a_result_with_its_cause(self):
        self.build_policy("crashes.so", "return *(volatile uint64_t *)8")
        arguments = ["sweep", "lists", "--gc", "markcompact", "--heap", "2m,12m", "--policy", "none,crashes.so"]
        rows = self.report(*arguments)
        self.assertEqual([(row["policy"], row["outcome"]) for row in rows],
                         [(None, "out-of-memory"), (None, "same"), *[("crashes.so", "crashed")] * 2])
        self.assertRegex(rows[0]["cause"], r"the heap ran out at \d+% of the run")
        self.assertRegex(rows[3]["cause"], "crashed|Sanitizer")
        self.assertIn("4 cells, 0 of them to run", self.reprise(*arguments).stderr)
        self.assertIn("4 cells, 2 of them to run", self.reprise(*arguments, "--retry").stderr)

        [row] = self.report("sweep", "lists", "--gc", "serial", "--heap", "12m", "--set", "Xmn=20m")
        self.assertEqual(row["outcome"], "failed")
        self.assertIn("must be smaller than the heap", row["cause"])
        self.build_policy("spins.so", "for (;;) {}")
        table = self.reprise("sweep", "lists", "--gc", "markcompact", "--heap", "12m", "--policy", "spins.so",
                             "--timeout", "1").stdout
        self.assertIn("timeout: it ran longer than the sweep's timeout  spins.so", table)
        self.assertIn("lists: no collector served", table)

    def test_it_resumes_without_repeating_a_cell(self):
        arguments = ["sweep", "lists", "--name", "long", "--gc", "marksweep,immix,serial", "--heap", "12m,14m,16m,18m"]
        # Its last cell never ends, so each interruption comes in mid-run.
        self.build_policy("spins.so", "for (;;) {}")
        stored = []
        for number in signal.SIGINT, signal.SIGKILL:
            sweep = self.here.start(*arguments, "--policy", "none,spins.so", "--jobs", "1", start_new_session=True)
            self.assertIn(f"24 cells, {24 - len(stored)} of them to run", sweep.stderr.readline())
            wait_for("a result", lambda: self.report("results", "long"))
            os.killpg(sweep.pid, number)
            self.assertEqual(sweep.wait(), -number)
            stored = self.report("results", "long")
            self.assertEqual({row["outcome"] for row in stored}, {"same"})
        finished = self.reprise(*arguments, "--json")
        self.assertIn(f"12 cells, {12 - len(stored)} of them to run", finished.stderr)
        self.assertEqual([row["seconds"] for row in json.loads(finished.stdout)[:len(stored)]],
                         [row["seconds"] for row in stored])

    def test_a_terminal_gets_a_progress_bar(self):
        outer, inner = pty.openpty()
        self.addCleanup(os.close, outer)
        self.addCleanup(os.close, inner)
        self.assertEqual(self.here.start("sweep", "lists", "--gc", "immix", "--heap", "12m", stderr=inner).wait(), 0)
        shown = b""
        while not shown.endswith(b"\r\033[K"):
            shown += os.read(outer, 4096)
        self.assertIn(b"] 0 of 1 cells", shown)


class Definitions(SweepCase):
    def test_a_file_says_what_options_say_however_it_was_typed(self):
        self.build_policy("study/doubles.so", "return 2 * sizing->live_bytes")
        rows = self.report("sweep", "lists", "--gc", "serial,immix", "--heap", "16m", "--set", "Xms=2m",
                           "--set", "UseTLAB=true", "--policy", "none,study/doubles.so")
        self.assertNotEqual(rows[2]["collections"], rows[3]["collections"])
        (self.directory / "study/typed.sweep").write_bytes(
            "\ufeff# A study\r\n\r\nRecordings = lists,\r\n  GC: Serial\r\ngc = IMMIX serial  # again\r\nheap=16M\r\n"
            "set -Xms = 2m\r\nset = -XX:usetlab=TRUE\r\npolicy = none, doubles.so".encode())
        again = self.reprise("sweep", "study/typed.sweep", "--json")
        self.assertIn("sweep typed has 4 cells, 0 of them to run", again.stderr)
        self.assertEqual([row["seconds"] for row in json.loads(again.stdout)], [row["seconds"] for row in rows])
        self.assertIn("has 2 cells, 0 of", self.reprise("sweep", "study/typed.sweep", "--gc", "immix").stderr)

    def test_line_ends_quotes_and_odd_spaces_make_no_difference(self):
        self.reprise("sweep", "lists", "--gc", "serial,immix", "--heap", "16m", "--set", "NewRatio=1")
        clean = "recordings = lists # all\ngc = serial, immix\nheap = 16m\nset = NewRatio=1\nname = bob's run\n"
        for text, name in [(clean.replace("\n", "\r"), "bob's run"), (clean.replace(" ", "\u00a0"), "bob's run"),
                           (clean.replace("\n", "\u200b\r\r\n"), "bob's run"),
                           (clean.replace("serial, immix", '"serial", \'immix\''), "bob's run"),
                           (clean.replace("serial, immix", "\u201cserial, immix\u201d"), "bob's run"),
                           (clean.replace("NewRatio=1", 'NewRatio="1"').replace("lists", '"lists"'), "bob's run"),
                           (clean.replace("bob's run", "'bob's #1' # the first"), "bob's #1")]:
            for encoding in "utf-8", "utf-16":
                (self.directory / "typed").write_bytes(text.encode(encoding))
                self.assertIn(f"sweep {name} has 2 cells, 0 of them", self.reprise("sweep", "typed").stderr, text)
        for end in "\r", "\r\n":
            (self.directory / "typed").write_bytes(end.join(["recordings = lists", "", 'gc = "serial']).encode())
            self.assert_refused(self.reprise("sweep", "typed", status=None), 'typed:3: there is no collector ""serial"')

    def test_every_random_mistake_gets_a_message(self):
        (self.directory / "prices").write_text("-XX:Cost=pauses:7000\n")
        lines = ["recordings = lists", "gc = serial, g1", "heap = 1.5x, 16m", "set = NewRatio=1,2", "repeat = 2",
                 "timeout = 60", "goal = footprint,pause<5ms", "window = 10%..gc:1", "window = +0.1s..end",
                 "rounds = 0", "search = 3", "costs = prices", "name = a", "policy = none"]
        pieces = [*"=,:.%x-+#'\" 0é", "..", "1e999", "nan", "9" * 20, "a" * 5000, "throw:", "\t", "%n", ""]
        generator = random.Random(3)
        for _ in range(int(os.environ.get("REPRISE_QUESTIONS", "20"))):
            line = generator.choice(lines)
            for _ in range(generator.randint(1, 3)):
                place = generator.randint(line.find("=") + 1, len(line))
                line = line[:place] + generator.choice(pieces) + line[place + generator.randrange(3):]
            (self.directory / "damaged").write_text(f"recordings = lists\n{line}\n")
            # What is well-formed is refused next, and so no cell runs.
            refusal = self.reprise("sweep", "damaged", "--plots", "damaged", status=125).stderr
            self.assertRegex(refusal.splitlines()[-1], "^reprise: .*(damaged|window|sweep|instant|outside)", line[:200])

    def test_a_mistake_is_named_with_its_place(self):
        for line, message in [("gc = serail", 'there is no collector "serail"'),
                              ("heap = 1,5x", '"1" is no heap'),
                              ("heap =", "a value is missing"),
                              ("heaps = 2x", '"heaps" is no key'),
                              ("set = NewRation=2", 'there is no GC flag "NewRation"; did you mean NewRatio?'),
                              ("set = NewRatio=0", "-XX:NewRatio=0 is outside the allowed range"),
                              ("set = UseTLAB=yes", "UseTLAB is true or false"),
                              ("set = Xmx=8m", "the heap's size is not set as a flag"),
                              ("policy = absent.so", "cannot read the policy"),
                              ("repeat = 0", '"0" is not a whole number'),
                              ("goal = speed", 'there is no goal "speed"'),
                              ("recordings = absent", 'there is no recording "absent"'),
                              ("\0", "this is not text")]:
            (self.directory / "wrong").write_text(f"recordings = lists\n\n{line}\n")
            self.assert_refused(self.reprise("sweep", "wrong", status=None), f"wrong:3: {message}")
        for options, message in [(["--heap", "big"], '--heap: "big" is no heap'),
                                 (["--repeat", "2000000000"], "a sweep may have 100000"),
                                 (["--detach"], "--detach needs a --server"),
                                 (["--plots", "wrong"], "cannot write plots to wrong: Not a directory")]:
            self.assert_refused(self.reprise("sweep", "lists", *options, status=None), message)
        self.assert_refused(self.reprise("results", "last", status=None), 'there is no sweep "last"')


class Tasks(SweepCase):
    def test_any_engine_can_run_the_parts(self):
        self.record_lists("more", kept=5000)
        self.build_policy("doubles.so", "return 2 * sizing->live_bytes")
        server = self.host("server").serve()
        axes = ["lists", "more", "--gc", "immix", "--heap", "2x", "--policy", "none,doubles.so", "--name", "far"]
        submitted = self.reprise("sweep", *axes, "--server", server.endpoint, "--detach")
        [task] = re.findall(r"reprise (work \S+ \S+) --part I/N", submitted.stderr)
        (scratch := self.directory / "scratch").mkdir()

        def work(part):
            return self.host("node").reprise(*task.split(), "--part", part, env={"TMPDIR": scratch}).stderr

        self.assertIn("2 cells, 2 of them to run", work("2/3"))
        self.assertIn("2 of 4 cells have no result", self.reprise("results", "far", "--server", server.endpoint).stderr)
        self.assertIn("4 cells, 2 of them to run", work("0/1"))
        self.assertEqual(exact(self.report("results", "far", "--server", server.endpoint)),
                         exact(self.report("sweep", *axes)))
        self.assertEqual(list(scratch.iterdir()), [])
        self.assert_refused(self.reprise("work", "far", server.endpoint, status=None), "work takes a sweep's id")


class Guide(guides.Guide):
    @guides.covers("docs/experiments.md")
    def test_its_commands_do_what_it_says(self):
        (self.directory / "vm").symlink_to(harness.ROOT / "vm")
        blocks = re.findall(r"(?s)```sh\n(.*?)```", (harness.ROOT / "docs/experiments.md").read_text())
        recorded, first, pause, young, policies = (self.shell(f"set -e\n{each}") for each in blocks)
        self.assertIn("100000 requests", recorded)
        self.assertRegex(first, r"semispace +1.5x .* out-of-memory")
        self.assertRegex(pause, r"For footprint, .* under 500 ms:\n  shop: -XX:\+Use")
        self.assertRegex(young, r"\d \+-\d")
        rows = list(csv.DictReader(io.StringIO((self.directory / "young.csv").read_text())))
        self.assertEqual([(row["outcome"], int(row["runs"]) >= 3) for row in rows], [("same", True)] * 2)
        self.assertEqual(len(list((self.directory / "plots").glob("*.svg"))), 5)
        self.assertRegex(policies, r"\dx .*  membalancer.so  -Xms4m")
        self.assertEqual([row["outcome"] for row in self.report("results", "last")], ["same"] * 2)
        reference = (harness.ROOT / "docs/sweeps.md").read_text()
        self.assertEqual([field for field in self.report("results", "last")[0]
                          if f"`{field}`" not in reference and not field.endswith("_margin")], [])
