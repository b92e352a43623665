"""Hunts under the Java memory model: what they find, tell and leave alone; and tests written for jcstress."""

import os
import random

import harness
import jdks
import litmus
import test_hunt
from litmus import ACQUIRE, OPAQUE, PLAIN, RELEASE, VOLATILE, Event
from reorderings import CASES, java_arguments

SOURCES = test_hunt.SOURCES


def program(*words):
    return ["-cp", harness.compile_files(SOURCES / "Published.java"), "Published", *words]


def stale_steps(finding):
    return [step for step in finding["story"] if "stale" in step]


class Finds(test_hunt.Hunting):
    def check(self, name):
        case = CASES[name]
        finding = self.assert_found(case["failure"], *java_arguments(name, "buggy"))
        self.assertEqual(finding["mattered"], ["memory"])
        if "remedy" in case:
            stale = stale_steps(finding)[-1]["stale"]
            self.assertIn(case["remedy"], stale["remedy"])
            self.assertIn(case["takes"], [step["stale"]["takes"] for step in stale_steps(finding)])
            told = [step["text"] for step in finding["story"] if step["tick"] == stale["missed"]["tick"]]
            self.assertTrue([text for text in told if text.startswith("writes " + stale["location"])], finding)
        self.reprise("replay", "last", status=1)
        self.assert_clean(*java_arguments(name, "fixed"), trials=400)

    def test_later_jdks(self):
        for version in "21", "25":
            self.jdk = jdks.home(version)
            for name in "singleton", "wake-up":
                self.check(name)

    def test_virtual_threads(self):
        for version in "21", "25":
            self.jdk = jdks.home(version)
            self.assertEqual(self.assert_found("exception", *program("plain", "virtual"))["mattered"], ["memory"])

    def test_switched_off(self):
        finding = self.assert_clean("--without", "memory", *java_arguments("singleton", "buggy"), trials=400)
        self.assertIn({"name": "memory", "reason": "off"}, finding["untried"])

    def test_remedy_is_in_the_programs_own_code(self):
        steps = stale_steps(self.assert_found("exception", *program("mapped")))
        self.assertEqual({step["stale"]["remedy"] for step in steps}, {"make Published.shared volatile"})

    def test_copies(self):
        for name in "arraycopy", "cloned":
            self.assertEqual(len(stale_steps(self.assert_found("exception", *program(name)))), 1)

    def test_overwritten_reference_replays_under_every_collector(self):
        finding = self.assert_found("exception", *program("overwritten"))
        self.assertEqual(stale_steps(finding)[0]["stale"]["saw"], "a java.lang.StringBuilder")
        for collector in harness.collector_names():
            replayed = self.reprise("replay", "--gc", collector, "last", status=1)
            self.assertIn("saw old", replayed.stderr)

    def test_failure_that_needs_no_stale_read_has_none(self):
        for seed in "123":
            finding = self.assert_found("exception", "--seed", seed, *program("lostUpdate"))
            self.assertEqual((finding["mattered"], stale_steps(finding)), ([], []))

    def test_story_and_debugger(self):
        finding = self.hunt(*java_arguments("singleton", "buggy"))
        told = self.reprise("show", "last").stdout
        self.assertRegex(told, r'reads Reorderings\$Settings.port = 0: it misses the store of 80 by "[ab]"')
        self.assertIn("To forbid that, make Reorderings$Singleton.plain volatile.", told)
        self.assertIn("x86 hardware cannot do this", told)
        tick = stale_steps(finding)[0]["stale"]["missed"]["tick"]
        line = "a stale read of Reorderings$Settings.port sees 0 where memory has 80; "
        line += f"it misses the store at tick {tick}"
        commands = "stale\nstale 1\nprint settings.port\ngoto start\ncontinue\n"
        shown = self.reprise("debug", "last", stdin=commands).stdout
        self.assertEqual(shown.count(line), 3, shown)
        self.assertRegex(shown, r"(?m)\b80$")


for each in CASES:
    setattr(Finds, f"test_{each.replace('-', '_')}", lambda self, name=each: self.check(name))


