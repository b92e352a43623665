"""What `races` reports of objects that are new to their thread, in either tier."""

import harness
import test_hunt


class NewObjects(harness.Case):
    def raced(self, method):
        self.record("--seed", "1", "-cp", harness.compile_files(test_hunt.SOURCES / "Racing.java"), "Racing", method)
        found = [{race["field"] for race in self.report("races", "last", status=None, env=settings)}
                 for settings in ({}, {"REPRISE_COMPILE_AFTER": "0"})]
        self.assertEqual(found[0], found[1])
        return found[0]

    def test_written_after_it_was_published(self):
        self.assertEqual(self.raced("filledLate"), {"int[]"})
        self.assertEqual(self.raced("addedLate"), {"java.util.ArrayList.size"})

    def test_published_through_a_race(self):
        self.assertEqual(self.raced("publishedPlainly"), {"Racing.plain", "Racing$Box.value"})

    def test_final_number_is_not_taken_for_a_reference(self):
        """Only the trials that vary collections probe final fields of every type."""
        classes = harness.compile_sources({"Weak.java": """public class Weak {
            final int number;
            Weak(int number) { this.number = number; }
            public static void main(String[] a) {
                var weak = new java.lang.ref.WeakReference<>(new Weak(100));
                System.exit(weak.get() == null ? 1 : 0);
            } }"""})
        self.assertIn("gc", self.report("hunt", "--seed", "1", "-cp", classes, "Weak", status=1)["mattered"])

    def test_no_race(self):
        for method in "filledInTime", "neighbours", "comparedInPart", "addressesRecur":
            self.assertEqual(self.raced(method), set(), method)
