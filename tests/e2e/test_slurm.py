"""Sweeps and hunts on a real Slurm cluster of three nodes, started in a network namespace. That takes root.

Each daemon has processes and mounts of its own, so it can signal only what it started, and it sees neither the
machine's control groups nor the sockets in /run. A node does not see the stores or the JDK either, and killing it ends
its tasks."""

import json
import shutil
import signal
import subprocess
import tempfile
import zipfile
from pathlib import Path

import harness
from cluster_case import SOURCES, Case, exact, program, wait_for

CONFIGURATION = """
ClusterName=reprise
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=17000
AuthInfo=socket={home}/munge.sock,cred_expire=5
StateSaveLocation={home}
SlurmdSpoolDir={home}/spool-%n
SlurmctldPidFile={home}/controller.pid
SlurmdPidFile={home}/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
JobAcctGatherType=jobacct_gather/none
MailProg=/bin/true
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=2
SlurmdTimeout=10
ReturnToService=2
NodeName=n[1-3] NodeHostname=localhost NodeAddr=127.0.0.1 Port=[17001-17003] CPUs=1
PartitionName=all Nodes=ALL Default=YES
"""
# The shell stays as process 1, so that the daemon takes signals as it usually does.
APART = ["unshare", "--pid", "--ipc", "--mount-proc", "--fork", "--kill-child", "sh", "-c",
         'mount -t tmpfs -o ro none /sys/fs/cgroup && mount -t tmpfs none /run && "$@"; exit', "apart"]
NODE = 'mount -t tmpfs none "$TMPDIR" && mount -t tmpfs none "$1" && cd / && exec slurmd -D -N "$2"'


class SlurmCase(Case):
    slow = True

    def setUp(self):
        super().setUp()
        self.require("namespaces for processes and mounts", *APART, "true")
        self.login = self.isolated_host("login")
        home = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="reprise-slurm-")))
        home.chmod(0o755)
        self.shared = home  # which the nodes see too
        (home / "slurm.conf").write_text(CONFIGURATION.format(home=home))
        (home / "cgroup.conf").write_text("CgroupPlugin=cgroup/v1\nCgroupAutomount=no\n")
        self.login.variables |= {"SLURM_CONF": home / "slurm.conf", "TMPDIR": self.store.parent}
        # With no address but 127.0.0.1, the C library looks up no name.
        self.login.execute("sh", "-c", "ip address add 127.0.0.2/8 dev lo && hostname localhost")
        self.login.execute("mungekey", "--create", f"--keyfile={home}/munge.key")
        self.daemon("munged", "--foreground", "--force", f"--socket={home}/munge.sock", f"--key-file={home}/munge.key",
                    f"--pid-file={home}/munge.pid", f"--seed-file={home}/munge.seed")
        wait_for("munge", (home / "munge.sock").exists)
        self.daemon("slurmctld", "-D", "-c")
        self.nodes = {name: self.daemon("sh", "-c", NODE, "node", harness.JAVA_HOME, name)
                      for name in ("n1", "n2", "n3")}
        wait_for("three idle nodes", lambda: self.ask("sinfo", "--states=idle", "--format=%D") == ["3"], 0.5)
        self.login.reprise("record", "--name", "lists", *program("Lists", 1500, 5000))

    def daemon(self, *command):
        return self.login.spawn(*APART, *command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)

    def ask(self, *command):
        return self.login.execute(*command, "--noheader", status=None).stdout.split()


class LosingNodeAndServer(SlurmCase):
    def test_every_cell_is_stored_once_with_the_counters_of_a_local_run(self):
        axes = ["lists", "--heap", "1x,1.5x,2x,2.5x,3x", "--set", "SurvivorRatio=2,4,6,8,10", "--name", "wide",
                "--gc", "serial,parallel,cms,semispace,marksweep,markcompact,refcount,immix", "--rounds", "0"]
        archive = self.host("archive")
        archive.prefix = self.login.prefix
        server = archive.serve(clients=[self.login])
        self.login.reprise("sweep", *axes, "--slurm", "--jobs", "6", "--server", server.endpoint, "--detach")

        def stored():
            return archive.report("results", "wide")

        def keys(rows):
            return [(row["collector"], row["flags"], row["heap_factor"], row["node"], row["seconds"]) for row in rows]

        wait_for("a result from n2", lambda: any(row["node"] == "n2" for row in stored()), 0.2)
        # Without a server no task can end, so the node dies with one unfinished.
        server.kill()
        wait_for("a task on n2", lambda: self.ask("squeue", "--nodelist=n2", "--states=running"), 0.5)
        self.nodes["n2"].kill()
        early = stored()
        self.assertLess(len(early), 200)
        server.start()
        wait_for("the array's end", lambda: not self.ask("squeue"), 2)

        rows = self.login.report("results", "wide", "--server", server.endpoint)
        self.assertEqual(len(rows), 200)
        self.assertEqual(exact(rows), exact(self.login.report("sweep", *axes)))
        self.assertEqual({row["node"] for row in rows}, set(self.nodes))
        self.assertLessEqual(set(keys(early)), set(keys(rows)))
        self.assertGreater(len({row["copied_bytes"] for row in rows}), 20)


