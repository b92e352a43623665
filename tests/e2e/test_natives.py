"""docs/natives.md lists exactly those native methods of java.base that reprise does not define."""

import re
from pathlib import Path

import harness

PAGE = harness.ROOT / "docs/natives.md"


def documented():
    """Class.method for each method in the page's table, whose rows are | `class` | `method`, `method` | reason |."""
    section = PAGE.read_text().split("## Not implemented")[1].split("\n## ")[0]
    rows = re.findall(r"^\| `([\w.$]+)` \| (.*?) \|", section, re.MULTILINE)
    return {f"{holder}.{method}" for holder, methods in rows for method in re.findall(r"`(\w+)`", methods)}


class Natives(harness.Case):
    def test_the_page_lists_what_is_missing(self):
        lister = harness.compile_files(Path(__file__).parent / "natives/ListNatives.java")
        declared = self.hotspot("-XX:TieredStopAtLevel=1", "-cp", lister, "ListNatives").stdout.split()
        self.assertIn("java/lang/Object.hashCode()I", declared)
        # NATIVE puts each signature into the program as a C string.
        texts = b"".join(re.findall(rb"[\w/$]+\.\w+\([ -~]*\0", harness.REPRISE.read_bytes()))
        missing = {name.split("(")[0].replace("/", ".") for name in declared if f"{name}\0".encode() not in texts}
        self.assertSetEqual(missing, documented())
