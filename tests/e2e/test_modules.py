"""Access between modules in bytecode, and the options that change where the boot loader looks."""

import re

import harness

MAIN = """package app;
public class Main {
    static void attempt(Runnable action) {
        try { action.run(); } catch (IllegalAccessError | NoClassDefFoundError e) { System.out.println(e); }
    }
    public static void main(String[] arguments) {
        attempt(() -> lib.api.Open.greet());
        attempt(() -> lib.internal.Closed.greet());
        attempt(() -> System.out.println(java.util.logging.Level.FINE));
        attempt(() -> new lib.internal.Closed() {});
        for (Runnable each : java.util.ServiceLoader.load(Runnable.class)) each.run();
    }
}"""
SOURCES = {
    "app/module-info.java": "module app { requires lib; uses Runnable; }",
    "app/app/Main.java": MAIN,
    "lib/module-info.java": "module lib { exports lib.api; provides Runnable with lib.internal.Closed; }",
    "lib/lib/api/Open.java": """package lib.api;
        public class Open { public static void greet() { System.out.println(Open.class.getModule()); } }""",
    "lib/lib/internal/Closed.java": """package lib.internal;
        public class Closed implements Runnable {
            public static void greet() { System.out.println("inside"); }
            public void run() { greet(); }
        }""",
}
OPENINGS = ["--add-exports", "lib/lib.internal=app", "--add-reads", "app=java.logging"]

WHERE = """public class Where {
    public static void main(String[] arguments) throws Exception {
        Class<?> type = Class.forName(arguments[0]);
        System.out.println(type.getClassLoader() + " " + type.getModule().getName() + " " + type.getPackage());
    }
}"""


class Modules(harness.Case):
    def run_application(self, *options):
        modules = harness.compile_sources(SOURCES, ["--module-source-path", ".", "--module-version", "1.2",
                                                    "--add-modules", "java.logging", *OPENINGS])
        return self.assert_like_hotspot("-p", modules, "--add-modules", "java.logging", *options, "-m",
                                        "app/app.Main").stdout

    def test_bytecode_needs_reads_and_exports(self):
        self.assertEqual(self.run_application().count("IllegalAccessError"), 3)

    def test_options_add_reads_and_exports(self):
        self.assertNotIn("Error", self.run_application(*OPENINGS))

    def test_boot_class_path_and_patches(self):
        where = harness.compile_java(Where=WHERE)
        extra = harness.compile_sources({"extra/Extra.java": "package extra; public class Extra {}"})
        for option, module in [(f"-Xbootclasspath/a:absent:{extra}", "null"),
                               (f"--patch-module=java.base={extra}", "java.base")]:
            result = self.assert_like_hotspot(option, "-cp", where, "Where", "extra.Extra")
            self.assertEqual(result.stdout, f"null {module} package extra\n")

    def test_verbose_class_names_the_sources_that_hotspot_does(self):
        words = ["-Xshare:off", "-verbose:class", "-cp", harness.compile_java(Where=WHERE), "Where", "java.sql.Date"]
        pattern = re.compile(r"^\[[\d.]+s\]\[info\]\[class,load\] ((?:Where|java\.\w+\.Date) source: .*)", re.MULTILINE)
        expected = pattern.findall(self.hotspot(*words).stdout)
        self.assertEqual(len(expected), 3)
        self.assertEqual(pattern.findall(self.reprise("run", *words).stdout), expected)
