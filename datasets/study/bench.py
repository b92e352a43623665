"""The study's programs, their recordings, and its files."""

import csv
import json
import os
import subprocess
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
BUILD = ROOT / "build/study"
JDK = Path(os.environ["JAVA_HOME"])
APPLICATIONS = sorted(folder.name for folder in (HERE / "applications").iterdir())
Row = dict[str, Any]


def reprise(*words: str | Path) -> str:
    command: list[str | Path] = [os.environ.get("REPRISE", ROOT / "build/reprise"), *words, "--store", BUILD / "store"]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=BUILD).stdout


def report(*words: str | Path) -> Any:
    return json.loads(reprise(*words, "--json"))


def words_in(file: Path) -> list[str]:
    return file.read_text().split() if file.exists() else []


def conda_jars(folder: Path) -> list[str]:
    """Those of the packages that the folder's file `conda` names. They need none of the packages that these ask for."""
    prefix = BUILD / "conda" / folder.name
    if (packages := words_in(folder / "conda")) and not (prefix / "conda-meta/history").exists():
        subprocess.run(["micromamba", "create", "--quiet", "--yes", "--prefix", prefix, "--override-channels",
                        "--channel", "conda-forge", "--no-deps", *packages], check=True)
    return sorted(map(str, prefix.glob("**/jars/*.jar")))


def program(name: str) -> list[str]:
    """The JAVA_ARGS of an application, or of a program of prices.sweep. It is compiled if need be."""
    workload = ROOT / "datasets/workloads" / name.removeprefix("small-")
    others: dict[str, tuple[Path, list[str]]] = {
        "sessions": (ROOT / "datasets/examples/Sessions.java", []),
        "churn": (ROOT / "tests/e2e/collectors/Churn.java", ["48", "160"]),
        "arrays": (HERE / "Table.java", ["40000", "2000"])}
    folder = HERE / "applications" / name if name in APPLICATIONS else workload
    source, arguments = others.get(name, (folder / "Main.java", []))
    jars = words_in(workload / "classpath") + conda_jars(folder)
    classes = BUILD / name
    if not (classes / f"{source.stem}.class").exists():
        subprocess.run([JDK / "bin/javac", "-encoding", "UTF-8", "-proc:none", "-nowarn", "-cp", ":".join(jars), "-d",
                        classes, source], check=True)
    return [*words_in(folder / "options"), "-cp", ":".join([str(classes), *jars]), source.stem, *arguments]


def recorded_heap(name: str) -> str:
    given = words_in(HERE / "applications" / name / "heap")
    return given[0] if given else "64m" if name.startswith("small-") else "512m"


def record(names: Iterable[str]) -> None:
    BUILD.mkdir(parents=True, exist_ok=True)
    states = {each["name"]: each["state"] for each in report("list")}
    for name in names:
        if states.get(name) == "incomplete":
            reprise("remove", name)
        if states.get(name, "incomplete") == "incomplete":
            subprocess.run([os.environ.get("REPRISE", ROOT / "build/reprise"), "record", "--store", BUILD / "store",
                            "--name", name, "--seed", "1", "--heap", recorded_heap(name),
                            *program(name)], check=True, stdout=subprocess.DEVNULL, cwd=BUILD)


def write_table(name: str, rows: Sequence[Row], columns: Sequence[str] = ()) -> None:
    with open(HERE / name, "w", newline="") as file:
        table = csv.DictWriter(file, columns or list(rows[0]), extrasaction="ignore", lineterminator="\n")
        table.writeheader()
        table.writerows({key: f"{value:.4g}" if isinstance(value, float) else value for key, value in row.items()}
                        for row in rows)


def gc_seconds(row: Row) -> float:
    return float(row["gc_cpu_seconds"] + row["concurrent_cpu_seconds"])
