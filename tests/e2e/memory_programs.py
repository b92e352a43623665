"""The Java programs that the tests and the benchmark of the memory commands share."""

import json
from pathlib import Path
from typing import Any

import harness

FOLDER = Path(__file__).parent / "memory"
LEAKS = harness.ROOT / "datasets/leaks"
VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")


def leak_cases() -> list[dict[str, Any]]:
    return list(json.loads((LEAKS / "cases.json").read_text()))


def leaks() -> Path:
    return harness.compile_files(*sorted(LEAKS.glob("*.java")))


def warehouse() -> Path:
    return harness.compile_files(FOLDER / "Warehouse.java")


def visualvm() -> list[harness.Word]:
    """The command of memory/AskVisualVm.java."""
    classes = harness.compile_files(FOLDER / "AskVisualVm.java", options=["-cp", VISUALVM])
    return [harness.JAVA, "-XX:+UseSerialGC", "-cp", f"{classes}:{VISUALVM}", "AskVisualVm"]
