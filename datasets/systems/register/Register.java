import java.io.IOException;
import java.net.DatagramPacket;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketTimeoutException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** A number that only grows, kept by three replicas under an elected leader, over UDP.
 *  Arguments: replica MODE, or client. The modes:
 *    quorum        correct: a read is confirmed by a majority
 *    lease         correct: a leader answers reads alone while its lease lasts
 *    lease-rounds  the lease is counted in heartbeats, so it outlives a pause
 *    no-vote       the vote is not persisted
 *    stale-read    a leader answers reads alone, with no lease */
public class Register {
    static final List<String> REPLICAS = List.of("a", "b", "c");
    static final int PORT = 7000, CLIENT_PORT = 7001, HEARTBEAT_MILLIS = 50, LEASE_MILLIS = 200, TIMEOUT_MILLIS = 300;
    static final Path STATE = Path.of("state");

    record Message(String kind, long term, long value, long stamp, SocketAddress from) {}

    static long millis() {
        return System.nanoTime() / 1_000_000;
    }

    static void send(DatagramSocket socket, SocketAddress to, String kind, long term, long value, long stamp) throws IOException {
        byte[] bytes = (kind + " " + term + " " + value + " " + stamp).getBytes();
        socket.send(new DatagramPacket(bytes, bytes.length, to));
    }

    static Message receive(DatagramSocket socket, long deadline) throws IOException {
        DatagramPacket packet = new DatagramPacket(new byte[100], 100);
        socket.setSoTimeout((int) Math.max(deadline - millis(), 1));
        try {
            socket.receive(packet);
        } catch (SocketTimeoutException quiet) {
            return null;
        }
        String[] words = new String(packet.getData(), 0, packet.getLength()).split(" ");
        return new Message(words[0], Long.parseLong(words[1]), Long.parseLong(words[2]), Long.parseLong(words[3]), packet.getSocketAddress());
    }

    static class Replica {
        final String mode, name = InetAddress.getLocalHost().getHostName();
        final DatagramSocket socket = new DatagramSocket(PORT);
        final Random random = new Random();
        final Set<Message> waiting = new HashSet<>();
        long term, value, committed, deadline, heardAt = millis(), leaseEnd, roundsLeft;
        boolean hasVoted, stands, leads;
        SocketAddress leader;

        Replica(String mode) throws IOException {
            this.mode = mode;
            if (Files.exists(STATE)) {
                String[] words = Files.readString(STATE).split(" ");
                term = Long.parseLong(words[0]);
                value = Long.parseLong(words[1]);
                hasVoted = !mode.equals("no-vote") && Boolean.parseBoolean(words[2]);
                persist(); // what was read may not be on the disk yet
            }
            waitForLeader();
        }

        void persist() throws IOException {
            Path next = Files.writeString(Path.of("state.next"), term + " " + value + " " + hasVoted);
            try (FileChannel file = FileChannel.open(next); FileChannel folder = FileChannel.open(Path.of("."))) {
                file.force(true);
                Files.move(next, STATE, StandardCopyOption.ATOMIC_MOVE);
                folder.force(true);
            }
        }

        void waitForLeader() {
            deadline = millis() + TIMEOUT_MILLIS + random.nextInt(TIMEOUT_MILLIS);
        }

        void broadcast(String kind) throws IOException {
            long now = System.nanoTime();
            for (String other : REPLICAS)
                if (!other.equals(name))
                    send(socket, new InetSocketAddress(other, PORT), kind, term, value, now);
        }

        void enter(long later) {
            term = later;
            hasVoted = stands = leads = false;
            leader = null;
            leaseEnd = roundsLeft = 0;
            waiting.clear();
        }

        void timeOut() throws IOException {
            if (leads) {
                roundsLeft--;
                broadcast("append");
                deadline = millis() + HEARTBEAT_MILLIS;
                return;
            }
            enter(term + 1);
            hasVoted = stands = true;
            persist();
            broadcast("ask");
            waitForLeader();
        }

