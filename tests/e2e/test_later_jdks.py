"""The launcher and the commands on JDK 21 and 25, each beside that JDK's own `java`; and images made by jlink."""

import re
import shutil

import harness
import heisenbugs
import jdks

MAINS = """
class Plain { public static void main(String[] args) { System.out.println(args[0]); } }
class Bare { static void main() { System.out.println("bare"); } }
class Instance {
    static { System.out.println("class"); }
    Instance() { System.out.println(getClass()); }
    void main(String[] args) { System.out.println(args[0]); }
}
class BareInstance { protected void main() { System.out.println(getClass()); } }
class Inherits extends Instance {}
class Overrides extends BareInstance { protected void main() { System.out.println("own"); } }
interface HasMain { default void main() { System.out.println("default"); } }
class Implements implements HasMain {}
class Both { static void main() { System.out.println(1); } void main(String[] args) { System.out.println(2); } }
class Private { private void main() {} }
class NeedsArgument { NeedsArgument(int x) {} void main() {} }
class FailsToConstruct { FailsToConstruct() { throw new IllegalStateException(); } void main() {} }
class Throws { void main() { throw new IllegalStateException("thrown"); } }
abstract class Abstract { void main() {} }
"""
FEATURES = """
import java.lang.ref.*;
public class Features {
    static volatile boolean finalized;
    @SuppressWarnings("removal") protected void finalize() { finalized = true; }

    @SuppressWarnings("removal")
    public static void main(String[] args) throws Throwable {
        switch (args[0]) {
        case "finalize" -> {
            var queue = new ReferenceQueue<Object>();
            var gone = new PhantomReference<>(new Features(), queue);
            do System.gc(); while (queue.remove(20) != gone);
            System.out.println(finalized);
        }
        case "unsafe" -> {
            var field = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            field.setAccessible(true);
            try {
                System.out.println(field.getType().getMethod("allocateMemory", long.class).invoke(field.get(null), 0));
            } catch (java.lang.reflect.InvocationTargetException e) {
                System.out.println(e.getCause());
            }
        }
        default -> {
            try {
                System.load("/absent/libnone.so");
            } catch (IllegalCallerException | UnsatisfiedLinkError e) {
                System.out.println(e.getClass());
            }
        }
        }
    }
}
"""
# It loads classes of the boot loader and of the platform's, and reads the image through both of the library's ways.
READS_IMAGE = """
import java.nio.file.*;
public class ReadsImage {
    public static void main(String[] args) throws Exception {
        System.out.println(java.sql.Date.valueOf("2020-02-29") + String.format(" %.1f", 0.25));
        System.out.println(Object.class.getResourceAsStream("String.class").readAllBytes().length);
        System.out.println(Files.size(Path.of(java.net.URI.create("jrt:/java.base/java/lang/Long.class"))));
        System.out.println(ModuleLayer.boot().modules().size());
    }
}
"""
LEAKS = """
class Leaks {
    static final java.util.List<byte[]> KEPT = new java.util.ArrayList<>();
    public static void main(String[] args) {
        for (int i = 0; i < 200; i++) KEPT.add(new byte[100_000]);
        System.out.println(new java.util.StringTokenizer("a b").countTokens());
    }
}
"""


class LaterJdk(harness.Case):
    version: str

    def setUp(self):
        super().setUp()
        self.home = jdks.home(self.version)
        self.env = {"JAVA_HOME": self.home}

    def compiled(self, **classes):
        return harness.compile_sources({f"{name}.java": text for name, text in classes.items()}, jdk=self.home)

    def same(self, *words):
        """Both streams and the status are java's."""
        with self.subTest(words=words):
            expected = self.execute(self.home / "bin/java", *words, status=None)
            actual = self.reprise("record", "--", *words, status=None, env=self.env)
            self.assertEqual((actual.stderr, actual.stdout, actual.returncode),
                             (expected.stderr, expected.stdout, expected.returncode))
            return actual

    def assert_verifies(self):
        self.assertEqual(self.report("verify", "last", env={"JAVA_HOME": "/none"})["outcome"], "same")

    def write(self, name, text):
        (self.directory / name).parent.mkdir(exist_ok=True)
        (self.directory / name).write_text(text)


