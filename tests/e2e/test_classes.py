"""reprise classes, and -verbose:class."""

import re
import shutil

import harness

SHOP = """public class Shop {
    static class Base { }
    static class Prices extends Base { static int count = 1; }
    static class Broken { static int share = 1 / (Prices.count - 1); }
    static class Gone { }
    static class Passive { static final int CONSTANT = 3; static int other = 1; }
    public static class Plugin { }
    static class Finder extends ClassLoader { }
    public static void main(String[] arguments) throws Exception {
        System.out.println(Prices.count + Passive.CONSTANT + new Passive[0].length);
        try { System.out.println(Broken.share); } catch (ExceptionInInitializerError expected) { }
        try { new Gone(); } catch (NoClassDefFoundError expected) { }
        try { Class.forName("no.Such\\u001bM", true, new Finder()); } catch (ClassNotFoundException expected) { }
        Thread thread = new Thread(Shop::loadPlugin);
        thread.start();
        thread.join();
        System.gc();
    }
    static void loadPlugin() {
        java.net.URL[] path = {Shop.class.getProtectionDomain().getCodeSource().getLocation()};
        try { new java.net.URLClassLoader(path, null).loadClass("Shop$Plugin"); }
        catch (Exception e) { throw new Error(e); }
    }
}"""


class Classes(harness.Case):
    def setUp(self):
        super().setUp()
        shutil.copytree(harness.compile_java(Shop=SHOP), self.directory, dirs_exist_ok=True)
        (self.directory / "Shop$Gone.class").unlink()
        self.recorded = self.reprise("record", "-verbose:class", "Shop")

    def why(self, name, *keys):
        return [tuple(step[key] for key in keys) for step in self.report("classes", "last", "--why", name)]

    def test_lists_events_in_order_with_their_causes(self):
        events = self.report("classes", "last")
        self.assertEqual({frozenset(each) for each in events},
                         {frozenset(["tick", "event", "class", "loader", "thread", "source", "cause"])})
        self.assertEqual([each["tick"] for each in events], sorted(each["tick"] for each in events))
        self.assertEqual(sum(each["event"] == "load" for each in events), self.report("show", "last")["classes_loaded"])
        use = "getstatic in Shop.main(Shop.java:10)"
        self.assertEqual([(each["event"], each["class"], each["cause"]) for each in events
                          if each["class"] in ("Shop$Base", "Shop$Prices")],
                         [(event, *rest) for event in ("load", "link", "init")
                          for rest in [("Shop$Base", "superclass of Shop$Prices"), ("Shop$Prices", use)]])
        self.assertEqual([each["event"] for each in events if each["class"] == "Shop$Passive"], ["load"])
        load, unload = (each for each in events if each["class"] == "Shop$Plugin")
        self.assertEqual((load["source"], unload["event"]), (f"file:{self.directory}/", "unload"))
        self.assertRegex(load["loader"], r"java\.net\.URLClassLoader#\d")
        self.assertNotEqual(load["thread"], events[0]["thread"])
        self.assertEqual(len(self.reprise("classes", "last").stdout.splitlines()), len(events) + 1)

    def test_explains_a_failed_initialiser(self):
        steps = self.why("Shop$Broken", "event", "cause", "stack")
        self.assertEqual([event for event, _, _ in steps[-7:]], "load resolve verify prepare link init fail".split())
        self.assertEqual(steps[-1][1:], ("java.lang.ArithmeticException: / by zero", ["Shop.main(Shop.java:11)"]))

    def test_names_the_loaders_that_were_asked(self):
        self.assertEqual(self.why("Shop$Gone", "event", "loader"), [
            ("ask", "app"), ("ask", "platform"), ("ask", "boot"), ("not-found", "boot"), ("not-found", "app")])
        self.assertEqual([loader for event, loader in self.why("no/Such\x1bM", "event", "loader") if event == "ask"],
                         ["Shop$Finder#1", "app", "platform", "boot"])

    def test_the_text_is_short_and_harmless(self):
        text = self.reprise("classes", "last", "--why", "no.Such\x1bM").stdout
        self.assertNotIn("\x1b", text)
        self.assertEqual(re.findall(r"at (\S+)\(", text),
                         ["java.lang.Class.forName0", "java.lang.Class.forName", "Shop.main"])

    def test_a_name_that_nothing_asked_for(self):
        result = self.reprise("classes", "last", "--why", "Prices", "--json")
        self.assertEqual(result.stdout.strip(), "[]")
        self.assertIn('nothing in this run asked for a class called "Prices"', result.stderr)

    def test_verbose_class_is_hotspots_and_replays(self):
        def loads(result):
            return re.findall(r"^\[\d+\.\d{3}s\]\[info\]\[class,load *\] (Shop\S* source: file.*)", result.stdout, re.M)

        self.assertIn(f"Shop$Prices source: file:{self.directory}/", loads(self.recorded))
        self.assertEqual(loads(self.recorded), loads(self.hotspot("-verbose:class", "Shop")))
        self.assertIn("[class,unload] unloading class Shop$Plugin", self.recorded.stdout)
        self.assertEqual(self.reprise("replay", "last").stdout, self.recorded.stdout)
