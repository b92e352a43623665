"""Each workload prints under `record` what it prints on HotSpot, and verifies.

It does so as it was recorded, in the interpreter alone, and in the collector's stress mode.
"""

import harness
import workloads

STRESS_INTERVAL = 20011


class Workloads(harness.Case):
    slow = True

    def check(self, name):
        words = workloads.java_arguments(name)
        printed = self.record(*words).stdout
        # An update of a compiler changes the checksum of what it writes. HotSpot then has the last word.
        if printed != (workloads.FOLDER / name / "expected").read_text():
            self.assertEqual(printed, self.hotspot(*words).stdout)
        self.assertEqual(self.report("verify", "last", env={"REPRISE_COMPILE_AFTER": "0"})["outcome"], "same")
        stressed = self.report("verify", "last", *harness.stress_options(STRESS_INTERVAL))
        self.assertEqual(stressed["outcome"], "same")
        self.assertGreater(stressed["collections"], self.report("show", "last")["collections"])

    def test_the_junit_console(self):
        _, path, _ = workloads.java_arguments("junit5")
        jars = [f"/usr/share/java/{name}.jar"
                for name in ("junit-platform-console", "junit-platform-reporting", "picocli")]
        words = ["-cp", ":".join([path, *jars]), "org.junit.platform.console.ConsoleLauncher", "--details=summary",
                 "--select-method=Main$Examples#pops", "--select-method=Main$Examples#failsOnPurpose"]
        printed = self.record(*words, status=1).stdout
        self.assertRegex(printed, r"(?s)expected: <4> but was: <3>.* 1 tests successful .* 1 tests failed ")


for workload in workloads.NAMES:
    setattr(Workloads, f"test_{workload}", lambda self, name=workload: self.check(name))
