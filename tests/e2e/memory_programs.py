"""The Java programs that the tests and the benchmark of the memory commands share."""

import contextlib
import http.client
import json
import subprocess
from pathlib import Path
from typing import Any

import harness

FOLDER = Path(__file__).parent / "memory"
LEAKS = harness.ROOT / "datasets/leaks"
LEAK_VERDICTS = {"leak", "queue-backlog", "finalizer-backlog", "loader-leak", "thread-leak", "direct-memory",
                 "native-memory", "descriptor-leak"}
VISUALVM = Path("/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar")


def leak_cases() -> list[dict[str, Any]]:
    return list(json.loads((LEAKS / "cases.json").read_text()))


def leaks() -> Path:
    return harness.compile_files(*sorted(LEAKS.glob("*.java")))


def source_of(case: dict[str, Any]) -> Path:
    return next(LEAKS.rglob(f"{case['name']}.java"))


def class_path(case: dict[str, Any]) -> str:
    source, jars = source_of(case), [f"/usr/share/java/{name}.jar" for name in case.get("jars", [])]
    classes = (harness.compile_files(source, options=["-cp", ":".join(jars)]) if jars
               else harness.compile_files(*sorted(source.parent.glob("*.java"))))
    return ":".join([str(classes), *jars])


def record(case: dict[str, Any], directory: Path, *options: harness.Word, java_home: Path = harness.JAVA_HOME) -> str:
    """Records a case, and returns its standard error. One that serves gets requests until it is gone."""
    command = [harness.REPRISE, "record", *options, *case["flags"], "-cp", class_path(case), case["name"]]
    with subprocess.Popen(command, cwd=directory, env=harness.environment({"JAVA_HOME": java_home}), text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as program:
        assert program.stdout
        if case.get("serves"):
            client = http.client.HTTPConnection("127.0.0.1", int(program.stdout.readline()), timeout=60)
            with contextlib.closing(client), contextlib.suppress(OSError):
                while True:
                    client.request("GET", "/")
                    client.getresponse().read()
        try:
            return program.communicate(timeout=harness.TIMEOUT_SECONDS)[1]
        finally:
            program.kill()


def marked_lines(case: dict[str, Any]) -> list[str]:
    """Those that the text of a diagnosis must show, as a frame ends."""
    source = source_of(case)
    return [f"{source.name}:{number})" for number, line in enumerate(source.read_text().splitlines(), 1)
            if line.endswith("// the line")]


def mistakes(case: dict[str, Any], report: dict[str, Any], text: str) -> list[str]:
    """How a diagnosis, as JSON and as text, differs from the case's label."""
    if case["verdict"] == "healthy":
        verdicts = {report["verdict"], *(suspect.get("verdict") for suspect in report["suspects"])}
        return [f"it is called {verdict}" for verdict in verdicts & LEAK_VERDICTS]
    first = (report["suspects"] or [{"holder": "nothing"}])[0]
    stacks = [frame for key in ("allocated_at", "stored_at", "submitted_at") for frame in first.get(key, [])]
    runs_out = case["message"] is not None or case["verdict"] == "recursion"
    checks = [(report["ran_out"] == runs_out, "ran_out is wrong"),
              (report.get("message", "").startswith(case["message"] or ""), f"the message is {report.get('message')}"),
              (report["verdict"] == case["verdict"], f"the verdict is {report['verdict']}"),
              (first["holder"].endswith(case["culprit"]), f"it blames {first['holder']}"),
              (case["site"] + "(" in " ".join(stacks), f"no stack has {case['site']}"),
              *((line in text, f"the text lacks {line[:-1]}") for line in marked_lines(case))]
    return [words for holds, words in checks if not holds]


def warehouse() -> Path:
    return harness.compile_files(FOLDER / "Warehouse.java")


def visualvm() -> list[harness.Word]:
    """The command of memory/AskVisualVm.java."""
    classes = harness.compile_files(FOLDER / "AskVisualVm.java", options=["-cp", VISUALVM])
    return [harness.JAVA, "-XX:+UseSerialGC", "-cp", f"{classes}:{VISUALVM}", "AskVisualVm"]
