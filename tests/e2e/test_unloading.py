"""Classes that are dropped give back their memory, and nothing that still needs one loses it."""

import re

import harness
import jdks


class Dropped(harness.Case):
    def program(self, kind, count):
        classes = harness.compile_files(harness.ROOT / "tests/e2e/unloading/Dropped.java")
        return ["-cp", classes, "Dropped", kind, str(count)]

    def peak_megabytes(self, kind, count):
        result = self.reprise("run", "-Xmx16m", *self.program(kind, count))
        return int(re.search(r"VmHWM:\s*(\d+)", result.stderr)[1]) >> 10

    def check(self, kind, count):
        self.assert_like_hotspot("-Xmx16m", *self.program(kind, count // 5))
        if not harness.IS_SANITIZED:
            # Each class would keep 4 kB or more.
            self.assertLess(self.peak_megabytes(kind, count), self.peak_megabytes(kind, count // 2) + 6)

    def test_loaders(self):
        self.check("loader", 16000)

    def test_hidden_classes(self):
        self.check("hidden", 16000)

    def test_lambdas(self):
        self.check("lambda", 8000)

    def test_proxies_in_modules_on_25(self):
        self.jdk = jdks.home("25")
        self.check("proxy", 8000)

    def test_every_collector_and_a_cut_replay_it(self):
        self.record("-Xmx32m", "-XX:MetaspaceSize=6m", *self.program("loader", 7000), "unasked")
        digest = self.report("show", "last")["digest"]
        for name in set(harness.collector_names()) - {"epsilon"}:
            with self.subTest(name):
                self.assertEqual(self.report("verify", "last", "--gc", name, "--heap", "48m")["digest"], digest)
        self.reprise("export", "last", "rest", "--from", "30%")
        self.reprise("import", "rest", "--name", "rest")
        self.assertEqual(self.report("verify", "last")["digest"], digest)
