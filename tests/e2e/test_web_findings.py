"""The page's views of what hunts and diagnoses find, the source beside them, and stepping through a run."""

import json
import shutil

from selenium.webdriver import Keys

import browser
import harness
import jdks
from web_case import WebCase, size

DATASETS = harness.ROOT / "datasets"
JUNIT = "/usr/share/java/junit4.jar:/usr/share/java/hamcrest.jar"
SUITE = """import org.junit.*;
public class CartTest {
    int items;
    @Test public void adds() { Assert.assertEquals(2, 1 + 1); }
    @Test public void addsFromTwoThreads() throws Exception {
        Thread other = new Thread(() -> items++);
        other.start();
        items++;
        other.join();
        Assert.assertEquals(2, items);
    }
    @Test public void waits() throws Exception {
        Thread other = new Thread(() -> items++);
        other.start();
        other.join();
    }
    @Ignore @Test public void rests() {}
}"""
PARSE = 'public class Parse { public static void main(String[] arguments) { Integer.parseInt("x"); } }'
CROWD = """import java.util.concurrent.*;
public class Crowd {
    static final CountDownLatch never = new CountDownLatch(1), started = new CountDownLatch(3001);
    static void await() {
        started.countDown();
        try { never.await(); } catch (InterruptedException stopped) {}
    }
    static synchronized void pin() { await(); }
    public static void main(String[] arguments) throws Exception {
        for (int i = 0; i < 3000; i++)
            Thread.startVirtualThread(Crowd::await);
        Thread.ofVirtual().name("pinning").start(Crowd::pin);
        started.await();
        Thread.sleep(200);
    }
}"""


def dataset(path):
    return ["-cp", harness.compile_files(DATASETS / path), (DATASETS / path).stem]


