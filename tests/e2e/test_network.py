"""Programs that talk to other processes: their recordings replay with no socket opened and no child started."""

import http.client
import re
import shutil
import socket
import subprocess
from pathlib import Path

import harness
import workloads

SOURCES = Path(__file__).parent / "network"

INHERITS = """
import java.nio.ByteBuffer;
import java.nio.channels.*;

public class Inherits {
    public static void main(String[] args) throws Exception {
        Channel inherited = System.inheritedChannel();
        SocketChannel peer = inherited instanceof ServerSocketChannel listener ? listener.accept()
                                                                               : (SocketChannel) inherited;
        ByteBuffer buffer = ByteBuffer.allocate(100);
        while (peer.read(buffer) >= 0) {}
        peer.write(buffer.flip());
    }
}
"""

STARTS = """
public class Starts {
    public static void main(String[] args) throws Exception {
        Process child = new ProcessBuilder("sh", "-c", "touch trace; echo $$").start();
        System.out.print(child.pid() + " " + child.waitFor() + " " + new String(child.getInputStream().readAllBytes()));
    }
}
"""

# The confined process talks to its parent over a pair of sockets that has no address.
WITHIN_REPRISE = {"socketpair", "sendmsg", "recvmsg"}


class Network(harness.Case):
    def replay_in_isolation(self):
        """The output of a replay that was seen to make no network call, and to execute nothing but reprise."""
        log = self.store.parent / "calls"
        replayed = self.execute("strace", "--follow-forks", "--seccomp-bpf", "--trace=%network,execve,execveat",
                                "--output", log, harness.REPRISE, "replay", "last", env=harness.NO_LEAK_CHECK)
        calls = re.findall(r"^\d+ +(\w+)\(", log.read_text(), re.MULTILINE)
        self.assertEqual([call for call in calls if call not in WITHIN_REPRISE], ["execve"])
        return replayed.stdout

    def test_tomcat_serves_an_outside_client(self):
        jars = ":".join((workloads.FOLDER / "tomcat/classpath").read_text().split())
        classes = harness.compile_files(SOURCES / "Guestbook.java", options=["-cp", jars])
        server = self.start("record", "-cp", f"{classes}:{jars}", "Guestbook")
        port = server.stdout.readline()
        self.assertTrue(port, server.poll() is not None and server.stderr.read())
        clients = [http.client.HTTPConnection("127.0.0.1", int(port), timeout=harness.TIMEOUT_SECONDS) for _ in "ab"]
        entries = []
        for number, guest in enumerate(["Ada", "Grace", "Edsger", "Barbara"]):
            client = clients[number % 2]
            client.request("POST", "/sign", guest)
            own_port = client.sock.getsockname()[1]
            entries.append(client.getresponse().read().decode())
            self.assertRegex(entries[-1], f"^{number + 1} {guest} from port {own_port} in session [0-9A-F]{{32}}$")
        for client in clients:
            client.close()
        output, errors = server.communicate(timeout=harness.TIMEOUT_SECONDS)
        self.assertEqual((server.returncode, output.splitlines()), (0, entries), errors)

        shutil.rmtree(self.directory / "base")
        self.assertEqual(self.replay_in_isolation(), port + output)
        self.assertEqual(list(self.directory.iterdir()), [])

    def test_http_and_tls(self):
        password = "only a test"
        self.execute(harness.JAVA_HOME / "bin/keytool", "-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC",
                     "-dname", "CN=localhost", "-keystore", "keys", "-storetype", "JKS", "-storepass", password,
                     "-keypass", password)
        recorded = self.reprise("record", "-cp", harness.compile_files(SOURCES / "Https.java"), "Https", password)
        self.assertEqual(recorded.stdout, "200 reward plain\n200 reward TLSv1.3\n")
        self.assertEqual(self.replay_in_isolation(), recorded.stdout)

    def test_the_jmx_agent(self):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = str(free.getsockname()[1])
        (self.directory / "roles").write_text("reader readonly\n")
        passwords = self.directory / "passwords"
        passwords.write_text("reader right\n")
        settings = {"host": "127.0.0.1", "port": port, "ssl": "false", "password.file": passwords,
                    "access.file": "roles"}
        words = [*(f"-Dcom.sun.management.jmxremote.{name}={value}" for name, value in settings.items()),
                 "-Djava.rmi.server.hostname=127.0.0.1", "-cp", harness.compile_files(SOURCES / "Monitored.java"),
                 "Monitored", port]
        passwords.chmod(0o644)
        self.assertIn("Password file read access must be restricted", self.reprise("run", *words, status=1).stderr)
        passwords.chmod(0o600)
        printed = self.reprise("record", *words).stdout
        self.assertEqual(printed, "Authentication failed! Invalid username or password\nreprise 64-Bit VM\n")
        self.assertEqual(self.replay_in_isolation(), printed)

    def assert_echoes(self, inherited, client):
        """Starts a program as inetd would, with a socket as its standard input, and talks to it."""
        command = [harness.REPRISE, "record", "-cp", harness.compile_java(Inherits=INHERITS), "Inherits"]
        client.sendall(b"echo")
        client.shutdown(socket.SHUT_WR)
        subprocess.run(command, stdin=inherited, env=harness.environment({"REPRISE_STORE": self.store}), check=True,
                       timeout=harness.TIMEOUT_SECONDS)
        self.assertEqual(client.recv(100, socket.MSG_DONTWAIT), b"echo")
        self.assertEqual(self.report("verify", "last")["outcome"], "same")

    def test_inherited_sockets(self):
        with socket.create_server(("127.0.0.1", 0)) as listener:
            with socket.create_connection(listener.getsockname()) as client:
                self.assert_echoes(listener, client)
            with socket.create_connection(listener.getsockname()) as client, listener.accept()[0] as accepted:
                self.assert_echoes(accepted, client)
        near, far = socket.socketpair()
        with near, far:
            self.assert_echoes(far, near)

    def test_replay_starts_no_child(self):
        recorded = self.reprise("record", "-cp", harness.compile_java(Starts=STARTS), "Starts").stdout
        self.assertRegex(recorded, r"^(\d+) 0 \1\n$")
        (self.directory / "trace").unlink()
        self.assertEqual(self.replay_in_isolation(), recorded)
        self.assertFalse((self.directory / "trace").exists())
