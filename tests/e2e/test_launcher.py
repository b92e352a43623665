"""JAVA_ARGS means what it means to `java`, refusals included."""

import os
import random
import re
import shutil
import zipfile

import harness

SHOW = """
public class Show {
    public static void main(String[] args) {
        System.out.println(java.util.Arrays.toString(args));
        for (String name : new java.util.TreeSet<>(System.getProperties().stringPropertyNames()))
            if (name.matches("p\\\\..*|java.(home|class.path|library.path)|sun.java.*|sun.boot.*|jdk.(module|debug).*"))
                System.out.println(name.concat("=<").concat(System.getProperty(name)).concat(">"));
        System.out.println(Show.class.desiredAssertionStatus());
        System.out.println(Show.class.getClassLoader() == null);
    }
}
"""
LIMITS = """
public class Limits {
    public static void main(String[] args) {
        System.out.println(Runtime.getRuntime().availableProcessors());
        System.out.println(Integer.valueOf(500) == Integer.valueOf(500));
        try {
            java.nio.ByteBuffer.allocateDirect(2 << 20);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage());
        }
    }
}
"""
UNFIT = """
class NoMain {}
class InstanceMain { public void main(String[] args) {} }
class HiddenMain { static void main(String[] args) {} }
class FailsToInitialise { static int x = 1 / Integer.parseInt("0"); public static void main(String[] args) {} }
class Throws { public static void main(String[] args) { throw new IllegalStateException("thrown"); } }
class Inherits extends Show {}
class Hoards {
    public static void main(String[] args) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        try {
            for (Object[] kept = null;;) kept = new Object[] {kept, new byte[100_000]};
        } catch (OutOfMemoryError e) {
            System.out.println(e.getStackTrace().length);
        }
    }
}
class Deep {
    static int frames(int depth) { return depth == 0 ? new Error().getStackTrace().length : frames(depth - 1); }
    public static void main(String[] args) { System.out.println(frames(1500)); }
}
class Arguments {
    public static void main(String[] args) {
        System.out.println(java.lang.management.ManagementFactory.getRuntimeMXBean().getInputArguments());
    }
}
"""


class Launcher(harness.Case):
    """The classes lie in the working directory, which is the default class path."""

    def setUp(self):
        super().setUp()
        shutil.copytree(harness.compile_java(Show=SHOW, Limits=LIMITS, Unfit=UNFIT), self.directory, dirs_exist_ok=True)

    def same(self, *words, **settings):
        """Both streams and the status are java's."""
        with self.subTest(words=words):
            expected = self.execute(harness.JAVA, *words, status=None, **settings)
            actual = self.reprise("run", "--", *words, status=None, **settings)
            self.assertEqual((actual.stderr, actual.stdout, actual.returncode),
                             (expected.stderr, expected.stdout, expected.returncode))
            return actual

    def write_jar(self, name, manifest, *classes, prefix=b""):
        path = self.directory / name
        path.parent.mkdir(exist_ok=True)
        with zipfile.ZipFile(path, "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", f"Manifest-Version: 1.0\r\n{manifest}\r\n")
            for each in classes:
                jar.write(self.directory / f"{each}.class", f"{each}.class")
        path.write_bytes(prefix + path.read_bytes())


