import java.util.*;

/** A WeakHashMap frees nothing, since each value refers to its own key. */
public class WeakMapCycle {
    static final class Document {
        final char[] text = new char[2000];
    }

    record Outline(Document source, int headings) {}

    static final class Outlines {
        final Map<Document, Outline> byDocument = new WeakHashMap<>();
        Outline of(Document document) {
            Outline outline = byDocument.get(document);
            if (outline == null) byDocument.put(document, outline = new Outline(document, 3));
            return outline;
        }
    }

    static final Outlines OUTLINES = new Outlines();

    public static void main(String[] args) {
        while (true) OUTLINES.of(new Document());
    }
}
