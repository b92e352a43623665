"""What is asked of HotSpot's dumps: growth between two, threads, waste, MAT's queries, layouts, and imperfect files."""

import gzip
import json
import re

import harness
import jdks
import memory_programs


class WithDepot(harness.Case):
    def words(self):
        return ["-cp", harness.compile_files(memory_programs.FOLDER / "Depot.java"), "Depot"]

    def dump(self, *options, version="17"):
        for old in self.directory.glob("*.hprof"):
            old.unlink()
        return self.execute(*jdks.hotspot(version), *options, *self.words(), "early.hprof", "late.hprof")

    def histogram(self, *words):
        return {row["class"]: (row["instances"], row["bytes"]) for row in self.report("heap", *words)}


class Layouts(WithDepot):
    def test_sizes_are_hotspots_own(self):
        """Also when the names of Unsafe's constants are gone, as they are in old dumps."""
        for version, options, layout in [
            ("17", ["-XX:ObjectAlignmentInBytes=16"], [12, 16, 4, 16]),
            ("17", ["-XX:-UseCompressedOops", "-XX:-UseCompressedClassPointers"], [16, 24, 8, 8]),
            ("21", ["-XX:-UseCompressedOops", "-XX:ObjectAlignmentInBytes=32"], [12, 16, 8, 32]),
            ("25", ["-XX:+UseCompactObjectHeaders"], [8, 12, 4, 8]),
        ]:
            printed = self.dump(*options, version=version).stderr
            rows = re.findall(r"(\d+) +(\d+) +(\S*Depot\$[A-Z]\w+;?)$", printed, re.M)
            expected = {re.sub(r"^\[L(.*);", r"\1[]", name): (int(count), int(size)) for count, size, name in rows}
            self.assertEqual(len(expected), 5)
            whole = (self.directory / "late.hprof").read_bytes()
            (self.directory / "bare.hprof").write_bytes(whole.replace(b"ARRAY_", b"array_"))
            for dump in "late.hprof", "bare.hprof":
                self.assertEqual(list(self.report("heap", dump)["layout"].values()), layout, options)
                self.assertLessEqual(expected.items(), self.histogram(dump, "--histo").items(), options)


class Questions(WithDepot):
    def test_two_dumps_are_ranked_by_growth(self):
        self.dump()
        self.assertEqual(self.report("oom", "late.hprof")["suspects"][0]["holder"], "Depot.catalogue")
        suspects = self.report("oom", "late.hprof", "--diff", "early.hprof")["suspects"]
        self.assertEqual(suspects[0]["holder"], "Depot.receipts")
        self.assertAlmostEqual(suspects[0]["growth_bytes"], 804_000, delta=2000)
        self.assertNotIn("Depot.catalogue", [suspect["holder"] for suspect in suspects])
        self.assertIn("1. Depot.receipts has grown by 80",
                      self.reprise("oom", "late.hprof", "--diff", "early.hprof").stdout)
        self.assertEqual(self.report("oom", "late.hprof", "--diff", "late.hprof")["suspects"], [])
        self.assertEqual(self.histogram("late.hprof", "--diff", "early.hprof", "--top", "1"),
                         {"long[]": (1000, 800_000)})
        self.assertIn("older of the two", self.reprise("heap", "early.hprof", "--diff", "late.hprof").stderr)
        self.assertIn("needs an earlier dump", self.reprise("heap", "late.hprof", "--diff", "50%", status=125).stderr)

        summary = self.report("heap", "late.hprof")
        self.assertRegex(self.reprise("heap", "late.hprof", "--histo", "--top", "2").stdout,
                         rf"\n   2: .*\nTotal +{summary['live_objects']} +{summary['live_bytes']}  in all \d+ classes")

    def test_threads(self):
        for version in "17", "25":
            self.dump(version=version)
            report = self.report("stack", "late.hprof")
            threads = {thread["name"][:5]: thread for thread in report["threads"]}
            north, south, main = threads["north"], threads["south"], threads["main"]
            self.assertEqual([sorted(cycle) for cycle in report["deadlocks"]], [[north["name"], south["name"]]])
            self.assertEqual((north["state"], north["daemon"], north["held_up_by"], [north["waits_for"]]),
                             ("WAITING", True, south["name"], south["holds"]))
            self.assertEqual((main["state"], main["daemon"], main["waits_for"]), ("RUNNABLE", False, None))
            self.assertRegex(main["stack"][-1], r"^Depot.main\(Depot.java:\d+\)$")
            load, = (local for local in north["locals"] if local["class"] == "int[]")
            self.assertIn("Depot.lambda$cross", north["stack"][load["frame"]])
            self.assertAlmostEqual(north["retained_bytes"], 400_016, delta=2000)
        text = self.reprise("stack", "late.hprof").stdout
        self.assertRegex(text, r"\tat Depot.lambda\$cross.*\n\t- a local retains 400.0 kB: int\[\]@")
        self.assertIn("Found one Java-level deadlock", text)
        self.assertNotIn("\033", text)
        self.assertIn("needs a recording", self.reprise("stack", "late.hprof", "--at", "5", status=125).stderr)

    def check_waste(self, source):
        waste = self.report("heap", source, "--waste", "--top", "1000")
        self.assertIn({"text": "Rotterdam", "length": 9, "count": 501, "bytes": 501 * 56, "holder": "Depot.cities"},
                      waste["duplicate_strings"]["rows"])
        rows = {(kind[0], row["class"], row["holder"]): (row["count"], row["bytes"])
                for kind in ("empty_collections", "oversized_collections") for row in waste[kind]["rows"]
                if row["holder"] in ("Depot.unused", "Depot.roomy")}
        self.assertEqual(rows, {("e", "java.util.HashSet", "Depot.unused"): (200, 200 * (16 + 48)),
                                ("e", "java.util.ArrayList", "Depot.unused"): (100, 100 * (24 + 32)),
                                ("o", "java.util.ArrayList", "Depot.roomy"): (20, 20 * 4000)})
        self.assertIn("java.util.ArrayList with 40 of 20040 slots in use, in Depot.roomy",
                      self.reprise("heap", source, "--waste").stdout)

    def check_collections(self, source, printed):
        """A map that hashes is compared without its order."""
        rows = self.report("heap", source, "--query", """
            SELECT classof(c).@name AS class, c.size() AS size,
                   map(c[0:-1], it IMPLEMENTS IObject ? it + 0 : [it.@key + 0, it.@value + 0]) AS items
            FROM OBJECTS (SELECT OBJECTS d.samples[0:-1] FROM OBJECTS Depot d) c""")
        self.assertEqual(len(rows), 42)
        for row, line in zip(rows, printed.splitlines()):
            order = sorted if re.search(r"(\.|Weak)Hash", row["class"]) else list
            self.assertEqual(order(row["items"]), order(json.loads(line)), row["class"])
            self.assertEqual(row["size"], len(row["items"]))

    def test_waste_and_collections_in_dumps(self):
        for version in "17", "25":
            self.check_collections("late.hprof", self.dump(version=version).stdout)
            self.check_waste("late.hprof")

    def test_waste_and_collections_in_a_recording(self):
        self.check_collections("last", self.reprise("record", *self.words()).stdout)
        self.check_waste("last")
        self.assertIn("compares two dumps", self.reprise("oom", "last", "--diff", "x.hprof", status=125).stderr)
        self.assertEqual(self.reprise("complete", "--", "heap", "last", "--wa").stdout, "--waste\n")


