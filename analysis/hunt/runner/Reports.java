package reprise;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;

/** Tells analysis/suite/runner.c what happens. A report is one write to standard output, which no test can redirect. */
final class Reports {
    private static final FileOutputStream OUTPUT = new FileOutputStream(FileDescriptor.out);

    private Reports() {}

    static void send(String kind, String test, String detail) {
        try {
            OUTPUT.write(String.join("\0", "\0reprise", kind, plain(test), plain(detail), "").getBytes(StandardCharsets.UTF_8));
        } catch (IOException closed) {
            throw new UncheckedIOException(closed);
        }
    }

    /** JUnit 4 puts a test's parameters into its name, which must fit on a line. */
    static String plain(String text) {
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++)
            if (characters[i] < ' ' || Character.isSurrogate(characters[i])) characters[i] = '?';
        return new String(characters);
    }
}
