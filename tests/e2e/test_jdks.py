"""Other builds of each JDK than the usual one: early updates, the newest, and Red Hat's."""

import re
import zipfile
from pathlib import Path

import harness
import heisenbugs
import jdks

SOURCES = Path(__file__).parent / "jdks"
# Those in which the machine has natives, or knows fields.
MODULES = ["java.base", "java.instrument", "java.management", "java.prefs", "java.rmi", "jdk.attach", "jdk.management",
           "jdk.management.agent", "jdk.net", "jdk.security.auth"]
MAY_BE_ABSENT = {
    "sun/nio/fs/UnixFileAttributes.st_birthtime_nsec",  # the machine looks before it writes
    "java/lang/VirtualThread.TIMED_PARKING", "java/lang/VirtualThread.TIMED_PARKED",  # and before it reads
    "java/lang/VirtualThread.afterDone",  # it knows the earlier name too
    "java/lang/PinnedThreadPrinter.printStackTrace",  # the machine means Throwable's
    "java/io/ByteArrayInputStream.<clinit>",  # it only calls a constructor
    "java/lang/ClassLoader.nameAndId",  # a method: the machine means the field of that name
}
NEVER_CALLED = {"jdk/internal/foreign/abi/fallback/LibFallback.init()V"}  # the machine has a linker of its own


class EarlyUpdate:
    version: str

    def setUp(self):
        super().setUp()
        self.home = jdks.home(self.version)
        self.env = {"JAVA_HOME": self.home}

    def members(self, home):
        lister = harness.compile_files(SOURCES / "ListMembers.java")
        printed = self.execute(home / "bin/java", "-XX:TieredStopAtLevel=1", "-cp", lister, "ListMembers", *MODULES)
        rows = [line.split() for line in printed.stdout.splitlines()]
        return {(holder, name, descriptor): kind for kind, holder, name, descriptor in rows}

    def test_the_machine_and_the_library_agree_on_members(self):
        usual, early = self.members(jdks.home(self.version.partition(".")[0])), self.members(self.home)
        self.assertEqual(early["java/lang/Object", "hashCode", "()I"], "native")
        # NATIVE puts each signature into the program as a C string.
        program = harness.REPRISE.read_bytes()
        only_early = {"{}.{}{}".format(*member) for member, kind in early.items()
                      if kind == "native" and usual.get(member) != "native"}
        self.assertEqual([native for native in only_early - NEVER_CALLED if f"{native}\0".encode() not in program], [])

        sources = "".join(file.read_text() for file in (harness.ROOT / "vm").rglob("*.[ch]"))
        quoted = set(re.findall(r'"([\w/$<>]+)"', sources))
        absent = {f"{holder}.{name}" for holder, name, descriptor in usual.keys() - early.keys()
                  if name in quoted and holder.partition("$")[0] in quoted and f"{holder}\0".encode() in program}
        self.assertEqual(absent - MAY_BE_ABSENT, set())

    def test_a_jar_runs_as_on_that_hotspot(self):
        with zipfile.ZipFile(self.directory / "app.jar", "w", zipfile.ZIP_DEFLATED) as jar:
            jar.write(harness.compile_files(SOURCES / "Updates.java") / "Updates.class", "Updates.class")
        expected = self.execute(self.home / "bin/java", "-cp", "app.jar", "Updates").stdout
        self.assertTrue(expected.startswith(self.version.removesuffix(".0.0")), expected)
        self.assertEqual(self.record("-cp", "app.jar", "Updates", env=self.env).stdout, expected)

    def test_a_hunt_finds_its_bug(self):
        finding = self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", "20000",
                              *heisenbugs.java_arguments("MissedNotify", "buggy"), env=self.env, status=1)
        self.assertEqual(finding["failure"]["kind"], heisenbugs.CASES["MissedNotify"]["failure"])
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_the_build_takes_it(self):
        self.assertEqual(self.execute(harness.ROOT / "tools/find-jdk", env=self.env).stdout, f"{self.home}\n")


class Update3(EarlyUpdate, harness.Case):
    version = "17.0.3"


class Update10(EarlyUpdate, harness.Case):
    version = "17.0.10"


