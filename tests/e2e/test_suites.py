"""hunt --suite, --build and --rerun."""

import shutil
import signal
import xml.etree.ElementTree as ElementTree

import harness
import heisenbugs
import jdks

SOURCES = harness.ROOT / "tests/e2e/suites"
QUICK_MAVEN = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}


def jars(*names):
    return [f"/usr/share/java/{name}.jar" for name in names]


JUNIT4 = jars("junit4", "hamcrest")
JUPITER = jars("junit-jupiter-api", "junit-jupiter-engine", "junit-jupiter-params", "junit-platform-commons",
               "junit-platform-engine", "opentest4j", "apiguardian-api")
LAUNCHER = jars("junit-platform-launcher", "junit-vintage-engine")
TESTNG = jars("testng", "jcommander")
EVERYTHING = JUNIT4 + JUPITER + LAUNCHER + TESTNG


def classes():
    return harness.compile_files(*sorted(SOURCES.glob("*.java")), options=["-cp", ":".join(EVERYTHING)])


def class_path(*entries):
    return ["-cp", ":".join(map(str, entries))]


def outcomes(result):
    return {test["test"]: "found" if test["found"] else "not hunted" if test["not_hunted"]
            else "set aside" if test["set_aside"] else "clean" for test in result["tests"]}


def entry(result, name):
    return next(test for test in result["tests"] if test["test"] == name)


class Suites(harness.Case):
    def words(self, *words, path=EVERYTHING, trials=60):
        return ["--suite", classes(), "--seed", "1", "--jobs", "1", "--trials", str(trials), *words, *class_path(*path)]

    def hunt(self, *words, status=1, **settings):
        return self.report("hunt", *self.words(*words, **settings), status=status)


class Frameworks(Suites):
    def check_jupiter(self, path):
        result = self.hunt("--include", "PlatformTest", "--without", "order", path=path)
        self.assertEqual(outcomes(result), {
            "PlatformTest#sums": "set aside", "PlatformTest#loses": "found", "PlatformTest#rests": "not hunted",
            "PlatformTest#each[1]": "clean", "PlatformTest#each[2]": "found", "PlatformTest#made[1]": "clean",
            "PlatformTest#made[2][1]": "found", "PlatformTest$Inner#loses": "found"})
        return result

    def test_jupiter(self):
        found = entry(self.check_jupiter(JUPITER + LAUNCHER[:1]), "PlatformTest#made[2][1]")
        self.assertIn("<lost>", found["failure"]["message"])
        self.assertIn("<lost>", self.reprise("replay", found["recording"], status=1).stderr)
        self.assertEqual(self.report("verify", found["recording"])["outcome"], "same")

    def test_jupiter_without_the_launcher(self):
        self.check_jupiter(JUPITER)

    def test_junit_3_and_4(self):
        self.assertEqual(outcomes(self.hunt("--include", "VintageTest", path=JUNIT4)), {
            "VintageTest#each[with 0]": "clean", "VintageTest#each[with 1]": "found",
            "VintageTest$OldestTest#testLoses": "found"})

    def test_testng(self):
        self.assertEqual(outcomes(self.hunt("--include", "NextGenerationTest", path=TESTNG)), {
            "NextGenerationTest#each[0]": "clean", "NextGenerationTest#each[1]": "found",
            "NextGenerationTest#loses": "found"})

    def test_a_find_starts_in_its_test_and_not_in_a_library_of_the_framework(self):
        path = TESTNG + jars("bsh")
        self.hunt("--include", "NextGenerationTest#loses", path=path)
        self.report("hunt", "--junit", "NextGenerationTest", "--name", "one", *class_path(classes(), *path), status=1)
        starts = [self.reprise("debug", each["id"], stdin="goto start\n").stdout.split()[-1]
                  for each in self.report("list")]
        self.assertEqual(starts, ["NextGenerationTest.<init>(NextGenerationTest.java:4)"] * 2)

    def test_an_old_method_hides_no_new_one(self):
        finding = self.report("hunt", "--junit", "MixedTest", "--trials", "30", *class_path(classes(), *EVERYTHING),
                              status=1)
        self.assertIn("always", finding["failure"]["message"])

    def test_platform_properties_count_without_the_launcher(self):
        hunt = ["hunt", "--junit", "ConfiguredTest", "--trials", "2", *class_path(classes(), ".", *JUPITER)]
        self.assertIn("must be static", self.reprise(*hunt, status=1).stdout)
        (self.directory / "junit-platform.properties").write_text(
            "junit.jupiter.testinstance.lifecycle.default = per_class\n")
        self.reprise(*hunt)

    def test_what_cannot_be_hunted_says_why_and_stops_no_other(self):
        result = self.hunt("--include", "AwkwardTest", path=JUNIT4)
        self.assertTrue(entry(result, "AwkwardTest#loses")["found"])
        for test, reason in [("#spawns", "child process"), ("#exits", "exits with status 0"),
                             ("$InvalidTest", "should have no parameters")]:
            self.assertIn(reason, entry(result, "AwkwardTest" + test)["not_hunted"])


