import java.util.concurrent.atomic.AtomicStampedReference;

/** ABA in a lock-free stack whose nodes are used again: a popper that has read the top and its
 *  successor finds the same top later, and installs a successor that another thread owns by now.
 *  buggy: a node is handed out twice, exit 1. fixed: every change raises a stamp. */
public class RecycledNodeStack {
    static class Node {
        volatile Node next;
    }

    final AtomicStampedReference<Node> top = new AtomicStampedReference<>(null, 0);
    final int step;

    RecycledNodeStack(boolean fixed) { step = fixed ? 1 : 0; }

    void push(Node node) {
        int[] stamp = new int[1];
        Node old;
        do {
            old = top.get(stamp);
            node.next = old;
        } while (!top.compareAndSet(old, node, stamp[0], stamp[0] + step));
    }

    Node pop() {
        int[] stamp = new int[1];
        Node node;
        do {
            node = top.get(stamp);
        } while (node != null && !top.compareAndSet(node, node.next, stamp[0], stamp[0] + step));
        return node;
    }

    public static void main(String[] args) throws Exception {
        RecycledNodeStack stack = new RecycledNodeStack(args[0].equals("fixed"));
        for (int i = 0; i < 4; i++) stack.push(new Node());
        Node[] kept = new Node[2];
        Thread popper = new Thread(() -> kept[0] = stack.pop(), "popper");
        Thread recycler = new Thread(() -> {
            Node first = stack.pop();
            kept[1] = stack.pop();
            stack.push(first);
        }, "recycler");
        popper.start();
        recycler.start();
        popper.join();
        recycler.join();
        for (Node node = stack.pop(); node != null; node = stack.pop())
            if (node == kept[0] || node == kept[1]) throw new IllegalStateException("a node was handed out twice");
        System.out.println("ok");
    }
}
