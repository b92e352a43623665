import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;

/**
 * Builds a heap with maps, shared objects, cycles and a chain: Warehouse PARCELS LINKS [FILE]. With a file it dumps itself
 * there; without, it says so and waits for its input to end.
 */
public class Warehouse {
    static class Label {
        String text;
        byte colour;
    }

    static final class Fragile extends Label {
        double limit = 2.5;
    }

    static final class Shelf {
        final List<Parcel> parcels = new ArrayList<>();
    }

    static final class Parcel {
        long number;
        Shelf shelf;
        Label[] labels;
        String address;
    }

    static final class Link {
        Link next;
    }

    static final Map<Long, Parcel> parcels = new HashMap<>();
    static final TreeMap<String, Shelf> shelves = new TreeMap<>();
    static Link chain;

    static void fill(int count, int links) {
        Random random = new Random(1);
        Label[] labels = new Label[count / 20 + 1];
        for (int i = 0; i < labels.length; i++) {
            labels[i] = i % 4 == 0 ? new Fragile() : new Label();
            labels[i].text = i == 0 ? "\u017cub\u0159 \033[2J" : "label " + i;
        }
        for (long number = 0; number < count; number++) {
            Parcel parcel = new Parcel();
            parcel.number = number;
            parcel.address = "Harbour Street " + number;
            parcel.shelf = shelves.computeIfAbsent("shelf " + random.nextInt(count / 5 + 1), name -> new Shelf());
            parcel.shelf.parcels.add(parcel);
            parcel.labels = new Label[1 + (int) (number % 5)];
            Arrays.setAll(parcel.labels, i -> labels[random.nextInt(labels.length)]);
            parcels.put(number, parcel);
        }
        for (int i = 0; i < links + 7; i++) {
            Link link = new Link();
            link.next = i > 7 ? chain : null;
            chain = link;
        }
    }

    public static void main(String[] args) throws Exception {
        fill(Integer.parseInt(args[0]), Integer.parseInt(args[1]));
        if (args.length > 2) {
            ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[2], true);
        } else {
            System.out.println("full");
            System.in.readAllBytes();
        }
    }
}
