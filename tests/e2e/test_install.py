"""reprise as a new user meets it: installed or packaged, in a shell, with awkward paths, and mistyped."""

import os
import pty
import re
import select
import shutil
import subprocess
import unittest

import harness

HELLO = """
import java.nio.file.*;
public class Hello {
    public static void main(String[] arguments) throws Exception {
        for (String name : arguments) System.out.println(name + " " + Files.readString(Path.of(name)));
        System.out.println(System.nanoTime());
    }
}
"""
AWKWARD = "Zoë's 文件 & $more"


class Case(harness.Case):
    def assert_works_from(self, prefix):
        classes, installed = harness.compile_java(Hello=HELLO), prefix / "bin/reprise"
        direct = self.execute(installed, "record", "--name", "direct", "-cp", classes, "Hello")
        as_java = self.execute(prefix / "lib/reprise/jdk/bin/java", "-cp", classes, "Hello")
        self.assertEqual([self.execute(installed, "replay", name).stdout for name in ("direct", "last")],
                         [direct.stdout, as_java.stdout])
        manual = prefix / "share/doc/reprise"
        pages = [manual / "README.md", *manual.glob("docs/*.md")]
        self.assertEqual([(page.name, target) for page in pages
                          for target in re.findall(r"\]\(([\w/.-]+)[#)]", page.read_text())
                          if not (page.parent / target).exists()], [])
        links = [path for path in prefix.rglob("*") if path.is_symlink()]
        self.assertEqual([link for link in links if link.resolve().is_relative_to(harness.ROOT)], [])


class Installed(Case):
    def test_works_after_a_second_install_and_a_move(self):
        for _ in range(2):
            built = harness.build("install", f"PREFIX={self.directory / AWKWARD}")
            self.assertEqual(built.returncode, 0, built.stderr)
        prefix = (self.directory / AWKWARD).rename(self.directory / f"moved {AWKWARD}")
        self.assert_works_from(prefix)
        self.execute("cc", "-shared", "-fPIC", "-I", prefix / "include", "-o", "policy.so",
                     prefix / "share/doc/reprise/examples/membalancer.c", "-lm")
        self.execute(prefix / "bin/reprise", "verify", "last", "--policy", "policy.so")

    def test_an_impossible_prefix_is_named(self):
        (self.directory / "file").touch()
        built = harness.build("install", f"PREFIX={self.directory}/file")
        self.assertNotEqual(built.returncode, 0)
        self.assertIn(f"Cannot install into {self.directory}/file", built.stderr)

    @unittest.skipUnless(harness.JAVA_HOME.is_relative_to("/usr/lib/jvm"), "it would rebuild for Debian's JDK")
    def test_the_package(self):
        package = self.execute(harness.ROOT / "tools/build-package").stdout.strip()
        depends = self.execute("dpkg-deb", "--field", package, "Depends").stdout
        self.assertRegex(depends, r"liblmdb0 .*openjdk-\d+-jdk-headless")
        self.execute("dpkg-deb", "--extract", package, "root")
        self.assert_works_from(self.directory / "root/usr")
        self.assertTrue((self.directory / "root/usr/share/man/man1/reprise.1.gz").exists())


class Manual(Case):
    def test_the_man_page_has_all_that_help_has(self):
        page = self.execute("groff", "-man", "-ww", "-Tutf8", "-P-cbou", stdin=self.reprise("manual").stdout)
        self.assertEqual(page.stderr, "")
        text = " ".join(page.stdout.split())
        names = self.reprise("complete", "").stdout.split()
        self.assertIn("verify", names)
        for name in names:
            for line in self.reprise(name, "--help").stdout.splitlines():
                if line.startswith("  "):
                    self.assertIn(" ".join(line.split()), text)


class Completion(Case):
    SCRIPTS = harness.ROOT / "tools/completion"

    def offers(self, *words):
        return self.reprise("complete", "--", *words).stdout.splitlines()

    def test_what_is_offered(self):
        self.assertEqual(self.offers("show", ""), [])
        self.assertFalse(self.store.exists())
        self.reprise("record", "--name", "first", "-version")
        for *words, expected in [
            ["repl", ["replay"]], ["--store", "x", "veri", ["verify"]], ["verify", "--sa", ["--save-snapshot"]],
            ["verify", "", ["last", "first"]], ["verify", "--gc", "cms", "-Xmx8m", "f", ["first"]],
            ["verify", "--gc", "se", ["serial", "semispace"]], ["export", "first", "", []], ["import", "", []],
            ["push", "last", "f", ["first"]], ["show", "--store", "absent", "", []], ["run", "-cp", "--se", []],
            ["run", "-cp", "x", "--se", ["--seed"]], ["run", "-cp", "x", "Main", "--se", []],
            ["events", "--kind", "sw", ["switch"]], ["run", "-XX:-UseT", ["-XX:-UseTLAB"]],
        ]:
            self.assertEqual(self.offers(*words), expected, words)

    def typed(self, shell, setup, lines):
        """The words of each line after an interactive shell has completed it."""
        keys = f"{setup}\n" + "".join(f"reprise {line}\t\x01printf '<%s>' \n" for line in lines) + "exit\n"
        keyboard, terminal = pty.openpty()
        self.addCleanup(os.close, keyboard)
        path = f"{harness.REPRISE.parent}:{os.environ['PATH']}"
        variables = {"PATH": path, "REPRISE_STORE": self.store, "HOME": self.directory, "TERM": "vt100"}
        process = self.enterContext(subprocess.Popen(
            ["setsid", "--ctty", *shell], stdin=terminal, stdout=terminal, stderr=terminal, cwd=self.directory,
            env=harness.environment(variables)))
        self.addCleanup(process.kill)
        os.close(terminal)
        os.write(keyboard, keys.encode())
        screen = b""
        try:
            while select.select([keyboard], [], [], harness.TIMEOUT_SECONDS)[0]:
                screen += os.read(keyboard, 4096)
        except OSError:  # the shell has ended
            pass
        return [words.split("><") for words in re.findall(r"<reprise><([^\x1b\r]*)>", screen.decode())]

    def test_in_bash_and_zsh(self):
        name = "a b;$(touch ran)"
        self.reprise("record", "--name", name, "-version")
        (self.directory / "file.rec").touch()
        shutil.copy(self.SCRIPTS / "reprise.zsh", self.directory / "_reprise")
        lines = {"repl": ["replay"], "show a": ["show", name], "show a\\ b": ["show", name],
                 "import fi": ["import", "file.rec"], "run -XX:NewRat": ["run", "-XX:NewRatio="]}
        for shell, setup in [(["bash", "--norc"], f". '{self.SCRIPTS}/reprise.bash'"),
                             (["zsh", "-f"], "fpath+=$PWD; autoload compinit; compinit -uD; bindkey -e")]:
            self.assertEqual(self.typed(shell, setup, lines), list(lines.values()), shell)
        self.assertFalse((self.directory / "ran").exists())


