import java.util.*;

/** A command changes its own hash code while it runs, so the set cannot find it to remove it. */
public class MutatedKey {
    static final class Command {
        final int id;
        final byte[] parameters = new byte[1500];
        int attempts;
        Command(int id) { this.id = id; }
        @Override public int hashCode() { return id * 31 + attempts; }
        @Override public boolean equals(Object other) { return other instanceof Command that && that.id == id; }
    }

    static final class Dispatcher {
        static final Set<Command> executing = new HashSet<>();
        static void submit(Command command) {
            executing.add(command); // the line
            command.attempts++;
            executing.remove(command);
        }
    }

    public static void main(String[] args) {
        for (int id = 0; ; id++) Dispatcher.submit(new Command(id));
    }
}
