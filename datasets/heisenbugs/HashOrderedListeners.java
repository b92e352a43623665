import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;

/** Listeners without a hashCode sit in a HashSet, and a test takes it for granted that the auditor
 *  is not the first to be called. buggy: exit 1, for some identity hashes. fixed: a LinkedHashSet. */
public class HashOrderedListeners {
    public static void main(String[] args) {
        Set<Object> listeners = args[0].equals("fixed") ? new LinkedHashSet<>() : new HashSet<>();
        for (int i = 0; i < 30; i++) listeners.add(new Object());
        Object auditor = new Object();
        listeners.add(auditor);
        if (listeners.iterator().next() == auditor) throw new IllegalStateException("the auditor was called first");
        System.out.println("ok");
    }
}