        void serve(Message request) throws IOException {
            boolean answersAlone = mode.equals("stale-read") || mode.equals("lease") && millis() < leaseEnd
                || mode.equals("lease-rounds") && roundsLeft > 0;
            if (request.kind.equals("read") && answersAlone) {
                send(socket, request.from, "done", term, committed, request.stamp);
                return;
            }
            if (request.value > value) {
                value = request.value;
                persist();
            }
            waiting.add(new Message(request.kind, System.nanoTime(), value, request.stamp, request.from));
            broadcast("append");
        }

        /** With the leader's own copy, one answer makes a majority. */
        void confirm(Message answer) throws IOException {
            leaseEnd = Math.max(leaseEnd, answer.stamp / 1_000_000 + LEASE_MILLIS);
            if (millis() < leaseEnd)
                roundsLeft = (leaseEnd - millis()) / HEARTBEAT_MILLIS;
            for (Message request : List.copyOf(waiting))
                if (request.term <= answer.stamp && waiting.remove(request)) {
                    committed = Math.max(committed, request.value);
                    send(socket, request.from, "done", term, request.value, request.stamp);
                }
        }

        void follow(Message append) throws IOException {
            if (leads || leader != null && !leader.equals(append.from))
                throw new IllegalStateException("term " + term + " has two leaders");
            leader = append.from;
            stands = false;
            heardAt = millis();
            if (append.value > value) {
                value = append.value;
                persist();
            }
            send(socket, leader, "have", term, value, append.stamp);
            waitForLeader();
        }

        void handle(Message message) throws IOException {
            if (message.kind.equals("ask") && mode.startsWith("lease") && millis() < heardAt + TIMEOUT_MILLIS)
                return;
            if (message.term > term) {
                enter(message.term);
                persist();
                waitForLeader();
            }
            if (message.term < term) {
                send(socket, message.from, "later", term, value, 0);
            } else if (message.kind.equals("ask") && !hasVoted && message.value >= value) {
                hasVoted = true;
                persist();
                send(socket, message.from, "vote", term, value, 0);
                waitForLeader();
            } else if (message.kind.equals("vote") && stands) {
                leads = true;
                stands = false;
                committed = value;
                timeOut();
            } else if (message.kind.equals("append")) {
                follow(message);
            } else if (message.kind.equals("have") && leads) {
                confirm(message);
            }
        }

        void serveClients() {
            try (DatagramSocket door = new DatagramSocket(CLIENT_PORT)) {
                for (Message request;;)
                    if ((request = receive(door, millis() + 1000)) != null)
                        synchronized (this) {
                            if (leads)
                                serve(request);
                        }
            } catch (IOException e) {
                throw new java.io.UncheckedIOException(e);
            }
        }

        void run() throws IOException {
            new Thread(this::serveClients, "clients").start();
            for (;;) {
                Message message = receive(socket, deadline);
                synchronized (this) {
                    if (message != null)
                        handle(message);
                    if (millis() >= deadline)
                        timeOut();
                }
            }
        }
    }

    static long requests;

    /** Asks all replicas until one answers, and returns the least of the answers. */
    static long ask(DatagramSocket socket, String kind, long value) throws IOException {
        long least = Long.MAX_VALUE;
        for (requests++; least == Long.MAX_VALUE;) {
            for (String replica : REPLICAS)
                send(socket, new InetSocketAddress(replica, CLIENT_PORT), kind, 0, value, requests);
            long deadline = millis() + 200;
            for (Message answer; (answer = receive(socket, deadline)) != null;)
                if (answer.stamp == requests)
                    least = Math.min(least, answer.value);
        }
        return least;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("replica"))
            new Replica(args[1]).run();
        DatagramSocket socket = new DatagramSocket();
        for (long value = 1; value <= 5; value++) {
            ask(socket, "write", value);
            long read = ask(socket, "read", 0);
            if (read < value)
                throw new IllegalStateException(value + " was acknowledged, and then " + read + " was read");
        }
    }
}