class Choosing(Suites):
    def chosen(self, *words):
        result = self.hunt("--without", "order", *words, trials=1, status=0)
        return sorted(outcomes(result))

    def test_patterns(self):
        self.assertEqual(self.chosen("--include", "*#loses", "--include", "PlatformTest.each[2]", "--exclude", "Awk*",
                                     "--exclude", "PlatformTest$Inner"),
                         ["NextGenerationTest#loses", "PlatformTest#each[2]", "PlatformTest#loses"])

    def test_tags_categories_and_groups(self):
        self.assertEqual(self.chosen("--tags", "slow | VintageTest$Slow", "--exclude", "AwkwardTest"), [
            "NextGenerationTest#loses", "PlatformTest#loses", "VintageTest#each[with 0]", "VintageTest#each[with 1]"])

    def test_parts_have_each_test_once(self):
        words = ["--include", "VintageTest", "--include", "NextGenerationTest"]
        first, second = (self.chosen(*words, "--part", f"{part}/2") for part in range(2))
        self.assertTrue(first and second)
        self.assertEqual(sorted(first + second), self.chosen(*words))

    def test_a_jar(self):
        jar = shutil.make_archive(self.directory / "tests", "zip", classes())
        result = self.report("hunt", "--suite", jar, "--include", "*OldestTest", "--exclude", "AwkwardTest",
                             *class_path(*JUNIT4), status=1)
        self.assertEqual(outcomes(result), {"VintageTest$OldestTest#testLoses": "found"})

    def test_mistakes(self):
        for words, cause in [(["--suite", "no/such"], "cannot find the tests"),
                             (["--suite", "."], "no class files"),
                             (self.words("--include", "Absent"), "found no tests"),
                             (self.words("--tags", "a &"), "--tags needs"),
                             (self.words("--known", "absent"), "absent"),
                             (self.words("--junit-xml", "/dev/null/report.xml"), "cannot write"),
                             (self.words("--name", "one"), "not for a suite"),
                             (self.words() + ["Main"], "stands for the main class"),
                             (["--include", "A", "Main"], "needs --suite"),
                             (["--build", "make", "test"], "Maven or Gradle")]:
            self.assertIn(cause, self.reprise("hunt", *words, status=125).stderr)


class Order(Suites):
    def test_polluter_is_named(self):
        result = self.hunt("--include", "OrderTest")
        self.assertEqual([name for name, outcome in outcomes(result).items() if outcome == "found"],
                         ["OrderTest#relies", "OrderTest#victim"])
        self.assertEqual(entry(result, "OrderTest#relies")["needs"], ["OrderTest#prepares"])
        victim = entry(result, "OrderTest#victim")
        self.assertEqual((victim["polluter"], result["orders"]), ("OrderTest$OtherTest#pollutes", 2))
        self.assertIn("left behind", self.reprise("replay", victim["recording"], status=1).stderr)
        self.assertIn("left behind", self.reprise("hunt", "--rerun", victim["recording"], status=1).stdout)

    def test_without_class_order(self):
        words = ["--include", "OrderTest#victim", "--include", "*#pollutes", "--include", "TidyTest"]
        self.assertTrue(entry(self.hunt(*words), "TidyTest#victim")["found"])
        apart = outcomes(self.hunt(*words, "--without", "class-order"))
        self.assertEqual((apart["TidyTest#victim"], apart["OrderTest#victim"]), ("set aside", "found"))

    def test_without_order(self):
        words = self.words("--include", "OrderTest", "--exclude", "*#relies", "--without", "order")
        self.assertIn("not run in both orders", self.reprise("hunt", *words).stdout)


class Reports(Suites):
    def test_xml_has_the_story_as_text(self):
        told = self.reprise("hunt", *self.words("--include", "AwkwardTest", "--junit-xml", "report.xml", path=JUNIT4),
                            status=1).stdout
        self.assertNotIn("\033", told)
        suite = ElementTree.parse(self.directory / "report.xml").find("testsuite")
        self.assertEqual([suite.get(count) for count in ("tests", "failures", "skipped")], ["4", "1", "3"])
        failure = suite.find("testcase[@classname='AwkwardTest'][@name='loses']/failure")
        self.assertIn('<lost> & "gone"', failure.get("message"))
        self.assertIn("is preempted before it writes Work.count", failure.text)
        self.assertIn(failure.text, told)

    def test_known_failures_leave_the_status_alone(self):
        words = ["--include", "VintageTest", "--known", "known"]
        (self.directory / "known").write_text("\ufeff# old ones\r\nVintageTest#each[with 1]  # since March\r\n\r\n")
        result = self.hunt(*words, path=JUNIT4)
        self.assertEqual([(test["test"], test["known"]) for test in result["tests"] if test["found"]],
                         [("VintageTest#each[with 1]", True), ("VintageTest$OldestTest#testLoses", False)])
        (self.directory / "known").write_text("VintageTest#each()\nGoneTest\n")
        notes = self.reprise("hunt", *self.words(*words, path=JUNIT4), status=1).stderr
        self.assertEqual(("GoneTest" in notes, "each()" in notes), (True, False), notes)
        (self.directory / "known").write_text("VintageTest\n")
        self.assertFalse(self.hunt(*words, path=JUNIT4, status=0)["found"])

    def test_a_hunt_that_is_ended_still_reports(self):
        hunt = self.start("hunt", *self.words("--include", "VintageTest", "--junit-xml", "report.xml", "--jobs", "2",
                                              path=JUNIT4, trials=10**9))
        while hunt.poll() is None and "complete" not in self.reprise("list", "--json", status=None).stdout:
            pass
        hunt.terminate()
        self.assertIn("3 tests in", hunt.communicate()[0])
        self.assertEqual(hunt.returncode, -signal.SIGTERM)
        self.assertEqual(len(ElementTree.parse(self.directory / "report.xml").findall(".//testcase")), 3)


