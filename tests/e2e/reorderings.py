"""The programs of datasets/reorderings."""

import json
from typing import Any

import harness

FOLDER = harness.ROOT / "datasets/reorderings"
CASES: dict[str, dict[str, Any]] = {case["name"]: case for case in json.loads((FOLDER / "cases.json").read_text())}


def java_arguments(name: str, variant: str) -> list[str]:
    """JAVA_ARGS for one of them; all are compiled if need be."""
    return ["-cp", str(harness.compile_files(*sorted(FOLDER.glob("*.java")))), CASES[name]["class"], name, variant]