class Options(Launcher):
    def test_properties_and_arguments(self):
        shown = self.same("-Dp.a=1", "-Dp.b", "-Dp.c=x=y", "-Dp.a=é☃", "Show", "-Dp.d=4", "", "two words", "@none", "é")
        self.assertIn("p.a=<é☃>", shown.stdout)
        self.same("Show", env={"LD_LIBRARY_PATH": "/opt/lib"})

    def test_class_path(self):
        self.same("-cp", "none:.", "Show", env={"CLASSPATH": "overridden"})
        self.same("-classpath", "none", "--class-path=:", "Show")
        self.same("Show", env={"CLASSPATH": "none:."})
        self.same("-Djava.class.path=./", "Show")
        self.same("-Xbootclasspath/a:none:.", "Show")

    def test_wildcards(self):
        self.write_jar("lib/show.JAR", "", "Show")
        (self.directory / "lib/notes.txt").touch()
        self.assertIn("<lib/show.JAR:none/*:li*>", self.same("-cp", "lib/*:none/*:li*", "Show").stdout)
        self.same("Show", env={"CLASSPATH": "lib/*"})
        for name in "cab":
            self.write_jar(f"{name}.jar", "", "Show")
        self.assertIn("<a.jar:b.jar:c.jar>", self.reprise("run", "--class-path=*", "Show").stdout)

    def test_assertions(self):
        for options in (["-ea"], ["-ea", "-da:Show"], ["-enableassertions:..."], ["-ea:Show", "-da"], ["-ea:other..."]):
            self.same(*options, "Show")

    def test_limits(self):
        self.same("Limits")
        self.same("-XX:ActiveProcessorCount=7", "-XX:AutoBoxCacheMax=1k", "-XX:MaxDirectMemorySize=1m", "Limits")

    def test_the_machine_cannot_be_renamed(self):
        self.assertIn("reprise 64-Bit VM", self.reprise("run", "-Djava.vm.name=other", "-version").stderr)

    def test_the_depth_of_stack_traces(self):
        for flag in ("-XX:MaxJavaStackTraceDepth=3", "-XX:MaxJavaStackTraceDepth=2000", "-XX:-StackTraceInThrowable"):
            self.same(flag, "Deep")
        self.same("-XX:-StackTraceInThrowable", "-Xmx8m", "Hoards")

    def test_exit_on_out_of_memory(self):
        ended = self.assert_like_hotspot("-Xmx8m", "-XX:+ExitOnOutOfMemoryError", "Hoards")
        self.assertEqual(ended.returncode, 3)
        self.assertEqual(self.reprise("replay", "last", "--heap", "64m", status=3).stdout, ended.stdout)
        aborted = self.record("-Xmx8m", "-XX:+CrashOnOutOfMemoryError", "Hoards", status=134)
        self.assertEqual(aborted.stdout, "Aborting due to java.lang.OutOfMemoryError: Java heap space\n")

    def test_default_heap_is_hotspots(self):
        for options in ([], ["-XX:MaxRAM=100m"], ["-XX:MaxRAM=300m"], ["-XX:MaxRAM=1g", "-XX:MaxRAMPercentage=62.5"],
                        ["-XX:MaxRAM=1g", "-Xms400m"], ["-mx32m"]):
            words = [*options, "-XX:+PrintFlagsFinal", "-version"]
            sizes = [re.findall(r" MaxHeapSize += (\d+)", result.stdout)[0]
                     for result in (self.hotspot(*words), self.reprise("run", *words))]
            self.assertEqual(sizes[1], sizes[0], options)

    def test_final_flags_have_hotspots_values(self):
        words = ["-Xmx64m", "-Xmn8m", "-XX:SurvivorRatio=6", "-XX:+PrintFlagsFinal", "-version"]
        expected, actual = (dict(re.findall(r"(\w+) += (\S+)", result.stdout))
                            for result in (self.hotspot(*words), self.reprise("run", *words)))
        for name in ("NewSize", "MaxNewSize", "NewRatio", "SurvivorRatio", "MaxTenuringThreshold", "MetaspaceSize",
                     "UseTLAB", "UseSerialGC", "UseG1GC", "ObjectAlignmentInBytes"):
            self.assertEqual(actual[name], expected[name], name)

    def test_command_line_flags(self):
        printed = self.reprise("run", "-Xmx64m", "-XX:MaxDirectMemorySize=1k", "-XX:+PrintCommandLineFlags", "Show")
        flags = printed.stdout.splitlines()[0].split()
        self.assertLessEqual({"-XX:MaxHeapSize=67108864", "-XX:MaxDirectMemorySize=1024", "-XX:Collector=serial",
                              "-XX:+PrintCommandLineFlags"}, set(flags))

    def test_input_arguments_hide_what_the_host_implied(self):
        self.same("-Xss2m", "-cp", ".", "--add-opens", "java.base/java.lang=ALL-UNNAMED", "-Dp.a=1", "Arguments",
                  env={"JAVA_TOOL_OPTIONS": "-Dp.b=2", "_JAVA_OPTIONS": "-Xmx64m", "JDK_JAVA_OPTIONS": "-ea"})

    def test_tuning_flags_get_one_note(self):
        result = self.reprise("run", "-Xcomp", "-Xint", "-server", "-XX:-Inline", "-XX:MaxInlineSize=9", "Show")
        self.assertEqual(result.stderr,
                         "reprise: note: without effect here: -XX:-Inline -XX:MaxInlineSize=9\n")

    def test_every_flag_of_hotspot_is_known(self):
        listed = self.hotspot("-XX:+UnlockExperimentalVMOptions", "-XX:+PrintFlagsFinal", "-version").stdout
        known = (harness.ROOT / "vm/launch/hotspot_flags.c").read_text()
        names = {line.split()[1] for line in listed.splitlines()[1:]}
        self.assertGreater(len(names), 500)
        self.assertEqual(names - set(re.findall(r"\w+", known)), set())

    def test_refusals(self):
        for option in ["-foo", "-Xfoo", "-XX:+Foo", "-XX:Foo=3", "-XX:Inline", "-XX:Inline=3", "-XX:+MaxInlineSize",
                       "-XX:MaxInlineSize=x", "-XX:MaxInlineSize", "-XX:MaxDirectMemorySize=x", "-Xssx", "-Xss2g",
                       "-Xss99999999999999999999", "-Xmxx", "-Xverify:x", "-eax", "-esa:x", "-d64", "-XX:"]:
            self.assertEqual(self.same(option, "Show").returncode, 1)
        self.same("-XX:+Foo", "-Xfoo", "-XX:+IgnoreUnrecognizedVMOptions", "Show")

    def test_missing_values(self):
        for words in (["-cp"], ["-jar"], ["-p"], ["-m"], ["--add-opens"], ["--source"], ["--add-modules", "-ea"],
                      ["--source", "17", "-m", "x"]):
            expected = self.execute(harness.JAVA, *words, status=1).stderr.splitlines()[0]
            self.assertEqual(self.reprise("run", "--", *words, status=1).stderr.splitlines()[0], expected)

    def test_native_agents_are_refused_by_name(self):
        self.assertIn("-agentlib:jdwp is not supported", self.reprise("run", "-agentlib:jdwp", "Show", status=1).stderr)

    def test_help(self):
        self.same("-X")
        self.same("--help-extra")
        self.assertIn("Usage: java [options]", self.reprise("run", "-help").stderr)
        self.assertIn("Usage: java [options]", self.reprise("run", "-ea", status=1).stderr)

    def test_version(self):
        self.same("-fullversion")
        self.same("--full-version")
        expected = self.hotspot("-version").stderr.splitlines()[:2]
        printed = self.reprise("run", "-version", "Ignored").stderr.splitlines()
        self.assertEqual(printed[:2], expected)
        self.assertIn("reprise", printed[2])
        self.assertRegex(self.reprise("run", "--show-version", "Show").stdout, r"(?s)^openjdk 17.*\[\]")

    def test_settings(self):
        self.assertIn("Max. Heap Size: 64.00M", self.reprise("run", "-Xmx64m", "-XshowSettings:vm", "Show").stderr)