class ServingItself(SlurmCase):
    def test_it_runs_cancels_and_explains(self):
        axes = ["sweep", "lists", "--gc", "serial,immix", "--slurm"]
        done = self.login.reprise(*axes, "--heap", "8m,10m", "--jobs", "2", "--json")
        self.assertIn("has 2 tasks", done.stderr)
        self.assertEqual([(row["outcome"], row["node"] in self.nodes) for row in json.loads(done.stdout)],
                         [("same", True)] * 4)

        held = self.login.start(*axes, "--heap", "2x", "--jobs", "2", "--sbatch=--hold", "--sbatch", "--job-name=a b")
        self.assertIn("2 of them to run", held.stderr.readline())
        self.assertIn("Slurm job", held.stderr.readline())
        self.assertEqual(self.ask("squeue", "--states=pending", "--format=%j"), ["a", "b"] * 2)
        held.send_signal(signal.SIGINT)
        self.assertEqual(held.wait(), -signal.SIGINT)
        self.assertEqual(self.ask("squeue", "--name=a b"), [])

        self.assert_refused(self.login.reprise(*axes, "--heap", "12m", "--sbatch=--partition=absent", status=None),
                            "invalid partition")
        self.assert_refused(self.login.reprise(*axes, "--heap", "12m", "--sbatch=--output=/absent/log", status=None),
                            "Slurm's tasks have ended, and 2 cells have no result")


class UsersSettings(SlurmCase):
    def test_filters_hide_nothing_and_output_and_throttle_are_as_given(self):
        self.directory = self.shared / "100% of it"
        self.directory.mkdir()
        filters = {"SQUEUE_STATES": "running", "SQUEUE_NAMES": "other", "SCANCEL_NAME": "other"}
        axes = ["sweep", "lists", "--gc", "serial,immix", "--slurm", "--jobs", "2"]
        # It is still pending when reprise first looks at the queue.
        done = self.login.reprise(*axes, "--heap", "8m", "--sbatch=--begin=now+7", "--sbatch=--output=log-%a",
                                  "--sbatch=--array=%1", env=filters)
        job = done.stderr.partition("Slurm job ")[2].split()[0]
        self.assertIn("ArrayTaskThrottle=1", self.login.execute("scontrol", "show", "job", job).stdout)
        for name in "log-0", "log-1":
            self.assertIn("this part has 1 cells", (self.directory / name).read_text())

        self.login.variables |= filters
        held = self.login.start(*axes, "--heap", "10m", "--sbatch=--hold")
        self.login.variables |= dict.fromkeys(filters)
        self.assertIn("Slurm job", held.stderr.readline() + held.stderr.readline())
        held.send_signal(signal.SIGINT)
        held.wait()
        self.assertEqual(self.ask("squeue", "--states=pending"), [])


