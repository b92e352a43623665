"""A recording replays exactly, anywhere, however the run ended; and a replay that is not exact says so."""

import os
import random
import re
import shutil
import signal
import unittest

import harness
import workloads
from exports import Export
from recording_case import RecordingCase, errand, program

MEGABYTE = 1 << 20
REPLAYS = int(os.environ.get("REPRISE_REPLAYS", "10"))


class Exactness(RecordingCase):
    slow = True

    def record_accidents(self, number):
        (self.directory / f"file{number}").touch()
        return self.reprise("record", "--name", f"run{number}", "--seed", str(number), "--boot-seed", str(number),
                            *program("Accidents"), env={"ACCIDENT": str(number)}, stdin=str(number)).stdout

    def test_recordings_differ_and_the_replays_of_each_do_not(self):
        printed = {number: self.record_accidents(number) for number in (1, 2)}
        first, second = (text.splitlines() for text in printed.values())
        self.assertEqual((len(first), len(second)), (13, 13))
        self.assertEqual(set(first) & set(second), set())
        for number, text in printed.items():
            for _ in range(REPLAYS):
                self.assertEqual(self.reprise("replay", f"run{number}").stdout, text)

    def test_what_each_seed_decides(self):
        def lines(*seeds):
            printed = self.reprise("run", *seeds, *program("Accidents")).stdout
            return dict(line.split(": ", 1) for line in printed.splitlines())

        base, again, other = (lines("--seed", seed) for seed in "112")
        self.assertEqual(base["hashes"], again["hashes"])
        self.assertNotEqual(base["hashes"], other["hashes"])
        self.assertEqual(base["Set.of"], other["Set.of"])
        self.assertNotEqual(base["Set.of"], lines("--seed", "1", "--boot-seed", "1")["Set.of"])

    def test_a_seed_is_drawn_and_stored(self):
        for _ in range(3):
            self.reprise("record", *errand("time"))
        self.assertGreater(len({each["seed"] for each in self.report("list")}), 1)

    def test_exit_status_and_standard_error(self):
        for words, status in [(errand("exit", "42"), 42), (errand("unknown"), 1), (["NoSuchClass"], 1)]:
            recorded = self.record(*words, status=status)
            self.assertEqual(self.reprise("replay", "last", status=status).stderr, recorded.stderr)
            self.assertEqual(self.report("show", "last")["exit_status"], status)
        self.assertIn("Could not find or load main class NoSuchClass", recorded.stderr)


class Portability(RecordingCase):
    slow = True

    def traced_replay(self):
        """Its output, and the system calls of the process that ran the machine from the moment that it was confined."""
        log = self.store.with_name("calls")
        printed = self.execute("strace", "-f", "-qq", "-o", log, harness.REPRISE, "replay", "last",
                               env={"JAVA_HOME": None, **harness.NO_LEAK_CHECK}).stdout
        calls = re.findall(r"^(\d+) +(\w+)\((.*)", log.read_text(), re.MULTILINE)
        confined = max(at for at, (_, name, _) in enumerate(calls) if name == "seccomp")
        opened = [rest for _, name, rest in calls if name == "openat"]
        self.assertEqual([rest for rest in opened if ".jar" in rest or "lib/modules" in rest], [])
        return printed, {name for process, name, _ in calls[confined + 1:] if process == calls[confined][0]}

    def assert_touches_nothing(self, calls):
        self.assertIn("write", calls)
        self.assertEqual([name for name in calls if re.search("open|creat|link|sock|connect|clone|fork|exec", name)],
                         [])

    def test_ecj_replays_without_jdk_jars_or_sources(self):
        belongings = self.directory / "belongings"
        (belongings / "jdk").mkdir(parents=True)
        for part in harness.JAVA_HOME.iterdir():
            (belongings / "jdk" / part.name).symlink_to(part)
        _, class_path, main = workloads.java_arguments("ecj")
        classes, *jars = class_path.split(":")
        copies = [shutil.copytree(classes, belongings / "classes"), *(shutil.copy(jar, belongings) for jar in jars)]
        recorded = self.reprise("record", "--name", "ecj", "-cp", ":".join(map(str, copies)), main,
                                env={"JAVA_HOME": belongings / "jdk"})
        if recorded.stdout != (workloads.FOLDER / "ecj/expected").read_text():
            self.assertEqual(recorded.stdout, self.hotspot("-cp", class_path, main).stdout)
        shown = self.report("show", "ecj")
        self.reprise("export", "ecj", "ecj.rec")
        self.assertLess((self.directory / "ecj.rec").stat().st_size, 8 * MEGABYTE)

        shutil.rmtree(belongings)
        shutil.rmtree(self.store)
        self.assertEqual(self.reprise("import", "ecj.rec").stdout, "ecj\n")
        printed, calls = self.traced_replay()
        self.assertEqual(printed, recorded.stdout)
        self.assert_touches_nothing(calls)
        # A replay ends well only at the digest that `show` gives.
        self.assertEqual(self.report("show", "ecj")["digest"], shown["digest"])

    def test_a_small_program_has_a_small_export(self):
        self.assertLess(self.exported(*errand("time")).stat().st_size, 2 * MEGABYTE)

    def test_a_replay_repeats_no_effect(self):
        (self.directory / "deleted").touch()
        recorded = self.reprise("record", *errand("touch"))
        self.assertEqual(recorded.stdout, "7\n0\n")
        for name in ("written", "touched"):
            (self.directory / name).unlink()
        (self.directory / "deleted").touch()
        printed, calls = self.traced_replay()
        self.assertEqual(printed, recorded.stdout)
        self.assert_touches_nothing(calls)
        self.assertEqual([each.name for each in self.directory.iterdir()], ["deleted"])


