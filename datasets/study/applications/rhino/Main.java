import org.mozilla.javascript.Context;

/** Rhino runs a script that keeps the latest events in a ring, so that the oldest objects die first. */
public class Main {
    static final String SCRIPT = """
        var ring = [], size = 50000, total = 0;
        for (var i = 0; i < 3 * size; i++) {
            var event = { id: i, samples: new Array(400), source: { host: i % 97, port: 80 }, tags: [i % 7, 'seen'] };
            ring[i % size] = event;
            total += event.tags.length;
        }
        total + ' tags';
        """;

    public static void main(String[] args) {
        try (Context js = Context.enter()) {
            js.setOptimizationLevel(9);
            System.out.println(js.evaluateString(js.initStandardObjects(), SCRIPT, "events.js", 1, null));
        }
    }
}
