/** Keeps as many objects alive as its argument says, in a tree. */
public final class Forest {
    record Node(Node left, Node right) {}

    static Node root;

    static Node grow(int count) {
        return count == 0 ? null : new Node(grow((count - 1) / 2), grow(count / 2));
    }

    public static void main(String[] arguments) {
        root = grow(Integer.parseInt(arguments[0]));
    }
}
