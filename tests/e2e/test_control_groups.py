"""The default heap, the processor count and the system's bean, under the limits of control groups.

The groups are plain folders, which /proc names in a mount namespace of the test's own. So both versions can be tried on
any host, without root, and HotSpot sees the same.
"""

import math
import os
import random
import tempfile
from pathlib import Path

import harness

MEGABYTE = 1 << 20
V1_UNLIMITED = (1 << 63) - 4096
PERIOD = 50000
PROCESSORS = len(os.sched_getaffinity(0))
FIGURES = """class Figures { public static void main(String[] a) {
    var bean = (com.sun.management.OperatingSystemMXBean) java.lang.management.ManagementFactory
        .getOperatingSystemMXBean();
    var flags = java.lang.management.ManagementFactory.getPlatformMXBean(
        com.sun.management.HotSpotDiagnosticMXBean.class);
    System.out.println(flags.getVMOption("MaxHeapSize").getValue() + " " + bean.getTotalMemorySize() + " "
        + bean.getAvailableProcessors() + " " + (bean.getFreeMemorySize() <= bean.getTotalMemorySize())); } }"""


def files_of_group(version, megabytes, processors, inherited):
    quota = processors and int(processors * PERIOD)
    if version == 2:
        return {"memory.max": megabytes * MEGABYTE if megabytes else "max", "memory.current": MEGABYTE,
                "cpu.max": f"{quota or 'max'} {PERIOD}"}
    return {"memory.limit_in_bytes": megabytes * MEGABYTE if megabytes else V1_UNLIMITED,
            "memory.usage_in_bytes": MEGABYTE, "memory.use_hierarchy": 1,
            "memory.stat": f"cache 0\nhierarchical_memory_limit {inherited * MEGABYTE or V1_UNLIMITED}",
            "cpu.cfs_quota_us": quota or -1, "cpu.cfs_period_us": PERIOD}


class Limits(harness.Case):
    def inside(self, version, levels, hidden=0, folder="groups"):
        """The start of a command that runs in the last of nested groups, each given as (megabytes, processors) with
        None for no limit. The first `hidden` of them lie above what is mounted, as in a container."""
        place = Path(tempfile.mkdtemp(dir=self.directory))
        controllers = ["cpuset", "cpu", "cpuacct", "memory", "blkio", "pids"]
        listed = ",".join(controllers)
        directory = top = place / folder / listed  # the class library goes by this name
        for depth, (megabytes, processors) in enumerate(levels):
            if depth >= hidden:
                directory /= "below" if depth > hidden else ""
                directory.mkdir(parents=True)
                inherited = min((each for each, _ in levels[:depth + 1] if each), default=0)
                for name, value in files_of_group(version, megabytes, processors, inherited).items():
                    (directory / name).write_text(f"{value}\n")
        path, root = "/below" * (len(levels) - 1) or "/", "/below" * hidden or "/"
        point = str(top).replace(" ", r"\040")
        kind = f"cgroup cgroup rw,{listed}" if version == 1 else "cgroup2 cgroup2 rw"
        (place / "cgroup").write_text(f"1:{listed}:{path}\n" if version == 1 else f"0::{path}\n")
        (place / "mountinfo").write_text(f"30 20 0:30 {root} {point} rw,relatime shared:9 - {kind}\n")
        (place / "cgroups").write_text("".join(f"{name}\t{2 - version}\t1\t1\n" for name in controllers))
        return self.with_mounts(f"cd '{place}' && mount --bind cgroups /proc/cgroups && "
                                "mount --bind cgroup /proc/$$/cgroup && mount --bind mountinfo /proc/$$/mountinfo")

    def figures(self, *command):
        return self.execute(*command, "-cp", harness.compile_java(Figures=FIGURES), "Figures").stdout.split()

    def test_a_parents_limit_counts_as_ones_own_does_on_hotspot(self):
        """Which of the ancestors' limits HotSpot heeds depends on its update, so it is given the limit directly."""
        for version in 1, 2:
            expected = self.figures(*self.inside(version, [(None, None), (512, 0.5)]), *harness.HOTSPOT)
            self.assertEqual(expected, [str(128 * MEGABYTE), str(512 * MEGABYTE), "1", "true"])
            nested = self.inside(version, [(None, None), (512, 0.5), (None, None), (None, None)])
            self.assertEqual(self.figures(*nested, harness.REPRISE, "record"), expected)
            self.assertEqual(self.reprise("replay", "last").stdout.split(), expected)

    def test_the_least_limit_on_the_way_up_holds(self):
        draw = random.Random(1)
        for _ in range(12):
            version = draw.choice([1, 2])
            levels = [(draw.choice([None, 512, 640, 768]), draw.choice([None, 0.3, 1, 1.5]))
                      for _ in range(draw.randint(1, 4))]
            levels.insert(draw.randint(0, len(levels)), (1024, None))
            hidden = draw.randrange(len(levels)) if version == 1 else 0
            inside = self.inside(version, levels, hidden, draw.choice(["groups", "with a blank"]))
            heap, _, processors, _ = self.figures(*inside, harness.REPRISE, "run")
            case = (version, levels, hidden)
            self.assertEqual(int(heap), min(size for size, _ in levels if size) * MEGABYTE // 4, case)
            quotas = [math.ceil(quota) for _, quota in levels[hidden:] if quota]
            self.assertEqual(int(processors), min([PROCESSORS, *quotas]), case)

    def test_container_support_can_be_turned_off(self):
        inside = self.inside(2, [(None, None), (512, 0.5)])
        self.assertEqual(self.figures(*inside, harness.REPRISE, "run", "-XX:-UseContainerSupport")[1:],
                         self.figures(*inside, *harness.HOTSPOT, "-XX:-UseContainerSupport")[1:])
