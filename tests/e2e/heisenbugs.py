"""The programs of datasets/heisenbugs."""

import json
from typing import Any

import harness

FOLDER = harness.ROOT / "datasets/heisenbugs"
CASES: dict[str, dict[str, Any]] = {case["name"]: case for case in json.loads((FOLDER / "cases.json").read_text())}
SERVERS: dict[str, dict[str, Any]] = {
    case["name"]: case for case in json.loads((FOLDER / "servers/cases.json").read_text())}


def java_arguments(name: str, *arguments: str) -> list[str]:
    """JAVA_ARGS for one of them; all are compiled if need be."""
    jars = sorted({jar for case in CASES.values() for jar in case.get("classpath", [])})
    classes = harness.compile_files(*sorted(FOLDER.glob("*.java")), options=["-cp", ":".join(jars)])
    return ["-cp", ":".join([str(classes), *CASES.get(name, {}).get("classpath", [])]), name, *arguments]


def jars_of(names: str) -> list[str]:
    return [f"/usr/share/java/{name}.jar" for name in names.split()]


def server_arguments(name: str, variant: str) -> list[str]:
    """JAVA_ARGS for one of servers/, which needs only its own jars."""
    jars = jars_of(SERVERS[name]["jars"])
    classes = harness.compile_files(FOLDER / f"servers/{name}.java", options=["-proc:none", "-cp", ":".join(jars)])
    return ["-cp", ":".join([str(classes), *jars]), name, variant]
