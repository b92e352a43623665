"""Earlier releases, built from the project's history."""

import fcntl
import os
import subprocess
from pathlib import Path

import harness

# Every release whose stores and exports must stay readable, the oldest first.
COMMITS = ["134b432"]


class NotInHistory(Exception):
    pass


def build(commit: str) -> Path:
    """The program of that commit. It is built once, under build/releases."""
    found = harness.run(["git", "rev-parse", "--verify", "--end-of-options", f"{commit}^{{commit}}"], cwd=harness.ROOT)
    if found.returncode:
        raise NotInHistory(f"{commit} is no commit of this repository; a shallow clone needs `git fetch --unshallow`")
    tree = harness.BUILD / "releases" / found.stdout.strip()
    program = tree / "build/reprise"
    tree.mkdir(parents=True, exist_ok=True)
    with open(tree / "lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (tree / "built").exists():
            archive = subprocess.check_output(["git", "archive", tree.name], cwd=harness.ROOT)
            subprocess.run(["tar", "--extract"], input=archive, cwd=tree, check=True)
            subprocess.run(["scons", "-Q", "--silent", f"-j{os.cpu_count()}", "build/reprise"], cwd=tree, check=True)
            (tree / "built").touch()
    return program
