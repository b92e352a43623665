import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.charset.StandardCharsets;

/**
 * A register with two replicas, and a client that writes to both. The bug: a replica applies updates in the order of
 * their arrival, so when the two forwarded updates cross, each replica ends with the other's value.
 *
 * <pre>
 * java Replicas replica OWN_HOST:PORT OTHER_HOST:PORT
 * java Replicas client FIRST_HOST:PORT SECOND_HOST:PORT
 * </pre>
 */
public final class Replicas {
    private Replicas() {}

    private static final class Line implements AutoCloseable {
        private final Socket socket;
        private final BufferedReader reader;

        Line(Socket socket) throws IOException {
            this.socket = socket;
            reader = new BufferedReader(new InputStreamReader(socket.getInputStream(), StandardCharsets.UTF_8));
        }

        void send(String message) throws IOException {
            socket.getOutputStream().write(message.concat("\n").getBytes(StandardCharsets.UTF_8));
        }

        String receive() throws IOException {
            return reader.readLine();
        }

        @Override
        public void close() throws IOException {
            socket.close();
        }
    }

    private static InetAddress host(String address) throws IOException {
        return InetAddress.getByName(address.split(":")[0]);
    }

    private static int port(String address) {
        return Integer.parseInt(address.split(":")[1]);
    }

    private static Line connect(String address, String role) throws IOException, InterruptedException {
        while (true) {
            try {
                Line line = new Line(new Socket(host(address), port(address)));
                line.send(role);
                return line;
            } catch (ConnectException notListeningYet) {
                Thread.sleep(200);
            }
        }
    }

    private static void forward(Line replica, String update) throws IOException {
        replica.send(update);
    }

    private static void replica(String own, String other) throws IOException, InterruptedException {
        try (ServerSocket listener = new ServerSocket(port(own), 2, host(own));
                Line toReplica = connect(other, "replica");
                Line first = new Line(listener.accept());
                Line second = new Line(listener.accept())) {
            Line client = first.receive().equals("client") ? first : second;
            Line fromReplica = client == first ? second : first;
            second.receive();
            client.send("ready");

            String value = client.receive();
            forward(toReplica, value);
            value = fromReplica.receive();
            client.send(value);
        }
    }

    private static void client(String firstAddress, String secondAddress) throws IOException, InterruptedException {
        try (Line first = connect(firstAddress, "client");
                Line second = connect(secondAddress, "client")) {
            first.receive();
            second.receive();
            first.send("x=1");
            second.send("x=2");
            String one = first.receive();
            String two = second.receive();
            System.out.println(String.join(" ", one.equals(two) ? "agreed:" : "diverged:", one, two));
        }
    }

    public static void main(String[] arguments) throws IOException, InterruptedException {
        if (arguments[0].equals("client")) {
            client(arguments[1], arguments[2]);
        } else {
            replica(arguments[1], arguments[2]);
        }
    }
}
