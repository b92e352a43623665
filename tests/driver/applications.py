"""Installs large applications from conda-forge with micromamba, and has each do a job through its own start script,
with a JAVA_HOME that records. The job must print what is expected, and every recording that it leaves must verify.

Jobs run in a network namespace that has only loopback and, if this is run as root, as the user nobody.
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import harness
import jdks
from checks import describe, run_checks, selector, simple_check

HERE = harness.ROOT / "tests/applications"
# Each has a folder with its job.sh, and what that is `expected` to print; a package; and the newest JDK that it takes.
APPLICATIONS = {
    "gradle": ("gradle=9", "25"),
    "kotlin": ("kotlin=2", "25"),
    "opensearch": ("opensearch=3", "25"),
    "scala": ("scala3=3.4", "21"),  # the later packages lack the compiler's jars
    "spark": ("pyspark=4", "21"),
}
NOBODY = 65534
TIMEOUT_SECONDS = 1800


def isolation() -> list[str]:
    """Whatever a job leaves running ends with its namespace of processes."""
    is_root = os.geteuid() == 0
    user = [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"] if is_root else ["--ambient-caps=-all"]
    return ["unshare", *([] if is_root else ["--map-current-user", "--keep-caps"]), "--net", "--pid", "--kill-child",
            "--mount-proc", "sh", "-c", 'ip link set lo up && setpriv "$@"', "sh", *user]


def hand_over(folder: Path) -> None:
    """Only folders: the files are hard links into micromamba's cache."""
    if os.geteuid() == 0:
        for path, _, _ in os.walk(folder):
            os.chown(path, NOBODY, NOBODY)


def install(name: str, version: str, scratch: Path) -> None:
    """All goes into the scratch folder, since the project may lie where the user nobody cannot read."""
    # Spark's package asks for Python and its libraries, which its Java side does not need.
    subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", scratch / "conda", "--override-channels",
                    "--channel", "conda-forge", "--no-deps", jdks.LISTED[version], APPLICATIONS[name][0]], check=True)
    subprocess.run([shutil.copy(harness.REPRISE, scratch), "jdk", scratch / "jdk"], check=True,
                   env=harness.environment({"JAVA_HOME": scratch / "conda/lib/jvm"}))
    shutil.copytree(HERE / name, scratch / "work")
    hand_over(scratch)


def complaint_about(name: str, scratch: Path) -> str:
    work, prefix = scratch / "work", scratch / "conda"
    env: dict[str, harness.Word | None] = {
        "JAVA_HOME": scratch / "jdk", "CONDA_PREFIX": prefix, "PATH": f"{prefix}/bin:/usr/bin:/usr/sbin",
        "HOME": work, "XDG_CACHE_HOME": None, "REPRISE_STORE": work / "store"}

    def run(*command: harness.Word) -> harness.Result:
        return harness.run([*isolation(), *command], cwd=work, env=env, timeout=TIMEOUT_SECONDS)

    done = run("sh", "job.sh")
    (work / "log").write_text(done.stderr, errors="replace")
    if done.returncode or done.stdout != (work / "expected").read_text():
        return f"exit status {done.returncode}, having printed {done.stdout!r}\n{done.stderr[-3000:]}"
    recordings = json.loads(run(scratch / "reprise", "list", "--json").stdout)
    for each in recordings:
        if each["state"] == "incomplete":
            return f"{each['command'][-100:]}\nwas not recorded to its end"
        verified = run(scratch / "reprise", "verify", each["id"])
        if verified.returncode:
            return f"{each['command'][-100:]}\n{describe(verified)}"
    print(f"{name}: {len(recordings)} recordings, of {sum(each['ticks'] for each in recordings):,} ticks", flush=True)
    return "" if recordings else "nothing was recorded"


def try_out(name: str, version: str, keeps: bool) -> str:
    scratch = Path(tempfile.mkdtemp(prefix=f"reprise-{name}-"))
    try:
        install(name, version, scratch)
        return complaint_about(name, scratch)
    finally:
        if keeps:
            print(f"Kept {scratch}", flush=True)
        else:
            shutil.rmtree(scratch)


def main() -> int:
    parser = argparse.ArgumentParser("tests/applications/run", description=__doc__)
    parser.add_argument("filters", metavar="FILTER", nargs="*", help="run the jobs whose name contains this")
    parser.add_argument("--jdk", choices=jdks.VERSIONS, help="in place of the newest that each takes")
    parser.add_argument("--keep", action="store_true", help="leave each job's folder, with its store and its log")
    arguments = parser.parse_args()
    if not shutil.which("micromamba"):
        parser.error("the applications are installed with micromamba, which is not on the path")
    checks = [simple_check(name, partial(try_out, name, arguments.jdk or newest, arguments.keep))
              for name, (_, newest) in APPLICATIONS.items() if selector(arguments.filters)(name)]
    return run_checks(checks, jobs=1, detail_lines=40, times=True)


if __name__ == "__main__":
    sys.exit(main())