class ArgumentFiles(Launcher):
    def write(self, content, name="arguments"):
        (self.directory / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return f"@{name}"

    def test_quoting(self):
        file = self.write('# comment\n-Dp.a="x y"\'z"\' -Dp.b=a\\b "-Dp.c=\\t\\\\\\\n   on"\nShow "" @kept')
        shown = self.same(file, "@x")
        self.assertIn('p.a=<x yz">', shown.stdout)

    def test_random_text_is_split_as_java_splits_it(self):
        generator = random.Random(17)
        pieces = [*"abnt \t\n\\#\"'", "\r\n", "\\\n", " "]
        for _ in range(8):
            self.same(self.write("Show " + "".join(generator.choices(pieces, k=400)) + "\nz\nend"))

    def test_files_as_editors_save_them(self):
        plain = self.same(self.write("-Dp.a=1\n\nShow\nx\n")).stdout
        self.assertEqual(self.reprise("run", self.write("\ufeff-Dp.a=1\r\n\r\nShow\r\nx")).stdout, plain)
        self.assertIn("UTF-16", self.reprise("run", self.write("Show".encode("utf-16")[:-1]), status=1).stderr)
        self.assertIn("zero bytes", self.reprise("run", self.write("Show".encode("utf-16-le")), status=1).stderr)

    def test_where_expansion_ends(self):
        self.same("-cp", self.write(".", "path"), self.write("Show", "main"), "@path")
        # The java of JDK 17 documents this option, and then refuses it.
        self.assertIn("main class @main", self.reprise("run", "--", "--disable-@files", "@main", status=1).stderr)
        self.same("-cp", "@@:.", "Show")
        self.same("@missing")

    def test_endless_file_is_refused(self):
        self.assertIn("larger than", self.reprise("run", "@/dev/zero", status=1).stderr)

    def test_options_file_for_the_vm(self):
        self.write("-Dp.a='x y'\n-ea")
        self.same("-XX:VMOptionsFile=arguments", "Show")

    def test_environment(self):
        self.same("-Dp.a=line", "-Dp.b=line", "Show", env={
            "JAVA_TOOL_OPTIONS": " -Dp.a=tool  -Dp.c='x y' -Dp.d=tool", "_JAVA_OPTIONS": "-Dp.b=last",
            "JDK_JAVA_OPTIONS": f"{self.write('-ea')} -cp . \"-Dp.d=it's\""})
        for value in ("Show", "-jar x", "-version", "'open"):
            self.same("Show", env={"JDK_JAVA_OPTIONS": value})
        self.same("Show", env={"JAVA_TOOL_OPTIONS": "-jar"})

    def test_replay_needs_neither_files_nor_environment(self):
        recorded = self.record(self.write("-Dp.a=1 Show"), env={"JAVA_TOOL_OPTIONS": "-Dp.b=2"})
        (self.directory / "arguments").unlink()
        self.assertEqual(self.reprise("replay", "last", env={"JAVA_HOME": "/none"}).stdout, recorded.stdout)


class MainClasses(Launcher):
    def test_unfit(self):
        for name in ["Missing", "Missing.java", "Show.class", "NoMain", "InstanceMain", "HiddenMain",
                     "FailsToInitialise", "Throws"]:
            self.assertEqual(self.same(name).returncode, 1)

    def test_inherited_main(self):
        self.same("Inherits")

    def test_dry_run(self):
        self.assertEqual(self.same("--dry-run", "FailsToInitialise").returncode, 0)

    def test_jars(self):
        self.write_jar("lib/show.jar", "", "Show")
        self.write_jar("app.jar", "Main-Class: Inherits\r\nClass-Path: lib/show.jar\r\n", "Inherits",
                       prefix=b"#!/bin/sh\n")
        self.assertIn("[x]", self.same("-cp", "ignored", "-jar", "-Dp.a=1", "app.jar", "x").stdout)
        for jar in ("missing.jar", "Show.class", "lib/show.jar", "lib"):
            self.assertEqual(self.same("-jar", jar).returncode, 1)

    def test_modules(self):
        module = harness.compile_sources({
            "module-info.java": "module app {}",
            "app/Show.java": f"package app; {SHOW}",
        })
        self.assertIn("jdk.module.main=<app>", self.same("-p", module, "-m", "app/app.Show", "-ea").stdout)
        self.same(f"--module-path={module}", "--describe-module", "app")
        self.same("--limit-modules", "java.sql", "--list-modules")
        self.same("-m", "missing/Main")

    def test_source_file_records_and_replays(self):
        source = self.directory / "Script.java"
        source.write_text(SHOW.replace("Show", "Script"))
        recorded = self.assert_like_hotspot("Script.java", "x")
        source.unlink()
        self.assertEqual(self.reprise("replay", "last").stdout, recorded.stdout)


class Jdks(Launcher):
    def refusal(self, **variables):
        result = self.reprise("run", "Show", env=variables, status=125)
        self.assertEqual(len(result.stderr.splitlines()), 1)
        return result.stderr

    def test_missing(self):
        self.assertIn("no JDK at /none", self.refusal(JAVA_HOME="/none"))
        self.assertIn("no java on the path", self.refusal(JAVA_HOME=None, PATH=self.directory))
        self.assertIn("is not a JDK", self.refusal(JAVA_HOME=self.directory))

    def test_wrong(self):
        (self.directory / "release").write_text('JAVA_VERSION="22.0.2"\n')
        self.assertIn("is Java 22.0.2, and reprise needs 17, 21 or 25", self.refusal(JAVA_HOME=self.directory))
        (self.directory / "release").write_text('JAVA_VERSION="17"\n')
        self.assertIn("lib/modules", self.refusal(JAVA_HOME=self.directory))

    def test_found_on_the_path(self):
        os.symlink(harness.JAVA, self.directory / "java")
        self.same("Show", env={"JAVA_HOME": None, "PATH": f"/none:{self.directory}"})

    def test_a_taken_name_stops_no_jvm_of_a_build_tool(self):
        script = 'java=$0; "$java" Show first && for n in 1 2 3; do "$java" Show "other$n" & done; wait'
        for name in "tool", "é" * 100:
            printed = self.execute("sh", "-c", script, harness.REPRISE.parent / "jdk/bin/java",
                                   env={"REPRISE_OPTIONS": f"--name {name}"}).stdout
            self.assertEqual([word for word in ("first", "other1", "other2", "other3") if word not in printed], [])
            self.assertIn("[first]", self.reprise("replay", name).stdout)
        names = [each["name"] for each in self.report("list")]
        self.assertEqual(len([name for name in names if re.fullmatch("(tool|é{95})-[0-9a-f]{8}", name)]), 6, names)
        self.assertIn("already has", self.reprise("record", "--name", "tool", "Show", status=125).stderr)
        refusal = self.reprise("record", "--or-similar", "--name", "last", "Show", status=125).stderr
        self.assertIn("cannot be called", refusal)

    def test_own_options_may_stand_among_javas(self):
        printed = self.record("-ea", "--name", "late", "-cp", ".", "--seed=5", "-Dx=y", "Show", "--seed", "6").stdout
        self.assertIn("[--seed, 6]", printed)
        self.assertEqual(self.report("show", "late")["seed"], 5)
        # Where they could be the program's, they are.
        (self.directory / "arguments").write_text("Show")
        self.assertIn("[--seed, 6]", self.reprise("run", "-ea", "@arguments", "--seed", "6").stdout)
        self.assertIn("Unrecognized option: --seed", self.reprise("run", "--", "--seed", "6", "Show", status=1).stderr)
        self.assertIn("Usage: java", self.reprise("run", "-ea", "--help").stdout)

    def test_build_jdk_records(self):
        home = harness.BUILD / "jdk"
        recorded = self.execute(home / "bin/java", "Show", "--name", "*",
                                env={"REPRISE_OPTIONS": "--name tool --seed 3"})
        self.assertIn("[--name, *]", recorded.stdout)
        self.assertIn(f"java.home=<{home}>", recorded.stdout)
        self.assertEqual(self.reprise("replay", "tool").stdout, recorded.stdout)
        self.assertIn("javac 17", self.execute(home / "bin/javac", "-version").stdout)
