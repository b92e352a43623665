"""What a hunt calls a failure and what it does not, what it blames, and what a clean one says."""

import json
import signal

import harness
import heisenbugs
import jdks
import test_hunt


def program(name):
    return ["-cp", harness.compile_files(test_hunt.SOURCES / "Judged.java"), "Judged", name]


def untried(finding):
    return {entry["name"]: entry["reason"] for entry in finding["untried"]}


class NoFalseAlarm(test_hunt.Hunting):
    def test_exception_that_a_handler_takes(self):
        for name in "handled", "handledByGroup":
            self.assert_clean(*program(name), trials=100)

    def test_exception_that_is_provoked(self):
        self.assertIn("expected", self.assert_clean(*program("provoked"), trials=100)["intended"][0])

    def test_default_handler_excuses_nothing(self):
        self.assert_found("exception", *program("crashesAlways"), trials=50)

    def test_long_loop_is_no_hang(self):
        self.assertGreater(self.assert_clean(*program("longLoop"), trials=6)["schedules"], 1)

    def test_stall_runs_out_no_wait(self):
        for name in "pollsWithDeadline", "pollsSoOften", "awaitsBesideSleeper":
            self.assertNotIn("timeouts", untried(self.assert_clean(*program(name), trials=400)))

    def test_waits_that_another_thread_ends(self):
        for name in "interruptsLockCycle", "signalsRarely":
            self.assert_clean(*program(name), trials=100)

    def test_host_keeps_its_promises(self):
        self.assertNotIn("short-io", untried(self.assert_clean(*program("keepsPromises"), trials=300)))

    def test_short_transfer_is_never_longer_than_the_whole(self):
        self.assert_clean(*program("tinyTransfers"), trials=200)

    def test_one_trial_does_not_show_that_it_always_fails(self):
        told = self.reprise("hunt", "--trials", "1", *test_hunt.program("always"), status=1).stdout
        self.assertIn("too few trials", told)
        self.assertNotIn("no heisenbug", told)


class Environment(test_hunt.Hunting):
    def check(self, variation, *words, **settings):
        self.assertEqual(self.assert_found("exception", *words, **settings)["mattered"], [variation])
        self.assertEqual(untried(self.assert_clean("--without", variation, *words, trials=100))[variation], "off")

    def test_short_transfers(self):
        for name in "shortWrite", "shortBufferedRead", "shortPipeRead":
            self.check("short-io", *program(name))

    def test_dates(self):
        for name in "monthEnd", "summerTime", "acrossMidnight":
            finding = self.assert_found("exception", *program(name))
            # The test may itself run on such a day.
            self.assertIn("date", finding["mattered"] + finding["passes_with"])

    def test_sleep(self):
        self.check("timeouts", *program("sleepsOneSecond"))

    def test_short_timeout(self):
        for name in "awaitsBriefly", "acquiresBriefly":
            self.check("timeouts", *program(name))

    def test_sleep_of_a_virtual_thread(self):
        self.jdk = jdks.home("21")
        self.check("timeouts", *program("sleepsVirtually"))

    def test_polling_the_wrong_field_takes_tens_of_trials(self):
        words = ["--jobs", "1", "--trials", "500", *heisenbugs.java_arguments("PollsWrongField", "buggy")]
        for seed in "123":
            self.assertLess(self.report("hunt", "--seed", seed, *words, status=1)["trials"], 100)


class Cycles(test_hunt.Hunting):
    def message(self, *words):
        return self.assert_found("deadlock", *words)["failure"]["message"]

    def test_read_lock(self):
        self.assertIn("waits for a read lock held by",
                      self.message(*heisenbugs.java_arguments("ReaderBehindWriter", "buggy")))
        self.assertEqual(self.message(*program("secondReaderCycle")),
                         '"upgrader" waits for a read lock held by "upgrader"')

    def test_semaphore(self):
        self.assertIn('waits for a permit held by "a"', self.message(*program("permitCycle")))

    def test_future(self):
        for name in "futureCycle", "stageCycle":
            self.assertIn('waits for a task run by "worker"', self.message(*program(name)))

    def test_full_pool(self):
        self.assertIn('waits for a task queued in the full pool of "worker', self.message(*program("fullPool")))


class CleanHunts(test_hunt.Hunting):
    def test_lists_races_and_can_fail_on_them(self):
        races = self.assert_clean(*program("racesQuietly"), trials=30)["races"]
        self.assertEqual([race["field"] for race in races], ["Judged.count"])
        self.assertIn("Judged.count", self.assert_found("race", "--fail-on-race", *program("racesQuietly"))["failure"]
                      ["message"])

    def test_names_what_it_did_not_try(self):
        names = untried(self.assert_clean(*program("sleepsLong"), trials=200))
        self.assertEqual((names["long-sleeps"], names["ports"]), ("out of reach", "no occasion"))

    def test_reports_when_it_is_told_to_end(self):
        process = self.start("hunt", "--json", "--jobs", "1", *program("racesQuietly"))
        self.assertRegex(process.stderr.readline(), r"hunting: \d+ trials")
        process.terminate()
        finding = json.loads(process.stdout.read())
        self.assertEqual((finding["ended_by"], process.wait()), ("signal", -signal.SIGTERM))

    def test_time_bounds_a_server(self):
        self.assertIn("only a program that ends can be hunted",
                      self.reprise("hunt", "--time", "1", *program("serves"), status=125).stderr)

    def test_time_bounds_a_run_that_keeps_collecting(self):
        classes = harness.compile_sources({"Churn.java": """public class Churn { public static void main(String[] a) {
            for (;;) System.gc();
        } }"""})
        self.assertIn("only a program that ends can be hunted",
                      self.reprise("hunt", "--time", "1", "-cp", classes, "Churn", status=125).stderr)

    def test_time_bounds_a_wait_for_input(self):
        process = self.start("hunt", "--time", "1", *program("readsInput"))
        self.assertEqual(process.wait(60), 125)
        self.assertIn("reads standard input", process.stderr.read())

    def test_refusal_names_the_command_and_its_caller(self):
        self.assertRegex(self.reprise("hunt", *program("spawns"), status=125).stderr,
                         r"a child process \(git status\) at Judged.spawns\(Judged.java:\d+\)")
        (library := self.directory / "libown.so").write_bytes(b"\x7fELF")
        self.assertRegex(self.reprise("hunt", f"-Dlibrary={library}", *program("loads"), status=125).stderr,
                         r"the native library \S+libown.so at Judged.loads")
