"""The commands of the README and of the guides work as they are printed."""

import re
import shutil
import urllib.request
from xml.etree import ElementTree

import guides
import harness

REGISTRY = "src/main/java/acme/Registry.java"


def text_of(page):
    return (harness.ROOT / page).read_text()


class Coverage(guides.Guide):
    slow = False

    def test_every_guide_has_a_test(self):
        table = text_of("README.md").partition("\n## Guides")[2].partition("\n## ")[0]
        pages = ["README.md", *re.findall(r"\((docs/[\w-]+\.md)\)", table)]
        tests = "".join(file.read_text() for file in (harness.ROOT / "tests/e2e").glob("test_*.py"))
        self.assertGreater(len(pages), 9)
        self.assertEqual([page for page in pages if f'@guides.covers("{page}"' not in tests], [])

    def test_a_command_that_is_not_run_is_noticed(self):
        (page := self.directory / "page.md").write_text(
            "```console\n$ true\n```\n\n    reprise a\n\n```sh\ncat <<END\nx\nEND\n```\n"
            "```yaml\n- run: b\n```\n```\nreprise c\nreprise: output\n```\n")
        with self.assertRaisesRegex(AssertionError, re.escape("['reprise a', 'cat <<END', 'b', 'reprise c'] != []")):
            guides.covers(page)(lambda case: case.follow(page))(self)


class Readme(guides.Guide):
    def test_the_demo(self):
        printed = self.execute(harness.ROOT / "demo").stdout
        for part in "Recorded as stuck", "CacheBesideLeak.java", "semispace":
            self.assertIn(part, printed)

    # The package is test_install's.
    @guides.covers("README.md", "./demo", "tools/build-package", "tests/run")
    def test_the_find(self):
        self.assertEqual(len(self.follow("README.md")), 3)


class Guides(guides.Guide):
    @guides.covers("docs/first-steps.md")
    def test_first_steps(self):
        totals = [printed for printed in self.follow("docs/first-steps.md") if printed.startswith("expected")]
        self.assertEqual(totals, totals[:1] * 3)

    @guides.covers("docs/debugging.md")
    def test_debugging(self):
        self.assertIn("account.balance: 20 -> 10", self.follow("docs/debugging.md")[2])

    @guides.covers("docs/memory.md")
    def test_memory(self):
        self.assertGreater(len(self.follow("docs/memory.md")), 10)

    @guides.covers("docs/web.md")
    def test_the_web_page(self):
        address = self.follow("docs/web.md")[2].strip()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            self.assertIn(b"<title>reprise", page.read())
        self.assertIn("the balance is 10", (self.directory / "race.html").read_text())

    @guides.covers("docs/stale-reads.md")
    def test_stale_reads(self):
        self.assertIn("make Reorderings$Singleton.plain volatile.", self.follow("docs/stale-reads.md")[1])

    @guides.covers("docs/systems.md")
    def test_systems(self):
        self.assertIn("No failure", self.follow("docs/systems.md")[-1])

    @guides.covers("docs/checkpoints.md")
    def test_recording_a_service(self):
        self.assertIn("the recording begins at tick", self.follow("docs/checkpoints.md")[-1])

    def test_no_two_guides_take_one_name(self):
        pages = [harness.ROOT / "README.md", *harness.ROOT.glob("docs/*.md")]
        names = [name for page in pages for name in
                 set(re.findall(r"(?m)^(?:\$ |    )?reprise (?:record|hunt) .*--name (\S+)", page.read_text()))]
        self.assertIn("deposits", names)
        self.assertEqual([name for name in names if names.count(name) > 1], [])


class Heisenbugs(guides.Guide):
    @guides.covers("docs/heisenbugs.md")
    def test_commands(self):
        printed = "".join(self.follow("docs/heisenbugs.md"))
        self.assertIn("over a switch", printed)
        self.assertIn("at shop.StockTest.sellsTheLastOneOnce(StockTest.java:30)\n\nRecorded", printed)
        self.assertEqual(printed.count("Found no failure in 1000 trials"), 2)
        reference = text_of("docs/hunt-reference.md")
        self.assertEqual([field for field in self.report("show", "lost")["hunt"] if f"`{field}`" not in reference], [])


class Suites(guides.Guide):
    @guides.covers("docs/suites.md")
    def test_commands(self):
        self.assertIn(": 4 failed, 1 clean, 0 with", self.follow("docs/suites.md")[2])
        shutil.copy(harness.ROOT / "datasets/heisenbugs/suite" / REGISTRY, self.directory / "acme" / REGISTRY)
        (self.directory / "flaky-tests.txt").write_text("OldTest#once[1]\n")
        self.shell(guides.commands(text_of("docs/suites.md"))[-1], instead={
            "--time 600": "--include OldTest --trials 100", "mvn": "mvn -o -q -f acme -Dmaven.repo.local=repository"})
        totals = ElementTree.parse(self.directory / "hunt.xml").find("testsuite")
        self.assertEqual([totals.get(name) for name in ("tests", "failures", "skipped")], ["2", "0", "1"])
        self.assertEqual(len(self.report("list", "--store", "hunts")), 1)