class Hunts(WebCase):
    @classmethod
    def fill_store(cls):
        return ["--source", f"{browser.SOURCES}:{DATASETS}"]

    def hunt(self, name, *words):
        found = self.answer("hunt", "--name", name, "--seed", "1", "--jobs", "1", *words)
        self.open_view(name, "bug")
        return found

    def test_a_story_has_its_cause_its_source_and_a_column_for_each_thread(self):
        found = self.hunt("twins", "-cp", browser.programs(), "Twins")
        self.assertEqual(self.browser.texts(".conditions"), ["It takes 1 preemption."])
        self.assertEqual(len(self.browser.texts(".cause > li")), len(found["cause"]))
        self.assertEqual(len({name for name in self.browser.texts(".thread") if name.startswith("twin #")}), 2)
        self.assertIn("count = seen + 1;", self.browser.texts(".step .excerpt span"))
        self.assert_fits("bug")
        self.browser.find(".failing button.position").click()
        self.browser.settle()
        self.assertEqual(self.browser.texts(".failing .excerpt i"), [str(line) for line in range(7, 18)])
        self.browser.follow(f"{found['story'][-1]['tick']:,}")
        self.assertRegex(self.browser.texts(".threads li")[0], r"^Twins.check\(Twins.java:12\)12throw new")
        self.back()
        for place, step in enumerate(found["story"]):
            self.browser.driver.execute_script("document.querySelectorAll('.when a + a')[arguments[0]].click()", place)
            self.browser.until(lambda: self.browser.texts(".frames button"))
            self.assertEqual(self.browser.texts(".frames [aria-current]")[:len(step["at"])], step["at"][:1], step)
            self.back()

    def test_the_jdks_frames_have_the_source_of_that_update(self):
        home = jdks.home("21")
        if not (home / "lib/src.zip").exists():
            self.skipTest(f"{home} has no sources")
        self.reprise("record", "--name", "parsing", "-cp", harness.compile_sources({"Parse.java": PARSE}), "Parse",
                     JAVA_HOME=home)
        self.open_view("parsing", "steps")
        self.browser.press("java.lang.Integer.parseInt")
        self.assertIn("NumberFormatException.forInputString(", self.browser.texts(".marked span")[0])
        self.open_view("parsing", "threads")
        self.assertEqual(self.browser.texts(".library .excerpt"), [])
        self.browser.driver.execute_script("document.querySelector('.library button.position').click()")
        self.browser.settle()
        self.assertTrue(self.browser.texts(".library .excerpt .marked"))

    def test_a_story_has_the_hunts_verdict(self):
        self.hunt("always", "--trials", "40", "-cp", browser.programs(), "Twins", "always")
        self.assertIn("this is no heisenbug", self.browser.texts(".conditions")[0])
        self.hunt("order", *dataset("heisenbugs/SetOfOrder.java"), "buggy")
        self.assertIn("the order of Set.of and Map.of", self.browser.texts(".conditions")[0])

    def test_a_story_of_many_threads_has_one_column(self):
        story = self.hunt("hundred", *dataset("heisenbugs/HundredWriters.java"), "buggy")["story"]
        self.assertGreater(len({step["thread"] for step in story}), 4)
        self.assertEqual(self.browser.find(".in-one-column .who").text, story[0]["thread"])
        self.assert_fits("bug-of-many")

    def test_a_stale_read_leads_to_the_store_that_it_missed(self):
        story = self.hunt("half", *dataset("reorderings/Reorderings.java"), "singleton", "buggy")["story"]
        stale = next(step["stale"] for step in story if "stale" in step)
        self.assertIn(f"To forbid that, {stale['remedy']}.", self.browser.texts(".stale .note")[0])
        self.assert_fits("stale")
        self.browser.follow(f"the store at tick {stale['missed']['tick']:,}")
        self.assertIn("runs now", next(text for text in self.browser.texts(".threads summary")
                                       if text.startswith(stale["missed"]["thread"])))

    def test_a_suite_leads_to_its_flaky_test(self):
        classes = harness.compile_sources({"CartTest.java": SUITE}, ["-cp", JUNIT])
        result = self.answer("hunt", "--suite", classes, "--seed", "1", "--jobs", "1", "--trials", "60", "-cp", JUNIT)
        self.open("")
        self.browser.follow("Tests")
        self.assert_fits("suites")
        self.browser.find("td a").click()
        self.browser.until(lambda: self.browser.texts("h1") == ["A hunt of 4 tests"])
        self.assertEqual(list(zip(self.browser.texts("td .code"), self.browser.texts("td .badge"))),
                         [("CartTest#addsFromTwoThreads", "flaky"), ("CartTest#rests", "not hunted"),
                          ("CartTest#waits", "clean"), ("CartTest#adds", "nothing to vary")])
        flaky = next(test for test in result["tests"] if test["found"])
        self.assertEqual(self.browser.texts("td .hint")[0], flaky["failure"]["message"])
        self.assert_fits("suite")
        self.browser.follow(flaky["test"])
        self.assertEqual(self.browser.texts("h1"), [flaky["recording"]])
        self.browser.driver.execute_script("[...document.querySelectorAll('.when a + a')].at(-1).click()")
        self.browser.until(lambda: self.browser.texts(".frames button"))
        self.assertEqual(self.browser.texts(".frames [aria-current]"),
                         ["CartTest.addsFromTwoThreads(CartTest.java:10)"])
        self.back()
        self.assertIn("CartTest.<init>", harness.run([harness.REPRISE, "debug", "--store", self.store, "last"],
                                                     stdin="goto start\n").stdout)
        self.assertIn(f"failed\n  {flaky['test']}  ({flaky['recording']})\n", self.reprise("list", "--suites"))
        self.reprise("remove", flaky["recording"])
        self.back()
        self.assertIn("no longer in the store", self.browser.texts("td .hint")[0])
        self.assertNotIn("expected", json.dumps(self.answer("list", "--suites")))

    def test_a_systems_find_has_nodes_messages_and_faults_in_one_diagram(self):
        shutil.copytree(harness.compile_files(DATASETS / "systems/bank/Bank.java"), self.directory / "classes")
        shutil.copy(DATASETS / "systems/bank/unsynced.system", self.directory)
        find = self.answer("hunt", "--system", "unsynced.system", "--name", "bank", "--seed", "1", "--jobs", "1")
        self.open("", search="bank-teller")
        self.browser.follow("bank-teller-1")
        self.assertEqual(self.browser.texts(".notice > p")[0], find["failure"]["message"])
        self.assert_fits("faults")
        self.browser.follow("With all nodes and messages")
        rows = self.answer("timeline", "bank")
        self.assertEqual(self.browser.texts(".member"), ["bank", "teller"])
        self.assertEqual([text.split()[0] for text in self.browser.texts(".row")],
                         [row["text"].split()[0] if row["kind"] == "fault" else row["recording"].split("-")[1]
                          for row in rows])
        self.assertEqual(self.browser.texts(".fault"), [fault["text"] for fault in find["faults"]])
        self.assertEqual(len(self.browser.texts(".arrow")), sum(len(row.get("causes", [])) for row in rows))
        self.assert_fits("system")
        self.browser.press("Fault 1")
        self.assertEqual(self.browser.driver.switch_to.active_element.text, find["faults"][0]["text"])


