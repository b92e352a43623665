"""What the tests of sweeps and servers share: small programs, servers, and hosts that are network namespaces."""

import json
import random
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import harness

SOURCES = harness.ROOT / "tests/e2e/cluster"
MEASURED = ("seconds", "overhead", "node", "recommend", "instructions", "cycles", "cache_misses", "page_faults",
            "fastest")
# So that a process does not outlive a test driver that is killed.
TETHERED = ["setpriv", "--pdeathsig", "KILL"]


def program(name: str, *arguments: object) -> list[harness.Word]:
    return ["-cp", harness.compile_files(*sorted(SOURCES.glob("*.java"))), name, *map(str, arguments)]


def exact(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Rows without what depends on the computer."""
    return [{name: value for name, value in row.items() if not any(word in name for word in MEASURED)} for row in rows]


def wait_for(what: str, condition: Callable[[], Any], interval: float = 0.1) -> Any:
    deadline = time.monotonic() + harness.TIMEOUT_SECONDS
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise AssertionError(f"waited in vain for {what}")
        time.sleep(interval)
    return value


class Host:
    """Somewhere to run reprise: a store and, with a `prefix`, a network of its own."""

    def __init__(self, case: "Case", store: Path, prefix: Sequence[str] = (), pid: int = 0) -> None:
        self.case, self.store, self.prefix, self.pid = case, store, list(prefix), pid
        self.variables: dict[str, harness.Word] = {"REPRISE_STORE": store}

    def execute(self, *command: harness.Word, **settings: Any) -> harness.Result:
        settings["env"] = {**self.variables, **settings.get("env", {})}
        return self.case.execute(*self.prefix, *command, **settings)

    def reprise(self, *words: harness.Word, **settings: Any) -> harness.Result:
        return self.execute(harness.REPRISE, *words, **settings)

    def report(self, command: str, *words: harness.Word, **settings: Any) -> Any:
        return json.loads(self.reprise(command, "--json", *words, **settings).stdout)

    def spawn(self, *command: harness.Word, **settings: Any) -> "subprocess.Popen[str]":
        streams: dict[str, Any] = {name: subprocess.PIPE for name in ("stdin", "stdout", "stderr")}
        process = self.case.enterContext(subprocess.Popen(
            [*TETHERED, *self.prefix, *command], cwd=self.case.directory, env=harness.environment(self.variables),
            encoding="utf-8", **{**streams, **settings}))
        self.case.addCleanup(process.kill)
        return process

    def start(self, *words: harness.Word, **settings: Any) -> "subprocess.Popen[str]":
        return self.spawn(harness.REPRISE, *words, **settings)

    def key(self) -> str:
        return self.reprise("keygen").stdout.strip()

    def serve(self, address: str = "127.0.0.1:0", clients: Sequence["Host"] = ()) -> "Server":
        allowed = self.store.with_suffix(".clients")
        allowed.write_text("".join(f"{client.key()} {client.store.name}\n" for client in clients))
        return Server(self, address, ["--allow", str(allowed)] if clients else [])

    def exported(self, recording: str) -> bytes:
        self.reprise("export", recording, file := self.store.with_suffix(".export"))
        return file.read_bytes()


class Server:
    def __init__(self, host: Host, address: str, options: list[str]) -> None:
        self.host, self.address, self.options = host, address, options
        self.start()

    def start(self) -> None:
        """After the first time, on the same port."""
        self.process = self.host.start("serve", "--listen", f"tcp://{self.address}", *self.options)
        assert self.process.stdout and self.process.stderr
        self.endpoint = self.process.stdout.readline().strip()
        assert self.endpoint, self.process.stderr.read()
        self.port = int(self.endpoint.rpartition(":")[2])
        self.address = f"{self.address.rpartition(':')[0]}:{self.port}"

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()


class Case(harness.Case):
    def setUp(self) -> None:
        super().setUp()
        self.here = Host(self, self.store)

    def host(self, name: str) -> Host:
        return Host(self, self.store.with_name(name))

    def require(self, what: str, *command: str) -> None:
        try:
            refusal = harness.run(command)
        except FileNotFoundError as error:
            self.skipTest(f"this machine does not allow {what}: {error}")
        if refusal.returncode:
            self.skipTest(f"this machine does not allow {what}: {refusal.stderr.strip()}")

    def isolated_host(self, name: str) -> Host:
        """It has a loopback interface and a host name of its own, and no way out."""
        self.require("network namespaces", "unshare", "--net", "--uts", "ip", "link", "set", "lo", "up")
        holder = self.here.spawn("unshare", "--net", "--uts", "sh", "-c", "ip link set lo up && echo up && exec cat")
        assert holder.stdout
        self.assertEqual(holder.stdout.readline(), "up\n")
        entering = ["nsenter", f"--target={holder.pid}", "--net", "--uts"]
        return Host(self, self.store.with_name(name), entering, holder.pid)

    def record_noise(self, host: Host, name: str, megabytes: int, seed: int = 1) -> str:
        """Makes a recording that no compression shrinks, and returns what it printed."""
        (file := self.directory / "noise").write_bytes(random.Random(seed).randbytes(megabytes << 20))
        return host.reprise("record", "--name", name, *program("Reads", file)).stdout

    def assert_refused(self, result: harness.Result, message: str) -> None:
        self.assertEqual((result.returncode, result.stdout), (125, ""), result.stderr)
        self.assertIn(message, result.stderr)
