"""Reads and writes exports by docs/recordings.md alone, so that a test can alter one and make its checksum right."""

import io
import struct
import subprocess
import tempfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import xxhash
import zstandard
from google.protobuf import descriptor_pb2, message_factory

import harness

MAGIC = b"reprise recording\n"


@cache
def message_types() -> Any:
    with tempfile.NamedTemporaryFile() as file:
        subprocess.run(["protoc", f"-o{file.name}", "store/recording.proto"], cwd=harness.ROOT, check=True)
        return message_factory.GetMessages(descriptor_pb2.FileDescriptorSet.FromString(file.read()).file)


def split_frames(data: bytes) -> Iterator[bytes]:
    stream = io.BytesIO(data)
    while prefix := stream.read(4):
        yield stream.read(struct.unpack("<I", prefix)[0])


def join_frames(frames: Iterable[bytes]) -> bytes:
    return b"".join(struct.pack("<I", len(frame)) + frame for frame in frames)


def pack(content: bytes, version: int) -> bytes:
    body = MAGIC + struct.pack("<I", version) + zstandard.ZstdCompressor(level=1).compress(content)
    return body + struct.pack("<Q", xxhash.xxh3_64_intdigest(body))


@dataclass
class Chunk:
    events: list[Any]
    blob_ids: bytes
    blobs: list[bytes]


class Export:
    def __init__(self, path: Path) -> None:
        data, types = path.read_bytes(), message_types()
        self.version = struct.unpack_from("<I", data, len(MAGIC))[0]
        content = zstandard.ZstdDecompressor().decompressobj().decompress(data[len(MAGIC) + 4:-8])
        self.id, summary, launch, *parts = split_frames(content)
        self.summary, self.launch = types["Summary"].FromString(summary), types["Launch"].FromString(launch)
        self.chunks = [Chunk(list(map(types["Event"].FromString, split_frames(events))), ids, list(split_frames(blobs)))
                       for events, ids, blobs in zip(parts[0::3], parts[1::3], parts[2::3])]

    def events(self, kind: str | None = None) -> list[Any]:
        """Their ticks are as stored: each is the distance from the event before it in its chunk."""
        return [event for chunk in self.chunks for event in chunk.events if kind is None or event.HasField(kind)]

    def write(self, path: Path) -> None:
        frames = [self.id, self.summary.SerializeToString(), self.launch.SerializeToString()]
        for chunk in self.chunks:
            frames += [join_frames(event.SerializeToString() for event in chunk.events), chunk.blob_ids,
                       join_frames(chunk.blobs)]
        path.write_bytes(pack(join_frames(frames), self.version))
