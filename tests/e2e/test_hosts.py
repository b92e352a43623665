"""Recordings that cross networks. Each host is a network namespace, which takes root."""

import json
import sys
import time

import harness
from cluster_case import SOURCES, Case


def configure(host, interface, address):
    host.execute("ip", "address", "add", f"{address}/24", "dev", interface)
    host.execute("ip", "link", "set", interface, "up")


class BadLink(Case):
    slow = True

    def command(self, link, words):
        link.stdin.write(f"{words}\n")
        link.stdin.flush()

    def test_copies_survive_loss_partitions_and_kills(self):
        self.require("TUN interfaces", "unshare", "--net", "ip", "tuntap", "add", "name", "probe", "mode", "tun")
        near, far = self.isolated_host("near"), self.isolated_host("far")
        link = near.spawn(sys.executable, SOURCES / "lossy_link.py")
        self.assertEqual(link.stdout.readline(), "ready\n")
        near.execute("ip", "link", "set", "far", "netns", str(far.pid))
        configure(near, "near", "10.0.0.1")
        configure(far, "far", "10.0.0.2")
        # Large packets keep the relay cheap.
        for host, interface in (near, "near"), (far, "far"):
            host.execute("ip", "link", "set", interface, "mtu", "9000")
        self.record_noise(near, "noise", 12)
        original = near.exported("noise")
        self.assert_refused(far.reprise("serve", "--listen", "tcp://10.0.0.2:7477", status=None), "needs --allow")
        server = far.serve("10.0.0.2:7477", clients=[near])

        def start_and_cut(*words, megabytes):
            self.command(link, f"cut {megabytes << 20}")
            client = near.start(*words, "noise", server.endpoint, "--json")
            self.assertEqual(link.stdout.readline(), "cut\n")
            return client

        def mend_and_finish(client):
            self.command(link, "mend")
            self.assertGreater(int(link.stdout.readline()), 0)
            printed, complaint = client.communicate()
            self.assertEqual(client.returncode, 0, complaint)
            return json.loads(printed)[0]["bytes"]

        killed = start_and_cut("push", megabytes=8)
        killed.kill()
        self.assertFalse(far.report("show", "noise")["complete"])
        self.command(link, "mend")
        link.stdout.readline()
        resumed = start_and_cut("push", megabytes=5)
        time.sleep(1)
        rest = mend_and_finish(resumed)
        self.assertEqual(far.exported("noise"), original)

        near.reprise("remove", "noise")
        pulling = start_and_cut("pull", megabytes=8)
        server.kill()
        server.start()
        self.assertLess(rest, mend_and_finish(pulling))
        self.assertEqual(near.exported("noise"), original)
        self.assert_refused(near.reprise("pull", "noise", "tcp://10.0.0.2:7477", status=None), "tcp://KEY@HOST:PORT")


class Replicas(Case):
    def test_a_fourth_host_sees_the_updates_cross(self):
        self.require("bridges and veth pairs", "unshare", "--net", "sh", "-c",
                     "ip link add name switch type bridge && ip link add type veth")
        archive = self.isolated_host("archive")
        hosts = {name: self.isolated_host(name) for name in ("replica-a", "replica-b", "client")}
        archive.execute("ip", "link", "add", "name", "switch", "type", "bridge")
        configure(archive, "switch", "10.0.0.100")
        for number, host in enumerate(hosts.values(), 1):
            archive.execute("ip", "link", "add", "name", f"port{number}", "up", "master", "switch", "type", "veth",
                            "peer", "name", "cable", "netns", str(host.pid))
            configure(host, "cable", f"10.0.0.{number}")
        endpoint = archive.serve("10.0.0.100:7477", clients=list(hosts.values())).endpoint

        classes = harness.compile_files(harness.ROOT / "datasets/examples/Replicas.java")
        a, b = "10.0.0.1:5000", "10.0.0.2:5000"
        roles = {"replica-a": ["replica", a, b], "replica-b": ["replica", b, a], "client": ["client", a, b]}
        running = {name: host.start("record", "--name", name, "--group", "register", "--push", endpoint,
                                    "-cp", classes, "Replicas", *roles[name]) for name, host in hosts.items()}
        printed = {name: process.communicate(timeout=harness.TIMEOUT_SECONDS) for name, process in running.items()}
        self.assertEqual(printed, {"replica-a": ("", ""), "replica-b": ("", ""), "client": ("diverged: x=2 x=1\n", "")})
        for name in hosts:
            self.assertEqual(archive.reprise("replay", name).stdout, printed[name][0])

        steps = archive.report("timeline", "register")
        self.assertTrue(all(cause < step["number"] for step in steps for cause in step["causes"]))
        updates = {(step["peer"], step["recording"]): step for step in steps if (step["data"] or "").startswith("x=")}
        to_b, to_a = updates["replica-a", "replica-b"], updates["replica-b", "replica-a"]
        self.assertEqual((to_b["data"], to_a["data"]), ("x=1\n", "x=2\n"))
        self.assertEqual(([to_b["crosses"]], [to_a["crosses"]]), (to_a["causes"], to_b["causes"]))
        self.assertEqual([step["crosses"] for pair, step in updates.items() if "client" in pair], [None] * 4)
        self.assertIn(f'receive 4 bytes from replica-a ({to_b["causes"][0]}) "x=1\\n"  CROSSES {to_b["crosses"]}\n',
                      archive.reprise("timeline", "register").stdout)

        pairs = archive.report("diff", "register", status=1)["pairs"]
        self.assertEqual([pair["recordings"] for pair in pairs], [["client", "replica-a"], ["replica-a", "replica-b"]])
        self.assertIn("java.net.ServerSocket", pairs[0]["classes"]["only_in"][1])

        send, receive = archive.report("timeline", "register", "--why", str(to_b["number"]))
        self.assertEqual((send["recording"], send["kind"], send["offset"]), ("replica-a", "send", receive["offset"]))
        self.assertIn("Replicas.forward", [frame.partition("(")[0] for frame in send["stack"]])
        self.assertIn("Replicas$Line.receive", [frame.partition("(")[0] for frame in receive["stack"]])
        self.assert_refused(archive.reprise("timeline", "register", "--why", "999", status=None), "no step 999")
        self.assert_refused(archive.reprise("timeline", "other", status=None), 'has the group "other"')
