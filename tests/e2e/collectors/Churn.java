/** Keeps so many megabytes in small trees, and replaces trees at random until it has allocated so many more. */
public class Churn {
    static final int DEPTH = 6, TREE_BYTES = 24 * ((1 << DEPTH) - 1);

    static final class Tree {
        Tree left, right, parent;
    }

    static Tree grow(int depth, Tree parent, boolean cyclic) {
        Tree tree = new Tree();
        if (cyclic) tree.parent = parent;
        if (depth > 1) {
            tree.left = grow(depth - 1, tree, cyclic);
            tree.right = grow(depth - 1, tree, cyclic);
        }
        return tree;
    }

    static int count(Tree tree) {
        return tree == null ? 0 : 1 + count(tree.left) + count(tree.right);
    }

    public static void main(String[] arguments) {
        boolean cyclic = arguments.length > 2;
        Tree[] trees = new Tree[(int) ((Long.parseLong(arguments[0]) << 20) / TREE_BYTES)];
        for (int i = 0; i < trees.length; i++) trees[i] = grow(DEPTH, null, cyclic);
        java.util.Random random = new java.util.Random(1);
        for (long left = (Long.parseLong(arguments[1]) << 20) / TREE_BYTES; left > 0; left--)
            trees[random.nextInt(trees.length)] = grow(DEPTH, null, cyclic);
        long nodes = 0;
        for (Tree tree : trees) nodes += count(tree);
        System.out.println(nodes == (long) trees.length * ((1 << DEPTH) - 1));
    }
}
