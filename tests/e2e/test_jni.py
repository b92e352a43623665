"""Users' JNI libraries behave as on HotSpot, and a replay needs none of them."""

from pathlib import Path

import harness

SOURCES = Path(__file__).parent / "jni"


class JniCase(harness.Case):
    def library(self, name, *options):
        path = self.directory / f"lib{name}.so"
        includes = [f"-I{harness.JAVA_HOME / folder}" for folder in ("include", "include/linux")]
        self.execute("gcc", "-shared", "-fPIC", *includes, *options, "-o", path, SOURCES / f"{name}.c")
        return path

    def scene(self, name, library=None):
        classes = harness.compile_files(SOURCES / "Scenes.java")
        return ["-cp", classes, "Scenes", name, library or self.library("scenes")]


class LikeHotSpot(JniCase):
    def test_the_functions(self):
        library = self.library("functions")
        classes = harness.compile_files(SOURCES / "Functions.java")
        recorded = self.assert_like_hotspot("-Xss256k", "-Djava.library.path=.", "-cp", classes, "Functions")
        self.assertIn("absent threw java.lang.UnsatisfiedLinkError: 'void Functions.absent(int[], ", recorded.stdout)
        self.assertIn('Exception in thread "main" java.lang.Error\n\tat Functions.caught(Native Method)',
                      recorded.stderr)
        library.unlink()
        self.assertEqual(self.reprise("replay", "last", *harness.stress_options(300)).stdout, recorded.stdout)

    def test_threads_keep_their_native_locks_and_state(self):
        self.assertEqual(self.assert_like_hotspot(*self.scene("threads")).stdout, "loaded\n" + "50\n" * 8 + "400\n")

    def test_a_call_that_blocks_parks_one_thread(self):
        printed = self.assert_like_hotspot(*self.scene("blocking")).stdout
        self.assertIn("RUNNABLE app//Scenes.await(Native Method)", printed)

    def test_atomics_of_java_and_of_native_code_lose_no_update(self):
        self.assertEqual(self.assert_like_hotspot(*self.scene("counters")).stdout, "loaded\n30000 -30000\n")

    def test_native_code_writes_to_the_file_that_java_opened(self):
        self.assertEqual(self.assert_like_hotspot(*self.scene("descriptors")).stdout, "loaded\n" + "6 6\ntrue\n" * 2)

    def test_a_mapped_file_gets_only_the_bytes_that_native_code_changed(self):
        self.assertEqual(self.assert_like_hotspot(*self.scene("ends")).stdout, "loaded\n<.new.>\n")

    def test_a_library_goes_with_its_loader(self):
        self.assertEqual(self.assert_like_hotspot(*self.scene("unloading")).stdout, "loaded again\n")

    def test_a_library_that_links_to_hotspots(self):
        library = self.library("scenes", "-Wl,--no-as-needed", f"-L{harness.JAVA_HOME}/lib/server", "-ljvm")
        self.assertEqual(self.record(*self.scene("entropy", library)).stdout.split()[0], "loaded")

    def test_libraries_that_cannot_be_loaded(self):
        (self.directory / "libtext.so").write_text("no library\n" * 20)
        causes = {self.directory / "libabsent.so": "Can't load library", self.directory / "libtext.so": "invalid ELF",
                  self.library("scenes", "-DVERSION=0x20001"): "unsupported JNI version 0x00020001"}
        for library, cause in causes.items():
            printed = self.record(*self.scene("none", library)).stdout
            self.assertIn(cause, printed)
            # HotSpot may warn first.
            self.assertEqual(printed.splitlines(), self.hotspot(*self.scene("none", library)).stdout.splitlines()[-1:])

    def test_jna_and_sqlite(self):
        jars = "/usr/share/java/jna.jar:/usr/share/java/sqlite-jdbc.jar"
        classes = harness.compile_files(SOURCES / "RealLibraries.java", options=["-cp", jars])
        recorded = self.assert_like_hotspot("-cp", f"{classes}:{jars}", "RealLibraries")
        self.assertIn("[1, 2, 3, 4] 4\n9223372036854775807 34\n1 aa\n2 bb\n", recorded.stdout)


class Recording(JniCase):
    def test_results_arrays_and_buffers_come_from_the_recording(self):
        first, second = (self.record("--name", name, *self.scene("entropy")).stdout for name in ("first", "second"))
        self.assertEqual(len({*first.split(), *second.split()} - {"loaded"}), 6)
        (self.directory / "libscenes.so").unlink()
        self.assertEqual(self.reprise("replay", "first").stdout, first)

    def test_compiled_code_reads_shared_memory_through_the_recording(self):
        for recording, replaying in [("1", "0"), ("0", "1")]:
            printed = self.reprise("record", *self.scene("hot"), env={"REPRISE_COMPILE_AFTER": recording}).stdout
            self.assertEqual(len(set(printed.split()) - {"loaded", "0"}), 2)
            self.assertEqual(self.reprise("replay", "last", env={"REPRISE_COMPILE_AFTER": replaying}).stdout, printed)

    def test_a_run_that_native_code_ends_replays_up_to_there(self):
        for scene, status, message in [("crash", 125, "the code of a native library crashed (SIGABRT)"),
                                       ("exit", 7, "")]:
            self.assertIn(message, self.reprise("record", *self.scene(scene), status=status).stderr)
            self.assertFalse(self.report("show", "last")["complete"])
            self.assertEqual(self.reprise("replay", "last", status=None).stdout, "loaded\n")


class Refusals(JniCase):
    def test_a_thread_of_native_code_cannot_attach(self):
        recorded = self.record(*self.scene("attach"))
        self.assertEqual(recorded.stdout, "loaded\n-1\n")
        self.assertIn("a thread that native code started cannot call Java", recorded.stderr)

    def test_a_bare_address_in_a_private_mapping(self):
        recorded = self.record("--add-opens=java.base/java.nio=ALL-UNNAMED", *self.scene("mapped"), status=1)
        self.assertEqual(recorded.stdout, "loaded\ntaken\n")
        self.assertIn("UnsupportedOperationException: reprise cannot give native code an address in a", recorded.stderr)

    def test_misuse_names_the_method(self):
        faults = {"stale": "used a reference that was deleted", "fatal": "reported a fatal error: out of luck",
                  "wrong": "gave java.lang.String where JNI needs an array"}
        for scene, fault in faults.items():
            self.assertIn(f"the native code of 'void Scenes.misbehave(int)' {fault}",
                          self.reprise("record", *self.scene(scene), status=125).stderr)
