import java.util.*;

/** A periodic sweep drops closed connections until it throws once, and is never scheduled again. */
public class DeadSweeper {
    static final class Connection {
        final byte[] buffer = new byte[2000];
        boolean closed;
    }

    static final class Doctor {
        static final Set<Connection> borrowed = new HashSet<>();
        static void watch(Connection connection) {
            borrowed.add(connection); // the line
        }
        static void sweep(int round) {
            if (round == 40) throw new ConcurrentModificationException();
            borrowed.removeIf(connection -> connection.closed);
        }
    }

    public static void main(String[] args) {
        boolean scheduled = true;
        for (int request = 1; ; request++) {
            Connection connection = new Connection();
            Doctor.watch(connection);
            connection.closed = true;
            try {
                if (scheduled && request % 500 == 0) Doctor.sweep(request / 500);
            } catch (ConcurrentModificationException swallowed) {
                scheduled = false;
            }
        }
    }
}
