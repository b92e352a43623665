"""java.lang.foreign and JNI's later additions behave as on HotSpot, and a replay needs no library."""

from pathlib import Path

import harness
import jdks

SOURCES = Path(__file__).parent / "foreign"
ONE_CARRIER = ["-Djdk.virtualThreadScheduler.parallelism=1", "-Djdk.virtualThreadScheduler.maxPoolSize=1"]


class ForeignCase(harness.Case):
    version = "25"
    preview: list[str] = []

    def setUp(self):
        super().setUp()
        self.jdk = jdks.home(self.version)
        self.env = {"JAVA_HOME": self.jdk}

    def program(self, name, *scenes, library="callee"):
        self.library = self.directory / f"lib{library}.so"
        self.execute("gcc", "-shared", "-fPIC", "-O1", "-w", f"-I{self.jdk}/include", f"-I{self.jdk}/include/linux",
                     "-o", self.library, SOURCES / f"{library}.c")
        classes = harness.compile_files(*sorted(SOURCES.glob("*.java")), jdk=self.jdk,
                                        options=[*self.preview, "--release", self.version])
        return [*self.preview, *ONE_CARRIER, "-cp", classes, name, self.library, *scenes]

    def record_like_hotspot(self, *words):
        """With its warnings about native access. The replay has another collector, and no library."""
        expected = self.execute(*jdks.hotspot(self.version), *words)
        recorded = self.reprise("record", *words, env=self.env)
        self.assertEqual((recorded.stdout, recorded.stderr), (expected.stdout, expected.stderr))
        self.library.unlink()
        self.assertEqual(self.reprise("replay", "last", *harness.stress_options(20000)).stdout, recorded.stdout)
        return recorded


class LikeHotSpot25(ForeignCase):
    def test_calls(self):
        scenes = ["symbols", "variadic", "structs", "many", "errno", "sorting", "virtual"]
        printed = self.record_like_hotspot(*self.program("Calls", *scenes, *["critical"] * (not self.preview))).stdout
        self.assertIn("[-1, 2]\n[No such file or directory]\n", printed)
        self.assertIn("[[compare, sorting], [", printed)

    def test_memory(self):
        printed = self.record_like_hotspot(*self.program("Memory", "turns", "handshake", "mapped", "closing")).stdout
        self.assertNotIn("differs", printed)
        self.assertTrue(printed.endswith("[0, 22]\n[1048576, 120]\n[0, 60]\n"), printed)

    def test_jni(self):
        recorded = self.record_like_hotspot(*self.program("Later", library="later"))
        self.assertTrue(recorded.stdout.endswith(" false false 4\ntrue 1\ntrue 2\ntrue 3\n1\n"), recorded.stdout)
        self.assertEqual("A restricted method" in recorded.stderr, not self.preview)


class LikeHotSpot21(LikeHotSpot25):
    version = "21"
    preview = ["--enable-preview"]


class Recording(ForeignCase):
    def test_what_native_code_writes_comes_from_the_recording_in_either_tier(self):
        for recording, replaying in [("250", "0"), ("0", "20")]:
            printed = self.reprise("record", *self.program("Memory", "entropy"),
                                   env={**self.env, "REPRISE_COMPILE_AFTER": recording}).stdout
            self.assertEqual(len(set(printed.split()) - {"[0]"}), 6)
            self.library.unlink()
            self.assertEqual(self.reprise("replay", "last", env={"REPRISE_COMPILE_AFTER": replaying}).stdout, printed)

    def test_what_native_code_does_not_write_is_no_input(self):
        self.record(*self.program("Memory", "unseen", "mapped"), env=self.env)
        contents = self.report("show", "--contents", "last")["contents"]
        self.assertLess(contents["other_bytes"]["native_code"], 10000)


class Refusals(ForeignCase):
    def test_a_wrong_address_is_an_error(self):
        self.assertEqual(self.record(*self.program("Memory", "wild"), env=self.env).stdout,
                         "[a fault occurred in an unsafe memory access operation]\n" * 2)

    def test_a_private_mapping(self):
        self.assertIn("cannot give native code an address in a file that is mapped as PRIVATE",
                      self.record(*self.program("Memory", "hidden"), env=self.env, status=1).stderr)

    def test_an_exception_in_an_upcall_ends_the_run(self):
        self.assertIn("IllegalStateException: in an upcall",
                      self.record(*self.program("Calls", "throwing"), env=self.env, status=1).stderr)

    def test_an_upcall_on_a_thread_of_native_code(self):
        self.assertIn("a thread that native code started cannot call Java",
                      self.reprise("record", *self.program("Calls", "stranger"), env=self.env, status=125).stderr)

    def test_a_hunt(self):
        hunted = self.reprise("hunt", "--trials", "2", *self.program("Calls", "errno"), env=self.env, status=None)
        self.assertIn(f"the native library {self.library}", hunted.stdout + hunted.stderr)

    def test_locking_all_memory(self):
        self.assertEqual(self.record(*self.program("Memory", "locking"), env=self.env).stdout, "[-1, 0]\n")


class Simulation(ForeignCase):
    def test_a_hunt_takes_advice_on_mapped_files_as_the_host_does(self):
        words = self.program("Memory", "advice")
        failure = "AssertionError: 4096 [22, 22, 22, 0, 22, 0, 0, 0] 0"
        self.assertIn(failure, self.execute(*jdks.hotspot(self.version), *words, status=1).stderr)
        self.reprise("hunt", "--trials", "2", *words, env=self.env, status=1)
        self.assertIn(failure, self.reprise("replay", "last", status=None).stderr)


class Simulation21(Simulation):
    version = "21"
    preview = ["--enable-preview"]
