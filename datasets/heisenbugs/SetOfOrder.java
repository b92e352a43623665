import java.util.Collection;
import java.util.List;
import java.util.Set;

/** Set.of iterates in an order that each start of the JVM draws anew, and this code needs "create"
 *  before "drop". buggy: exit 1, for some starts. fixed: a list. */
public class SetOfOrder {
    public static void main(String[] args) {
        Collection<String> steps = args[0].equals("fixed") ? List.of("create", "drop") : Set.of("create", "drop");
        if (!steps.iterator().next().equals("create")) throw new IllegalStateException("dropped before it was created");
        System.out.println("ok");
    }
}
