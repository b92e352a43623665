"""serve, push, pull, keygen, record --push and groups, on loopback."""

import os
import random
import signal
import socket
import stat

import xxhash
import zmq

import exports
import protocol
from cluster_case import Case, program, wait_for


class ServerCase(Case):
    def setUp(self):
        super().setUp()
        self.far = self.host("far")
        self.context = zmq.Context()
        self.addCleanup(self.context.destroy, 0)

    def connect(self, server):
        return self.enterContext(protocol.connect(self.context, server.endpoint))


class Copies(ServerCase):
    def test_only_what_is_missing_travels(self):
        printed = self.record_noise(self.here, "first", 6)
        self.record_noise(self.here, "second", 6)
        endpoint = self.far.serve().endpoint
        first, second, again = self.report("push", "first", "second", "first", endpoint)
        self.assertGreater(first["bytes"], 6 << 20)
        self.assertEqual((second["blobs"], again["chunks"], again["bytes"]), (0, 0, 0))

        third = self.host("third")
        self.assertEqual(third.report("pull", "first", endpoint), [first])
        self.assertEqual(third.exported("first"), self.here.exported("first"))
        self.assertEqual(third.reprise("replay", "first").stdout, printed)
        self.assertEqual(self.far.report("check")["damaged"], [])

        self.assert_refused(third.reprise("pull", "absent", endpoint, status=None), 'there is no recording "absent"')
        third.reprise("record", "--name", "second", *program("Lists", 1, 1))
        self.assert_refused(third.reprise("push", "second", endpoint, status=None),
                            'already has a recording called "second"')

    def test_a_streamed_run_outlives_its_recorder(self):
        endpoint = self.far.serve().endpoint
        self.reprise("record", "--name", "whole", "--push", endpoint, *program("Reads"), stdin="all")
        self.assertEqual(self.far.exported("whole"), self.here.exported("whole"))

        recorder = self.here.start("record", "--name", "cut", "--push", endpoint, *program("Reads"),
                                   start_new_session=True)
        recorder.stdin.write("evidence")
        recorder.stdin.flush()
        printed = recorder.stdout.readline()
        wait_for("the output there", lambda: self.far.reprise("replay", "cut", status=None).stdout == printed, 0.5)
        os.killpg(recorder.pid, signal.SIGKILL)
        recorder.wait()
        wait_for("the last commit", lambda: self.far.report("show", "cut") == self.report("show", "cut"))
        self.assertEqual(self.far.report("show", "cut")["state"], "incomplete")

    def test_a_recording_that_ends_early_does_not_hold_up_its_program(self):
        endpoint = self.far.serve().endpoint
        stopped = self.reprise("record", "--max-size", "1k", "--push", endpoint, *program("Lists", 1, 1))
        self.assertEqual((stopped.stdout, stopped.stderr.count("warning")), ("1\n", 1))

    def test_what_does_not_match_its_hash_is_not_stored(self):
        self.reprise("record", "--name", "small", *program("Lists", 1, 1))
        target = self.far.serve()
        giver, taker = (self.connect(each) for each in (self.here.serve(), target))
        header = protocol.ask(giver, find_recording="small").recording
        chunks = protocol.ask(giver, read_chunks={"id": header.id, "first": 0, "end": 1})
        blobs = protocol.ask(giver, read_blobs=list(exports.split_frames(chunks.frames))[1]).frames
        protocol.ask(taker, begin_copy=header)
        sound = {"id": header.id, "first": 0, "chunks": chunks.frames, "checksum": chunks.checksum, "blobs": blobs}
        names = list(exports.split_frames(blobs))
        header.summary.chunks = 7
        for change, refusal in [({"checksum": chunks.checksum ^ 1}, "do not match their checksum"),
                                ({"blobs": exports.join_frames([names[2], names[1]])}, "does not match its hash"),
                                ({"blobs": b""}, "a blob that the recording needs is missing"),
                                ({"first": 2}, "came before the one that it follows"),
                                ({"chunks": b"x", "checksum": xxhash.xxh3_64_intdigest(b"x")}, "is malformed"),
                                ({"summary": header.summary}, "does not fit its chunks")]:
            self.assertIn(refusal, protocol.ask(taker, deliver=sound | change).refusal)
            self.assertEqual(protocol.ask(taker, begin_copy=header).count, 0)
        for _ in range(2):
            self.assertEqual(protocol.ask(taker, deliver=sound).refusal, "")
            self.assertEqual(protocol.ask(taker, begin_copy=header).count, 1)
        self.assertEqual(self.far.report("check")["damaged"], [])
        self.reprise("push", "small", target.endpoint)
        self.assertEqual(self.far.exported("small"), self.here.exported("small"))