class Endings(RecordingCase):
    def started(self, name):
        process = self.start("record", *errand(name))
        return process, process.stdout.readline()

    def kill(self, process):
        self.assertEqual(self.report("show", "last")["state"], "running")
        process.kill()
        process.wait()
        shown = self.report("show", "last")
        self.assertEqual((shown["complete"], shown["state"], shown["exit_status"]), (False, "incomplete", None))
        verified = self.report("verify", "last")
        self.assertEqual((verified["outcome"], verified["digest"]), ("same", shown["digest"]))
        replayed = self.reprise("replay", "last")
        self.assertIn("incomplete", replayed.stderr)
        return replayed.stdout

    def test_killed_while_it_prints(self):
        process, first = self.started("count")
        self.wait_until(lambda: self.reprise("replay", "last").stdout.count("\n") > 20)
        replayed = self.kill(process)
        self.assertGreater(replayed.count("\n"), 20)
        self.assertTrue((first + process.stdout.read()).startswith(replayed))

    def test_killed_while_it_only_computes(self):
        process, _ = self.started("spin")
        self.wait_until(lambda: self.report("show", "last")["ticks"] > 20_000_000)
        self.assertEqual(self.kill(process), "ready\n")

    def test_killed_while_it_is_idle(self):
        process, _ = self.started("wait")
        self.wait_until(lambda: self.reprise("replay", "last").stdout)
        self.assertEqual(self.kill(process), "ready\n")

    def test_signals_are_inputs(self):
        # A shell starts a background job with SIGINT ignored, and children would inherit that.
        self.addCleanup(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.default_int_handler))
        for number in (signal.SIGINT, signal.SIGTERM):
            process, first = self.started("wait")
            process.send_signal(number)
            from_hook = process.stdout.read()
            self.assertRegex(from_hook, r"^\d+\n$")
            self.assertEqual(process.wait(), 128 + number)
            self.assertEqual(self.reprise("replay", "last", status=128 + number).stdout, first + from_hook)
            self.assertTrue(self.report("show", "last")["complete"])
            wakes = [wake for event in self.report("events", "last", "--kind", "wake") for wake in event["wakes"]]
            self.assertIn({"cause": "signal", "subject": number}, wakes)

    @unittest.skipIf(harness.IS_SANITIZED, "ASan reports the crash itself")
    def test_a_crash_keeps_what_led_to_it(self):
        self.assertIn("crashed", self.reprise("record", *errand("unsafe"), status=125).stderr)
        self.assertEqual(self.reprise("replay", "last").stdout, "before\n")

    def test_max_size_ends_the_recording_and_not_the_program(self):
        size = 12 * MEGABYTE
        result = self.record("--max-size", "8m", *errand("read", self.noise("large", size)))
        self.assertEqual(result.stdout, f"{size}\n")
        self.assertRegex(result.stderr, r"\Areprise: warning: .*incomplete.*--max-size\n\Z")
        shown = self.report("show", "last")
        self.assertFalse(shown["complete"])
        self.assertGreater(shown["events"], 0)


