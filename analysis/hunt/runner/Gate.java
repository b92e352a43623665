package reprise;

import java.io.BufferedInputStream;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.List;

/**
 * A suite's machine is paused as this class is initialised, before it knows of any test, and copied for each. Then it
 * reads standard input: a line with the verb, one with what to link ahead, and one for each name.
 */
final class Gate {
    private Gate() {}

    static Request pass() throws IOException {
        // Unbuffered, JDK 17 would seek, which a pipe refuses.
        byte[] input = new BufferedInputStream(new FileInputStream(FileDescriptor.in)).readAllBytes();
        List<String> lines = List.of(new String(input, StandardCharsets.UTF_8).split("\n"));
        prelink(lines.get(1));
        return new Request(lines.get(0), lines.subList(2, lines.size()));
    }

    /** As -XX:Prelink. */
    private static native void prelink(String entries);
}
