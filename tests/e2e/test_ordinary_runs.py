"""What `diff`, `list` and `debug` say of runs that were recorded with no seed and no hunt."""

import harness

READER = """
public class Reader {
    public static void main(String[] args) throws Exception {
        String text = new String(new java.io.FileInputStream("given").readNBytes(5));
        if (text.equals("large"))
            System.out.println(new long[1 << 28].length);
        System.out.println(text.equals("clock") ? "x".repeat(new Object().hashCode() % 9973) : "done");
    }
}
"""


class Ordinary(harness.Case):
    def run_with(self, text, seed, status=0):
        (self.directory / "given").write_text(text)
        self.reprise("record", "--name", f"run{seed}", "--seed", str(seed), "-Xmx8m", "-cp",
                     harness.compile_java(Reader=READER), "Reader", status=status)

    def test_diff_blames_no_switch_in_a_program_of_one_thread(self):
        self.run_with("one..", 1)
        self.run_with("two..", 2)
        first = self.report("diff", "run1", "run2", status=1)["first"]
        self.assertEqual((first["kind"], first["by_program"]), ("input", False))
        self.assertIn("Reader.main(Reader.java:4)", first["stack"])

    def test_diff_tells_what_the_program_did_from_what_it_was_given(self):
        self.run_with("clock", 1)
        self.reprise("record", "--name", "run2", "--seed", "2", "-Xmx8m", "-cp", harness.compile_java(Reader=READER),
                     "Reader")
        self.assertIn("something else after the same inputs", self.reprise("diff", "run1", "run2", status=1).stdout)

    def test_list_names_the_error_that_ended_a_run(self):
        self.run_with("large", 1, status=1)
        self.run_with("small", 2)
        self.assertRegex(self.reprise("list").stdout, r"run1 .* OutOfMemoryError .*\n.*run2 .* exit 0 ")
        self.reprise("record", "--name", "a name that is longer than most", "-version")
        self.assertEqual(len({line.index("  -" if "  -" in line else "  COMMAND")
                              for line in self.reprise("list").stdout.splitlines()}), 1)
        self.reprise("remove", "last")
        self.assertEqual([each["thrown"] for each in self.report("list")], ["java.lang.OutOfMemoryError", None])

    def test_the_debugger_goes_to_a_time_of_day_with_no_zone_set(self):
        self.run_with("small", 1)
        started = self.reprise("list", env={"TZ": None}).stdout.splitlines()[1].split()[3]
        result = self.reprise("debug", "last", stdin=f"goto {started}\nwhere\n", env={"TZ": None})
        self.assertEqual(result.stderr, "")
        self.assertIn("tick", result.stdout)