class Memory(WebCase):
    @classmethod
    def fill_store(cls):
        cls.dumps = [cls.directory / "earlier.hprof", cls.directory / "later.hprof"]
        cls.record("leak", "-Xmx6m", "Orders", "1000000")
        for dump, at in zip(cls.dumps, ["50%", "oom"]):
            cls.reprise("heap", "leak", "--at", at, "--dump", dump)
        return [*(f"--hprof={dump}" for dump in cls.dumps), "--source", DATASETS]

    def test_two_dumps_are_compared(self):
        earlier, later = self.dumps
        self.open_dump(later, "compare")
        self.browser.follow(str(earlier.resolve()))
        suspects = self.answer("oom", later, "--diff", earlier)["suspects"]
        self.assertEqual(self.browser.texts(".notice strong"), ["Orders$Audit.trail has grown most"])
        self.assertIn(f"+{size(suspects[0]['growth_bytes'])}, now {size(suspects[0]['retained_bytes'])}",
                      self.browser.texts(".suspects .meter")[0])
        row = self.answer("heap", later, "--diff", earlier)[0]
        self.assertEqual(self.browser.rows("Change by class")[0],
                         [row["class"], f"+{row['instances']:,}", f"+{size(row['bytes'])}"])
        self.assert_fits("dumps")
        self.browser.follow("Threads")
        self.assertIn("worker-1", self.browser.texts(".threads .name"))

    def test_the_ticks_of_a_stretch_are_a_flame_graph(self):
        stretch = {"from": 5_000_000, "to": 9_000_000}
        self.open_view("leak", "run", **stretch)
        self.browser.follow("where the ticks go")
        methods = self.answer("profile", "leak", "--ticks", "--from=5000000", "--to=9000000")["methods"]
        self.assertEqual([row[:2] for row in self.browser.rows("By method")],
                         [[f"{each['class']}.{each['name']}", f"{each['self_ticks']:,}"] for each in methods[:15]])
        whole, work = sum(each["self_ticks"] for each in methods), next(m for m in methods if m["name"] == "work")
        self.assertEqual(self.browser.texts(".flame button")[0], f"all {whole:,}")
        self.assertAlmostEqual(self.browser.find('.flame [title^="Orders.work"]').size["width"],
                               self.browser.find(".flame").size["width"] * work["total_ticks"] / whole, delta=20)
        self.assert_fits("profile")

    def test_regions_are_painted_over_time(self):
        self.reprise("record", "--name", "shop", "-Xmx32m", *dataset("examples/Sessions.java"))
        self.open_view("shop", "regions")
        self.assertEqual(self.browser.texts("h2"), ["Regions under g1, in place of serial"])
        regions = self.answer("regions", "shop", "--gc", "g1")
        self.assertLessEqual(set("ESO"), {letter for sample in regions["samples"] for letter in sample["kinds"]})
        places = [(sample["tick"], index, letter) for sample in regions["samples"][20::20]
                  for index, letter in enumerate(sample["kinds"]) if sample["fills"][index] == "9"]
        colours = self.browser.driver.execute_script("""
            const {ctx, scales: {x, y}} = Chart.getChart(document.querySelector("canvas"));
            const copy = new OffscreenCanvas(2000, 2000).getContext("2d", {willReadFrequently: true});
            copy.drawImage(ctx.canvas, 0, 0);
            return arguments[0].map(([tick, region]) => copy.getImageData(
                x.getPixelForValue(tick) - 2, y.getPixelForValue(region + 0.5), 1, 1).data.join())""", places)
        legend = {"E": "18,165,184,255", "S": "230,159,0,255", "O": "79,91,213,255", "H": "217,83,30,255"}
        self.assertGreater(len(places), 20)
        self.assertEqual(colours, [legend[letter] for _, _, letter in places])
        self.assert_fits("regions")
        self.browser.find(".time-axis").send_keys("+")
        self.browser.until(lambda: "to" in self.choices())
        self.browser.settle()
        self.assertEqual(self.plotted("The use of each", "scales.x.max"), int(self.choices()["to"]))

    def test_native_memory_has_its_totals_and_its_line(self):
        self.reprise("record", "--name", "packer", "-Xmx64m", *dataset("leaks/DeflaterNotEnded.java"))
        self.open_view("packer", "memory")
        diagnosis = self.answer("oom", "packer")
        self.assertEqual(self.browser.rows("Outside the heap")[0],
                         ["zlib's streams", size(diagnosis["outside_heap"]["zlib_bytes"])])
        self.assertIn(f"{size(diagnosis['suspects'][0]['retained_bytes'])} outside the heap",
                      self.browser.texts(".suspects .meter")[0])
        self.assertEqual(self.plotted("What each suspect", "options.scales.y.title.text"), "bytes outside the heap")
        self.assertIn("new Deflater", self.browser.texts(".suspects .excerpt")[0])
        self.assert_fits("native")

    def test_thousands_of_virtual_threads_are_counted_and_searched(self):
        home = jdks.home("21")
        self.reprise("record", "--name", "crowd", "-Djdk.virtualThreadScheduler.parallelism=2", "-cp",
                     harness.compile_sources({"Crowd.java": CROWD}, jdk=home), "Crowd", JAVA_HOME=home)
        self.open_view("crowd", "threads")
        self.assertEqual(self.browser.rows("threads at the end")[0],
                         ["3,001", "virtual", "waiting", "Crowd.await(Crowd.java:6)"])
        self.assertEqual([row[1:] for row in self.browser.rows("Carriers")], [["pinning", "pinned"]])
        self.assertRegex(" ".join(self.browser.texts(".threads .name")), r"VirtualThread\[#\d+\] and 2,999 others")
        self.assert_fits("threads")
        self.type("/", "crowd.pin")
        self.assertEqual(self.browser.texts(".threads .name"), ["pinning"])


