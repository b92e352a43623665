"""What a release stored opens whole with today's build, from its store and from its exports, and replays exactly.

Each test records with the release, which is built from the history. tests/compatibility does so for every program.
"""

import json
import re
import zipfile
from pathlib import Path

import debugging_programs
import harness
import memory_programs
import releases
from recording_case import program

HERE = Path(__file__).parent
# The release's own list: later collectors are not in it.
COLLECTORS = ["serial", "parallel", "cms", "semispace", "marksweep", "markcompact", "immix", "refcount", "epsilon"]
# What a recording takes depends on the store that holds it, and under ASan the heap lies higher.
SCRATCH_FIELDS = {"bytes", *(["address"] if harness.IS_SANITIZED else [])}


class Release(harness.Case):
    slow = True

    def setUp(self):
        super().setUp()
        self.release = releases.build(releases.COMMITS[0])
        self.imported = self.store.with_name("imported")

    def earlier(self, *words, **settings):
        return self.execute(self.release, *words, **settings)

    def earlier_report(self, command, *words, **settings):
        return json.loads(self.earlier(command, "--json", *words, **settings).stdout)

    def source_of(self, path):
        """A program of tests/programs as the release had it, so that it asks for nothing that came later."""
        area = self.release.parents[1] / "tests/programs" / Path(path).parent
        support = [each for each in area.glob("*.java") if "static void main(" not in each.read_text()]
        source = area / f"{Path(path).name}.java"
        options = " ".join(re.findall(r"^// options:(.*)", source.read_text(), re.M)).split()
        return [*options, "-cp", harness.compile_files(source, *support), source.stem]

    def stores(self, name):
        """The release's store, and one of today's that has the release's export."""
        exported = self.directory.with_name("exported")
        self.earlier("export", name, exported)
        self.reprise("import", "--store", self.imported, exported)
        return [self.store, self.imported]

    def assert_replays(self, *words, **settings):
        recorded = self.earlier("record", *words, **{"status": None, **settings})
        self.assertNotEqual(recorded.returncode, 125, recorded.stderr)
        shown = self.earlier_report("show", "last")
        self.assertEqual((shown["machine_revision"], shown["complete"]), (1, True))
        store, imported = self.stores(shown["id"])
        replayed = self.reprise("replay", "--store", imported, shown["id"], status=recorded.returncode)
        self.assertEqual(replayed.stdout, recorded.stdout)
        verified = self.report("verify", "--store", store, shown["id"])
        self.assertEqual([verified[field] for field in ("outcome", "ticks", "digest", "gc_checked")],
                         ["same", shown["ticks"], shown["digest"], True])
        return recorded

    def assert_kept(self, earlier, today, where="the result"):
        """Today's JSON has all that the release's has. It may have more."""
        if isinstance(earlier, dict):
            for field in earlier.keys() - SCRATCH_FIELDS:
                self.assertIn(field, today, where)
                self.assert_kept(earlier[field], today[field], f"{where}.{field}")
        elif isinstance(earlier, list):
            self.assertEqual(len(earlier), len(today), where)
            for index, pair in enumerate(zip(earlier, today)):
                self.assert_kept(*pair, f"{where}[{index}]")
        else:
            self.assertEqual(earlier, today, where)

    def assert_programs_replay(self, *names):
        for name in names:
            with self.subTest(name):
                self.directory = self.directory.with_name(Path(name).name)
                self.directory.mkdir()
                self.assert_replays(*self.source_of(name), status=0)

    def assert_same_report(self, command, *words, **settings):
        expected = self.earlier_report(command, *words, **settings)
        self.assertTrue(expected, command)
        self.assert_kept(expected, self.report(command, *words, **settings), command)