class Hunting(SlurmCase):
    def test_nodes_need_neither_the_jdk_nor_the_program(self):
        """The program is in a directory and a jar, beside a file that it reads. The nodes see none of them."""
        classes = harness.compile_files(SOURCES / "Tickets.java")
        (self.directory / "classes").mkdir()
        shutil.copy(classes / "Tickets.class", self.directory / "classes")
        with zipfile.ZipFile(jar := self.store.with_name("the counter.jar"), "w") as archive:
            archive.write(classes / "Tickets$Counter.class", "Tickets$Counter.class")
        (self.directory / "expected").write_text("2")
        (self.directory / "arguments").write_text(f'-cp "classes:absent:{jar}" Tickets expected')
        hunt = ["hunt", "--slurm", "--jobs", "2", "--seed", "5", "--ship", "expected"]

        found = self.login.report(*hunt, "--name", "bad", "--passing", "good", "@arguments", "racy", status=1)
        self.assertEqual((found["recording"], found["failure"]["kind"]), ("bad", "exception"))
        self.assertIn(found["node"], self.nodes)
        self.assertIn(found["seed"], (5, 6))
        self.assertTrue(found["story"])
        self.assertEqual([each["name"] for each in self.login.report("list")], ["lists", "good", "bad"])
        self.assertIn("sold 1 of 2", self.login.reprise("replay", "bad", status=1).stderr)
        self.assertEqual(self.login.reprise("replay", "good").stdout, "the key is null\n")
        wait_for("an empty queue", lambda: not self.ask("squeue"), 0.5)

        clean = self.login.report(*hunt, "--trials", "101", "@arguments", "locked")
        self.assertEqual((clean["found"], clean["trials"], clean["recording"]), (False, 101, None))
        self.assertEqual(list(self.store.parent.glob("reprise-work-*")), [])
        self.assert_refused(self.login.reprise(*hunt, "--ship", "absent", "@arguments", status=None),
                            "cannot ship absent")

    def test_a_suite_is_dealt_out_and_every_find_comes_back(self):
        junit = "/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar"
        sources = [harness.ROOT / f"tests/e2e/suites/{name}.java" for name in ("Work", "VintageTest", "AwkwardTest")]
        shutil.copytree(harness.compile_files(*sources, options=["-cp", junit]), self.directory / "classes")
        result = self.login.report("hunt", "--slurm", "--jobs", "2", "--seed", "1", "--trials", "60",
                                   "--suite", "classes", "-cp", junit, status=1)
        finds = {test["test"]: test for test in result["tests"] if test["found"]}
        self.assertEqual((len(result["tests"]), sorted(finds)),
                         (7, ["AwkwardTest#loses", "VintageTest#each[with 1]", "VintageTest$OldestTest#testLoses"]))
        for test in finds.values():
            self.assertIn(test["node"], self.nodes)
            self.assertTrue(test["story"])
            self.assertIn("<lost>", self.login.reprise("replay", test["recording"], status=1).stderr)

    def test_standard_input_travels_or_is_refused(self):
        (self.directory / "expected").write_text("2")
        hunt = ["hunt", "--slurm", "--jobs", "1", "--trials", "5",
                "-cp", harness.compile_files(SOURCES / "Tickets.java"), "Tickets", "-", "locked"]
        self.login.execute("sh", "-c", '"$@" <expected', "sh", harness.REPRISE, *hunt)
        self.assert_refused(self.login.reprise(*hunt, stdin="2", status=None), "reads standard input")

    def test_a_system_travels_with_its_folder_and_its_find_comes_back(self):
        bank = harness.ROOT / "datasets/systems/bank"
        shutil.copytree(harness.compile_files(bank / "Bank.java"), self.directory / "bank/classes")
        shutil.copy(bank / "duplicate.system", self.directory / "bank")
        found = self.login.report("hunt", "--slurm", "--jobs", "2", "--seed", "1", "--system", "bank/duplicate.system",
                                  status=1)
        self.assertEqual((len(found["faults"]), found["story"][-1]["kind"]), (1, "failure"))
        self.assertIn("FAULT", self.login.reprise("timeline", found["group"]).stdout)

    def test_a_manifests_class_path_travels(self):
        classes = harness.compile_files(SOURCES / "Tickets.java")
        (self.directory / "lib").mkdir()
        (self.directory / "expected").write_text("2")
        jars = {"app.jar": ("absent.jar lib/the%20ti\r\n ckets.jar", None),
                "lib/the tickets.jar": ("../app.jar counter.jar", "Tickets.class"),
                "lib/counter.jar": ("", "Tickets$Counter.class")}
        for name, (entries, content) in jars.items():
            with zipfile.ZipFile(self.directory / name, "w") as archive:
                archive.writestr("META-INF/MANIFEST.MF", f"Main-Class: Tickets\r\nClass-Path: {entries}\r\n\r\n")
                if content:
                    archive.write(classes / content, content)
        clean = self.login.report("hunt", "--slurm", "--jobs", "1", "--trials", "5", "--ship", "expected",
                                  "-jar", "app.jar", "expected", "locked")
        self.assertEqual((clean["found"], clean["trials"]), (False, 5))