class Paths(Case):
    def test_spaces_and_other_alphabets_everywhere(self):
        folder = self.directory / AWKWARD
        shutil.copytree(harness.compile_java(Hello=HELLO), folder / "clässes")
        (folder / "dätä").write_text("text")
        self.directory, self.store = folder, folder / "störe 1"
        caches = {"XDG_CACHE_HOME": folder / "cäche 1"}
        text = f'-cp "{folder}/clässes"\r\n\r\nHello dätä'
        for encoding in "utf-8", "utf-16-le", "utf-16-be":
            (folder / "ärguments 1").write_bytes(f"\ufeff{text}".encode(encoding))
            recorded = self.reprise("record", "--name", f"名 {encoding}", "@ärguments 1", env=caches)
            self.assertRegex(recorded.stdout, r"^dätä text\n\d+\n$")
        self.reprise("export", "名 utf-16-be", "ëxport 1")
        self.reprise("import", "--store", "öther", folder / "ëxport 1")
        self.assertEqual(self.reprise("replay", "--store", "öther", "名 utf-16-be", env=caches).stdout, recorded.stdout)
        (folder / "swéep 1").write_bytes("recordings = 名 utf-8\r\ngc = immix\r\nheap = 8m".encode("utf-16"))
        self.assertEqual([row["outcome"] for row in self.report("sweep", "swéep 1", env=caches)], ["same"])

    def test_the_c_locale_does_not_hide_the_program(self):
        folder = shutil.copytree(harness.compile_java(Hello=HELLO), self.directory / AWKWARD)
        self.record("-cp", AWKWARD, "Hello", env={"LANG": "C"})
        self.directory = folder
        self.record("Hello", env={"LANG": "C"})


class Slips(Case):
    def test_of_reprises_own_words(self):
        for *words, meant in [
            ["recrod", '"record"'], ["RUN", '"run"'], ["rm", '"remove"'], ["ls", '"list"'], ["ver", '"verify"'],
            ["--verison", '"--version"'], ["list", "--hlep", "--help"], ["list", "-json", "--json"],
            ["record", "-name", "x", "Main", "--name"], ["record", "--max", "1m", "Main", "--max-size"],
            ["run", "--gc", "imix", "Main", "immix"],
        ]:
            self.assertIn(f"did you mean {meant}?", self.reprise(*words, status=125).stderr)
        for *words, complaint in [
            ["xyzzy", "lists them"], ["run", "--gc", "azul", "Main", "there are serial"],
            ["run", "--heap", "1k", "Main", "--heap needs a size from 2m"],
            ["record", "-cp", ".", "--name", "--name needs a value"],
        ]:
            self.assertIn(complaint, self.reprise(*words, status=125).stderr)

    def test_of_javas_options(self):
        for option in "-XX:+UseSerialGX", "-XX:SurviorRatio=3", "-XX:+printgcdetails":
            ours = self.reprise("run", option, "Main", status=1).stderr.splitlines()[1]
            self.assertRegex(ours, r"(?i)^Did you mean '.*(UseSerialGC|SurvivorRatio=<value>|PrintGCDetails)'\?$")
        self.assertIn("Did you mean '--class-path'?", self.reprise("run", "--clas-path=.", "Main", status=1).stderr)

    def test_no_option_of_java_is_taken_for_a_slip(self):
        usage = self.execute(harness.JAVA, "--help").stdout + self.execute(harness.JAVA, "--help-extra").stdout
        options = set(re.findall(r"(?<!\S)--?[a-z][a-z-]+", usage))
        self.assertGreater(len(options), 40)
        commands = re.findall(r"^  (\w+) +JAVA_ARGS", self.reprise("--help").stdout, re.MULTILINE)
        self.assertIn("record", commands)
        # Without a JDK it stops right after reading its own options.
        taken = [(command, option) for command in commands for option in options if "has no option"
                 in self.reprise(command, option, "x", status=None, env={"JAVA_HOME": "/absent"}).stderr]
        self.assertEqual(taken, [])