class NoFalseAlarm(test_hunt.Hunting):
    def outcomes(self, trials, *words):
        """As a jcstress test, since most of its trials then follow the memory model."""
        wrapper = IMPORTS + """@JCStressTest @Outcome(expect = Expect.ACCEPTABLE) public class Wrapped {
            @Result public static class Done { public String toString() { return "done"; } }
            @Actor public void run(Done r) throws Throwable { Published.main(System.getProperty("words").split(" ")); }
        }"""
        classes = compile_stress(Wrapped=wrapper, Published=(SOURCES / "Published.java").read_text())
        result = self.hunt("--jcstress", "Wrapped", "-cp", classes, f"-Dwords={' '.join(words)}", trials=trials,
                           status=None)
        return {row["outcome"]: row["count"] for row in result["tests"][0]["outcomes"]}

    def test_a_bug_would_show(self):
        self.assertIn("throws java.lang.IllegalStateException", self.outcomes(150, "plain"))

    def test_edges(self):
        for version, *kind in ["17"], ["25"], ["21", "virtual"], ["25", "virtual"]:
            self.jdk = jdks.home(version)
            for name in "correct", "racesSafely":
                self.assertEqual(self.outcomes(30, name, *kind), {"done": 30})

    def test_long_loop_that_misses_its_flag_ends_all_the_same(self):
        self.assert_clean(*program("boundedLoop"), trials=60)


IMPORTS = "import java.lang.invoke.*; import org.openjdk.jcstress.annotations.*;\n"
ANNOTATIONS = {
    "Expect": "public enum Expect { ACCEPTABLE, ACCEPTABLE_INTERESTING, FORBIDDEN }",
    "Mode": "public enum Mode { Continuous, Termination }",
    "JCStressTest": "KEPT public @interface JCStressTest { Mode value() default Mode.Continuous; }",
    "JCStressMeta": "KEPT public @interface JCStressMeta { Class<?> value(); }",
    "Outcome": """KEPT @Repeatable(Outcome.Outcomes.class) public @interface Outcome {
        String[] id() default ""; Expect expect(); String desc() default "";
        KEPT @interface Outcomes { Outcome[] value(); } }""",
    **{name: f"KEPT public @interface {name} {{}}" for name in ("Actor", "Arbiter", "Signal", "State", "Result")},
}


def compile_stress(**classes):
    """With stand-ins for jcstress's annotations."""
    head = "package org.openjdk.jcstress.annotations; import java.lang.annotation.*; "
    kept = "@Retention(RetentionPolicy.RUNTIME)"
    sources = {f"annotations/{each}.java": head + body.replace("KEPT", kept)
               for each, body in ANNOTATIONS.items()}
    return harness.compile_sources({**sources, **{f"{name}.java": text for name, text in classes.items()}})


class Jcstress(harness.Case):
    def classes(self):
        return compile_stress(Stressed=(SOURCES / "Stressed.java").read_text())

    def table(self, name, status):
        result = self.report("hunt", "--seed", "1", "--trials", "300", "--jcstress", name, "-cp", self.classes(),
                             status=status)
        return {row["outcome"]: row for row in result["tests"][0]["outcomes"]}

    def test_interesting_outcome_is_recorded(self):
        table = self.table("Stressed$Dekker", 0)
        self.assertEqual({outcome: (row["expect"], bool(row["count"]), bool(row["recording"]))
                          for outcome, row in table.items()},
                         {"0, 0": ("interesting", True, True), "0, 1": ("acceptable", True, False),
                          "1, 0": ("acceptable", True, False), "1, 1": ("acceptable", True, False),
                          "": ("forbidden", False, False)})
        self.assertEqual(sum(row["count"] for row in table.values()), 300)
        self.assertIn("): 0, 0", self.reprise("replay", table["0, 0"]["recording"], status=None).stdout)
        self.assertIn("x86 hardware can do this", self.reprise("show", table["0, 0"]["recording"]).stdout)

    def test_outcome_without_a_case_is_forbidden(self):
        lost = self.table("Stressed.Increment", 1)["1, 0"]
        self.assertEqual(lost["expect"], "forbidden")
        self.assertEqual(stale_steps(self.report("show", lost["recording"])["hunt"]), [])

    def test_termination(self):
        self.assertTrue(self.table("Stressed.PlainSpin", 0)["STALE"]["recording"])
        self.assertEqual(self.table("Stressed.OpaqueSpin", 0)["STALE"]["count"], 0)

    def test_errors(self):
        table = self.table("Stressed.Broken", 1)
        self.assertLessEqual({"deadlock", "throws java.lang.ArithmeticException"},
                             {outcome for outcome, row in table.items()
                              if row["expect"] == "error" and row["recording"]})

    def test_text(self):
        told = self.reprise("hunt", "--trials", "200", "--jcstress", "Stressed.Dekker", "--jcstress", "Stressed.Idle",
                            "--jcstress", "Absent", "--jcstress", "Stressed.Pair", "-cp", self.classes(),
                            status=125).stdout
        self.assertRegex(told, r"0, 0 +\d+  interesting: Each missed the other\. \[recorded as ")
        self.assertIn("Stressed$Idle: not run: it has no @Actor", told)
        self.assertIn("Absent: not run: the class path has no such class", told)
        self.assertIn("4 tests: 1 passed, 0 failed, 3 not run", told)
        self.assertIn("cannot go with", self.reprise("hunt", "--jcstress", "A", "--junit", "B", status=125).stderr)


