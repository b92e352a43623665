"""The page keeps the user's place and input, shows what is cut as cut, and works by keyboard and on a phone."""

import os
import signal

from selenium.webdriver import Keys

import browser
import harness
from web_case import NARROW, WIDE, WebCase, size


def leak(name):
    return ["-cp", harness.compile_files(harness.ROOT / f"datasets/leaks/{name}.java"), name]


class Heaps(WebCase):
    @classmethod
    def fill_store(cls):
        cls.record("values", "Values")
        cls.record("caught", "-Xmx6m", "Caught")
        return []

    def test_memory_is_shown_as_it_was_at_the_error(self):
        self.reprise("report", "caught", "caught.html")
        path = f"#/recording/{self.answer('show', 'caught')['id']}"
        hoard = size(self.answer("heap", "caught", "--at", "oom", "--dominators")[0]["retained_bytes"])
        for url in self.url, (self.directory / "caught.html").as_uri():
            self.browser.open(f"{url}{path}/memory")
            self.assertIn("What retains the heap when memory ran out", self.browser.texts("h2"))
            self.assertEqual(self.browser.texts("a.tile")[0].partition(" ")[2], hoard)
            self.assertRegex(self.browser.texts(".notice dt")[-1], r"^Would -Xmx\d+m help")
            self.browser.follow("As a tree")
            self.assertEqual(self.browser.texts(".dominators .meter")[0], hoard)
            self.browser.follow("Heap")
            self.assertEqual(self.browser.texts("h2"), ["Live objects by class when memory ran out"])
            self.browser.open(f"{url}{path}/heap?at=end")
            self.assertEqual(self.browser.rows("at the end")[0][2],
                             size(self.answer("heap", "caught", "--histo")[0]["bytes"]))

    def test_a_suspect_leads_into_the_heap(self):
        self.open_view("caught", "memory")
        history = self.answer("oom", "caught")["suspects"][0]["history"]
        self.assertEqual(self.plotted("What each suspect", "scales.x.min"), history[0]["tick"])
        self.assertEqual(self.browser.texts("button.position"), [])
        self.browser.follow("Caught.hoard")
        self.assertEqual((self.browser.texts("h2")[0], self.choices()["at"]), ("java.util.ArrayList", "oom"))

    def test_a_diagnosis_says_what_its_figures_are(self):
        self.reprise("record", "--name", "giant", "-Xmx16m", *leak("GiantFrame"))
        self.open_view("giant", "memory")
        facts = dict(zip(self.browser.texts(".notice dt"), self.browser.texts(".notice dd")))
        self.assertEqual((facts["Asking for"], facts["Would more heap help?"]),
                         (size(self.answer("oom", "giant")["requested_bytes"]),
                          "no heap that may be tried has room for it"))
        self.reprise("record", "--name", "loaders", "-XX:MaxMetaspaceSize=12m", *leak("RedeployLoader"))
        self.open_view("loaders", "memory")
        self.assertIn("of metaspace", self.browser.texts(".suspects .meter")[0])
        self.assertEqual(self.plotted("What each suspect", "options.scales.y.title.text"), "bytes of metaspace")
        self.reprise("record", "--name", "young", "-Xmx64m", *leak("JustBegun"))
        self.open_view("young", "memory")
        self.assertEqual(self.browser.texts(".notice.warning strong"), ["Undecided, though memory has not run out"])
        self.open_view("values", "memory")
        self.assertEqual(self.browser.texts(".notice.good"), [])

    def test_a_tile_of_a_running_recording_keeps_its_instant(self):
        running = self.start("record", "--name", "running", "-cp", browser.programs(), "Caught", "waits")
        running.stdout.readline()
        self.browser.until(lambda: "hoard" in self.reprise("oom", "running") if self.answer("show", "running")["ticks"]
                           else False)
        self.open_view("running", "memory")
        ticks = self.answer("show", "running")["ticks"]
        self.browser.until(lambda: self.answer("show", "running")["ticks"] > ticks)
        self.browser.driver.execute_script("document.querySelector('a.tile').click()")
        self.browser.until(lambda: "object" in self.choices())
        self.browser.settle()
        self.assertLessEqual(int(self.choices()["at"]), ticks)
        self.assertEqual(self.browser.texts("h2")[0], "class Caught")

    def test_the_dominators_that_are_left_out_have_a_size_and_open(self):
        self.open_view("values", "heap", show="dominators")
        rows = self.answer("heap", "values", "--dominators", "--depth", "1", "--top", "1000000")
        top = ".dominators:not(.dominators *) > li"
        self.assertEqual(self.browser.texts(f"{top}.rest .meter"),
                         [size(sum(row["retained_bytes"] for row in rows[10:]))])
        self.browser.find(f"{top}.rest button").click()
        self.browser.until(lambda: len(self.browser.texts(top)) == 41)
        self.browser.settle()
        self.browser.find(".dominators " * 4 + "summary .meter").click()
        self.browser.until(lambda: self.browser.texts(".dominators " * 5 + "a"))
        self.assertIn(f"and 2,990 more{size(2990 * 336)}", self.browser.texts(".rest"))
        self.browser.press("and 2,990")
        self.assertIn(f"and 2,960 more{size(2960 * 336)}", self.browser.texts(".rest"))
        opened = self.browser.texts(".dominators a")
        self.browser.follow("long[40]")
        self.back()
        self.assertEqual(self.browser.texts(".dominators a"), opened)

    def test_values_are_readable_and_cut_ones_say_so(self):
        self.open_view("values", "heap", show="object", object="Values.kept")
        self.assertEqual({row[0].rpartition(".")[2]: row[1] for row in self.browser.rows("Fields")}, {
            "essay": f'java.lang.String "{"word " * 40}"… of 500 characters', "blank": 'char[300] ""', "letter": "'q'",
            "boxed": "java.lang.Integer 12345", "sign": r"java.lang.Character '\u000a'", "size": "Values$Size LARGE",
            "many": "java.util.ArrayList"})
        self.open_view("values", "heap", show="query", query="select {id: '0x1', class: 'c', n: 7} from Values v")
        self.assertEqual(self.browser.texts("td li"), ['id: "0x1"', 'class: "c"', "n: 7"])

    def test_back_leads_to_the_same_place_in_a_list(self):
        self.open_view("values", "heap")
        self.browser.find("input[type=search]").send_keys("java")
        self.browser.press("Class")
        self.browser.press("Show more")
        rows = self.browser.rows("Live objects")
        self.browser.follow(rows[120][0])
        self.assertTrue(self.browser.is_in_sight("textarea"))
        self.back()
        self.assertEqual(self.browser.rows("Live objects"), rows)
        self.assertTrue(self.browser.is_in_sight("tr:nth-child(121) a"))

    def test_what_is_typed_is_not_lost(self):
        self.open_view("values", "heap", show="query")
        query = "select v.letter from Values v"
        for at, button in ("99%", "Run"), ("98%", "Go"):
            self.browser.find("label input").clear()
            self.browser.find("label input").send_keys(at)
            self.browser.find("textarea").clear()
            self.browser.find("textarea").send_keys(query := query + " ")
            self.browser.press(button)
            self.assertEqual((self.choices()["at"], self.choices()["query"]), (at, query.strip()))
        self.browser.find("textarea").send_keys(" where")
        self.browser.follow("Dominators")
        self.browser.follow("Query")
        self.assertEqual(self.browser.find("textarea").get_property("value"), f"{query.strip()} where")
        self.assertIn("1 result", self.browser.texts("h2"))

    def test_a_class_that_was_not_found_can_be_looked_up(self):
        self.open_view("values", "classes", search="Values$Size")
        self.assertEqual([row[1:3] for row in self.browser.rows("loaded")], [["Values$Size", "app"]])
        self.browser.find("input[type=search]").clear()
        self.browser.find("input[type=search]").send_keys("no.such.Driver")
        self.browser.follow("Did anything ask for no.such.Driver?")
        self.assertIn("not-found", self.browser.texts(".badge.bad"))
        self.assertEqual({row[2] for row in self.browser.rows("The life")}, {"main"})
        self.addCleanup(self.redraw, WIDE)
        self.redraw(NARROW)
        self.assertRegex(self.browser.find("td a").text, r"^[\d,]+$")


