import java.io.IOException;
import java.nio.channels.Selector;

/** A query closes its selector after an answer, but not after a timeout. */
public class SelectorOnTimeout {
    static boolean query(int server) throws IOException {
        Selector selector = Selector.open(); // the line
        selector.selectNow();
        if (server % 3 == 0) return false;
        selector.close();
        return true;
    }

    public static void main(String[] args) throws IOException {
        for (int server = 0; server < 600; server++) query(server);
    }
}
