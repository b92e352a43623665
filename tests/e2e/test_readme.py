"""The commands of the README and of the guides work as they are printed."""

import re
import urllib.request

import guides
import harness


def commands_of(page, heading):
    """Those of one section, however they are set."""
    section = (harness.ROOT / page).read_text().partition(heading)[2].partition("\n## ")[0]
    return re.findall(r"(?m)^(?:\$ |    )?((?:reprise \w+ [-a-z]|javac |\(cd ).*)", section)


class Readme(guides.Guide):
    def test_the_demo(self):
        scripts = re.findall(r"(?ms)^```sh\n(.*?)^```", (harness.ROOT / "README.md").read_text())
        # The package is test_install's.
        self.assertEqual([line.split()[0] for line in "".join(scripts).splitlines()],
                         ["./demo", "tools/build-package", "tests/run"])
        printed = self.execute(harness.ROOT / "demo").stdout
        for part in "Recorded as stuck", "CacheBesideLeak.java", "semispace":
            self.assertIn(part, printed)

    def test_the_find(self):
        self.assertEqual(len(self.follow("README.md")), 3)


class Guides(guides.Guide):
    def test_first_steps(self):
        totals = [printed for printed in self.follow("docs/first-steps.md") if printed.startswith("expected")]
        self.assertEqual(totals, totals[:1] * 3)

    def test_debugging(self):
        self.assertIn("account.balance: 20 -> 10", self.follow("docs/debugging.md")[2])

    def test_memory(self):
        self.assertGreater(len(self.follow("docs/memory.md")), 10)

    def test_the_web_page(self):
        address = self.follow("docs/web.md")[2].strip()
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(address) as page:
            self.assertIn(b"<title>reprise", page.read())
        self.assertIn("the balance is 10", (self.directory / "race.html").read_text())

    def test_stale_reads(self):
        _, found = map(self.shell, commands_of("docs/stale-reads.md", "## A find"))
        self.assertIn("To forbid that, make Reorderings$Singleton.plain volatile.", found)

    def test_systems(self):
        self.assertIn("No failure", self.follow("docs/systems.md")[-1])

    def test_recording_a_service(self):
        self.assertIn("the recording begins at tick", self.follow("docs/checkpoints.md")[-1])

    def test_no_two_guides_take_one_name(self):
        pages = [harness.ROOT / "README.md", *harness.ROOT.glob("docs/*.md")]
        names = [name for page in pages for name in
                 set(re.findall(r"(?m)^(?:\$ |    )?reprise (?:record|hunt) .*--name (\S+)", page.read_text()))]
        self.assertIn("deposits", names)
        self.assertEqual([name for name in names if names.count(name) > 1], [])
