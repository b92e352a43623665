import java.util.*;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/** Each window subscribes to a theme with a lambda, and closing it does not unsubscribe. */
public class LapsedListeners {
    static final class Theme {
        final List<Consumer<String>> listeners = new CopyOnWriteArrayList<>();
        void subscribe(Consumer<String> listener) { listeners.add(listener); }
    }

    static final class Window {
        final int[] pixels = new int[64 * 64];
        boolean open = true;
        Window(Theme theme) { theme.subscribe(colour -> Arrays.fill(pixels, colour.hashCode())); }
        void close() { open = false; }
    }

    public static void main(String[] args) {
        Theme theme = new Theme();
        Deque<Window> shown = new ArrayDeque<>();
        while (true) {
            shown.addLast(new Window(theme));
            if (shown.size() > 20) shown.removeFirst().close();
        }
    }
}
