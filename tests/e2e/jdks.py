"""The JDKs that tests use beside JAVA_HOME.

Where micromamba exists, each is installed from conda-forge when a test first needs it, into a cache that all checkouts
share. Elsewhere one of that version that the machine has will do. A test whose JDK cannot be had is skipped with the
reason, but fails if REPRISE_ALL_JDKS is set, as it is in continuous integration.
"""

import contextlib
import fcntl
import functools
import os
import re
import shutil
import unittest
from collections.abc import Sequence
from pathlib import Path

import harness

VERSIONS = ["17", "21", "25"]  # that reprise runs
# Each version, with what conda-forge is asked for.
LISTED = {
    "17": "openjdk=17",
    "17.0.3": "openjdk=17.0.3=h1e1ecb3_1",  # the oldest there, in a build that has no release file
    "17.0.10": "openjdk=17.0.10",  # the last without birth times
    "21": "openjdk=21",
    "21.0.0": "openjdk=21.0.0",  # its virtual threads have other states
    "25": "openjdk=25",
    "25.0.1": "openjdk=25.0.1",  # the oldest there
}
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "reprise-jdks"
USUAL_FOLDERS = [Path("/usr/lib/jvm"), Path.home() / ".sdkman/candidates/java", Path.home() / ".jdks"]
INSTALL_SECONDS = 1200


def install_package(name: str, *wanted: str) -> Path | None:
    """The prefix that has it, if it can be had."""
    prefix = CACHE / name
    mark = prefix / "installed"
    if not mark.exists() and shutil.which("micromamba"):
        CACHE.mkdir(parents=True, exist_ok=True)
        with open(CACHE / "lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not mark.exists():
                shutil.rmtree(prefix, ignore_errors=True)  # what an interrupted attempt left
                done = harness.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix,
                                    "--override-channels", "--channel", "conda-forge", *wanted],
                                   timeout=INSTALL_SECONDS)
                assert done.returncode == 0, f"micromamba cannot install {wanted}:\n{done.stderr}"
                mark.touch()
    return prefix if mark.exists() else None


def install(version: str) -> Path | None:
    prefix = install_package(version, LISTED[version])
    return prefix and (prefix / "bin/java").resolve().parents[1]


def is_version(jdk: Path, version: str) -> bool:
    return bool(re.search(rf'"{re.escape(version)}\D', harness.run([jdk / "bin/java", "-fullversion"]).stderr))


def find(version: str) -> Path | None:
    for javac in sorted(each for folder in USUAL_FOLDERS for each in folder.glob("*/bin/javac")):
        if is_version(javac.parents[1], version):
            return javac.resolve().parents[1]
    return None


@functools.cache
def home(version: str) -> Path:
    """The JAVA_HOME of a listed version."""
    if is_version(harness.JAVA_HOME, version):
        return harness.JAVA_HOME
    if found := install(version) or find(version):
        return found
    reason = f"JDK {version} is not on this machine, and there is no micromamba to install it"
    raise AssertionError(reason) if os.environ.get("REPRISE_ALL_JDKS") else unittest.SkipTest(reason)


@functools.cache
def oldest() -> str:
    """The first of VERSIONS that can be had. Debian 13 has no 17."""
    for version in VERSIONS[:-1]:
        with contextlib.suppress(unittest.SkipTest):
            home(version)
            return version
    return VERSIONS[-1]


def hotspot(version: str) -> list[harness.Word]:
    """The start of a command that runs that JDK's own VM as the reference."""
    return [home(version) / "bin/java", *harness.HOTSPOT_OPTIONS]


def is_among(version: str, versions: Sequence[str]) -> bool:
    """Each is like 21, or 21+ for that and the later ones. No versions at all stand for every one."""
    return not versions or any(int(version) >= int(each[:-1]) if each.endswith("+") else version == each
                               for each in versions)
