"""Virtual threads in numbers too large for the stressed collections of tests/programs."""

import harness
import jdks


class ManyVirtualThreads(harness.Case):
    def test_more_owners_and_waiters_than_a_header_can_number(self):
        jdk = jdks.home("25")
        classes = harness.compile_files(harness.ROOT / "tests/e2e/threads/ManyLocks.java", jdk=jdk)
        self.assertEqual(self.record("-cp", classes, "ManyLocks", env={"JAVA_HOME": jdk}).stdout, "70000\n")
