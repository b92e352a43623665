"""What reprise asks of sbatch, squeue and scancel. They are mocks here, as several clusters would need a database."""

import json
import os
import re
import sys

from cluster_case import Case, program

MOCK = """#!{python}
import json, os, sys
name = os.path.basename(sys.argv[0])
variables = sorted(each for each in os.environ if each.startswith(("SBATCH", "SQUEUE", "SCANCEL", "SLURM")))
with open("calls", "a") as calls:
    print(json.dumps([name, sys.argv[1:], variables]), file=calls)
if name == "sbatch":
    open("script", "w").write(sys.stdin.read())
print(os.environ.get("MOCK_" + name, "").replace("ID", str(40 + len(open("calls").readlines()))))
"""


class Commands(Case):
    def setUp(self):
        super().setUp()
        self.reprise("record", "--name", "lists", *program("Lists", 1, 1))
        for name in "sbatch", "squeue", "scancel":
            (self.directory / name).write_text(MOCK.format(python=sys.executable))
            (self.directory / name).chmod(0o755)

    def sweep(self, *arguments, **variables):
        """Gives its result, and the calls that it made."""
        (calls := self.directory / "calls").write_text("")
        result = self.reprise("sweep", "lists", "--gc", "serial,immix", "--heap", "2x", "--jobs", "2", "--slurm",
                              "--listen", "tcp://127.0.0.1:0", *(f"--sbatch={each}" for each in arguments), status=125,
                              env={"PATH": f"{self.directory}:{os.environ['PATH']}", **variables}, timeout=60)
        return result, [json.loads(line) for line in calls.read_text().splitlines()]

    def test_jobs_are_watched_and_cancelled_on_their_own_cluster(self):
        result, (searches, replays, queue, cancel) = self.sweep(
            "--clusters=near,far", MOCK_sbatch="7 days to maintenance\nID;far", MOCK_squeue="CLUSTER: far",
            SLURM_CLUSTERS="third", SQUEUE_STATES="running", SCANCEL_NAME="other", SBATCH_WAIT="1", SBATCH_QOS="low")
        self.assertIn("Slurm job 42 on cluster far has 2 tasks", result.stderr)
        self.assertIn("Slurm's tasks have ended", result.stderr)
        self.assertEqual([each for each in searches[1] if "clusters" in each], ["--clusters=near,far"])
        self.assertEqual(replays[1][-2:], ["--dependency=afterany:41", "--clusters=far"])
        self.assertEqual(queue[:2], ["squeue", ["--clusters=far", "--noheader", "--format=%i", "--jobs=42"]])
        self.assertEqual(cancel[:2], ["scancel", ["--clusters=far", "--quiet", "42", "41"]])
        self.assertFalse({"SLURM_CLUSTERS", "SQUEUE_STATES", "SCANCEL_NAME"} & {*queue[2], *cancel[2]})
        self.assertEqual({"SBATCH_WAIT", "SBATCH_QOS", "SLURM_CLUSTERS"} & set(searches[2]),
                         {"SBATCH_QOS", "SLURM_CLUSTERS"})

    def test_the_key_in_a_script_is_good_for_its_sweep_alone(self):
        archive, node = self.host("archive"), self.host("node")
        server = archive.serve(clients=[self.here])
        self.reprise("record", "--name", "private", *program("Lists", 1, 1))
        self.reprise("push", "private", server.endpoint)
        self.reprise("sweep", "lists", "--name", "far", "--gc", "serial", "--heap", "8m", "--slurm", "--detach",
                     "--server",
                     server.endpoint, env={"PATH": f"{self.directory}:{os.environ['PATH']}", "MOCK_sbatch": "ID"})
        script = (self.directory / "script").read_text()
        self.assertNotIn((self.store / "key").read_text().strip(), script)
        server.kill()
        server.start()
        node.execute("sh", "script", env={"SLURM_ARRAY_TASK_ID": "0"})
        self.assertEqual([row["outcome"] for row in archive.report("results", "far")], ["same"])

        node.variables["REPRISE_KEY"] = re.search(r"REPRISE_KEY=(\w+)", script)[1]
        node.reprise("pull", "lists", server.endpoint)
        for words in ["pull", "private"], ["push", "lists"], ["results", "last", "--server"]:
            self.assert_refused(node.reprise(*words, server.endpoint, status=None), "only for the tasks of the sweep")
        archive.reprise("remove", "--sweeps", "far")
        self.assert_refused(node.reprise("pull", "lists", server.endpoint, status=None), "does not allow the key")

    def test_a_throttle_is_kept_however_it_is_spelt(self):
        for arguments, variables, throttle in [(["--array=%3"], {}, "%3"), (["--array", "0-99%4"], {}, "%4"),
                                               (["-a1-5%5"], {}, "%5"), (["-a", "%6"], {}, "%6"),
                                               (["--arr=%1", "--arr=%7"], {"SBATCH_ARRAY_INX": "0%2"}, "%7"),
                                               ([], {"SBATCH_ARRAY_INX": "0-9%8"}, "%8"), (["--output=%9"], {}, "")]:
            result, calls = self.sweep(*arguments, **variables)
            self.assertIn("sbatch gave no job id", result.stderr)
            self.assertEqual(calls[0][1][-1], f"--array=0-0{throttle}")

    def test_arguments_that_would_lose_the_job_are_refused(self):
        for argument in "--wait", "-W", "--quiet", "-Q", "--wrap=true":
            result, calls = self.sweep(argument)
            self.assertIn("sbatch cannot be given", result.stderr)
            self.assertEqual(calls, [])
