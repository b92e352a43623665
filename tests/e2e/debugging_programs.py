"""What the tests of the console and of the JDWP server share: their programs."""

from pathlib import Path

import harness
from harness import Word

SOURCES = Path(__file__).with_name("debugging")


def program(name: str, *arguments: Word) -> list[Word]:
    return ["-cp", harness.compile_files(*sorted(SOURCES.glob("*.java"))), name, *arguments]


def line_of(word: str) -> int:
    """The line of Shop.java that has this word as its comment."""
    lines = (SOURCES / "Shop.java").read_text().splitlines()
    return next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {word}"))