class Runs(WebCase):
    @classmethod
    def fill_store(cls):
        cls.record("values", "Values")
        cls.record("handover", "Handover")
        cls.record("crowd", "Turns", "70", "3")
        return []

    def test_two_runs_part_at_the_input_that_differs(self):
        for name in "apples", "pears":
            (self.directory / "input").write_text(name[:5])
            self.reprise("record", "--name", name, "-cp", browser.programs(), "Reads", "input")
        self.open_view("apples", "compare", **{"with": self.answer("show", "pears")["id"]})
        self.assertEqual(self.browser.texts(".notice > p"), ['They get different inputs, in thread "main".'])
        self.assertRegex(self.browser.texts(".notice dl")[0],
                         r'In applesat tick [\d,]+, read returns 5; .*"apple"In pears.*"pears"')
        self.assertIn("Reads.main(Reads.java:8)", self.browser.texts(".notice li"))

    def test_two_runs_that_differ_by_a_hash_blame_no_switch(self):
        for seed in "1", "2":
            self.reprise("record", "--name", f"hash-{seed}", "--seed", seed, "-cp", browser.programs(), "Reads")
        self.open_view("hash-1", "compare", **{"with": self.answer("show", "hash-2")["id"]})
        self.assertIn("identity hashes", self.browser.texts(".notice > p")[0])

    def test_compared_runs_get_detail_and_take_keys(self):
        self.record("turns", "Turns", "3", "25000")
        start = self.answer("show", "turns")["ticks"] - 100000
        self.open_view("turns", "compare",
                       **{"with": self.answer("show", "values")["id"], "from": start, "to": start + 500})
        lanes = self.browser.find('canvas[aria-label^="Collections"]')
        self.browser.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", lanes)
        self.actions().move_to_element_with_offset(lanes, 100, lanes.size["height"] // 2 - 60).perform()
        self.assertRegex(" ".join(self.browser.texts(".tip div")), r"turner-2 (running|ready to run) for \d+ ticks")
        self.browser.find(".time-axis").send_keys(Keys.RIGHT)
        self.browser.settle()
        self.assertEqual((self.browser.texts(".tabs [aria-current]"), self.browser.texts(".card .aside a")[0]),
                         (["Compare"], f"Open at tick {start + 260:,}"))

    def test_a_stretch_has_its_classes_and_each_threads_share(self):
        ticks = self.answer("show", "handover")["ticks"]
        stretch = {"from": ticks // 4, "to": ticks // 4 * 3}
        self.open_view("handover", "run", **stretch)
        activity = self.answer("activity", "handover", *(f"--{name}={tick}" for name, tick in stretch.items()))
        self.assertGreaterEqual(self.plotted("Classes", "scales.y.max"), activity["classes"][0][1])
        painted = self.browser.driver.execute_script("""
            const {ctx, chartArea: {left, top, width}} = Chart.getChart(arguments[0]);
            const copy = new OffscreenCanvas(2000, 2000).getContext("2d", {willReadFrequently: true});
            copy.drawImage(ctx.canvas, 0, 0);
            return arguments[1].map((_, row) => copy.getImageData(left, top + (row + 2) * 22, width, 22).data.filter(
                (red, at, all) => at % 4 === 0 && red < 100 && all[at + 3]).length / Math.floor(width) / 14)""",
                                                     self.browser.find('canvas[aria-label^="Collections"]'),
                                                     activity["threads"])
        shares = [thread["ticks"]["running"] / (stretch["to"] - stretch["from"]) for thread in activity["threads"]]
        self.assertTrue(0.5 < max(shares) < 0.9, shares)
        for share, height in zip(shares, painted, strict=True):
            self.assertAlmostEqual(height, share, delta=0.12)

    def test_a_race_leads_to_its_thread(self):
        self.open_view("values", "races")
        self.assertRegex(self.browser.texts("h2")[0], ", element 7$")
        access = self.answer("races", "values")[0]["accesses"][1]
        self.browser.follow(f"tick {access['tick']:,}")
        self.assertEqual(self.browser.texts(".threads > [open] summary")[0], f"{access['thread']}runnableruns now")
        self.assertTrue(self.browser.is_in_sight(".threads > [open] li"))
        self.browser.press("Finalizer")
        self.browser.find(".time-axis").send_keys(Keys.LEFT)
        self.browser.until(lambda: self.choices()["at"] != str(access["tick"]))
        self.browser.settle()
        self.assertIn("Finalizer", self.browser.texts(".threads > [open] .name"))

    def test_output_is_picked_by_keyboard(self):
        self.open_view("values", "run")
        self.browser.driver.execute_script("document.querySelector('.output').focus()")
        self.type(Keys.UP, Keys.UP, Keys.ENTER)
        self.assertEqual(int(self.choices()["at"]), self.answer("activity", "values")["output"][-2]["tick"])

    def test_many_lanes_open_and_their_labels_can_be_told_apart(self):
        self.addCleanup(self.redraw, WIDE)
        self.open_view("crowd", "run")
        height = self.browser.find('canvas[aria-label^="Collections"]').size["height"]
        self.browser.driver.execute_script("""
            const fillText = CanvasRenderingContext2D.prototype.fillText;
            window.labels = new Map();
            CanvasRenderingContext2D.prototype.fillText = function (text, x, y) {
                const right = this.getTransform().e + x + this.measureText(text).actualBoundingBoxRight;
                labels.set(text, right <= this.canvas.width);
                fillText.call(this, text, x, y);
            }""")
        self.redraw(NARROW)
        self.browser.press("Show more")
        total = self.answer("activity", "crowd")["thread_count"]
        self.assertEqual(self.browser.find('canvas[aria-label^="Collections"]').size["height"],
                         height + 22 * (total - 48))
        labels = self.browser.driver.execute_script("return Object.fromEntries(labels)")
        self.assertEqual(len([text for text in labels if text.startswith("turn")]), 70)
        self.assertIn("Refer…ndler", [text[:5] + "…" + text[-5:] for text in labels if "…" in text])
        self.assertEqual([text for text, fits in labels.items() if not fits], [])

    def test_the_rest_of_many_stacks_opens(self):
        self.record("sleepers", "Turns", "70", "300")
        at = self.answer("show", "sleepers")["ticks"] - 200000
        total = len(self.answer("stack", "sleepers", "--at", str(at))["threads"])
        self.open_view("sleepers", "threads", at=at)
        self.assertEqual(self.browser.texts(".threads .table-foot"), [f"and {total - 50} moreShow more"])
        self.browser.find(".threads .table-foot button").click()
        self.assertEqual(len(self.browser.texts(".threads .name")), total)

    def test_a_group_is_followed_from_send_to_receipt(self):
        server = self.start("record", "--name", "server", "--group", "echo", "-cp", browser.programs(), "Echo")
        self.reprise("record", "--name", "client", "--group", "echo", "-cp", browser.programs(), "Echo",
                     server.stdout.readline().strip(), "x" * 100)
        server.wait(harness.TIMEOUT_SECONDS)
        receipt = next(step for step in self.answer("timeline", "echo") if step["data"])
        self.addCleanup(self.redraw, WIDE)
        self.open("", search="client")
        self.redraw(NARROW)
        self.browser.follow("echo")
        self.browser.find(f'.row[title^="Step {receipt["causes"][0]} "]').send_keys(Keys.ENTER)
        self.browser.settle()
        self.assertTrue(self.browser.is_in_sight(".detail h2"))
        self.type(Keys.TAB)
        self.assertRegex(self.browser.driver.switch_to.active_element.get_property("title"),
                         f"^Step {receipt['causes'][0] + 1} ")
        self.browser.press(f"Received in step {receipt['number']}")
        self.assertEqual(self.browser.texts(".detail .line .code")[-1], f'receive "{"x" * 32}"… of 100 B')
        self.assert_fits("group")


class Sweeps(WebCase):
    @classmethod
    def fill_store(cls):
        cls.record("short", "-Xmx6m", "Orders", "3000")
        return []

    def state(self):
        return self.browser.texts(".cells .badge")

    def test_the_limit_is_plotted_and_the_goal_can_be_changed(self):
        rows = self.answer("sweep", "short", "--name", "goals", "--gc", "serial,markcompact", "--heap", "6m,12m",
                           "--rounds", "0")
        self.addCleanup(self.reprise, "remove", "--sweeps", "goals")
        self.open("sweep/goals")
        self.assertEqual(self.browser.texts(".legend")[0], "serialmarkcompactthe limit")
        plot = self.answer("results", "goals", "--curves")["limit"]
        self.assertEqual(self.plotted("Modelled GC time against the limit")[-1],
                         [point for point in plot["panels"][0]["points"] if point["series"] == 2])
        self.assertEqual([row[8] for row in self.browser.rows("Configurations")],
                         ["" if row["limit_ratio"] is None else f"{row['limit_ratio']:.2f}" for row in rows])
        self.assert_fits("limit")
        self.browser.follow("footprint")
        self.assertEqual(self.browser.texts(".notice strong"), ["Best for footprint"])
        for goal, title in [("soon", "That did not work"), ("pause,heap<2m", "Nothing is recommended"),
                            ("pause,heap<100m", "Best for pause")]:
            self.browser.find("form input").clear()
            self.browser.find("form input").send_keys(goal, Keys.ENTER)
            self.browser.until(lambda: self.browser.texts(".notice strong") == [title])
        advised = next(row for row in self.answer("results", "goals", "--goal", goal) if row["recommended"])
        self.assertEqual(self.browser.texts(".good .command"), [advised["recommendation"]["flags"]])
        self.assertIn("at most 100m", self.browser.texts(".good > p")[0])

    def test_a_sweep_is_followed_as_it_runs_stops_and_runs_again(self):
        self.open("sweeps")
        words = ["sweep", "short", "--name", "many", "--gc", "all", "--heap", "6m", "--jobs", "1", "--rounds", "0"]
        sweep = self.start(*words)
        sweep.stderr.readline()
        self.browser.until(lambda: self.answer("list", "--sweeps")[-1]["cells_done"] >= 2)
        os.kill(sweep.pid, signal.SIGSTOP)
        done = self.answer("list", "--sweeps")[-1]["cells_done"]
        self.browser.until(lambda: "".join(self.browser.texts("td .meter")).startswith(f"{done} of "))
        self.browser.follow("many")
        self.assertEqual((self.state(), self.browser.texts(".notice.good")), (["running"], []))
        self.browser.press("Longest pause")
        sweep.kill()
        self.browser.until(lambda: self.state() == ["stopped"])
        self.reprise("report", "many", "many.html")

        rows = self.answer(*words)
        self.browser.until(lambda: self.state() == ["finished"])
        self.assertEqual(self.browser.texts("[aria-sort=descending]"), ["Longest pause, modelled"])
        self.browser.press("Longest pause")
        served = [row[2].startswith(("served", "recommended")) for row in self.browser.rows("Configurations")]
        self.assertEqual(served, sorted((row["outcome"] == "same" for row in rows), reverse=True))
        self.assertIn(False, served)
        styles = self.browser.driver.execute_script("""
            return [...document.querySelector(".card:nth-child(2) .legend").querySelectorAll("line")].map(
                ({style}) => [style.stroke, style.strokeDasharray])""")
        self.assertEqual((len({colour for colour, _ in styles}), len({dashes for _, dashes in styles})), (len(rows), 4))
        self.assert_fits("sweep-all")

        self.reprise("sweep", "short", "--name", "many", "--gc", "epsilon", "--heap", "4m")
        self.browser.until(lambda: self.browser.texts(".cells .meter") == ["1 of 1 cells"])
        self.assertEqual(self.browser.texts(".notice strong"), ["Nothing is recommended"])
        self.assertNotIn("yet", self.browser.texts("main")[0])
        self.browser.open((self.directory / "many.html").as_uri())
        self.assertEqual(self.browser.texts(".notice strong"), ["The sweep is unfinished, so nothing is recommended"])
