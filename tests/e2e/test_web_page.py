"""The views that a recording or a sweep opens with, in the page and in a report, with their figures checked against
the commands'."""

import csv
import json
import re
import shutil
from pathlib import Path
from urllib.parse import quote

from selenium.webdriver import Keys

import browser
import harness
from web_case import WebCase, size

MARKUP = "</script><!--<img src=x onerror=console.error(1)>\"'&amp;"
MARKUP_CLASS = "<img src=x onerror=alert(1)>"


class Page(WebCase):
    @classmethod
    def fill_store(cls):
        cls.dump = cls.directory / "leak.hprof"
        cls.record("leak", "-Xmx6m", "Orders", "1000000")
        cls.record("short", "-Xmx6m", "Orders", "1200")
        cls.reprise("heap", "leak", "--dump", cls.dump)
        return ["--hprof", cls.dump]

    def assert_histogram(self, rows, *words):
        self.assertGreater(len(rows), 5)
        self.assertEqual(rows, [[row["class"], f"{row['instances']:,}", size(row["bytes"])]
                                for row in self.answer("heap", *words, "--histo")[:len(rows)]])

    def test_recordings_are_searched_from_the_keyboard(self):
        self.open("")
        self.assertEqual([(row[0], row[5], row[6]) for row in self.browser.rows("recordings")],
                         [(each["name"] + each["command"] + (f"in {each['group']}" if each["group"] else ""),
                           f"{each['ticks']:,}", size(each["bytes"]))
                          for each in reversed(self.answer("list"))])
        self.actions().send_keys("/", "ORDERS 1000000").perform()
        self.assertEqual([row[1] for row in self.browser.rows("recordings")], ["OutOfMemoryError"])
        self.browser.driver.refresh()
        self.browser.settle()
        self.assertEqual(self.browser.texts("td a"), ["leak"])
        self.actions().send_keys("/", Keys.END, "x").perform()
        self.assertEqual(self.browser.texts(".table-foot"), ["Nothing matches."])

    def test_a_run_zooms_and_shows_an_instant(self):
        self.open_view("leak", "run")
        collections = self.answer("events", "leak", "--kind", "gc")
        self.assertEqual([[row[0], row[1], row[3], row[4]] for row in self.browser.rows("Collections")],
                         [[f"{gc['tick']:,}", gc["scope"], size(gc["before_bytes"]), size(gc["after_bytes"])]
                          for gc in collections[:6]])
        self.assertIn({"x": collections[0]["tick"], "y": collections[0]["before_bytes"]}, self.plotted("Heap")[2])
        self.assertEqual("".join(self.browser.texts(".output span:not(.stderr)")), self.reprise("replay", "leak"))

        axis = self.browser.find(".time-axis")
        self.actions().move_to_element(axis).click_and_hold().move_by_offset(200, 0).release().perform()
        self.browser.settle()
        start, end = int(self.choices()["from"]), int(self.choices()["to"])
        self.assertAlmostEqual((end - start) / self.answer("show", "leak")["ticks"], 200 / 1130, delta=0.02)
        self.assertEqual([row[0] for row in self.browser.rows("Collections")],
                         [f"{gc['tick']:,}" for gc in collections if start <= gc["tick"] <= end][:6])

        self.actions().move_to_element(axis).click().send_keys(Keys.RIGHT, "+").perform()
        self.browser.settle()
        at = self.choices()["at"]
        self.assertLess(start, int(at))
        self.assertAlmostEqual(int(self.choices()["to"]) - int(self.choices()["from"]), (end - start) / 2, delta=1)
        self.browser.driver.refresh()
        self.browser.settle()
        threads = self.answer("stack", "leak", "--at", at)["threads"]
        self.assertEqual(sorted(self.browser.texts(".threads .name")), sorted(thread["name"] for thread in threads))
        first = next(thread for thread in threads if thread["name"] == self.browser.texts(".threads .name")[0])
        self.assertEqual(self.browser.texts(".threads > details:first-child li")[-1], first["stack"][-1])
        self.assert_histogram(self.browser.rows(f"Live objects at tick {int(at):,}"), "leak", "--at", at)

    def test_a_crowded_run_gets_its_detail_when_zoomed(self):
        self.record("turns", "Turns", "3", "25000")
        start = self.answer("show", "turns")["ticks"] - 100000
        for choices, expected in [({}, "running .*%, else mostly ready to run"),
                                  ({"from": start, "to": start + 500}, r"(running|ready to run) for \d+ ticks")]:
            self.open_view("turns", "run", **choices)
            lanes = self.browser.find('canvas[aria-label^="Collections"]')
            self.actions().move_to_element(lanes).move_to_element_with_offset(
                lanes, 400, lanes.size["height"] // 2 - 60).perform()
            self.assertRegex(" ".join(self.browser.texts(".tip div")), f"turner-2 {expected}")

    def test_memory_has_suspects_a_treemap_and_a_flame_graph(self):
        self.open_view("leak", "memory")
        suspects = self.answer("oom", "leak")["suspects"]
        self.assertEqual(self.browser.texts(".notice strong"), ["A leak"])
        self.assertEqual(self.browser.texts(".suspects .name"), [suspect["holder"] for suspect in suspects])
        self.assertEqual(self.browser.texts(".suspects .path li"), suspects[0]["path"])
        self.assertEqual(self.plotted("What each suspect")[0],
                         [{"x": each["tick"], "y": each["bytes"]} for each in suspects[0]["history"]])

        largest = self.answer("heap", "leak", "--dominators", "--at", "oom")[0]
        tile, whole = self.browser.find("a.tile").size, self.browser.find(".treemap").size
        self.assertIn(size(largest["retained_bytes"]), self.browser.texts("a.tile")[0])
        self.assertAlmostEqual(tile["width"] * tile["height"] / whole["width"] / whole["height"], largest["share"],
                               delta=0.01)

        sites = self.answer("profile", "leak", "--top", "2000")
        self.assertEqual(self.browser.texts(".flame button")[0], f"all {size(sum(site['bytes'] for site in sites))}")
        receiving = sum(site["bytes"] for site in sites if any("Orders.receive" in frame for frame in site["stack"]))
        self.browser.find('.flame [title^="Orders.receive"]').click()
        chosen = self.browser.driver.switch_to.active_element
        self.assertEqual((chosen.text, chosen.size["width"]),
                         (f"Orders.receive {size(receiving)}", self.browser.find(".flame").size["width"]))

    def browse_heap(self, source):
        self.assert_histogram(self.browser.rows("Live objects"), source)
        self.browser.follow("Dominators")
        roots = self.answer("heap", source, "--dominators")
        self.assertEqual(self.browser.texts(".answer > .dominators > li > * > summary > .meter, "
                                            ".answer > .dominators > li > .leaf > .meter"),
                         [size(root["retained_bytes"]) for root in roots])
        self.browser.find(".dominators " * 4 + "summary .meter").click()
        self.browser.until(lambda: self.browser.texts(".dominators " * 5 + "a"))

        self.browser.follow("Query")
        self.browser.find("textarea").send_keys("select o.number, 7 from Orders$Order o where o.number == 5",
                                                Keys.CONTROL, Keys.ENTER)
        self.browser.until(lambda: "1 result" in self.browser.texts("h2"))
        self.assertEqual(self.browser.rows("1 result"), [["1", "5", "7"]])
        self.browser.follow("Histogram")
        self.browser.follow("Query")
        query = "select o from Orders$Order o where o.number == 5"
        self.browser.find("textarea").clear()
        self.browser.find("textarea").send_keys(query, Keys.CONTROL, Keys.ENTER)
        self.browser.until(lambda: "1 result" in self.browser.texts("h2"))
        self.browser.follow("Orders$Order")
        found = self.answer("heap", source, "--object", self.answer("heap", source, "--query", query)[0]["id"])
        self.assertEqual({row[0].rpartition(".")[2]: row[1] for row in self.browser.rows("Fields")},
                         {"number": "5", "customer": 'java.lang.String "customer-5"', "payload": "byte[2048]"})
        self.assertIn(size(found["retained_bytes"]), self.browser.texts(".card dd"))
        self.assertEqual([row[1] for row in self.browser.rows("referrer")],
                         [each["via"] for each in found["referrers"]])
        self.assertEqual(len(self.browser.texts(".path li")), len(self.answer("heap", source, "--path", found["id"])))

    def test_the_heap_of_a_recording_is_browsed(self):
        self.open_view("leak", "heap", at="end")
        self.browse_heap("leak")
        self.browser.find("label input").clear()
        self.browser.find("label input").send_keys("gc:1", Keys.ENTER)
        self.browser.until(lambda: self.choices().get("at") == "gc:1")
        self.browser.settle()
        self.assert_histogram(self.browser.rows("Live objects"), "leak", "--at", "gc:1")

    def test_a_heap_dump_is_diagnosed_and_browsed(self):
        self.open("")
        self.browser.follow(str(self.dump.resolve()))
        self.assertEqual(self.browser.texts(".suspects .name"),
                         [suspect["holder"] for suspect in self.answer("oom", self.dump)["suspects"]])
        self.browser.follow("Heap")
        self.browse_heap(self.dump)

    def test_a_truncated_dump_is_marked(self):
        cut = self.directory / "cut.hprof"
        cut.write_bytes(self.dump.read_bytes()[:-100_000])
        with browser.serving(self.store, "--hprof", cut) as url:
            for view in "memory", "heap":
                self.browser.open(f"{url}#/dump/{quote(str(cut.resolve()), safe='')}/{view}")
                self.assertEqual(self.browser.texts(".notice strong"), ["The dump is truncated"], view)

    def test_a_hunted_bug_is_an_interleaving(self):
        classes = harness.compile_files(harness.ROOT / "datasets/heisenbugs/OppositeTransfers.java")
        story = self.answer("hunt", "--name", "hunted", "--seed", "1", "--jobs", "1", "-cp", classes,
                            "OppositeTransfers", "buggy")["story"]
        self.open("")
        self.browser.follow("hunted")
        self.assertEqual(self.browser.texts(".step > span, .step li"),
                         [re.sub(r"\b([a-z]+\.)+(?=[A-Z])", "", text)
                          for step in story for text in [f"{step['thread']} ", step["text"], *step["at"]]])
        self.assertLessEqual({"out", "back"}, set(self.browser.texts(".interleaving .thread")))
        self.browser.follow("Run")
        self.assertEqual(self.browser.texts(".card .notice strong"), ["Deadlock"])

    def test_races_have_both_accesses(self):
        self.open_view("short", "races")
        races = self.answer("races", "short")
        self.assertIn("Orders.shipped", self.browser.texts("h2"))
        self.assertEqual(self.browser.texts("h2"), [race["field"] for race in races])
        self.assertEqual(self.browser.texts(".card a"),
                         [f"tick {access['tick']:,}" for race in races for access in race["accesses"]])

    def test_loaders_form_a_tree_and_a_class_has_a_life(self):
        self.open_view("short", "classes")
        self.assertEqual(self.browser.texts(".tree .tree .tree a"), ["app"])
        self.browser.follow("app")
        self.assertEqual([row[1] for row in self.browser.rows("loaded by app")],
                         [each["class"] for each in self.answer("classes", "short")
                          if (each["event"], each["loader"]) == ("load", "app")])
        self.browser.follow("Orders$Audit")
        self.assertEqual(self.browser.texts("td .badge.plain"),
                         [step["event"] for step in self.answer("classes", "short", "--why", "Orders$Audit")])

    def test_two_runs_lie_side_by_side(self):
        self.open_view("leak", "compare")
        self.browser.follow("short")
        difference = self.answer("diff", "leak", "short")
        self.assertEqual(self.browser.texts(".notice strong"),
                         [f"The runs part at tick {difference['first']['tick']:,}"])
        self.assertIn(["ticks", *map("{:,}".format, difference["facts"]["ticks"])], self.browser.rows("Differences"))
        self.assertNotRegex("".join(self.browser.texts("td")), "[\0\ufffd]")
        self.browser.find(".time-axis").send_keys("+")
        self.browser.until(lambda: "to" in self.choices())
        self.browser.driver.refresh()
        self.browser.settle()
        spans = self.browser.driver.execute_script(
            "return Object.values(Chart.instances).map(chart => chart.scales.x.max - chart.scales.x.min)")
        self.assertEqual(spans, [(difference["facts"]["ticks"][0] + 1) // 2] * 6)

    def test_a_group_is_a_message_diagram(self):
        server = self.start("record", "--name", "server", "--group", MARKUP, "-cp", browser.programs(), "Echo")
        self.reprise("record", "--name", "client", "--group", MARKUP, "-cp", browser.programs(), "Echo",
                     server.stdout.readline().strip(), "<b>hello")
        server.wait(harness.TIMEOUT_SECONDS)
        steps = self.answer("timeline", MARKUP)
        self.open("")
        self.browser.follow(MARKUP)
        self.assertEqual(self.browser.texts(".member"), ["client", "server"])
        self.assertEqual([text.split()[0] for text in self.browser.texts(".row span")],
                         [step["kind"] for step in steps])
        self.assertEqual(len(self.browser.texts(".arrow")), sum(len(step["causes"]) for step in steps))
        receipt = next(step["number"] for step in steps if step["data"])
        self.browser.find(f'.row[title^="Step {receipt} "]').click()
        self.browser.settle()
        self.assertEqual(self.browser.texts(".line .code"), ["send 8 B", 'receive "<b>hello"'])
        self.assertIn("Echo.main", self.browser.texts(".stack")[0])

    def downloaded(self, name):
        self.browser.find(f'[title="Download {name}"]').click()
        self.browser.until((self.directory / name).exists)
        return (self.directory / name).read_text()

    def test_an_experiment_fills_in_and_downloads(self):
        self.record(f"={MARKUP}", "-Xmx6m", "Orders", "1200")
        sweep = ["sweep", f"={MARKUP}", "--name", f"sweep {MARKUP}", "--gc", "serial,immix", "--heap", "6m,8m,9m",
                 "--rounds", "0"]
        interrupted = self.start(*sweep, "--jobs", "1")
        self.assertIn("6 cells", interrupted.stderr.readline())
        interrupted.kill()
        self.open("sweeps")
        self.assert_fits("sweeps")
        self.browser.follow(f"sweep {MARKUP}")
        self.assertRegex(self.browser.texts(".cells")[0], "^stopped[0-5] of 6 cells")
        rows = self.answer(*sweep)
        self.browser.until(lambda: self.browser.texts(".cells") == ["finished6 of 6 cells"])
        costs = [[row["collector"], row["heap_bytes"] >> 20,
                  round(row["modelled_cost"] / (row["modelled_cost"] - row["modelled_gc_cost"]), 6)] for row in rows]

        self.reprise("results", "last", "--plots", "plots")
        self.assertEqual(self.downloaded("pauses.svg"), (self.directory / "plots/pauses.svg").read_text())
        _, *points = csv.reader(self.downloaded("cost.csv").splitlines())
        self.assertEqual([[series, int(x), round(float(y), 6)] for _, series, x, y, _ in points], costs)
        self.assertEqual(points[0][0], f"'={MARKUP}")

        self.reprise("report", f"sweep {MARKUP}", "sweep.html")
        for url in (self.browser.driver.current_url, (self.directory / "sweep.html").as_uri()):
            self.browser.open(url)
            self.assertEqual(self.browser.texts(".good .command"),
                             [row["recommendation"]["flags"] for row in rows if row["recommended"]])
            self.assertEqual([round(point["y"], 6) for line in self.plotted("Modelled cost") for point in line],
                             [cost for _, _, cost in costs])
            self.assertEqual([[row[0], row[3], row[4]] for row in self.browser.rows("Configurations")],
                             [[row["collector"], str(row["collections"]), size(row["copied_bytes"])] for row in rows])
        self.assert_fits("sweep")

    def test_markup_is_text_on_the_page_and_in_a_report(self):
        classes = Path(shutil.copytree(browser.programs(), self.directory / "renamed"))
        for file in classes.glob("*.class"):
            renamed = file.with_name(file.name.replace("PlaceholderOfTheSameLength__", MARKUP_CLASS))
            renamed.write_bytes(file.read_bytes().replace(b"PlaceholderOfTheSameLength__", MARKUP_CLASS.encode()))
        self.reprise("hunt", "--name", f"a {MARKUP}", "--jobs", "1", "--trials", "1", "-cp", classes, "Markup", MARKUP)
        self.reprise("report", f"a {MARKUP}", "report.html")
        path = f"#/recording/{self.answer('show', f'a {MARKUP}')['id']}"
        places = [("run", ".output", MARKUP), ("run", ".threads .name", MARKUP), ("run", "td a", MARKUP_CLASS),
                  ("bug", ".notice p", MARKUP), ("bug", ".thread", MARKUP), ("memory", ".flame button", MARKUP_CLASS),
                  ("races", "h2", MARKUP_CLASS), ("races", ".stack li", MARKUP_CLASS), ("heap", "h1", MARKUP),
                  ("heap?show=dominators", "h1", MARKUP), ("classes?loader=app", "td a", MARKUP_CLASS)]
        live_places = [("heap?show=object&object=Markup.text", ".literal", json.dumps(MARKUP)),
                       ("heap?show=object&object=Markup.wide", ".literal", str(2**63 - 3)),
                       (f"classes?why={quote(MARKUP_CLASS)}", "h2", MARKUP_CLASS), ("compare", "h1", MARKUP)]
        report = (self.directory / "report.html").as_uri()
        for url, its_places in [(self.url, places + live_places), (report, places)]:
            for view, selector, text in its_places:
                with self.subTest(url=url[:4], view=view, selector=selector):
                    self.browser.open(f"{url}{path}/{view}")
                    self.assertIn(text, "\n".join(self.browser.texts(selector)))
                    self.assertEqual(self.browser.texts("img, body script, .command"), [])

        self.browser.open(report)
        self.assertEqual(self.browser.texts("[aria-current]"), ["Interleaving"])
        self.assertEqual(self.browser.driver.execute_script("return performance.getEntriesByType('resource')"), [])
        self.browser.open(f"{report}{path}/heap?at=5")
        self.assertEqual(self.browser.texts(".notice strong"), ["This report does not hold that"])

    def test_mistakes_and_emptiness_are_explained(self):
        leak = f"recording/{self.answer('show', 'leak')['id']}"
        for path, text in [("absent", "no such page"), ("%E0", "no such page"), ("dump/7", "--hprof"),
                           (f"{leak}/absent", "no such view"), (f"recording/{'0' * 16}", "0" * 16),
                           ("recording/00", "no such recording"), (f"{leak}/classes?why=Absent", "Nothing in this run"),
                           ("group/absent", 'the group "absent"'), ("sweep/absent", 'no sweep "absent"'),
                           (f"{leak}/heap?at=never", "never"), (f"{leak}/heap?show=query&query=selec", "selec")]:
            self.browser.open(f"{self.url}#/{path}")
            self.assertIn(text, self.browser.texts(".notice")[0], path)
        with browser.serving(self.directory / "empty") as url:
            self.browser.open(url)
            self.assertEqual(self.browser.texts(".notice strong"), ["No recordings yet"])
            self.browser.follow("Experiments")
            self.assertEqual(self.browser.texts(".notice strong"), ["No experiments yet"])

    def test_views_fit_a_phone_and_follow_the_colours(self):
        for view, choices in [("run", {}), ("memory", {}), ("heap", {"show": "histogram"}),
                              ("heap", {"show": "query", "query": "select o, o.customer from Orders$Order o"}),
                              ("heap", {"show": "dominators"}),
                              ("heap", {"show": "object", "object": "Orders$Order"}), ("races", {}), ("classes", {}),
                              ("classes", {"why": "Orders"}),
                              ("compare", {"with": self.answer("show", "short")["id"]})]:
            self.open_view("leak", view, **choices)
            self.assert_fits("-".join([view, *choices][:2] + [choices.get("show", "")]))
        self.open("")
        self.assert_fits("recordings")
        self.addCleanup(self.browser.prefer, "light")
        self.browser.prefer("dark")
        self.browser.until(lambda: self.browser.driver.execute_script(
            "return getComputedStyle(document.documentElement).backgroundColor") == "rgb(15, 17, 22)")
