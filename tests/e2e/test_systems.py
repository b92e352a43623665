"""`hunt --system` and `hunt --faults`: several JVMs, their network and their disks."""

import re
import shutil

import harness
import jdks

SYSTEMS = harness.ROOT / "datasets/systems"
SOURCES = harness.ROOT / "tests/e2e/systems"
IDLE_DRIVER = "[driver]\njava = -cp classes Disks sleep 100000\ndriver = yes\n"


class Case(harness.Case):
    def hunt(self, *words, status=1, trials=300):
        return self.report("hunt", "--seed", "1", "--trials", str(trials), "--jobs", "1", *words, status=status)

    def copy(self, name):
        shutil.copytree(SYSTEMS / name, self.directory / name, ignore=shutil.ignore_patterns("classes"))
        classes = harness.compile_files(*(SYSTEMS / name).glob("*.java"))
        (self.directory / name / "classes").symlink_to(classes)

    def system(self, text):
        if not (self.directory / "classes").exists():
            (self.directory / "classes").symlink_to(harness.compile_files(*SOURCES.glob("*.java")))
        (self.directory / "test.system").write_bytes(text if isinstance(text, bytes) else text.encode())
        return "--system", "test.system"


class Bank(Case):
    def setUp(self):
        super().setUp()
        self.copy("bank")

    def test_a_power_cut_loses_what_was_not_synced(self):
        found = self.hunt("--system", "bank/unsynced.system", "--name", "find")
        (fault,) = found["faults"]
        self.assertRegex(fault["text"], r"^power cut on bank .* lost: \d+ bytes of journal$")
        self.assertRegex(fault["after"]["stack"][0], r"Bank\.\w+\(Bank.java:\d+\)")
        self.assertEqual([step["kind"] for step in found["story"]], ["power", "start", "failure"])
        self.assertEqual(found["recordings"], ["find-bank-1", "find-teller-1", "find-bank-2"])
        self.assertEqual(sorted(path.name for path in (self.directory / "bank").iterdir()),
                         ["Bank.java", "classes", "duplicate.system", "unsynced.system"])

        for name in found["recordings"]:
            self.assertEqual(self.report("verify", name, "--gc", "marksweep", "--heap", "64m")["outcome"], "same")
        self.assertIn("5 deposits were acknowledged", self.reprise("replay", "find-teller-1", status=1).stderr)
        self.assertIn("Bank.serve", self.reprise("stack", "find-bank-1", "--at", "100%").stdout)
        self.assertIn(fault["text"], self.reprise("show", "find-bank-2").stdout)
        steps = [(step["kind"], step["recording"]) for step in self.report("timeline", "find")]
        place = [kind for kind, _ in steps].index("fault")
        self.assertEqual([name for _, name in steps[:place] if name == "find-bank-2"], [])
        self.assertIn(("accept", "find-bank-2"), steps[place:])

        session = self.reprise("debug", "find-teller-1", stdin="sender\nsender\nreceiver\ngoto start\nsender\n")
        self.assertEqual(re.findall(r"going to (\S+),.*\n.*\"main\", (Bank.\w+)", session.stdout),
                         [("find-bank-2", "Bank.serve"), ("find-teller-1", "Bank.ask"), ("find-bank-2", "Bank.serve")])
        self.assertIn("it has received nothing over TCP so far", session.stderr)

    def test_one_seed_gives_one_result_on_any_number_of_cores(self):
        self.jdk = jdks.home("25")
        alone = self.hunt("--system", "bank/duplicate.system")
        together = self.hunt("--system", "bank/duplicate.system", "--jobs", "3")
        self.assertEqual((len(alone["faults"]), alone["story"]), (1, together["story"]))

    def test_a_find_is_rerun_with_the_system_as_it_is_now(self):
        found = self.hunt("--system", "bank/unsynced.system", "--faults", "power", "--name", "find")
        again = self.report("hunt", "--rerun", "find-bank-2", status=1)
        self.assertEqual((again["rerun"], again["story"]), ({"failed": True, "choices": 1, "made": 1}, found["story"]))
        path = self.directory / "bank/unsynced.system"
        path.write_text(path.read_text().replace(" unsynced\n", " none\n"))
        fixed = self.hunt("--rerun", "find-teller-1", status=0, trials=5)
        self.assertEqual((fixed["rerun"]["failed"], list(fixed["faults_tried"])), (False, ["power"]))
        path.write_text(path.read_text() + "[audit]\njava = Audit\n")
        self.assertIn("no longer has the same nodes", self.reprise("hunt", "--rerun", "last", status=125).stderr)

    def test_the_correct_one_passes(self):
        path = self.directory / "bank/unsynced.system"
        path.write_text(path.read_text().replace(" unsynced\n", " none\n"))
        clean = self.hunt("--system", path, status=0, trials=60)
        self.assertEqual([clean[field] for field in ("found", "trials", "unsupported_trials")], [False, 60, 0])
        self.assertEqual(len([count for count in clean["faults_tried"].values() if count]), 8)


