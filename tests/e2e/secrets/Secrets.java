// The ways in which a program comes near environment variables and keys.
import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

public class Secrets {
    /** A child whose output goes to a file, and so past the recording. */
    static ProcessBuilder listing(String file) {
        return new ProcessBuilder("sh", "-c", "env | sort > " + file);
    }

    static void startChildren() throws Exception {
        listing("plain").start().waitFor();
        Runtime.getRuntime().exec(new String[] {"sh", "-c", "env | sort > exec"}).waitFor();
        Runtime.getRuntime().exec(new String[] {"sh", "-c", "env > given"}, new String[] {"B=1", "A=2"}).waitFor();

        ProcessBuilder changed = listing("changed");
        changed.environment().put("ADDED", "new");
        changed.environment().put("TOKEN", "replaced");
        changed.environment().putAll(Map.of("PIN", "0000"));
        changed.environment().remove("PASSWORD");
        System.out.println(changed.environment().put("WANTED", "other"));
        changed.start().waitFor();

        ProcessBuilder cleared = listing("cleared");
        cleared.environment().clear();
        cleared.environment().put("ONLY", "this");
        System.out.println(cleared.environment());
        cleared.start().waitFor();
    }

    static void useLibrary() throws IOException {
        java.util.logging.Logger.getLogger("quiet").fine("nothing");
        Files.delete(Files.createTempFile(Path.of("."), "a", "b"));
        // Without a property, this looks for DISPLAY.
        System.out.println(java.awt.GraphicsEnvironment.isHeadless());
    }

    /** As test libraries do that set a variable. */
    @SuppressWarnings("unchecked")
    static void overwrite() throws ReflectiveOperationException {
        System.out.println(System.getenv("WANTED"));
        Field field = Class.forName("java.lang.ProcessEnvironment").getDeclaredField("theUnmodifiableEnvironment");
        field.setAccessible(true);
        Object view = field.get(null);
        Field map = view.getClass().getDeclaredField("m");
        map.setAccessible(true);
        ((Map<String, String>) map.get(view)).put("WANTED", "overwritten");
        System.out.println(System.getenv("WANTED") + " " + new ProcessBuilder().environment().get("WANTED"));
    }

    static Object step(Random random, ProcessBuilder child) throws IOException {
        String[] names = {"WANTED", "TOKEN", "EMPTY", "NEW", "", "A=B", "A\0", "GR\u00dcN", null};
        String[] values = {"x", "", "a=b", "\u00e9", "x\0", null};
        String name = names[random.nextInt(names.length)], value = values[random.nextInt(values.length)];
        Map<String, String> map = child.environment();
        return switch (random.nextInt(16)) {
            case 0, 1, 2 -> map.put(name, value);
            case 3, 4 -> map.remove(name);
            case 5 -> map.get(name);
            case 6 -> map.containsKey(name);
            case 7 -> map.putIfAbsent(name, value);
            case 8 -> map.merge(name, "+", String::concat);
            case 9 -> System.getenv(name);
            case 10 -> {
                map.remove(name);
                yield "removed";
            }
            case 11 -> {
                map.put(name, value);
                yield "put";
            }
            case 12 -> {
                if (random.nextInt(3) > 0)
                    yield "kept";
                map.clear();
                map.put("ONLY", "this");
                map.replaceAll((variable, old) -> old + "!");
                yield map + " " + map.size() + map.keySet() + map.values() + map.containsValue("this!");
            }
            default -> new String(child.start().getInputStream().readAllBytes()).lines().sorted().toList();
        };
    }

    /** Every map gets some random steps; only at the end are they all taken whole. */
    static void stepAtRandom(long seed) throws IOException {
        Random random = new Random(seed);
        ProcessBuilder[] children = new ProcessBuilder[12];
        Arrays.setAll(children, i -> new ProcessBuilder("/usr/bin/env"));
        for (int round = 0; round < 2; round++) {
            for (ProcessBuilder child : children)
                for (int i = 0; i < 12; i++) {
                    try {
                        System.out.println(step(random, child));
                    } catch (IllegalArgumentException e) {
                        System.out.println(e);
                    } catch (NullPointerException e) {
                        System.out.println("null is refused");
                    }
                }
            for (ProcessBuilder child : children)
                System.out.println(new TreeMap<>(child.environment()));
        }
    }

    static void printBytewise(InputStream input) throws IOException {
        for (int next; (next = input.read()) >= 0;)
            System.out.print((char) next);
    }

    static void printMapped(Path file) throws IOException {
        try (FileChannel channel = FileChannel.open(file)) {
            var bytes = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size());
            System.out.print(StandardCharsets.ISO_8859_1.decode(bytes));
        }
    }

    static void perform(String action, String subject) throws Exception {
        switch (action) {
            case "get" -> System.out.println(System.getenv(subject));
            case "all" -> System.out.println(System.getenv());
            case "children" -> startChildren();
            case "library" -> useLibrary();
            case "overwrite" -> overwrite();
            case "random" -> stepAtRandom(Long.parseLong(subject));
            case "file" -> System.out.write(Files.readAllBytes(Path.of(subject)));
            case "bytewise" -> printBytewise(new FileInputStream(subject));
            case "mapped" -> printMapped(Path.of(subject));
            case "input" -> System.in.transferTo(System.out);
            case "shell" -> new ProcessBuilder("sh", "-c", subject).start().getInputStream().transferTo(System.out);
            case "fail" -> System.exit(1);
            default -> throw new IllegalArgumentException(action);
        }
    }

    /** Each argument is ACTION or ACTION:SUBJECT. */
    public static void main(String[] arguments) throws Exception {
        for (String argument : arguments) {
            String[] parts = argument.split(":", 2);
            perform(parts[0], parts[parts.length - 1]);
            System.out.flush();
        }
    }
}
