/** No collection is involved: every state of an editor points to the one before it. */
public class UndoChain {
    static final class State {
        final State previous;
        final byte[] screen = new byte[200];
        State(State previous) { this.previous = previous; }
    }

    static final class Editor {
        State current;
        void type(char letter) {
            current = new State(current);
            current.screen[0] = (byte) letter;
        }
    }

    public static void main(String[] args) {
        Editor editor = new Editor();
        while (true) editor.type('x');
    }
}
