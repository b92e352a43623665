import java.io.*;

/** A journal writes commands to one ObjectOutputStream, which remembers every object until it is reset. */
public class StreamWithoutReset {
    record Command(long number, byte[] value) implements Serializable {}

    static final class Journal {
        final ObjectOutputStream out;
        Journal() throws IOException { out = new ObjectOutputStream(OutputStream.nullOutputStream()); }
        void append(Command command) throws IOException {
            out.writeObject(command); // the line
            out.flush();
        }
    }

    public static void main(String[] args) throws IOException {
        Journal journal = new Journal();
        for (long number = 0; ; number++) journal.append(new Command(number, new byte[2000]));
    }
}
