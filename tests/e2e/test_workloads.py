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


for workload in workloads.NAMES:
    setattr(Workloads, f"test_{workload}", lambda self, name=workload: self.check(name))
