/** Every poll makes a sensor, and every sensor registers a shutdown hook that refers to it. */
public class ShutdownHooks {
    static final class Sensor {
        final long[] counters = new long[400];
        Sensor() {
            Runtime.getRuntime().addShutdownHook(new Thread(this::close)); // the line
        }
        long poll() { return ++counters[0]; }
        void close() { counters[0] = 0; }
    }

    public static void main(String[] args) {
        try {
            while (true) new Sensor().poll();
        } finally {
            Runtime.getRuntime().halt(1);
        }
    }
}