class Launcher:
    preview: list[str]

    def test_forms_of_main(self):
        classes = self.compiled(Mains=MAINS)
        for name in re.findall(r"class (\w+)", MAINS):
            self.same(*self.preview, "-cp", classes, name, "x")
        self.same("-cp", classes, "BareInstance")
        stressed = self.record(*self.preview, *harness.stress_options(1500), "-cp", classes, "Inherits", "x",
                               env=self.env)
        self.assertEqual(stressed.stdout, "class\nclass Inherits\nx\n")

    def test_options_of_other_versions(self):
        classes = self.compiled(Mains=MAINS)
        for option in ["--finalization", "--finalization=x", "--sun-misc-unsafe-memory-access=x", "-Xnoagent",
                       "-XX:+UseBiasedLocking", "-XX:+SuspendRetryCount", "-XX:+GCCardSizeInBytes",
                       "--illegal-native-access"]:
            self.same(option, "-cp", classes, "Plain", "x")
        for option in ["-Xfuture", "-cs", "-XX:+ZGenerational", "-XX:MaxRAMFraction=2", "-XX:+UseCompactObjectHeaders",
                       "-XX:AOTMode=off", "-XX:-AutoCreateSharedArchive", "-XX:-UseSharedSpaces",
                       "--illegal-native-access=warn"]:
            words = [option, "-cp", classes, "Plain", "x"]
            self.assertEqual(self.reprise("run", "--", *words, status=None, env=self.env).returncode,
                             self.execute(self.home / "bin/java", *words, status=None).returncode, option)
        self.assertIn("cannot write", self.reprise("run", "-Xshare:dump", status=1, env=self.env).stderr)

    def test_every_flag_of_hotspot_is_known(self):
        listed = self.execute(self.home / "bin/java", "-XX:+UnlockExperimentalVMOptions",
                              "-XX:+UnlockDiagnosticVMOptions", "-XX:+PrintFlagsFinal", "-version").stdout
        known = set(re.findall(r"\w+", (harness.ROOT / "vm/launch/hotspot_flags.c").read_text()))
        names = {line.split()[1] for line in listed.splitlines()[1:]}
        self.assertGreater(len(names), 500)
        self.assertEqual(names - known, set())

    def test_finalization(self):
        classes = self.compiled(Features=FEATURES)
        for setting, expected in ("enabled", "true\n"), ("disabled", "false\n"):
            self.assertEqual(self.same(f"--finalization={setting}", "-cp", classes, "Features", "finalize").stdout,
                             expected)
        self.assert_verifies()

    def test_help_and_version(self):
        for option in "-X", "--help", "-ea", "--full-version":
            self.same(option)
        for option in "--version", "--show-version":
            expected, actual = (self.execute(*java, option, "Absent", status=None, env=self.env).stdout.splitlines()
                                for java in ([self.home / "bin/java"], [harness.REPRISE, "run", "--"]))
            self.assertEqual((actual[:2], len(actual)), (expected[:2], len(expected)))