LITMUS_HEAD = IMPORTS + """public class Litmus {
@Result public static class Values {
    final int[] values = new int[12];
    int count;
    public String toString() {
        StringBuilder text = new StringBuilder();
        for (int i = 0; i < count; i++) text.append(i > 0 ? ", " : "").append(values[i]);
        return text.toString();
    }
}
static VarHandle field(Class<?> holder, String name, Class<?> type) {
    try { return MethodHandles.lookup().findVarHandle(holder, name, type); }
    catch (ReflectiveOperationException absent) { throw new AssertionError(absent); }
}
"""


def fenced(first, fence, second, thread):
    return [Event(thread, *first), *([Event(thread, "fence", fence, "")] if fence else []), Event(thread, *second)]


def message(store, load, fences=(None, None)):
    return (fenced(("write", PLAIN, "x"), fences[0], ("write", store, "y"), 0)
            + fenced(("read", load, "y"), fences[1], ("read", PLAIN, "x"), 1))


def buffering(store, load, fence=None):
    return (fenced(("write", store, "x"), fence, ("read", load, "y"), 0)
            + fenced(("write", store, "y"), fence, ("read", load, "x"), 1))


class Litmus(harness.Case):
    """LITMUS_PROGRAMS and LITMUS_SEED try more, or others."""

    def observe(self, classes, name, trials):
        result = self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", str(trials), "--jcstress", name, "-cp",
                             classes, timeout=3600)
        return {test["test"]: {row["outcome"] for row in test["outcomes"] if row["count"]} for test in result["tests"]}

    def check(self, programs, chance):
        texts = [litmus.java(f"P{i}", events, chance.choice(["int", "long", "Integer"]), chance.random() < 0.3)
                 for i, events in enumerate(programs)]
        classes = compile_stress(Litmus=LITMUS_HEAD + "\n".join(texts) + "}")
        observed = self.observe(classes, "Litmus", 250)
        for i, events in enumerate(programs):
            name = f"Litmus$P{i}"
            allowed, in_reach, _ = litmus.judge(events)
            for trials in 1500, 10000:
                if in_reach - observed[name]:
                    observed[name] |= self.observe(classes, name, trials)[name]
            with self.subTest(texts[i]):
                self.assertEqual(observed[name] - allowed, set(), "forbidden")
                self.assertEqual(in_reach - observed[name], set(), "missing")

    def test_random_programs(self):
        chance = random.Random(int(os.environ.get("LITMUS_SEED", 1)))
        self.check([litmus.generate(chance) for _ in range(int(os.environ.get("LITMUS_PROGRAMS", 16)))], chance)

    def test_each_jdk_shows_its_modes(self):
        """Each pair differs in one mode or fence, which decides whether there is a weak outcome."""
        pairs = [(message(RELEASE, ACQUIRE), message(OPAQUE, ACQUIRE)),
                 (message(PLAIN, PLAIN, (RELEASE, ACQUIRE)), message(RELEASE, OPAQUE)),
                 (buffering(VOLATILE, VOLATILE), buffering(RELEASE, VOLATILE)),
                 (buffering(OPAQUE, OPAQUE, VOLATILE), buffering(OPAQUE, OPAQUE, RELEASE))]
        for strong, weak in pairs:
            self.assertEqual([len(litmus.judge(strong)[0]), len(litmus.judge(weak)[1])], [3, 4])
        for version in "17", "21", "25":
            self.jdk = jdks.home(version)
            self.check([events for pair in pairs for events in pair], random.Random(2))
