"""Hunts of real servers: where trials start, how short the story is, and the cause that leads it."""

import harness
import heisenbugs
import test_hunt


def told(steps):
    return [(step["thread"], step["text"]) for step in steps]


class Servers(test_hunt.Hunting):
    def check(self, name, *flags):
        finding = self.assert_found("exception", *flags, *heisenbugs.server_arguments(name, "buggy"))
        self.assertEqual((finding["preemptions"], finding["shrunk_in_part"]), (1, False))
        for word in heisenbugs.SERVERS[name]["cause"]:
            self.assertIn(word, str(finding["cause"]))
        self.assertIn("java.lang.AssertionError", self.open_at_end())

    def open_at_end(self):
        return self.reprise("debug", "--at", "end", "last", stdin="where\n").stdout

    def test_netty(self):
        self.check("NettySharedHandler")

    def test_h2(self):
        self.check("H2LostUpdate")

    def test_tomcat_from_a_named_start(self):
        self.check("TomcatLazyCart", "--start-at", "TomcatLazyCart.buy")

    def test_zookeeper_names_the_calls_that_its_threads_work_for(self):
        finding = self.assert_found("exception", *heisenbugs.server_arguments("ZooKeeperStaleRead", "buggy"))
        read, commit = (step.get("set_going_by", {}).get("text") for step in finding["cause"][:2])
        self.assertEqual(read, "calls org.apache.zookeeper.ZooKeeper.exists")
        # The elections depend on the date, and with them whether the trial starts only after that call.
        self.assertIn(commit, ["calls org.apache.zookeeper.ZooKeeper.create", None])
        self.assertIn("NoNodeException", finding["cause"][2]["text"])

    def test_start_that_is_never_reached(self):
        refusal = self.reprise("hunt", "--start-at", "Hunted.nowhere", *test_hunt.program("exit"), status=125).stderr
        self.assertIn("no call or access at Hunted.nowhere", refusal)


class Causes(test_hunt.Hunting):
    def test_file_operation(self):
        finding = self.assert_found("exception", *heisenbugs.java_arguments("MkdirsRace", "buggy"))
        loser = finding["story"][-2]["thread"]
        winner, mkdirs = {"a": "b", "b": "a"}[loser], "calls java.io.File.mkdirs"
        self.assertEqual(told(finding["cause"])[:2], [(winner, mkdirs), (loser, mkdirs)])
        self.assertIn((winner, mkdirs), told(finding["story"]))

    def test_caught_interrupt(self):
        classes = harness.compile_files(test_hunt.SOURCES / "InterruptEaten.java")
        finding = self.assert_found("hang", "--max-ticks", "2000000", "-cp", classes, "InterruptEaten")
        for steps in finding["cause"], finding["story"]:
            self.assertIn(("filler", "gets java.lang.InterruptedException"), told(steps))