class Groups(Case):
    def test_each_node_is_compared_with_the_one_most_like_it(self):
        for name, words in [("a", program("Lists", 1, 1)), ("b", program("Reads")), ("c", program("Lists", 1, 9000))]:
            self.reprise("record", "--name", name, "--group", "mixed", "--heap", "8m", *words)
        other, alike = self.report("diff", "mixed", status=1)["pairs"]
        self.assertEqual((other["recordings"], alike["recordings"]), (["a", "b"], ["a", "c"]))
        self.assertIn("Reads", other["classes"]["only_in"][1])
        self.assertEqual((alike["classes"]["same"], alike["collections"]["counts"]),
                         (True, [0, self.report("show", "c")["collections"]]))
        self.assertRegex(self.reprise("diff", "mixed", status=1).stdout, r"(?s)A is a, B is c\n.*The first collection")

        self.assert_refused(self.reprise("diff", "a", status=None), "needs a second recording")
        self.reprise("record", "--group", "twins", *program("Lists", 1, 1))
        self.assert_refused(self.reprise("diff", "twins", status=None), "has only one recording")
        self.reprise("record", "--group", "twins", *program("Lists", 1, 1))
        self.assertTrue(self.report("diff", "twins")["same"])


class Keys(ServerCase):
    def test_only_a_listed_key_gets_anything(self):
        self.far.reprise("record", "--name", "secret", *program("Lists", 1, 1))
        server, stranger = self.far.serve(clients=[self.here]), self.host("stranger")
        self.assertEqual(server.endpoint, f"tcp://{self.far.key()}@{server.address}")
        self.assertEqual(stat.S_IMODE((self.store / "key").stat().st_mode), 0o600)

        def assert_gets_nothing(endpoint, message):
            self.assert_refused(stranger.reprise("pull", "secret", endpoint, status=None), message)
            self.assertEqual(stranger.report("list"), [])

        assert_gets_nothing(f"tcp://{server.address}", "it may require keys")
        assert_gets_nothing(server.endpoint, "has no key; `reprise keygen` makes one")
        assert_gets_nothing(server.endpoint, f"it does not allow the key {stranger.key()}")
        self.assertIn(f"its key {stranger.key()} is not listed", server.process.stderr.readline())
        assert_gets_nothing(f"tcp://{self.here.key()}@{server.address}", "may not be the server's")
        self.reprise("pull", "secret", server.endpoint)

        with open(server.options[-1], "wb") as allowed:
            allowed.write(f"\ufeff# the new list\r\n\r\n {stranger.key().upper()}\tno longer strange\r\n".encode())
        stranger.reprise("pull", "secret", server.endpoint)
        self.assert_refused(self.reprise("pull", "secret", server.endpoint, status=None), "does not allow the key")

    def test_lists_and_key_files_may_be_saved_in_any_way(self):
        self.far.reprise("record", "--name", "secret", *program("Lists", 1, 1))
        server, secret = self.far.serve(clients=[self.here]), (self.store / "key").read_text().strip()
        for text in ("{other} first\r{key} second\r", "# all\r{other}\r{key}", '"{key}"\u00a0my laptop\r\n'):
            with open(server.options[-1], "wb") as allowed:
                allowed.write(text.format(key=self.here.key(), other=self.far.key()).encode())
            self.reprise("pull", "secret", server.endpoint)
        for text in f"{secret}\r", f'\ufeff"{secret}"\u00a0\r\n':
            (self.store / "key").write_bytes(f"# mine\r{text}".encode())
            self.reprise("pull", "secret", server.endpoint)
            self.host("keyless").reprise("pull", "secret", server.endpoint, env={"REPRISE_KEY": text})

    def test_a_mistake_in_the_list_names_its_line(self):
        (self.directory / "clients").write_text(f"{self.here.key()}\n{self.here.key()[1:]}\n")
        self.assert_refused(self.reprise("serve", "--listen", "tcp://127.0.0.1:0", "--allow", "clients", status=None),
                            "clients:2: a line must start with a key")


