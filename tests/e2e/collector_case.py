"""What the tests of the collectors share."""

import harness

PROGRAMS = [*harness.ROOT.glob("tests/e2e/collectors/*.java"), *harness.ROOT.glob("tests/programs/gc/*.java")]
VERIFIED = ["-XX:+VerifyBeforeGC", "-XX:+VerifyAfterGC"]
GENERATIONAL = "-XX:ShenandoahGCMode=generational"
# Churn does little but allocate. At this price it gives a concurrent cycle the time that a real program would.
LEISURELY = "-XX:Cost=ticks:2"


def program(*words):
    return ["-cp", harness.compile_files(*PROGRAMS), *words]


class Case(harness.Case):
    def collections(self, *words):
        """Records, and returns the collector's decisions."""
        self.reprise("record", *words)
        return self.report("events", "last", "--kind", "gc")