class Reruns(Suites):
    def compile(self, old="", new=""):
        work = (SOURCES / "Work.java").read_text()
        self.assertIn(old, work)
        changed = harness.compile_java(Work=work.replace(old, new))
        shutil.copytree(changed, self.directory / "changed", dirs_exist_ok=True)

    def test_against_changed_code(self):
        self.compile()
        self.reprise("hunt", "--name", "lost", "--junit", "AwkwardTest#loses",
                     *class_path("changed", classes(), *JUNIT4), status=1)
        self.compile("work.count++;", "{ String.valueOf(others); work.count++; }")
        again = self.report("hunt", "--rerun", "lost", status=1)
        self.assertEqual((again["rerun"]["failed"], again["trials"]), (True, 2))
        self.compile("work.count++;", "synchronized (work) { work.count++; }")
        told = self.reprise("hunt", "--rerun", "lost").stdout
        self.assertIn("The recorded schedule no longer fails", told)
        self.assertIn("Found no failure in", told)

    def test_schedule_is_followed_though_the_time_is_up(self):
        self.reprise("hunt", "--seed", "1", *heisenbugs.java_arguments("ArrayListAdd", "buggy"), status=1)
        self.assertTrue(self.report("hunt", "--rerun", "last", "--time", "0.001", status=1)["rerun"]["failed"])

    def test_rules_are_kept(self):
        program = ["-cp", harness.compile_files(harness.ROOT / "tests/e2e/hunting/Hunted.java"), "Hunted", "swallow"]
        self.reprise("hunt", "--fail-on-throw", "java.lang.IllegalStateException", *program, status=1)
        self.assertTrue(self.report("hunt", "--rerun", "last", status=1)["rerun"]["failed"])

    def test_only_a_find_has_a_schedule(self):
        idle = harness.compile_java(Idle="class Idle { public static void main(String[] a) {} }")
        self.reprise("record", "-cp", idle, "Idle")
        self.assertIn("no schedule to rerun", self.reprise("hunt", "--rerun", "last", status=125).stderr)


class Builds(harness.Case):
    """Two modules. The test of the second passes only with what its build gives it, and needs the first."""

    slow = True
    EXPECTED = {"AppTest#isConfigured": "set aside", "UntidyTest#changesMode": "set aside",
                "acme.OldTest#once[0]": "clean", "acme.OldTest#once[1]": "found"}

    def setUp(self):
        super().setUp()
        shutil.copytree(SOURCES / "modules", self.directory, dirs_exist_ok=True)
        shutil.copytree(harness.ROOT / "datasets/heisenbugs/suite", self.directory / "acme",
                        ignore=shutil.ignore_patterns("settings.gradle", "[GMPW]*Test.java"))

    def hunt(self, *words, **settings):
        return self.report("hunt", "--seed", "1", "--jobs", "1", "--trials", "100", *words, status=1, **settings)

    def check(self, result):
        self.assertEqual(outcomes(result), self.EXPECTED)
        self.assertEqual(entry(result, "AppTest#isConfigured")["directory"], str(self.directory / "app"))

    def maven(self):
        self.execute("cp", "-rs", "/usr/share/maven-repo", "repository")
        return ["mvn", "-o", "-q", f"-Dmaven.repo.local={self.directory}/repository", "test"]

    def test_maven(self):
        self.check(self.hunt("--build", *self.maven(), env=QUICK_MAVEN))

    def test_gradle(self):
        prefix = jdks.install_package("gradle", "--no-deps", "gradle=9")
        if not prefix:
            self.skipTest("there is no micromamba to install Gradle")
        self.check(self.hunt("--build", prefix / "bin/gradle", "--offline", "--no-daemon", "test", env={
            "GRADLE_USER_HOME": self.directory / "home", "JAVA_TOOL_OPTIONS": "-XX:TieredStopAtLevel=1"}))

    def test_from_a_recording_of_surefire(self):
        self.execute(*self.maven(), "-f", "acme", f"-Djvm={harness.REPRISE.parent}/jdk/bin/java",
                     "-Dmaven.test.failure.ignore", env={"REPRISE_OPTIONS": "--name tests", **QUICK_MAVEN})
        self.assertEqual(outcomes(self.hunt("--from", "tests")),
                         {"acme.OldTest#once[0]": "clean", "acme.OldTest#once[1]": "found"})