class Alterations(RecordingCase):
    def altered(self, alter, *words):
        path = self.exported(*(words or errand("time")))
        export = Export(path)
        alter(export)
        export.write(path)
        self.reprise("import", path)

    def test_rewriting_alone_changes_nothing(self):
        self.altered(lambda export: None)
        self.assert_whole()

    def test_an_altered_input_diverges_with_tick_thread_and_stack(self):
        def alter(export):
            max(export.events("world"), key=lambda event: event.world.result).world.result += 1

        self.altered(alter)
        clock = [event for event in self.report("events", "last") if event.get("operation") == "steady_clock"][-1]
        verified = self.report("verify", "last", status=125)
        self.assertEqual(verified["outcome"], "diverged")
        following = self.report("events", "last", "--from", str(clock["tick"] + 1))[0]
        self.assertEqual(verified["ticks"], following["tick"])
        message = self.reprise("replay", "last", status=125).stderr
        self.assertIn(f'diverged at tick {following["tick"]} in thread 1 "main"', message)
        self.assertRegex(message, r"recorded: .*\n +replayed: ")
        self.assertRegex(message, r"at Errands.tellTime\(Errands.java:\d+\)\n\s+at Errands.main")

    def test_a_moved_switch_diverges(self):
        def alter(export):
            events = next(chunk.events for chunk in reversed(export.chunks) if len(chunk.events) > 2)
            events[-2].tick += 1

        self.altered(alter, *program("Accidents"))
        self.assertEqual(self.report("verify", "last", status=125)["outcome"], "diverged")

    def test_a_wrong_summary_is_noticed(self):
        def alter(export):
            export.summary.digest ^= 1

        self.altered(alter)
        self.assert_refused("damaged", "verify", "last")

    def test_a_newer_machine_is_refused(self):
        def alter(export):
            export.launch.machine_revision += 1

        self.altered(alter)
        self.assert_refused("machine revision .* newer", "replay", "last")

    def test_forged_answers_end_in_a_message(self):
        path, generator = self.exported(*program("Accidents")), random.Random(4)
        for turn in range(20):
            export = Export(path)
            calls = [event.world for event in export.events("world")]
            operation = generator.choice(sorted({call.operation for call in calls}))
            call = generator.choice([call for call in calls if call.operation == operation])
            call.result ^= generator.choice([1, -1, 1 << 20, 1 << 40])
            if turn % 2:
                call.ClearField("blob")
                call.output = generator.randbytes(generator.choice([1, 100, 100_000]))
            export.write(self.directory / "forged")
            self.reprise("import", "--name", f"forged{turn}", "forged")
            self.assertRegex(self.reprise("verify", "last", status=125).stderr, "diverged|machine failed")

    def test_forged_options_write_no_file(self):
        def alter(export):
            export.launch.arguments.insert(0, f"--implied=-Xlog:gc:file={self.directory}/log")

        self.altered(alter)
        self.assertRegex(self.reprise("replay", "last").stdout, r"^\d+\n$")
        self.assertFalse((self.directory / "log").exists())

    def test_control_characters_do_not_reach_the_terminal(self):
        def alter(export):
            export.launch.command.append("\x1b[2J")
            export.launch.collector = export.launch.group = "\x1b[2J"
            for event in export.events("class"):
                getattr(event, "class").cause = "\x1b[2J"

        self.altered(alter)
        for words in (["list"], ["show", "last"], ["events", "last"]):
            printed = self.reprise(*words).stdout
            self.assertIn("[2J", printed)
            self.assertNotIn("\x1b", printed)


class Snapshots(RecordingCase):
    def test_a_fresh_process_goes_on_to_the_recorded_digest(self):
        self.reprise("record", *program("Accidents"))
        digest = self.report("show", "last")["digest"]
        for when in ("1000", "50%", "95%"):
            self.assertEqual(self.report("verify", "last", "--save-snapshot", "saved", "--at", when)["digest"], digest)
            resumed = self.report("verify", "last", "--from-snapshot", "saved")
            self.assertEqual((resumed["outcome"], resumed["digest"]), ("same", digest))

    def test_wrong_snapshots_are_refused(self):
        for name in ("first", "second"):
            self.reprise("record", "--name", name, *errand("time"))
        self.reprise("verify", "first", "--save-snapshot", "saved", "--at", "50%")
        self.assert_refused("another recording", "verify", "second", "--from-snapshot", "saved")
        data = bytearray((self.directory / "saved").read_bytes())
        data[len(data) // 2] ^= 1
        (self.directory / "saved").write_bytes(data)
        self.assert_refused("damaged", "verify", "first", "--from-snapshot", "saved")
