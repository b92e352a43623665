"""A client of `reprise serve`, written from docs/cluster.md and the schema alone."""

import re
import struct
import subprocess
import tempfile
from functools import cache
from typing import Any

import zmq
from google.protobuf import descriptor_pb2, message_factory

import harness

VERSION = int(re.findall(r"STORE_FORMAT = (\d+)", (harness.ROOT / "store/store.h").read_text())[0])


@cache
def message_types() -> Any:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["protoc", "--include_imports", f"-o{file.name}", "cluster/protocol.proto"], cwd=harness.ROOT,
                       check=True)
        return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(file.read()).file)


def header(version: int = VERSION) -> bytes:
    return b"RPRS" + struct.pack("<I", version)


def request(**kind: Any) -> bytes:
    return header() + message_types()["StoreRequest"](**kind).SerializeToString()


def reply(frame: bytes) -> Any:
    assert frame.startswith(header()), frame[:20]
    return message_types()["StoreReply"].FromString(frame[len(header()):])


def connect(context: Any, endpoint: str, public: str = "", secret: str = "") -> Any:
    server_key, _, address = endpoint.removeprefix("tcp://").rpartition("@")
    socket = context.socket(zmq.DEALER)
    socket.linger = 0
    socket.rcvtimeo = harness.TIMEOUT_SECONDS * 1000
    if secret:
        socket.curve_serverkey, socket.curve_publickey, socket.curve_secretkey = map(bytes.fromhex,
                                                                                     (server_key, public, secret))
    socket.connect(f"tcp://{address}")
    return socket


def ask(socket: Any, **kind: Any) -> Any:
    socket.send(request(**kind))
    return reply(socket.recv())