class Replays(Release):
    def test_a_new_run_has_a_later_revision_and_a_replay_its_own(self):
        classes = harness.compile_java(Version="""class Version { public static void main(String[] a) {
            System.out.println(System.getProperty("java.vm.version")); } }""")
        earlier = self.assert_replays("-cp", classes, "Version").stdout
        self.assertNotEqual(self.record("-cp", classes, "Version").stdout, earlier)
        self.assertGreater(self.report("show", "last")["machine_revision"], 1)

    def test_each_collector(self):
        for collector in COLLECTORS:
            with self.subTest(collector):
                self.assert_replays("--gc", collector, *program("Accidents"), env={"ACCIDENT": "set"}, stdin="typed")

    def test_the_decisions_of_its_collectors_and_what_its_flags_meant(self):
        for options in (["-XX:+UseParallelGC"], ["-XX:+UseConcMarkSweepGC", "-XX:MetaspaceSize=1m"],
                        ["-XX:+UseG1GC", "-XX:+UseZGC", "-XX:G1ReservePercent=99", "-XX:ShenandoahGCMode=none"]):
            with self.subTest(options):
                self.assert_replays(*options, *self.source_of("gc/RandomGraph"), "1", "3", "200000", status=0)
        for options in ["-XX:+UseG1GC"], ["-XX:+UseShenandoahGC"], ["--gc", "stickyimmix"], ["--gc", "incremental"]:
            verified = self.report("verify", "last", *options, "--heap", "32m", "-XX:+VerifyAfterGC")
            self.assertEqual(verified["outcome"], "same")
            self.assertNotEqual(verified["collector"], "serial")

    def test_a_policy_that_was_built_with_its_header(self):
        tree = self.release.parents[1]
        self.execute("cc", "-shared", "-fPIC", "-I", tree / "vm/include", "-o", "policy.so",
                     tree / "datasets/policies/membalancer.c", "-lm")
        self.earlier("record", "--policy", "policy.so", "-Xms4m", *self.source_of("gc/RandomGraph"), "1", "3", "1000")
        verified = self.report("verify", "last", "--policy", "policy.so")
        self.assertEqual((verified["outcome"], verified["gc_checked"]), ("same", True))

    def test_show_lists_what_the_release_took_in(self):
        self.assert_replays(*program("Accidents"), env={"ACCIDENT": "set", "UNASKED": "made up"}, stdin="typed")
        contents = self.report("show", "last", "--contents")["contents"]
        self.assertTrue(contents["whole_environment"])
        self.assertIn("UNASKED", contents["variables"])
        self.assertIn("Accidents.class", [Path(file["path"]).name for file in contents["files"]])

    def test_threads_references_and_overflows(self):
        self.assert_programs_replay("lang/ThreadLives", "lang/Monitors", "lang/Overflows", "lang/UnsafeAccess",
                                    "gc/Reachability", "gc/Unloading", "management/ThreadBeans")

    def test_sockets_files_and_children(self):
        self.assert_programs_replay("net/TcpSockets", "net/Selecting", "net/Datagrams", "nio/FileChannels",
                                    "nio/MappedCoherence", "nio/PathOperations", "io/FileStreams", "process/Children",
                                    "zip/Streams")

    def test_a_cut(self):
        self.earlier("record", *self.source_of("gc/Interning"))
        whole = self.earlier_report("show", "last")
        self.reprise("export", "last", "rest", "--from", "90%")
        self.reprise("import", "--store", self.imported, "rest")
        shown = self.report("show", "--store", self.imported, "last")
        self.assertEqual((shown["machine_revision"], shown["first_tick"] > 0), (1, True))
        self.assertEqual(self.report("verify", "--store", self.imported, "last")["digest"], whole["digest"])

    def test_jni(self):
        includes = [f"-I{harness.JAVA_HOME / folder}" for folder in ("include", "include/linux")]
        library = self.directory / "libscenes.so"
        self.execute("gcc", "-shared", "-fPIC", *includes, "-o", library, HERE / "jni/scenes.c")
        for scene in ("threads", "entropy", "hot"):
            recorded = self.assert_replays("-cp", harness.compile_files(HERE / "jni/Scenes.java"), "Scenes", scene,
                                           library, status=0)
            self.assertIn("loaded", recorded.stdout)

    def test_an_agent(self):
        asm = "/usr/share/java/asm-all.jar"
        with zipfile.ZipFile(self.directory / "agent.jar", "w") as jar:
            jar.writestr("META-INF/MANIFEST.MF", "Manifest-Version: 1.0\nAgent-Class: Redefining\n"
                         "Can-Retransform-Classes: true\nCan-Redefine-Classes: true\n")
            for file in harness.compile_files(HERE / "agents/Redefining.java", options=["-cp", asm]).iterdir():
                jar.write(file, file.name)
        recorded = self.assert_replays("-Djdk.attach.allowAttachSelf", "-cp", f"agent.jar:{asm}", "Redefining")
        self.assertIn("aaaa aaaa 4900000\n", recorded.stdout)


class Analyses(Release):
    def test_a_hunts_find_is_debugged_and_analysed(self):
        finding = self.earlier_report("hunt", "--seed", "1", "--jobs", "1", *debugging_programs.program("LostUpdate"),
                                      status=1)
        name = finding["recording"]
        for command, status in [("show", 0), ("events", 0), ("classes", 0), ("stack", 0), ("races", 1)]:
            self.assert_same_report(command, name, status=status)
        for store in self.stores(name):
            self.assertEqual(self.report("verify", "--store", store, name)["outcome"], "same")
            session = self.reprise("debug", "--store", store, name, "--at", "end", stdin="print account.balance\n"
                                   "break LostUpdate$Account.deposit\nreverse-continue\nprint amount\n")
            self.assertRegex(session.stdout, r"(?s)account.balance = [12]0\n.*amount = [12]0\n")

    def test_a_run_that_ran_out_of_memory_is_explained(self):
        self.earlier("record", "-Xmx16m", "-cp", memory_programs.leaks(), "UndoChain", status=None)
        expected = self.earlier_report("oom", "last")
        self.assert_same_report("heap", "last", "--histo", "--at", "50%")
        for store in self.stores("last"):
            explained = self.report("oom", "--store", store, "last")
            self.assertEqual((explained["verdict"], explained["suspects"][0]["holder"]),
                             ("leak", expected["suspects"][0]["holder"]))

    def test_a_sweep_keeps_its_results_and_today_adds_to_the_store(self):
        lists = ["-cp", harness.compile_files(HERE / "cluster/Lists.java"), "Lists", "2000", "9000"]
        self.earlier("record", "--name", "lists", *lists)
        self.earlier("sweep", "lists", "--gc", "serial,immix", "--heap", "16m,24m")
        self.assert_same_report("list", "--sweeps")
        # Its advice was by the model alone, and in flags that java refuses.
        self.assert_kept([{name: value for name, value in row.items() if not name.startswith("recommend")}
                          for row in self.earlier_report("results", "last")], self.report("results", "last"), "results")
        self.record("--name", "today", *lists)
        rows = self.report("sweep", "lists", "today", "--gc", "parallel", "--heap", "16m")
        self.assertEqual([row["outcome"] for row in rows], ["same", "same"])
        self.reprise("remove", "today")
        self.reprise("compact")
        self.assertEqual(self.report("check"), {"recordings": 1, "damaged": []})
        self.assertEqual(self.report("verify", "lists")["outcome"], "same")
