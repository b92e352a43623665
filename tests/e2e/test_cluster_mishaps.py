"""sweep and serve under kill -9 and on a full disk. Whenever the kill comes, the outcome must be sound."""

import json
import os
import random
import shutil
import time
from contextlib import suppress

from cluster_case import Case, Host, exact, program

KILLS = int(os.environ.get("REPRISE_KILLS", "5"))
MEGABYTE = 1 << 20
AXES = ["--gc", "serial,immix", "--heap", "1x,2x", "--name", "victim", "--rounds", "0"]


def fill(disk):
    """Returns the file that takes up the rest of it."""
    with open(disk / "filler", "wb", buffering=0) as filler, suppress(OSError):
        for _ in range(64 * MEGABYTE // 4096):
            filler.write(bytes(4096))
    return disk / "filler"


class Kills(Case):
    def test_kills_of_a_sweep_lose_and_repeat_nothing(self):
        chance = random.Random(KILLS)
        self.reprise("record", "--name", "lists", *program("Lists", 1500, 5000))
        self.reprise("export", "lists", "lists.rec")
        start = time.monotonic()
        expected = exact(self.report("sweep", "lists", *AXES))
        seconds = time.monotonic() - start
        for turn in range(KILLS):
            host = self.host(f"store{turn}")
            host.reprise("import", "lists.rec")
            sweep = host.start("sweep", "lists", *AXES)
            time.sleep(chance.uniform(0, seconds))
            sweep.kill()
            self.assertIn(sweep.wait(), (0, -9), sweep.stderr.read())
            self.assertEqual(host.report("check")["damaged"], [])
            kept = json.loads(host.reprise("results", "victim", "--json", status=None).stdout or "[]")
            rows = host.report("sweep", "lists", *AXES)
            self.assertEqual(exact(rows), expected)
            self.assertLessEqual({row["seconds"] for row in kept}, {row["seconds"] for row in rows})

    def test_kills_of_a_server_leave_its_store_whole(self):
        chance, far = random.Random(KILLS), self.host("far")
        self.record_noise(self.here, "noise", 12)
        original, server = self.here.exported("noise"), far.serve()
        start = time.monotonic()
        self.reprise("push", "noise", server.endpoint)
        seconds = time.monotonic() - start
        for _ in range(KILLS):
            far.reprise("remove", "noise")
            push = self.here.start("push", "noise", server.endpoint)
            time.sleep(chance.uniform(0, seconds))
            server.kill()
            self.assertEqual(far.report("check")["damaged"], [])
            server.start()
            # A client waits only for a server that has answered it once.
            if push.wait():
                self.assertIn("cannot use the server", push.stderr.read())
                self.reprise("push", "noise", server.endpoint)
            self.assertEqual(far.exported("noise"), original)


class FullDisks(Case):
    def test_a_sweep_stops_and_goes_on_when_there_is_room(self):
        self.reprise("record", "--name", "lists", *program("Lists", 1500, 5000))
        self.reprise("export", "lists", "lists.rec")
        cramped = Host(self, self.small_disk(16 * MEGABYTE))
        cramped.reprise("import", "lists.rec")
        cramped.reprise("compact")
        axes = ["lists", "--gc", "immix", "--heap", "6m", "--set", f"MinHeapFreeRatio={','.join(map(str, range(30)))}",
                "--rounds", "0"]
        filler = fill(cramped.store)
        os.truncate(filler, filler.stat().st_size - 16 * MEGABYTE // 10 - 16 * 4096)  # beyond the reserve
        stopped = cramped.reprise("sweep", *axes, status=125)
        self.assertRegex(stopped.stderr, r"(No space|disk full)(.|\n)* of 30 cells are stored")
        self.assertEqual(cramped.report("check")["damaged"], [])
        stored = cramped.report("results", "last")
        self.assertTrue(stored)
        filler.unlink()
        rows = cramped.report("sweep", *axes)
        self.assertEqual([row["outcome"] for row in rows], ["same"] * 30)
        self.assertLessEqual({row["seconds"] for row in stored}, {row["seconds"] for row in rows})

    def test_a_server_refuses_and_goes_on_serving(self):
        far = Host(self, self.small_disk(24 * MEGABYTE))
        (far.store / "filler").write_bytes(bytes(16 * MEGABYTE))
        self.reprise("record", "--name", "small", *program("Lists", 1, 1))
        self.record_noise(self.here, "noise", 12)
        endpoint = far.serve().endpoint
        self.reprise("push", "small", endpoint)
        self.assertRegex(self.reprise("push", "noise", endpoint, status=125).stderr, "disk full.*reserve")
        self.assertGreater(shutil.disk_usage(far.store).free, 2 * MEGABYTE)
        self.assertEqual(far.report("check")["damaged"], [])
        third = self.host("third")
        third.reprise("pull", "small", endpoint)
        self.assertEqual(third.exported("small"), self.here.exported("small"))
        (far.store / "filler").unlink()
        self.reprise("push", "noise", endpoint)
        self.assertEqual(far.exported("noise"), self.here.exported("noise"))
