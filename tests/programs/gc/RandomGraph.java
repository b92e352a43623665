// options: -Xmx16m -Xmn2m
// arguments: 1 4 20000
import java.lang.ref.Reference;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;

/**
 * Mutates a random graph and a model of it made of numbers, and checks after each round that exactly the nodes that the
 * model can reach have survived, unchanged. Arguments: seed, rounds, length of a list, and "inexact" for a collector
 * that may leave garbage.
 */
public class RandomGraph {
    static final int ROOTS = 32, STEPS = 4000, NONE = 0;

    static final class Node {
        int id, hash;
        Node[] edges;
        byte[] payload;
        Reference<Node> loose;
    }

    record Model(int[] edges, int[] loose, int payloadLength, WeakReference<Node> witness) {}

    record Link(Link next, int position) {}

    static final List<Model> models = new ArrayList<>();
    static Random random;
    static Node root;
    static Link list;

    static Model model(Node node) {
        return models.get(node.id);
    }

    static Node create(int edges) {
        Node node = new Node();
        node.id = models.size();
        node.edges = new Node[edges];
        node.payload = new byte[random.nextInt(400) == 0 ? random.nextInt(200_000) : random.nextInt(300)];
        Arrays.fill(node.payload, (byte) node.id);
        node.hash = node.id % 3 == 0 ? node.hashCode() : 0;
        models.add(new Model(new int[edges], new int[2], node.payload.length, new WeakReference<>(node)));
        return node;
    }

    static Node walk() {
        Node node = root;
        for (int steps = random.nextInt(24); steps > 0; steps--) {
            Node next = node.edges[random.nextInt(node.edges.length)];
            node = next == null ? node : next;
        }
        return node;
    }

    static void link(Node from, Node to) {
        int index = random.nextInt(from.edges.length);
        from.edges[index] = to;
        model(from).edges[index] = to == null ? NONE : to.id;
    }

    static void mutate() {
        Node node = walk();
        int choice = random.nextInt(100);
        if (choice < 60) {
            Node fresh = create(random.nextInt(500) == 0 ? 30_000 : 1 + random.nextInt(4));
            link(fresh, walk());
            link(node, fresh);
        } else if (choice < 80) {
            link(node, walk());
        } else if (choice < 85) {
            link(node, null);
        } else if (choice < 90) {
            int from = random.nextInt(node.edges.length), to = random.nextInt(node.edges.length);
            int length = Math.min(3, node.edges.length - Math.max(from, to));
            System.arraycopy(node.edges, from, node.edges, to, length);
            System.arraycopy(model(node).edges, from, model(node).edges, to, length);
        } else if (choice < 93) {
            node.edges = node.edges.clone();
        } else {
            Node target = walk();
            boolean soft = random.nextBoolean();
            node.loose = soft ? new SoftReference<>(target) : new WeakReference<>(target);
            model(node).loose[0] = target.id;
            model(node).loose[1] = soft ? target.id : NONE;
        }
    }

    static BitSet reachable() {
        BitSet reached = new BitSet();
        int[] stack = new int[models.size() + 1];
        int depth = 0;
        stack[depth++] = root.id;
        reached.set(NONE);
        reached.set(root.id);
        while (depth > 0) {
            Model model = models.get(stack[--depth]);
            for (int i = 0; i <= model.edges.length; i++) {
                int id = i < model.edges.length ? model.edges[i] : model.loose[1];
                if (!reached.get(id)) {
                    reached.set(id);
                    stack[depth++] = id;
                }
            }
        }
        return reached;
    }

    static void require(boolean condition, String fault, int id) {
        if (!condition) throw new AssertionError("node " + id + " " + fault);
    }

    static void compare(int id, Model model, BitSet reached, boolean exact) {
        Node node = model.witness.get();
        require(node != null && node.id == id, "was lost", id);
        require(node.hash == 0 || node.hash == node.hashCode(), "has another hash", id);
        byte[] payload = new byte[model.payloadLength];
        Arrays.fill(payload, (byte) id);
        require(Arrays.equals(payload, node.payload), "has another payload", id);
        for (int i = 0; i < model.edges.length; i++)
            require(model.edges[i] == (node.edges[i] == null ? NONE : node.edges[i].id), "has another edge", id);
        Node target = node.loose == null ? null : node.loose.get();
        if (reached.get(model.loose[0]))
            require(model.loose[0] == (target == null ? NONE : target.id), "has another referent", id);
        else
            require(target == null || !exact, "kept its referent", id);
    }

    static int check(boolean exact) {
        BitSet reached = reachable();
        for (int id = NONE + 1; id < models.size(); id++) {
            Model model = models.get(id);
            if (reached.get(id)) compare(id, model, reached, exact);
            else if (model != null) require(model.witness.refersTo(null) || !exact, "survived", id);
            if (!reached.get(id)) models.set(id, null);
        }
        return reached.cardinality();
    }

    public static void main(String[] arguments) {
        random = new Random(Long.parseLong(arguments[0]));
        int length = Integer.parseInt(arguments[2]);
        models.add(null);
        root = create(ROOTS);
        for (int position = 0; position < length; position++) list = new Link(list, position);
        for (int round = Integer.parseInt(arguments[1]); round > 0; round--) {
            for (int step = 0; step < STEPS; step++) mutate();
            System.gc();
            System.out.println(check(arguments.length == 3));
        }
        for (Link link = list; link != null; link = link.next) require(link.position == --length, "left the list", length);
        System.out.println(length);
    }
}
