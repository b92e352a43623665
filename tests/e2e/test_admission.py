"""Which users of the host get into a store, serve, debug --jdwp and web. Being another user takes root."""

import contextlib
import fcntl
import http.client
import os
import shutil
import socket
import subprocess
from pathlib import Path
from urllib.parse import urlsplit

import zmq

import harness
import protocol
from cluster_case import Case, Host, program, wait_for

OWNER, STRANGER = 54321, 54322
REFUSAL = f"only the store's owner is let in, and this connection is of user {STRANGER}"


@contextlib.contextmanager
def acting_as(user):
    """Sockets that are made meanwhile are that user's."""
    os.seteuid(user)
    try:
        yield
    finally:
        os.seteuid(0)


class Users(Case):
    def setUp(self):
        super().setUp()
        self.require("changing the user", "setpriv", f"--reuid={OWNER}", "true")
        self.reprise("record", "--name", "secret", *program("Lists", 1, 1))
        self.store.parent.chmod(0o755)
        self.execute("chown", "-R", str(OWNER), self.store)

    def user(self, number, store):
        """The checkout may lie where only root can go, so the user runs a copy."""
        store.mkdir(exist_ok=True)
        os.chown(store, number, number)
        copy = self.store.with_name("reprise")
        if not copy.exists():
            shutil.copy(harness.REPRISE, copy)
        host = Host(self, store, ["setpriv", f"--reuid={number}", f"--regid={number}", "--clear-groups",
                                  "--pdeathsig=KILL", "sh", "-c", f'exec "{copy}" "$@"'])
        host.variables["XDG_CACHE_HOME"] = store / "cache"
        return host

    def test_the_owner_can_remove_what_root_or_a_group_has_left_in_the_store(self):
        owner, colleague = self.user(OWNER, self.store), self.user(STRANGER, self.store.with_name("colleague"))
        colleague.prefix = [word.replace("--clear-groups", f"--groups={OWNER}") for word in colleague.prefix]
        self.reprise("export", "secret", "secret.rec")
        self.execute("chown", "-R", f":{OWNER}", self.store)
        for visitor, modes in (self.here, "go-rwx"), (colleague, "g+rwX"):
            self.execute("rm", "-rf", *(self.store / name for name in ("presence", "lock.mdb", "cache")))
            self.execute("chmod", "-R", modes, self.store)
            visitor.reprise("stack", "--store", self.store, "secret", "--at", "90%",
                            env={"REPRISE_CHECKPOINT_SECONDS": "0"})
            made = list((self.store / "cache").glob("*-*-*"))
            self.assertTrue(made)
            self.assertEqual({path.stat().st_mode & 0o777 for path in made}, {0o600 if visitor is self.here else 0o660})
            self.assertEqual(owner.reprise("remove", "secret").stderr, "")
            self.assertEqual(list((self.store / "cache").iterdir()), [])
            self.reprise("import", "secret.rec")

        os.chown(self.store / "cache", 0, 0)
        self.assertIn("checkpoints may be left", owner.reprise("remove", "secret").stderr)

    def test_serve_without_keys_is_for_the_owner(self):
        owner, stranger = self.user(OWNER, self.store), self.user(STRANGER, self.store.with_name("stranger"))
        server = owner.serve()
        self.assert_refused(stranger.reprise("pull", "secret", server.endpoint, status=None), REFUSAL)
        self.assertIn(REFUSAL, server.process.stderr.readline())
        self.assertEqual(stranger.report("list"), [])

        roots = self.host("root")
        roots.reprise("record", "--name", "planted", *program("Lists", 1, 1))
        roots.reprise("pull", "secret", server.endpoint)
        self.user(OWNER, self.store.with_name("second")).reprise("pull", "secret", server.endpoint)

        stranger.reprise("pull", "planted", roots.serve(clients=[stranger]).endpoint)
        self.assert_refused(stranger.reprise("push", "planted", server.endpoint, status=None), REFUSAL)
        self.assertEqual([each["name"] for each in owner.report("list")], ["secret"])

    def test_serve_tells_users_apart_over_ipv6(self):
        if not Path("/proc/net/if_inet6").exists():
            self.skipTest("this machine has no IPv6")
        network = self.isolated_host("network").prefix
        hosts = [self.user(number, self.store.with_name(name))
                 for number, name in [(OWNER, "store"), (OWNER, "second"), (STRANGER, "stranger")]]
        for host in hosts:
            host.prefix = network + host.prefix
        endpoint = hosts[0].serve("[::1]:0").endpoint
        hosts[1].reprise("pull", "secret", endpoint)
        self.assert_refused(hosts[2].reprise("pull", "secret", endpoint, status=None), REFUSAL)

    def test_a_request_is_not_judged_by_the_next_client_to_get_its_descriptor(self):
        """The server is held up by a full standard error, while ZeroMQ's thread goes on."""
        reading, writing = os.pipe()
        self.addCleanup(os.close, reading)
        capacity = fcntl.fcntl(writing, fcntl.F_GETPIPE_SZ)
        server = self.here.start("serve", "--listen", "tcp://127.0.0.1:0", stderr=writing)
        self.addCleanup(os.close, writing)
        endpoint, context = server.stdout.readline().strip(), zmq.Context()
        self.addCleanup(context.destroy, 0)

        def descriptors():
            return len(os.listdir(f"/proc/{server.pid}/fd"))

        with acting_as(STRANGER):
            first, second = (protocol.connect(context, endpoint) for _ in range(2))
            for each in first, second:
                self.assertIn(REFUSAL, protocol.ask(each, hello=True).refusal)
        os.read(reading, capacity)
        os.write(writing, bytes(capacity))
        first.send(protocol.request(hello=True))
        wait_for("the hold-up", lambda: Path(f"/proc/{server.pid}/syscall").read_text().startswith("1 0x2 "))
        before = descriptors()
        second.send(protocol.request(put_result={"cell": bytes(32), "report": b'{"planted": 1}'}))
        second.close(linger=-1)
        wait_for("the disconnection", lambda: descriptors() < before)
        with protocol.connect(context, endpoint) as owners:
            wait_for("the next connection", lambda: descriptors() == before)
            os.read(reading, capacity)
            self.assertNotIn(b"planted", protocol.ask(owners, get_results=bytes(32)).frames)
            protocol.ask(owners, put_result={"cell": bytes(32), "report": b'{"own": 1}'})
            self.assertIn(b"own", protocol.ask(owners, get_results=bytes(32)).frames)
        first.close()

    def test_the_debuggers_port_is_for_the_owner(self):
        server = self.start("debug", "secret", "--jdwp", "0")
        port = int(server.stdout.readline().rpartition(":")[2])

        def shake_hands(user):
            with acting_as(user), socket.socket() as connection, contextlib.suppress(ConnectionError):
                connection.connect(("127.0.0.1", port))
                connection.sendall(b"JDWP-Handshake")
                return connection.recv(14)

        self.assertFalse(shake_hands(STRANGER))
        self.assertEqual(shake_hands(OWNER), b"JDWP-Handshake")
        self.assertIn("attach with", server.stderr.readline())
        self.assertIn(REFUSAL, server.stderr.readline())

    def test_the_page_is_for_the_owner_though_another_has_its_address(self):
        url = urlsplit(self.user(OWNER, self.store).start("web", stderr=subprocess.DEVNULL).stdout.readline().strip())

        def get(user):
            with contextlib.closing(http.client.HTTPConnection(url.netloc)) as connection:
                with acting_as(user):
                    connection.sock = socket.socket()
                connection.sock.connect(("127.0.0.1", url.port))
                connection.request("GET", url.path)
                response = connection.getresponse()
                return response.status, response.read().decode()

        self.assertEqual(get(STRANGER), (403, REFUSAL))
        self.assertEqual(get(OWNER)[0], 200)
