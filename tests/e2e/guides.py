"""Runs the commands of a page of the manual, and compares what they print with what the page shows.

In a `console` block a command follows "$ ", and a line for the debugger "(reprise) ". A command that ends in " &" is a
server, of which the first line counts. Numbers may differ, lines or their ends may be left out, and "..." marks
where.

A guide's test is marked with `covers`, and then fails if the page has a command, in a block of any kind, that it has
not run."""

import functools
import os
import re
import shlex
import shutil
import socket
from collections.abc import Callable
from typing import Any

import harness

PROMPT = "(reprise) "
USUAL_PORT = "5005"
QUICK_MAVEN = {"MAVEN_OPTS": "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC"}
QUICK_JAVAC = f'javac() {{ command javac {" ".join(harness.JAVAC_OPTIONS)} "$@"; }}'


def shape(line: str) -> str:
    return " ".join(re.sub(r"\b(0x)?[0-9a-f]{7,}\b|\d[\d.]*( [kM]?B)?|[▁-█]+", "#", line).split())


def is_shown_as(line: str, shown: str) -> bool:
    start, dots, rest = shape(shown).rpartition(" ...")
    return shape(line).startswith(start) if dots and not rest else shape(line) == shape(shown)


def steps(page: str) -> list[tuple[str, list[str]]]:
    """Each command, with the lines that follow it."""
    blocks = re.findall(r"(?ms)^```console\n(.*?)^```", (harness.ROOT / page).read_text())
    return [(command, shown.splitlines())
            for command, shown in re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks))]


def commands(text: str) -> list[str]:
    """Those of all blocks. In one that does not say its language, they are known by their programs."""
    usual = r"(?:\$ |(?=(?:reprise|javac?|mvn) [^ =]))(.+)"
    patterns = {"console": r"\$ (.+)", "sh": r"([^#\s].*)", "yaml": r"[ -]*run: (.+)"}
    parts = re.split(r"(?ms)^```(\w*)\n(.*?)^```", text)
    found = re.findall(rf"(?m)^    {usual}", "".join(parts[::3]))
    for language, block in zip(parts[1::3], parts[2::3]):
        block = re.sub(r"(?ms)(<<'?(\w+)'?)\n.*?^\2$", r"\1", block)
        found += re.findall(f"(?m)^{patterns.get(language, usual)}", block)
    return found


def covers(page: str, *elsewhere: str) -> Callable[[Callable[[Any], None]], Callable[[Any], None]]:
    """`elsewhere` are the programs of the commands that other tests run."""
    def mark(test: Callable[[Any], None]) -> Callable[[Any], None]:
        @functools.wraps(test)
        def checked(case: "Guide") -> None:
            test(case)
            case.assertEqual([command for command in commands((harness.ROOT / page).read_text())
                              if command not in case.followed and command.split()[0] not in elsewhere], [],
                             f"no test runs these commands of {page}")
        return checked
    return mark


def free_port() -> str:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return str(listener.getsockname()[1])


class Guide(harness.Case):
    slow = True

    def setUp(self) -> None:
        super().setUp()
        shutil.copytree(harness.ROOT / "datasets", self.directory / "datasets")
        (self.directory / "build").symlink_to(harness.REPRISE.parent)
        self.followed: list[str] = []

    def shell(self, command: str, typed: str = "", instead: dict[str, str] | None = None) -> str:
        """Standard output and standard error. Status 1 of reprise is a finding, or a program that fails. `instead` has
        what replaces the parts that stand for the reader's own."""
        self.followed += command.splitlines()
        for part, replacement in (instead or {}).items():
            command = command.replace(part, replacement)
        path = f"{harness.REPRISE.parent}:{harness.JAVA_HOME / 'bin'}:{os.environ['PATH']}"
        # On a busy machine a hunt may need more than its usual minute.
        if "--trials" not in command and "--rerun" not in command:
            command = command.replace("reprise hunt ", f"reprise hunt --time {harness.TIMEOUT_SECONDS // 2} ")
        result = self.execute("bash", "-c", f"exec 2>&1; {QUICK_JAVAC}; {command}", env={"PATH": path, **QUICK_MAVEN},
                              stdin=typed, status=None)
        self.assertIn(result.returncode, [0, 1] if command.startswith("reprise") else [0], command + result.stdout)
        return result.stdout

    def follow(self, page: str) -> list[str]:
        """Returns what each command has printed."""
        port, all_printed = free_port(), []
        for command, shown in steps(page):
            self.followed.append(command)
            command = command.replace(USUAL_PORT, port)
            if command.endswith(" &"):
                output = self.start(*shlex.split(command)[1:-1]).stdout
                printed = output.readline() if output else ""
            else:
                typed = "".join(f"{line.removeprefix(PROMPT)}\n" for line in shown if line.startswith(PROMPT))
                printed = self.shell(command, typed)
            lines = iter(printed.splitlines())
            for line in shown:
                if line not in ("", "...") and not line.startswith(PROMPT):
                    self.assertTrue(any(is_shown_as(each, line) for each in lines),
                                    f"{command} lacks {line}:\n{printed}")
            all_printed.append(printed)
        return all_printed
