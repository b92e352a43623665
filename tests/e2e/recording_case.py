"""What the tests of recordings and of the store share: their two programs, and looking at a store."""

import random
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import harness
from harness import Word

PROGRAMS = sorted(Path(__file__).with_name("recordings").glob("*.java"))


def program(name: str, *arguments: Word) -> list[Word]:
    return ["-cp", harness.compile_files(*PROGRAMS), name, *arguments]


def errand(*arguments: Word) -> list[Word]:
    return program("Errands", *arguments)


class RecordingCase(harness.Case):
    def names(self) -> list[str]:
        return [each["name"] for each in self.report("list")]

    def noise(self, name: str, size: int) -> Path:
        """A file that does not compress, and shares nothing with one of another name."""
        path = self.directory / name
        path.write_bytes(random.Random(name).randbytes(size))
        return path

    def exported(self, *words: Word) -> Path:
        """The export of a recording that is made in another store."""
        path, elsewhere = self.directory / "exported.rec", self.store.with_name("elsewhere")
        self.reprise("record", "--store", elsewhere, *words)
        self.reprise("export", "--store", elsewhere, "last", path)
        return path

    def assert_refused(self, cause: str, *words: Word, **settings: Any) -> None:
        """One line that matches `cause`, and the status of a failure of reprise itself."""
        result = self.reprise(*words, status=125, **settings)
        self.assertRegex(result.stderr, rf"\Areprise: .*{cause}.*\n\Z")
        self.assertEqual(result.stdout, "")

    def assert_whole(self) -> None:
        """Everything that the store lists is undamaged and replays."""
        self.assertEqual(self.report("check")["damaged"], [])
        for each in self.report("list"):
            self.assertEqual(self.report("verify", each["id"])["digest"], each["digest"])

    def wait_until(self, condition: Callable[[], Any]) -> None:
        deadline = time.monotonic() + harness.TIMEOUT_SECONDS
        while not condition():
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.1)
