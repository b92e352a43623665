import java.io.*;
import java.util.concurrent.*;

/** A handler builds its whole response in memory. Most customers have a few rows, and one has ten million. */
public class BufferedExport {
    static int export(int rows) throws IOException {
        ByteArrayOutputStream response = new ByteArrayOutputStream();
        for (int row = 0; row < rows; row++) response.write(new byte[400]); // the line
        return response.size();
    }

    public static void main(String[] args) throws Exception {
        ExecutorService handlers = Executors.newFixedThreadPool(2);
        try {
            for (int customer = 0; customer < 400; customer++) {
                int rows = customer == 300 ? 10_000_000 : 20 + customer % 30;
                handlers.submit(() -> export(rows)).get();
            }
        } finally {
            handlers.shutdown();
        }
    }
}
