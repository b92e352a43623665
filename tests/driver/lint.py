"""Lint for every language in the project. Each finding is an error."""

import json
import os
import shlex
from functools import cache, partial
from pathlib import Path

import harness
from checks import Check, Selector, command_check, describe, simple_check

PAGE = "web"
# A Node.js that is not Debian's own does not look there.
DEBIAN_MODULES = "NODE_PATH=/usr/share/nodejs"
SCRIPT_LINES = (b"#!/bin/sh", b"#!/bin/bash", b"# shellcheck")


def project_files() -> list[str]:
    files = []
    for folder, subfolders, names in os.walk(harness.ROOT):
        subfolders[:] = set(subfolders) - {".git", "build", "__pycache__"}
        files += [str(Path(folder, name).relative_to(harness.ROOT)) for name in names]
    return sorted(files)


def is_shell_script(name: str) -> bool:
    with open(harness.ROOT / name, "rb") as file:
        return file.readline().startswith(SCRIPT_LINES)


@cache
def compiler_options() -> list[str]:
    """The build's options, but for those that only gcc knows."""
    built = harness.build("compile_commands.json")
    if built.returncode:
        raise SystemExit(describe(built))
    command = json.loads((harness.ROOT / "compile_commands.json").read_text())[0]["command"]
    jni = [f"-isystem{harness.JAVA_HOME / folder}" for folder in ("include", "include/linux")]
    shared = [word for word in shlex.split(command) if word.startswith(("-I", "-D", "-std", "-W"))]
    return [*jni, "-Ivm/include", *shared]


def tidy_complaint(source: str, options: list[str]) -> str:
    result = harness.run(["clang-tidy", "--quiet", source, "--", *options], cwd=harness.ROOT)
    if result.returncode == 0:
        return ""
    return "\n".join(line for line in result.stdout.splitlines() if ": error: " in line) or describe(result)


def java_complaint(sources: list[str]) -> str:
    try:
        harness.compile_files(*(harness.ROOT / source for source in sources), options=["-Xlint:all,-serial", "-Werror"])
    except AssertionError as refusal:
        return str(refusal)
    return ""


def checks(selected: Selector) -> list[Check]:
    files = project_files()

    def ending_in(*suffixes: str) -> list[str]:
        return [name for name in files if name.endswith(suffixes)]

    # Programs under test do on purpose what javac warns of.
    tools = [name for name in ending_in(".java")
             if name.startswith(("tests/jtreg/", "datasets/examples/", "analysis/"))]
    found = [
        command_check("lint/format", ["clang-format", "--dry-run", "--Werror", *ending_in(".c", ".h")]),
        command_check("lint/flake8", ["flake8", "--jobs=1", "SConstruct", *ending_in(".py")]),
        command_check("lint/mypy", ["mypy", *ending_in(".py")]),
        command_check("lint/shellcheck", ["shellcheck", "--external-sources", *filter(is_shell_script, files)]),
        command_check("lint/eslint", ["env", DEBIAN_MODULES, "eslint", "--format=unix", PAGE]),
        command_check("lint/typescript", ["env", DEBIAN_MODULES, "tsc", "--project", PAGE]),
        simple_check("lint/javac", partial(java_complaint, tools)),
    ]
    found = [check for check in found if selected(check.name)]
    for source in ending_in(".c"):
        if selected(name := f"lint/tidy/{source}"):
            found.append(simple_check(name, partial(tidy_complaint, source, compiler_options())))
    return found
