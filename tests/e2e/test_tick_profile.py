"""`profile --ticks` against counts made by hand from the bytecodes."""

import harness

COUNTED = """
public class Counted {
    static int add(int a, int b) { return a + b; }  // iload, iload, iadd, ireturn

    static void raise(RuntimeException e) { throw e; }  // aload, athrow

    static int down(int n) { return n == 0 ? 0 : down(n - 1); }  // 5 at the bottom, and 7 above it

    static void work() {
        RuntimeException e = new RuntimeException();
        for (int i = 0; i < 20_000; i++) {
            add(i, i);
            down(3);
            try {
                raise(e);
            } catch (RuntimeException caught) {
                add(i, 1);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread other = new Thread(Counted::work);
        other.start();
        work();
        other.join();
    }
}
"""


class Ticks(harness.Case):
    def setUp(self):
        super().setUp()
        self.record("-cp", harness.compile_java(Counted=COUNTED), "Counted")
        self.ticks = self.report("show", "last")["ticks"]

    def assert_whole(self, profile):
        for rows in profile["methods"], profile["stacks"]:
            self.assertEqual(sum(row["self_ticks"] for row in rows), profile["to"] - profile["from"])

    def own_methods(self, profile):
        return {row["name"]: (row["self_ticks"], row["total_ticks"])
                for row in profile["methods"] if row["class"] == "Counted"}

    def test_counts_each_bytecode_once_through_switches_throws_and_recursion(self):
        profile = self.report("profile", "last", "--ticks")
        self.assert_whole(profile)
        self.assertEqual(profile["to"], self.ticks)
        own, rounds = self.own_methods(profile), 2 * 20_000
        self.assertEqual({name: own[name] for name in ("add", "raise", "down")},
                         {"add": (8 * rounds,) * 2, "raise": (2 * rounds,) * 2, "down": (26 * rounds,) * 2})
        collapsed = self.reprise("profile", "last", "--ticks", "--collapsed").stdout.splitlines()
        self.assertIn(f"Counted.main;Counted.work;Counted.add {8 * 20_000}", collapsed)

    def test_stretches_add_up(self):
        middle = str(self.ticks - 1_000_003)
        first, second = (self.report("profile", "last", "--ticks", flag, middle) for flag in ("--to", "--from"))
        self.assertEqual(first["to"], second["from"])
        for profile in first, second:
            self.assert_whole(profile)
        self.assertEqual(self.own_methods(first)["down"][0] + self.own_methods(second)["down"][0], 26 * 2 * 20_000)
        self.assertIn("Counted.down", self.reprise("profile", "last", "--ticks", "--from", middle, "--top", "3").stdout)

    def test_refuses_flags_that_do_not_go_together(self):
        for words, message in ((["--from", "5"], "go with --ticks"), (["--ticks", "--at", "5"], "for allocations"),
                               (["--ticks", "--from", "9", "--to", "5"], "must not be after")):
            refused = self.reprise("profile", "last", *words, status=None)
            self.assertNotEqual(refused.returncode, 0)
            self.assertIn(message, refused.stderr)