class LikeTheKernel(Case):
    def check(self, program, *arguments):
        words = ["-cp", harness.compile_files(SOURCES / f"{program}.java"), program, *arguments]
        self.assertTrue(self.hunt("--faults", "none", "--name", "run", *words)["fails_plainly"])
        self.assertEqual(self.reprise("replay", "run-program-1", status=1).stdout,
                         self.hotspot("-Djava.net.preferIPv4Stack=true", *words, status=1).stdout)

    def test_the_edges_of_a_connections_life(self):
        self.check("Wire")

    def test_random_steps_on_sockets(self):
        self.check("Wander", "sockets", "1", "800")

    def test_random_steps_on_open_files(self):
        self.check("Wander", "files", "1", "3000")

    def test_files_through_four_lives(self):
        (self.directory / "tree").mkdir()
        (self.directory / "tree/old").write_text("from before")
        node = "[a]\njava = -cp classes Disks lives\non-exit = restart\n"
        self.hunt("--name", "run", *self.system(node + IDLE_DRIVER))
        for life in range(1, 5):
            self.assertEqual(self.reprise("replay", f"run-a-{life}", status=None).stdout,
                             self.hotspot("-cp", "classes", "Disks", "lives", status=None).stdout)


class Faults(Case):
    def replacing(self, syncs, disk, **settings):
        node = f"[a]\njava = -cp classes Disks replace {syncs}\nfile promises/value = 0;\n"
        return self.hunt(*self.system(f"faults = power\ndisk = {disk}\n{node}{IDLE_DRIVER}"), **settings)

    def test_a_file_and_its_name_each_need_their_sync(self):
        self.assertIn("damaged", self.replacing("folder", "posix")["failure"]["message"])
        self.assertIn("older", self.replacing("file", "posix")["failure"]["message"])
        self.replacing("file folder", "posix", status=0, trials=40)
        self.replacing("file", "ext4", status=0, trials=40)

    def test_one_jvm_gets_disk_faults_on_request(self):
        self.system("")
        for kind, message in ("disk-full", "No space left"), ("io-error", "Input/output error"):
            found = self.hunt("--faults", kind, "-cp", "classes", "Disks", "log")
            self.assertIn(message, found["failure"]["message"])
        self.assertTrue(self.hunt("--rerun", "last", "-cp", "classes", "Disks", "log")["rerun"]["failed"])

    def test_a_known_failure_is_passed_over(self):
        node = "[a]\njava = -cp classes Disks show\non-exit = stay-down\n" + IDLE_DRIVER
        self.hunt(*self.system(f"known = Disks.replace\n{node}"))
        self.hunt(*self.system(f"known = Disks.replace\nknown = at Disks.main\n{node}"), status=0, trials=2)
        self.hunt(*self.system("known = Disks.main\n[a]\njava = -cp classes Disks show\ndriver = yes\n"),
                  status=0, trials=2)

    def test_an_exit_names_the_exception_that_was_caught_and_can_be_known(self):
        node = "[a]\njava = -cp classes Disks refuse\n" + IDLE_DRIVER
        self.assertRegex(self.hunt(*self.system(node))["failure"]["message"],
                         r"^it exited with status 3 at Disks.refuse\(Disks.java:\d+\), which holds an exception caused "
                         r"by java.nio.file.NoSuchFileException.* at Disks.refuse\(")
        self.hunt(*self.system(f"known = NoSuchFileException\n{node}"), status=0, trials=2)

    def test_an_exit_and_a_hang_are_failures(self):
        leaving = "[a]\njava = -cp classes Disks sleep 5\n"
        self.assertEqual(self.hunt(*self.system(leaving + IDLE_DRIVER))["failure"]["kind"], "exit")
        self.hunt(*self.system(f"{leaving}on-exit = stay-down\n{IDLE_DRIVER}"), status=0, trials=2)
        self.assertRegex(self.hunt(*self.system(f"patience = 30s\n{IDLE_DRIVER}"))["failure"]["message"],
                         r"^it had not finished 30 s after the start; its main thread was at Disks.main")


class Files(Case):
    def test_every_key_as_editors_save_it(self):
        (self.directory / "seed folder").mkdir()
        (self.directory / "seed folder/seeded").write_text("copied")
        text = ('; a comment \\\n Faults = "Reset, skew" # why\n\n[ a-1 ]  # the node\n'
                ' JAVA=-cp classes \\ # why\n  # -Dnot=this \\\n  Disks show "x ;y" a#b ; why\n'
                "env ROLE = 'le #ader' # why\nfile conf/id = 1\\n2 ; why\n"
                "files = seed folder\nstart = 1.5 s\nDriver = TRUE")
        for saved in text.encode(), text.replace("\n", "\r\n").encode("utf-8-sig"), text.encode("utf-16"):
            (step,) = self.hunt(*self.system(saved))["story"]
            self.assertIn("a-1/10.0.0.1 le #ader [1, 2][copied] [show, x ;y, a#b]", step["text"])
            self.assertAlmostEqual(step["seconds"], 1.5, delta=0.05)

    def test_a_mistake_is_named_with_its_line(self):
        node = "[a]\njava = Main\n"
        for text, message in [
            (node + "drivr = yes", ':3: there is no key "drivr"; did you mean driver?'),
            (node + "driver = maybe", ":3: driver must be yes or no"),
            (node + "java = Other", ":3: java is given twice"),
            (node + "faults = kill", ":3: faults is for the whole system"),
            (node + "start = 5", ":3: start needs a time"),
            (node + "[A]", ":3: there is a node a already"),
            (node + "files = absent", ":3: cannot read the folder absent"),
            ("\nfaults = kil", ':2: there is no fault "kil"'),
            ("[a]\ndriver = yes\n[b]", ":1: a needs a line such as"),
            ("[a b]", ':1: "a b" is no name for a host'),
            (node, "has no node with driver = yes"),
            (node + "driver = yes", "a ended before it came to any class of the program: Error: Could not find"),
        ]:
            self.assertIn(message, self.reprise("hunt", *self.system(text), status=125).stderr)