class EarlyVirtualThreads(EarlyUpdate):
    def test_virtual_threads_run_as_on_that_hotspot(self):
        self.jdk = self.home
        sources = [harness.ROOT / f"tests/programs/virtual/{name}.java" for name in ("Life", "Pinning", "Channels")]
        classes = harness.compile_files(*sources, jdk=jdks.home("21"))
        for source in sources[1:]:  # Life only serves the others: it awaits a state that 21.0.0 never reports
            self.assert_like_hotspot("-cp", classes, source.stem)


class FirstOf21(EarlyVirtualThreads, harness.Case):
    version = "21.0.0"


class FirstOf25(EarlyVirtualThreads, harness.Case):
    version = "25.0.1"


class NewestUpdates(harness.Case):
    """Debian 13 has them, but conda-forge does not, so java.base is patched with what they change."""

    def setUp(self):
        super().setUp()
        self.jdk = jdks.home("17")  # whose class files Debian's ASM can read
        asm = "/usr/share/java/asm.jar"
        patcher = harness.compile_files(SOURCES / "NativeGet.java", options=["-cp", asm], jdk=self.jdk)
        self.hotspot("-cp", f"{patcher}:{asm}", "NativeGet", "patch")
        self.patch = ["--patch-module", "java.base=patch"]

    def test_a_native_reads_the_referent(self):
        classes = harness.compile_sources({"Reads.java": """import java.lang.ref.*; class Reads {
            public static void main(String[] a) throws Exception {
                System.out.println(Reference.class.getDeclaredMethod("get0").getModifiers());
                Reference<int[]> weak = new WeakReference<>(new int[] {1}), soft = new SoftReference<>(new int[] {2});
                int sum = 0;
                for (int i = 0; i < 100_000; i++) sum += soft.get()[0] + new WeakReference<>(a).get().length;
                System.gc();
                System.out.println(sum + " " + weak.get());
            } }"""}, jdk=self.jdk)
        self.assertEqual(self.record(*self.patch, "-cp", classes, "Reads").stdout, "258\n200000 null\n")
        self.assertEqual(self.report("verify", "last", *harness.stress_options(1500))["outcome"], "same")

    def test_a_hunt_collects_before_the_read(self):
        finding = self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", "20000", *self.patch,
                              *heisenbugs.java_arguments("LostLoggerLevel", "buggy"), status=1)
        self.assertEqual(finding["failure"]["kind"], "exception")


class RedHat(harness.Case):
    """Its builds are not to be had here, so java.base is patched with a class like theirs."""

    def setUp(self):
        super().setUp()
        includes = [f"-I{harness.JAVA_HOME / folder}" for folder in ("include", "include/linux")]
        self.execute("gcc", "-shared", "-fPIC", *includes, "-o", "libsystemconf.so", SOURCES / "systemconf.c")

    def asking_for_the_mode(self):
        patch = harness.compile_files(SOURCES / "SystemConfigurator.java", options=["--patch-module", "java.base=."])
        classes = harness.compile_java(Mode="""class Mode { public static void main(String[] a) throws Exception {
            System.out.println(Class.forName("java.security.SystemConfigurator").getMethod("getSystemFIPSEnabled")
                                    .invoke(null)); } }""")
        return ["--patch-module", f"java.base={patch}", f"-Dsun.boot.library.path={self.directory}", "-cp", classes,
                "Mode"]

    def test_a_hunt_needs_no_library(self):
        finding = self.report("hunt", "--jobs", "1", "--trials", "3", *self.asking_for_the_mode())
        self.assertEqual((finding["found"], finding["unsupported"]), (False, 0))

    def test_the_mode_is_the_kernels(self):
        for setup, expected in (("true", "false\n"), ("echo 0 >fips_enabled", "false\n"),
                                ("echo 1 >fips_enabled", "true\n")):
            script = f'mount -t tmpfs none /proc/sys && mkdir /proc/sys/crypto && (cd /proc/sys/crypto && {setup})'
            self.assertEqual(self.execute(*self.with_mounts(script), harness.REPRISE, "record",
                                          *self.asking_for_the_mode()).stdout, expected)
            self.assertEqual(self.reprise("replay", "last").stdout, expected)

    def test_a_users_library_may_have_the_name(self):
        classes = harness.compile_java(OwnLibrary="""class OwnLibrary { static native int answer();
            public static void main(String[] a) { System.loadLibrary("systemconf"); System.out.print(answer()); } }""")
        self.assertEqual(self.record("-Djava.library.path=.", "-cp", classes, "OwnLibrary").stdout, "42")
