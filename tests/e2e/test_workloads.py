"""On each JDK, each workload prints under `record` what it prints on HotSpot, and verifies.

On JAVA_HOME it does so as it was recorded, in the interpreter alone, and in the collector's stress mode. On the others
it does so under another collector; the collectors take turns.
"""

import harness
import jdks
import workloads

STRESS_INTERVAL = 20011


class WorkloadCase(harness.Case):
    slow = True

    def record_workload(self, name):
        words = workloads.java_arguments(name)
        printed = self.reprise("record", *words).stdout
        # An update of a compiler changes the checksum of what it writes. HotSpot then has the last word.
        if printed != (workloads.FOLDER / name / "expected").read_text():
            self.assertEqual(printed, self.hotspot(*words).stdout)


class LaterJdks(WorkloadCase):
    def check(self, name, version):
        self.jdk = jdks.home(version)
        self.record_workload(name)
        others = [each for each in harness.collector_names() if each not in ("serial", "epsilon")]
        collector = others[(workloads.NAMES.index(name) + int(version)) % len(others)]
        self.assertEqual(self.report("verify", "last", "--gc", collector)["outcome"], "same")


class Workloads(WorkloadCase):
    def check(self, name):
        self.record_workload(name)
        self.assertEqual(self.report("verify", "last")["outcome"], "same")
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
    for later in jdks.VERSIONS[1:]:
        setattr(LaterJdks, f"test_{workload}_on_{later}",
                lambda self, name=workload, version=later: self.check(name, version))
