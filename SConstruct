"""Builds build/reprise."""

import os
from pathlib import Path

env = Environment(ENV=os.environ, CC=ARGUMENTS.get("cc", "gcc"))
if "REPRISE_BUILD_CACHE" in os.environ:
    CacheDir(os.environ["REPRISE_BUILD_CACHE"])
out = "build/release"
env.Append(
    CPPPATH=["#", "#" + out],
    CPPDEFINES=["_GNU_SOURCE"],
    # Snapshots hold code addresses and C stacks, so neither may differ between two processes.
    CCFLAGS="-std=gnu11 -O2 -g1 -Wall -Wextra -Werror -fno-pie -fno-stack-protector -fcf-protection=none".split()
    + "-fno-strict-aliasing -fno-math-errno -ffp-contract=off".split(),
    LINKFLAGS=["-no-pie", "-pthread"],
    LIBS=["lmdb", "protobuf-c", "zstd", "xxhash", "sodium", "jansson", "seccomp", "zip", "m"]
    + [File("/usr/lib/x86_64-linux-gnu/libz.a")],
)
objects = []
for proto in Path("store").glob("*.proto"):
    stem = f"{out}/{proto.with_suffix('')}"
    generated = env.Command([stem + ".pb-c.c", stem + ".pb-c.h"], str(proto), f"protoc-c --c_out={out} $SOURCE")
    objects += env.Object(generated[0])
for folder in ["vm", "store", "replay", "analysis", "cluster", "cli"]:
    for source in sorted(Path(folder).rglob("*.c")):
        objects += env.Object(f"{out}/{source.with_suffix('.o')}", str(source))
Alias("objects", objects)
Default(env.Program("build/reprise", objects))