class Misuse(ServerCase):
    def test_garbage_leaves_the_server_serving(self):
        self.far.reprise("record", "--name", "small", *program("Lists", 1, 1))
        server, chance = self.far.serve(), random.Random(1)
        for garbage in b"GET / HTTP/1.1\r\n\r\n", b"\xff" * 100, chance.randbytes(5000), b"":
            with socket.create_connection(("127.0.0.1", server.port)) as raw:
                raw.sendall(garbage)

        oversized = self.connect(server)
        ended = self.enterContext(oversized.get_monitor_socket(zmq.EVENT_DISCONNECTED))
        ended.rcvtimeo = oversized.rcvtimeo
        oversized.send(bytes(33 << 20))
        ended.recv_multipart()
        oversized.disable_monitor()

        client = self.connect(server)
        for frames, refusal in [([b""], "not in reprise's protocol"), ([b"a", b"b", b"c"], "must be one frame"),
                                ([protocol.header(99)], "version 99 of the protocol"),
                                ([protocol.header()], "of no kind"),
                                ([protocol.header() + b"\xff"], "cannot be decoded")]:
            client.send_multipart(frames)
            self.assertIn(refusal, protocol.reply(client.recv()).refusal)

        header = protocol.ask(client, find_recording="small").recording
        models = [protocol.request(begin_copy=header), protocol.request(get_results=bytes(64)),
                  protocol.request(read_chunks={"id": header.id, "first": 0, "end": 1}),
                  protocol.request(put_result={"cell": bytes(32), "report": b"{}"}),
                  protocol.request(deliver={"id": header.id, "first": 0, "chunks": b"", "checksum": 0, "blobs": b""})]
        for _ in range(500):
            mutant = bytearray(chance.choice(models))
            mutant[chance.randrange(len(protocol.header()), min(len(mutant), 40))] = chance.randrange(256)
            client.send(mutant)
            self.assertTrue(client.recv().startswith(protocol.header()))
        self.reprise("pull", "small", server.endpoint)
        self.assertEqual(self.report("verify", "small")["outcome"], "same")
        server.process.terminate()
        self.assertEqual(server.process.wait(), 0)

    def test_a_server_that_is_not_there_is_no_hang(self):
        with socket.socket() as unready:
            unready.bind(("127.0.0.1", 0))
            endpoint = f"tcp://127.0.0.1:{unready.getsockname()[1]}"
            for words in ["pull", "any", endpoint], ["record", "--push", endpoint, *program("Lists", 1, 1)]:
                self.assert_refused(self.reprise(*words, status=None), "no connection can be made")
            unready.listen()
            self.assert_refused(self.reprise("pull", "any", endpoint, "--patience", "1", status=None),
                                "does not answer")
            self.assert_refused(self.reprise("serve", "--listen", endpoint, status=None), "Address already in use")
        self.assert_refused(self.reprise("pull", "any", "somewhere", status=None), '"somewhere" is no endpoint')

    def test_a_server_of_another_version_is_named(self):
        other = self.enterContext(self.context.socket(zmq.ROUTER))
        client = self.start("pull", "any", f"tcp://127.0.0.1:{other.bind_to_random_port('tcp://127.0.0.1')}")
        other.send_multipart([other.recv_multipart()[0], protocol.header(99)])
        self.assertIn("version 99 of the protocol", client.communicate()[1])
        self.assertEqual(client.returncode, 125)
