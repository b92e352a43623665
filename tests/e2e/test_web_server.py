"""What `reprise web` answers, and to whom."""

import http.client
import json
import os
import random
import time
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import browser
import harness

REFUSAL = (403, "Open the address that `reprise web` printed.\n")


class Server(harness.Case):
    def setUp(self):
        super().setUp()
        self.url = urlsplit(self.enterContext(browser.serving(self.store)))

    def get(self, path, method="GET", **headers):
        connection = http.client.HTTPConnection(self.url.netloc, timeout=harness.TIMEOUT_SECONDS)
        self.addCleanup(connection.close)
        connection.request(method, path, headers={name.replace("_", "-"): value for name, value in headers.items()})
        response = connection.getresponse()
        return response.status, response.read().decode()

    def ask_once(self, question, version=""):
        status, body = self.get(f"{self.url.path}ask?{urlencode({'q': json.dumps(question), 'v': version})}")
        self.assertEqual(status, 200)
        return json.loads(body)

    def ask(self, question, version=""):
        while "progress" in (reply := self.ask_once(question, version)):
            time.sleep(0.02)
        return reply

    def test_gives_nothing_without_the_token_or_to_another_origin(self):
        token, question = self.url.path.strip("/"), "ask?q=%5B%22list%22%5D"
        self.assertRegex(token, "^[0-9a-f]{32}$")
        for page in ("", question):
            for prefix in ("/", f"/{token[:-1]}/", f"/{token}0/", f"/{'0' * 32}/", f"//{token}/"):
                self.assertEqual(self.get(prefix + page), REFUSAL, prefix)
            for headers in ({"Host": "other.test"}, {"Host": f"127.0.0.1.other.test:{self.url.port}"},
                            {"Origin": "http://other.test"}, {"Origin": "null"}, {"Origin": "http://127.0.0.1:1"},
                            {"Sec_Fetch_Site": "same-site", "Sec_Fetch_Dest": "script"}):
                self.assertEqual(self.get(self.url.path + page, **headers), REFUSAL, headers)
            for headers in ({}, {"Origin": f"http://{self.url.netloc}"}, {"Host": "localhost:8080"},
                            {"Sec_Fetch_Site": "cross-site", "Sec_Fetch_Dest": "document"}):
                self.assertEqual(self.get(self.url.path + page, **headers)[0], 200, headers)
        self.assertEqual(self.get(self.url.path, "POST")[0], 405)
        self.assertEqual(self.get(self.url.path + "other")[0], 404)

    def test_listens_on_loopback_alone_with_a_new_token_each_time(self):
        sockets = [line.split() for table in ("tcp", "tcp6") if Path(f"/proc/net/{table}").exists()
                   for line in Path(f"/proc/net/{table}").read_text().splitlines()]
        self.assertEqual([each[1] for each in sockets if each[1].endswith(f":{self.url.port:04X}") and each[3] == "0A"],
                         [f"0100007F:{self.url.port:04X}"])
        with browser.serving(self.store) as other:
            self.assertNotEqual(urlsplit(other).path, self.url.path)

    def test_runs_only_commands_that_read_the_store(self):
        self.reprise("record", "-cp", browser.programs(), "Forest", "1")
        shown = self.report("show", "last")
        rec, file = shown["id"], str(self.directory / "written")
        for question in (["remove", rec], ["export", rec, file], ["heap", rec, f"--dump={file}"],
                         ["heap", rec, "--dump", file], ["heap", file, "--histo"], ["show", f"--store={file}"],
                         ["results", "last", f"--plots={file}"], ["stack", rec, "--at --at"], ["stack"], [], "list",
                         ["heap", rec, f"--diff={file}"], ["oom", file, f"--diff={file}"], ["debug", rec, "--jdwp=0"],
                         ["show", 1], None, ["stack", rec, *["--at=1"] * 50]):
            self.assertRegex(self.ask_once(question)["error"], "page may", question)
        self.assertIn('no sweep "--help"', self.ask(["results", "--help"])["error"])
        self.assertEqual(list(self.directory.iterdir()), [])
        self.assertEqual(self.ask(["list"]), {"result": [shown]})

    def test_keeps_answers_by_version_but_no_list_and_no_error(self):
        self.assertEqual(self.ask(["list"]), {"result": []})
        self.reprise("record", "-cp", browser.programs(), "Forest", "1")
        question = ["stack", self.ask(["list"])["result"][0]["id"], "--at=50%"]
        expected = {"result": self.report("stack", "last", "--at", "50%")}
        self.assertEqual(self.ask(question, "1"), expected)
        self.reprise("export", "last", "kept")
        self.reprise("remove", "last")
        self.reprise("compact")
        self.assertEqual(self.ask_once(question, "1"), expected)
        self.assertIn(question[1], self.ask(question, "2")["error"])
        self.reprise("import", "kept")
        self.assertEqual(self.ask(question, "2"), expected)

    def test_one_process_answers_all_questions_about_a_heap(self):
        self.reprise("record", "-cp", browser.programs(), "Forest", "100")
        rec = self.report("show", "last")["id"]
        questions = [["--histo"], ["--object=Forest.root"], ["--path=Forest.root"],
                     ["--query=select n from Forest$Node n"]]
        expected = [{"result": self.report("heap", rec, *flags)} for flags in questions]
        lines = "".join(f"{json.dumps(flags)}\r\n\r\n" for flags in questions * 2)
        printed = self.reprise("heap", rec, "--batch", stdin=lines).stdout
        self.assertEqual([json.loads(line) for line in printed.splitlines()], expected * 2)
        for line, message in [("--histo", "JSON array"), ("[1]", "a string"), ('["--dump=x"]', "--dump")]:
            self.assertIn(message, self.reprise("heap", rec, "--batch", stdin=line, status=125).stderr)

        for question in (["heap", rec, "--at=50%", "--histo"], ["heap", rec, "--dominators"]):
            self.assertEqual(self.ask(question), {"result": self.report(*question)})
        self.reprise("remove", rec)  # so that no new process could answer
        self.assertIn("0x1", self.ask(["heap", rec, "--object=0x1"])["error"])
        self.assertIn("selec", self.ask(["heap", rec, "--query=selec"])["error"])
        self.assertEqual([self.ask(["heap", rec, *flags]) for flags in questions], expected)

    def test_gives_only_source_files_and_guesses_none(self):
        def text(name):
            return f"/* package c; */ // {name}\r\npackage {name.split('/')[-2:][0]} ;"

        for name in ["a/Shop.java", "b/Shop.java", "one/b/Cart.java", "two/b/Cart.java", "notes.txt", "a/Only.java",
                     ".hidden/Key.java"]:
            (self.directory / "src" / name).parent.mkdir(parents=True, exist_ok=True)
            (self.directory / "src" / name).write_bytes(text(name).encode("utf-16" if name[0] == "a" else "utf-8"))
        (self.directory / "Outside.java").write_text("outside")
        folders = f"{self.directory}/src:{self.directory}/src/b"
        self.url = urlsplit(self.enterContext(browser.serving(self.store, "--source", folders)))
        for name in "a/Shop.java", "b/Shop.java", "a/Only.java":
            self.assertEqual(self.ask(["source", name])["result"]["text"].lstrip("\ufeff"), text(name))
        for name in ["b/Cart.java", "c/Shop.java", "c/Only.java", "Only.java", "notes.txt", "Key.java",
                     "../Outside.java", ""]:
            self.assertIn("name its folder with --source", self.ask(["source", name])["error"], name)

    def test_the_debugger_answers_alike_whatever_came_before(self):
        self.reprise("record", "-cp", browser.programs(), "Ledger", status=1)

        def answers(*questions):
            lines = "".join(f"{json.dumps(flags)}\n" for flags in questions)
            printed = self.reprise("debug", "last", "--batch", stdin=lines).stdout
            return [json.loads(line) for line in printed.splitlines()]

        questions = [[], ["--from=start", "--do=next 3"], ["--do=last-write ledger.total"], ["--do=printed booked"],
                     ["--do=reverse-next 2"], ["--do=next 9"], ["--do=allocated ledger"], ["--do=last-write expected"],
                     ["--break=Ledger.java:9 Ledger:10", "--do=reverse-continue"],
                     ["--from=start", "--break=Ledger.book", "--do=continue"], ["--from=start", "--do=continue"]]
        stops = [reply["result"] for reply in answers(*questions)]
        self.assertEqual(len({stop["place"] for stop in stops}), len(stops))
        again = [[f"--from={stop['place']}"] for stop in stops]
        mistakes = [["--do=watch bookings"], ["--break=Ledger:8 Ledger:5"], ["--do=last-write"], ["--do=quit"],
                    ["--from=1_2_3"], ["--object=x"], ["--dap"], ["--object=4000000000"], ["--thread=99"],
                    ["--frame=99"], [1], "--from=end", ["--from=0_0_0_0_0_0_0"]]
        replies = answers(*mistakes, *reversed(questions), *again)
        self.assertEqual([list(reply) for reply in replies[:len(mistakes)]], [["error"]] * len(mistakes))
        self.assertEqual([reply["result"] for reply in replies[len(mistakes):]],
                         stops[::-1] + [{**stop, "said": "", "output": ""} for stop in stops])

    def test_the_debugger_answers_every_random_question(self):
        self.reprise("record", "-cp", browser.programs(), "Twins", "fails", status=1)
        ticks, generator = self.report("show", "last")["ticks"], random.Random(5)
        numbers = [0, 1, 2, 3, 6, 13, -1, 5000, 14000, 2**31, 2**64]

        def tick():
            return generator.choice([ticks - generator.randrange(10 ** generator.randrange(7)), ticks + 1])

        def place():
            return "_".join(map(str, [tick(), *generator.choices(numbers, k=generator.choice([5, 6, 6, 6, 7]))]))

        def command():
            verbs = "step next finish reverse-step reverse-next reverse-finish last-write allocated print goto".split()
            verbs += ["continue", "reverse-continue"]
            operands = ["", "", "", "2", "count", "this", "seen", "first.name", "#14000", "#1[9]", "(", "é", "oom"]
            return f"{generator.choice(verbs)} {generator.choice(operands)}"

        makers = {"from": lambda: generator.choice([place, tick])(), "do": command,
                  "break": lambda: generator.choice(["Twins:12", "Twins.* 12", "check", ":", "é.é  Twins.java:70000"]),
                  **dict.fromkeys(["thread", "frame", "object", "first"], lambda: generator.choice(numbers))}
        questions = [[f"--{name}={make()}" for name, make in makers.items()
                      if generator.random() < (0.8 if name in ("from", "do") else 0.15)]
                     for _ in range(int(os.environ.get("REPRISE_QUESTIONS", "80")))]
        printed = self.reprise("debug", "last", "--batch", stdin="\n".join(map(json.dumps, questions))).stdout
        kinds = [next(iter(json.loads(line))) for line in printed.splitlines()]
        self.assertEqual((len(kinds), set(kinds)), (len(questions), {"result", "error"}))

    def test_names_what_is_wrong_with_its_options(self):
        for words, message in [(["web", "--port", str(self.url.port)], "Address already in use"),
                               (["web", "--port", "70000"], "up to 65535"),
                               (["web", "--hprof", "absent.hprof"], "absent.hprof"),
                               (["web", "--source", ".:absent", "--port", str(self.url.port)], "source folder absent"),
                               (["report", "absent", "out.html"], 'no sweep "absent"'),
                               (["report", "last", "absent/out.html"], "absent/out.html")]:
            self.assertIn(message, self.reprise(*words, status=125).stderr)
        self.assertEqual(list(self.directory.iterdir()), [])
