"""The files that the docs and the comments name are there."""

import re
import unittest

import harness

CODE = ["base", "vm", "store", "replay", "debugger", "analysis", "cluster", "cli"]
FOLDERS = [*CODE, "web", "docs", "tests", "tools", "datasets"]
FROM_ROOT = re.compile(rf"(?<![\w/.$-])(?:{'|'.join(FOLDERS)})/[\w/.*-]*")
C_FILE = re.compile(r"`([\w/]+\.[ch])`")
PLACEHOLDER = re.compile("NAME|AREA")


def pages():
    return [*harness.ROOT.glob("*.md"), *harness.ROOT.glob("docs/*.md"), *harness.ROOT.glob("datasets/*.md")]


def sources():
    return [path for folder in CODE for path in (harness.ROOT / folder).rglob("*.[ch]")]


def missing_paths(text):
    paths = [path.rstrip("./") for path in FROM_ROOT.findall(text) if not PLACEHOLDER.search(path)]
    return [path for path in paths if not any(harness.ROOT.glob(path))]


class Paths(unittest.TestCase):
    maxDiff = None

    def test_a_missing_path_is_noticed(self):
        self.assertEqual(missing_paths("See `vm/gone.c`, vm/gc/, `vm/*.h` and vm/machine.c."), ["vm/gone.c"])

    def test_in_docs(self):
        self.assertIn(harness.ROOT / "docs/architecture.md", pages())
        self.assertEqual([(page.name, path) for page in pages() for path in missing_paths(page.read_text())], [])

    def test_in_comments(self):
        comments = [(source.name, comment) for source in sources()
                    for comment in re.findall(r"(?<!\S)/\* .*?\*/", source.read_text(), re.S)]
        self.assertTrue(comments)
        self.assertEqual([(name, path) for name, comment in comments for path in missing_paths(comment)], [])

    def test_c_files_that_docs_name_without_their_folders(self):
        files = [*sources(), *(harness.ROOT / "tests").rglob("*.[ch]")]
        known = {"/".join(file.parts[start:]) for file in files for start in range(len(file.parts))}
        self.assertEqual([(page.name, name) for page in pages() for name in C_FILE.findall(page.read_text())
                          if name not in known and not PLACEHOLDER.search(name)], [])

    def test_links_between_pages(self):
        links = [(page, target) for page in pages()
                 for target in re.findall(r"\]\(([\w/.-]+)(?:#[\w-]+)?\)", page.read_text())]
        self.assertTrue(links)
        self.assertEqual([(page.name, target) for page, target in links if not (page.parent / target).exists()], [])

    def test_links_to_headings(self):
        def anchors(page):
            headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
            return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}

        links = [(page, target, anchor) for page in pages()
                 for target, anchor in re.findall(r"\]\(([\w/.-]*)#([\w-]+)\)", page.read_text())]
        self.assertTrue(links)
        self.assertEqual([(page.name, target, anchor) for page, target, anchor in links
                          if anchor not in anchors(page.parent / target if target else page)], [])