class Steps(WebCase):
    @classmethod
    def fill_store(cls):
        cls.record("ledger", f"-Dlong={'word' * 500}", "Ledger")
        return ["--source", browser.SOURCES]

    def line(self):
        return self.browser.texts(".marked span")[0].strip()

    def variables(self):
        return self.browser.texts(".variables .leaf, .variables summary")

    def go_to_write(self, path):
        self.browser.find(f'[title^="Go to the write that made {path} "]').click()
        self.browser.settle()

    def unfold(self, name):
        self.browser.driver.execute_script(
            "return [...document.querySelectorAll('summary .label')].find(each => each.textContent === arguments[0])",
            name).click()
        self.browser.settle()

    def test_goes_from_a_value_to_its_write_and_steps_both_ways(self):
        self.open_view("ledger", "run")
        self.assertRegex(self.browser.texts(".subject .hint.code")[0], r"^….{100,130} Ledger$")
        self.browser.follow("Step from here")
        self.assertIn("the total is wrong", self.browser.texts(".said")[0])
        self.unfold("ledger")
        self.assertLessEqual({"expected = 61", "total = 60", "bookings = 3"}, set(self.variables()))
        self.go_to_write("ledger.total")
        self.assertEqual((self.line(), self.browser.texts(".said")[0].strip()),
                         ("total += amount;", "This is where ledger.total gets its value: 30 -> 60"))
        self.assertLessEqual({"day = 2", "amount = 30"}, set(self.variables()))
        self.assert_fits("steps")

        lines = []
        for move in "⇤ Out", "↶ Into", "← Back", "Over →", "Into ↷", "Over →", "Out ⇥":
            self.browser.press(move)
            lines.append(self.line().split()[0])
        self.assertEqual(lines, ["ledger.book(day,", "ledger.book(day,", "for", "ledger.book(day,", "amounts[day]",
                                 "total", "for"])
        self.go_to_write("expected")
        self.assertEqual(self.line(), "long expected = 61;")
        self.back()
        self.assertIn("for (", self.line())

    def test_runs_to_breakpoints_in_both_directions(self):
        def click(title):
            self.browser.find(f'[title="{title}"]').click()
            self.browser.settle()

        self.open_view("ledger", "steps")
        click("Set a breakpoint at Ledger.java:17")
        click("Set a breakpoint at Ledger.java:12")
        self.assertIn("no code at line 12", self.browser.texts(".said")[0])
        self.browser.find("input[aria-label=Breakpoint]").send_keys("Ledger.book", Keys.ENTER)
        self.browser.settle()
        self.assertEqual(self.browser.texts(".breakpoints [type=button]"), ["Ledger.java:17 ✕", "Ledger.book ✕"])
        stops = []
        for move in "◀ Run back", "◀ Run back", "◀ Run back", "Run on ▶":
            self.browser.press(move)
            stops.append((self.line().split()[0], next(each for each in self.variables() if each.startswith("day"))))
        self.assertEqual(stops, [("amounts[day]", "day = 2"), ("ledger.book(day,", "day = 2"),
                                 ("amounts[day]", "day = 1"), ("ledger.book(day,", "day = 2")])
        self.assert_fits("breakpoints")
        click("Remove the breakpoint at Ledger.java:17")
        click("Remove the breakpoint at Ledger.book")
        self.browser.press("◀ Run back")
        self.assertIn("the program starts here", self.browser.texts(".said")[0])

    def test_elements_statics_frames_and_expressions(self):
        self.open_view("ledger", "steps")
        self.unfold("ledger")
        self.unfold("amounts")
        self.browser.press("50 more")
        self.assertIn("[149] = 0", self.variables())
        self.go_to_write("ledger.amounts[149]")
        self.assertIn("has not written", self.browser.texts(".said")[0])
        self.go_to_write("ledger.amounts[1]")
        self.assertEqual((self.line(), "day = 1" in self.variables()), ("amounts[day] = amount;", True))
        self.go_to_write("bookings")
        self.assertEqual((self.line(), "day = 0" in self.variables()), ("bookings++;", True))
        self.browser.press("Ledger.main")
        self.browser.find("input[aria-label=Expression]").send_keys("Long.toHexString(ledger.total + 245)", Keys.ENTER)
        self.browser.settle()
        self.assertIn('= "ff"', self.browser.texts(".card .said")[0])
        self.browser.driver.refresh()
        self.browser.settle()
        self.assertIn("ledger.book(", self.line())


class StepsInFirefox(Steps):
    kind_of_browser = browser.Firefox

    def test_every_tab_and_a_report_are_drawn(self):
        self.reprise("report", "ledger", "ledger.html")
        for url in (self.directory / "ledger.html").as_uri(), self.url:
            self.browser.open(f"{url}#/recording/{self.answer('show', 'ledger')['id']}")
            self.assertEqual(self.browser.texts(".output span")[0].strip(), "booked")
            self.assertGreater(len(self.plotted("Heap")[0]), 100)
            for title in self.browser.texts(".tabs a"):
                self.browser.follow(title)
                self.assertEqual(self.browser.texts(".notice.error"), [], title)
                self.assertTrue(self.browser.texts(".card, .notice"), title)
