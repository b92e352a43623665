"""`heap`, `profile` and `stat`, against HotSpot's tools and VisualVM's library; and the commands of the guide."""

import csv
import gzip
import re
import subprocess

import harness
import memory_programs

PARCELS, LINKS = 600, 300


class WithWarehouse(harness.Case):
    def setUp(self):
        super().setUp()
        self.words = ["-cp", memory_programs.warehouse(), "Warehouse", str(PARCELS), str(LINKS)]
        self.reprise("record", *self.words)

    def query(self, text, source="last"):
        return self.report("heap", source, "--query", text)

    def histogram(self, *words):
        return {row["class"]: (row["instances"], row["bytes"]) for row in self.report("heap", *words)}


def own(table):
    return {name: value for name, value in table.items() if name.startswith("Warehouse") and "Lambda" not in name}


class Oracles(WithWarehouse):
    def test_histogram_and_columns_are_jmaps_and_jstats(self):
        with subprocess.Popen([*harness.HOTSPOT, *self.words], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as java:
            java.stdout.readline()
            lines = self.execute(harness.JAVA_HOME / "bin/jmap", "-histo:live", str(java.pid)).stdout
            for view in "-gc", "-gcutil", "-gccause", "-class":
                theirs = self.execute(harness.JAVA_HOME / "bin/jstat", "-J-XX:TieredStopAtLevel=1", view,
                                      str(java.pid)).stdout
                self.assertEqual(self.reprise("stat", "last", view).stdout.splitlines()[0].split(),
                                 theirs.splitlines()[0].split())
        rows = re.findall(r"(\d+) +(\d+) +(\S+)$", lines, re.MULTILINE)
        expected = own({re.sub(r"^\[L(.*);", r"\1[]", name): (int(count), int(size)) for count, size, name in rows})
        self.assertEqual(len(expected), 6)
        self.assertEqual(own(self.histogram("last", "--histo")), expected)

    def test_visualvm_agrees_on_our_dump_and_on_hotspots(self):
        self.reprise("heap", "last", "--dump", "ours.hprof")
        self.hotspot(*self.words, "theirs.hprof")
        for dump in "ours.hprof", "theirs.hprof":
            rows = [line.split()
                    for line in self.execute(*memory_programs.visualvm(), dump, "Warehouse$").stdout.splitlines()]
            counts = {name: int(count) for kind, name, count in rows if kind == "class" and count != "0"}
            ours = {name: count for name, (count, _) in self.histogram(dump, "--histo", "--all").items()}
            for name in [*own(ours), "java.lang.String", "byte[]", "java.util.HashMap$Node"]:
                self.assertEqual(counts[name], ours[name], name)
            retained = {name: int(size) for kind, name, size in rows if kind == "object"}
            self.assertGreater(len(retained), 2 * PARCELS + LINKS)
            self.assertEqual(dict(self.query("select [objectid(o), rsizeof(o)] from instanceof java.lang.Object o "
                                             "where classof(o).name.startsWith('Warehouse$')", dump)), retained)
        self.assertEqual(own(self.histogram("ours.hprof", "--histo")), own(self.histogram("theirs.hprof", "--histo")))


class Questions(WithWarehouse):
    def test_garbage_and_differences(self):
        self.assertEqual(self.histogram("last", "--histo")["Warehouse$Link"], (LINKS, LINKS * 16))
        self.assertEqual(self.histogram("last", "--histo", "--all")["Warehouse$Link"][0], LINKS + 7)
        early, late = self.histogram("last", "--at", "90%", "--histo"), self.histogram("last", "--histo")
        change = {name: tuple(a - b for a, b in zip(late.get(name, (0, 0)), early.get(name, (0, 0))))
                  for name in early | late}
        self.assertEqual(self.histogram("last", "--diff", "90%"),
                         {name: row for name, row in change.items() if any(row)})

    def test_browsing(self):
        top = self.report("heap", "last", "--dominators", "--top", "1000", "--depth", "2")
        warehouse = next(row for row in top if row.get("text") == "Warehouse")
        chain = next(row for row in warehouse["children"] if row["via"] == "Warehouse.chain")
        self.assertEqual(chain["retained_bytes"], LINKS * 16)
        link = self.report("heap", "last", "--object", chain["id"])
        second = link["fields"][0]["value"]
        self.assertEqual([referrer["id"] for referrer in link["referrers"]], [warehouse["id"]])
        self.assertEqual(self.report("heap", "last", "--dominators", "--object", "Warehouse.chain")[0]["id"],
                         second["id"])
        self.assertEqual([step["via"] for step in self.report("heap", "last", "--path", second["id"])],
                         ["class", "Warehouse.chain", "Warehouse$Link.next"])
        last, = self.query("select l from Warehouse$Link l where l.next == null")
        steps = self.report("heap", "last", "--path", last["id"])
        self.assertEqual(len(steps) + sum(step.get("skipped", 0) for step in steps), LINKS + 1)
        summary = self.report("heap", "last", "--summary")
        self.assertEqual(summary["live_bytes"], sum(size for _, size in self.histogram("last", "--histo").values()))

    def test_queries(self):
        self.assertEqual(self.query("select count(p) from Warehouse$Parcel p where p.labels.length >= 4"),
                         [PARCELS * 2 // 5])
        self.assertEqual(self.query("select unique(map(heap.objects('Warehouse$Fragile'), 'it.limit'))"), [2.5])
        text = "select l.text from instanceof Warehouse$Label l where l.text.coder == 1"
        self.assertEqual(self.query(text)[0]["text"], "\u017cub\u0159 \033[2J")
        self.assertNotIn("\033", self.reprise("heap", "last", "--query", text).stdout)

    def test_profile_and_lifetimes_are_exact(self):
        rows = self.report("profile", "last", "--lifetimes", "lives.csv", "--precision", "20k")
        links, = (row for row in rows if row["class"] == "Warehouse$Link")
        self.assertEqual((links["instances"], links["live_instances"], links["bytes"]),
                         (LINKS + 7, LINKS, (LINKS + 7) * 16))
        self.assertRegex(links["site"], r"^Warehouse.fill\(Warehouse.java:\d+\)$")
        collapsed = self.reprise("profile", "last", "--collapsed").stdout.splitlines()
        self.assertIn(";".join([*reversed(links["stack"]), links["class"]]) + f" {links['bytes']}", collapsed)
        with open(self.directory / "lives.csv", newline="") as file:
            lives = list(csv.DictReader(file))
        self.assertEqual(sorted(int(life["object"]) for life in lives),
                         list(range(1, 1 + sum(row["instances"] for row in rows))))
        self.assertEqual(sum(int(life["bytes"]) for life in lives if not life["dead_tick"]),
                         self.report("heap", "last")["live_bytes"])
        self.assertTrue(all(int(life["dead_tick"]) >= int(life["born_tick"]) for life in lives if life["dead_tick"]))
        self.assertGreater(len({life["dead_tick"] for life in lives}), 10)

    def test_stat_counts_the_logs_collections(self):
        for collector in "serial", "marksweep":
            self.reprise("record", "--gc", collector, "-Xmx16m", "-cp", memory_programs.leaks(), "CacheBesideLeak",
                         status=1)
            pauses = [event["tick"] for event in self.report("events", "last", "--kind", "gc")]
            rows = self.report("stat", "last", "-gc")
            self.assertGreater(rows[-1]["FGC"], 0)
            for row in rows:
                self.assertEqual(row["YGC"] + row["FGC"], sum(tick <= row["tick"] for tick in pauses))
        self.assertEqual(len(self.report("stat", "last", "-class", "1ms", "3")), 3)

    def test_bad_input(self):
        self.reprise("heap", "last", "--dump", "whole.hprof.gz")
        packed = (self.directory / "whole.hprof.gz").read_bytes()
        plain = gzip.decompress(packed)
        for name, content in ("cut.hprof", plain[:5000]), ("cut.gz", packed[:500]), ("notes", b"and no dump\n"):
            (self.directory / name).write_bytes(content)
            for command in "heap", "oom":
                self.assertRegex(self.reprise(command, name, status=125).stderr, rf"{name}.*offset \d+")
        for words, message in [
            (["last", "--at", "99999999999"], r"0 to \d+"),
            (["last", "--diff", "gc:99"], "collection"),
            (["last", "--query", "select p from Warehouse$Parcel p wher 1"], "column 34"),
            (["last", "--path", "0x1"], "no object 0x1"),
            (["last", "--histo", "--summary"], "one question at a time"),
            (["last", "--at", "oom", "--dump", "never.hprof"], "OutOfMemoryError 0 times"),
            (["whole.hprof.gz", "--at", "50%"], "needs a recording"),
            (["missing.hprof"], "No such file"),
        ]:
            self.assertRegex(self.reprise("heap", *words, status=125).stderr, message)
        self.assertEqual(list(self.directory.glob("never*")), [])
