import java.util.*;

/** The textbook case: a list in a local variable is filled with strings of 1,000 UUIDs each. */
public class UuidList {
    public static void main(String[] args) {
        List<String> batches = new ArrayList<>();
        while (true) {
            StringBuilder batch = new StringBuilder();
            for (int i = 0; i < 1000; i++) batch.append(UUID.randomUUID());
            String text = batch.toString();
            batches.add(text);
        }
    }
}
