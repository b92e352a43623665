import java.util.*;

/** Two folders are each other's parent, and two methods follow the parents until the stack is full. */
public class CyclicParents {
    static final class Folder {
        Folder parent;
        int depth() { return parent == null ? 0 : above(); }
        int above() { return Optional.of(parent).map(Folder::depth).get() + 1; }
    }

    public static void main(String[] args) {
        Folder a = new Folder(), b = new Folder();
        a.parent = b;
        b.parent = a;
        System.out.println(a.depth());
    }
}