class Commands:
    def test_a_recording_names_its_jdk(self):
        self.reprise("record", "-version", env=self.env)
        update = re.search(r'JAVA_VERSION="(.*)"', (self.home / "release").read_text())[1]
        shown = self.report("show", "last")
        self.assertEqual((shown["jdk"], shown["java_home"]), (update, str(self.home.resolve())))
        self.assertRegex(self.reprise("list").stdout, rf"JDK  COMMAND\n.* {self.version}  -version\n")

    def test_the_boot_is_kept(self):
        cache = self.directory / "cache"
        words = ["record", "--seed", "1", "-cp", self.compiled(Mains=MAINS), "Plain", "x"]
        for _ in range(3):
            self.reprise(*words, env={**self.env, "XDG_CACHE_HOME": cache})
        self.assertGreater(max(file.stat().st_size for file in cache.rglob("*") if file.is_file()), 100_000)
        self.assertEqual(len({each["ticks"] for each in self.report("list")}), 1)
        self.assert_verifies()

    def test_the_recorded_jdk_is_lent_whatever_java_home_says(self):
        self.reprise("record", "-Xmx16m", "-cp", self.compiled(Leaks=LEAKS), "Leaks", env=self.env, status=1)
        other = {"JAVA_HOME": jdks.home("17")}
        self.assertEqual(self.report("oom", "last", env=other)["more_heap"]["outcome"], "finished")
        # No JDK 17 has this class.
        asked = 'break Leaks.main\ncontinue\nprint Class.forName("java.util.concurrent.StructuredTaskScope")\n'
        self.assertRegex(self.reprise("debug", "last", "--at", "0", stdin=asked, env=other).stdout,
                         r"= java.util.concurrent.StructuredTaskScope.class#")

    def test_a_hunt_from_a_recording_takes_its_jdk(self):
        self.reprise("record", *heisenbugs.java_arguments("MissedNotify", "fixed"), env=self.env)
        self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", "20000", "--from", "last", "MissedNotify",
                    "buggy", env={"JAVA_HOME": jdks.home("17")}, status=1)
        self.assertRegex(self.report("show", "last")["jdk"], rf"^{self.version}\b")
        self.assert_verifies()

    def test_a_jdk_for_build_tools(self):
        self.reprise("jdk", "my jdk", env=self.env)
        self.assertIn("File exists", self.reprise("jdk", "my jdk", env=self.env, status=125).stderr)
        made = self.directory / "my jdk"
        self.assertIn(f"javac {self.version}", self.execute(made / "bin/javac", "-version").stdout)
        self.assertEqual(self.execute(made / "bin/java", "-cp", self.compiled(Mains=MAINS), "Plain", "x").stdout, "x\n")
        self.assertEqual(self.report("show", "last")["java_home"], str(made.resolve()))
        self.assertEqual(self.execute(harness.ROOT / "tools/find-jdk", env={"JAVA_HOME": made}).stdout,
                         f"{self.home.resolve()}\n")


class Jdk21(Launcher, Commands, LaterJdk):
    version = "21"
    preview = ["--enable-preview"]

    def test_a_source_program_with_preview_features(self):
        self.write("Hello.java", 'String name = "you"; void main() { System.out.println(STR."hello \\{name}"); }')
        self.assertEqual(self.same("--enable-preview", "--source", "21", "Hello.java").stdout, "hello you\n")
        self.assert_verifies()


class Jdk25(Launcher, Commands, LaterJdk):
    version = "25"
    preview = []

    def test_a_source_program_of_several_files(self):
        self.write("Hello.java", """void main(String[] args) {
            IO.println(new greeting.Greeter(args[0])); }""")
        self.write("greeting/Greeter.java", "package greeting; public record Greeter(String name) {}")
        self.assertEqual(self.same("Hello.java", "you").stdout, "Greeter[name=you]\n")
        shutil.rmtree(self.directory / "greeting")
        self.assert_verifies()

    def test_access_to_memory_and_native_code(self):
        program = ["-cp", self.compiled(Features=FEATURES), "Features"]
        printed = {self.same(*options, *program, "unsafe").stdout
                   for options in ([], ["--sun-misc-unsafe-memory-access=deny"])}
        printed |= {self.same(*options, *program, "native").stdout
                    for options in ([], ["--illegal-native-access=deny"],
                                    ["--illegal-native-access=deny", "--enable-native-access", "ALL-UNNAMED"])}
        self.assertEqual(len(printed), 4, printed)


class Images(LaterJdk):
    version = "21"

    def link(self, *options):
        self.execute(self.home / "bin/jlink", *harness.JAVAC_OPTIONS, "--add-modules", "java.sql", "--output", "image",
                     *options)
        self.classes = self.compiled(ReadsImage=READS_IMAGE)
        self.home = self.directory / "image"
        self.env = {"JAVA_HOME": self.home}

    def assert_runs(self):
        self.assertEqual(self.same("-cp", self.classes, "ReadsImage").returncode, 0)
        self.assert_verifies()

    def test_zip(self):
        self.link("--compress", "zip-1")
        self.assert_runs()
        (self.home / "release").unlink()
        self.assert_runs()
        image = self.home / "lib/modules"
        image.write_bytes(image.read_bytes().replace(b"\0zip\0", b"\0zap\0"))
        (self.home / "release").write_text('JAVA_VERSION="21"\n')
        self.assertIn("unknown method", self.reprise("run", "-version", env=self.env, status=125).stderr)

    def test_shared_strings(self):
        self.link("--compress", "1")
        self.assert_runs()
