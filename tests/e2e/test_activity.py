"""reprise activity, against what stack, events and replay say of the same run."""

import random

import browser
import harness

STATES = ["running", "runnable", "blocked", "waiting", "sleeping", "io"]


class Activity(harness.Case):
    def test_agrees_with_the_other_commands(self):
        printed = self.reprise("record", "--seed", "1", "-Xmx8m", "-cp", browser.programs(), "Orders", "3000").stdout
        whole = self.report("activity", "last")
        self.assertTrue(whole["exact"])
        self.assertEqual("".join(write["text"] for write in whole["output"]), printed)
        self.assertEqual(sum(lane["ticks"]["running"] for lane in whole["threads"]), whole["ticks"])
        self.assertEqual(whole["classes"][-1][1], self.report("show", "last")["classes_loaded"])
        self.assertEqual({each["loader"]: each["parent"] for each in whole["loaders"]},
                         {"boot": None, "platform": "boot", "app": "platform"})
        collections = self.report("events", "last", "--kind", "gc")
        self.assertTrue(collections)
        fields = ("tick", "scope", "cause", "reason", "before_bytes", "after_bytes")
        self.assertEqual([[gc[name] for name in fields] for gc in whole["collections"]],
                         [[gc[name] for name in fields] for gc in collections])
        used = {(tick, sum(pools)) for tick, _, *pools in whole["heap"]}
        self.assertLessEqual({(gc["tick"], gc[side]) for gc in collections for side in ("before_bytes", "after_bytes")},
                             used)

        generator = random.Random(1)
        java_states = {"running": "RUNNABLE", "runnable": "RUNNABLE", "blocked": "BLOCKED", "waiting": "WAITING"}
        for _ in range(4):
            dump = self.report("stack", "last", "--at", str(generator.randrange(whole["ticks"] // 2, whole["ticks"])))
            so_far = self.report("activity", "last", "--to", str(dump["tick"]))
            lanes = {lane["name"]: lane for lane in so_far["threads"]}
            self.assertEqual({name: lane["ticks"]["running"] for name, lane in lanes.items()},
                             {thread["name"]: thread["ticks"] for thread in dump["threads"]})
            for thread in dump["threads"]:
                if thread["name"].startswith("worker"):
                    self.assertEqual(java_states[lanes[thread["name"]]["spans"][-1][2]], thread["state"])

    def test_a_crowded_window_is_thinned_and_keeps_its_totals(self):
        self.reprise("record", "--seed", "1", "-cp", browser.programs(), "Turns", "3", "25000")
        whole = self.report("activity", "last")
        self.assertFalse(whole["exact"])
        generator = random.Random(2)
        start = whole["ticks"] - 400000
        windows = [whole] + [self.report("activity", "last", "--from", str(at), "--to", str(at + width))
                             for width in (100, 30000, 300000) for at in [start + generator.randrange(50000)]]
        self.assertEqual([window["exact"] for window in windows], [False, True, True, False])
        for window in windows:
            self.assertEqual(sum(lane["ticks"]["running"] for lane in window["threads"]), window["to"] - window["from"])
            for lane in window["threads"]:
                spans = lane["spans"]
                length = sum(lane["ticks"][state] for state in STATES)
                self.assertEqual([span[1] for span in spans[:-1]], [span[0] for span in spans[1:]])
                self.assertEqual(spans[-1][1] - spans[0][0], length)
                self.assertAlmostEqual(sum((to - at) * share for at, to, _, share in spans), lane["ticks"]["running"],
                                       delta=length / 100)
                self.assertTrue(window["exact"] or len(spans) <= 2400)

        from_log = self.report("activity", "last", "--log-only", "--from", str(start))
        self.assertEqual(*[{lane["id"]: ticks for lane in window["threads"] if (ticks := lane["ticks"]["running"])}
                           for window in (from_log, self.report("activity", "last", "--from", str(start)))])

    def test_shows_the_busiest_of_many_threads(self):
        self.reprise("record", "-cp", browser.programs(), "Turns", "100", "2")
        whole = self.report("activity", "last")
        self.assertEqual((len(whole["threads"]), whole["threads"][0]["name"]), (48, "main"))
        self.assertGreater(whole["thread_count"], 100)
        self.assertRegex(self.reprise("activity", "last").stdout, r"\n +1 +\d+\.\d%.* main\n")
        self.assertEqual(self.report("activity", "last", "--from", str(10**15))["threads"], [])