class ImperfectFiles(WithDepot):
    def test_a_truncated_dump_is_partial(self):
        self.dump()
        whole = (self.directory / "late.hprof").read_bytes()
        everything = self.histogram("late.hprof", "--histo", "--all")
        self.assertIs(self.report("heap", "late.hprof")["partial"], False)
        packed = gzip.compress(whole, 1)
        for name, content in ("cut.hprof", whole[:-400_000]), ("cut.gz", packed[:len(packed) * 9 // 10]):
            (self.directory / name).write_bytes(content)
            result = self.reprise("heap", name, "--histo", "--json")
            self.assertRegex(result.stderr, rf"{name} is truncated, so this answer is partial.*offset \d+")
            rows = json.loads(result.stdout)
            self.assertTrue(all(row["instances"] <= everything[row["class"]][0] for row in rows))
            self.assertGreater(sum(row["instances"] for row in rows), 5000)
            for command in ["heap"], ["heap", "--waste"], ["stack"], ["oom"]:
                self.assertIs(self.report(*command, name)["partial"], True)
            self.assertIn("Verdict: undecided. The dump is truncated", self.reprise("oom", name).stdout)
            self.assertIn("\tat Depot.main(", self.reprise("stack", name).stdout)
            self.assertIn("cannot be compared", self.reprise("oom", name, "--diff", "early.hprof", status=125).stderr)

    def test_a_file_with_two_dumps(self):
        self.dump()
        parts = [(self.directory / name).read_bytes() for name in ("early.hprof", "late.hprof")]
        (self.directory / "both.hprof").write_bytes(b"".join(parts))
        self.assertIn("holds 2 dumps", self.reprise("heap", "both.hprof").stderr)
        self.assertEqual(self.report("heap", "both.hprof")["dumps_in_file"], 2)
        for name, alone in ("both.hprof", "early.hprof"), ("both.hprof#2", "late.hprof"):
            self.assertEqual(self.histogram(name, "--histo"), self.histogram(alone, "--histo"))
        self.assertEqual(self.report("oom", "both.hprof#2", "--diff", "both.hprof#1"),
                         self.report("oom", "late.hprof", "--diff", "early.hprof"))
        self.assertIn("no dump number 3", self.reprise("heap", "both.hprof#3", status=125).stderr)
