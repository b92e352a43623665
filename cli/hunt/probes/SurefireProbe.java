import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;

/**
 * Describes a JVM that Surefire or Failsafe is about to fork, as cli/hunt/build_modules.c reads it. Its arguments are
 * the directory for that, and then the JVM's own: options, the booter, a directory, and names of files in that.
 */
public final class SurefireProbe {
    private final StringBuilder description = new StringBuilder();

    public static void main(String[] arguments) throws IOException {
        List<String> words = List.of(arguments).subList(1, arguments.length);
        int booter = 0;
        while (booter < words.size() && !words.get(booter).matches(".*surefirebooter[^/]*\\.jar|.*\\.ForkedBooter")) booter++;
        if (booter + 2 >= words.size()) return;
        Properties run = new Properties(), system = new Properties();
        for (String name : words.subList(booter + 2, words.size())) {
            Path file = Path.of(words.get(booter + 1), name);
            if (!Files.isRegularFile(file)) continue;
            try (InputStream input = Files.newInputStream(file)) {
                (run.isEmpty() ? run : system).load(input);
            }
        }
        SurefireProbe probe = new SurefireProbe();
        probe.add("directory", System.getProperty("user.dir"));
        System.getenv().forEach((name, value) -> probe.add("variable", name + "=" + value));
        probe.addTests(run);
        probe.addOptions(words.subList(0, booter), run, system);
        Files.writeString(Files.createTempFile(Path.of(arguments[0]), "module-", ""), probe.description);
    }

    private void add(String key, String value) {
        description.append(key).append('=').append(value).append('\0');
    }

    private static List<String> numbered(Properties run, String prefix) {
        List<String> values = new ArrayList<>();
        while (run.containsKey(prefix + values.size())) values.add(run.getProperty(prefix + values.size()));
        return values;
    }

    private void addTests(Properties run) {
        for (String name : new TreeSet<>(numbered(run, "tc."))) add("suite", name);
        if (run.containsKey("forkTestSet")) add("fork", "class");
        if (!run.getProperty("groups", "").isBlank()) add("tags", run.getProperty("groups"));
        if (!run.getProperty("excludegroups", "").isBlank()) add("tags", "!(" + run.getProperty("excludegroups") + ")");
        // The classes have been chosen by it already.
        String requested = run.getProperty("requestedTest", "");
        if (!requested.contains("#")) return;
        for (String pattern : requested.split(",")) {
            String[] parts = pattern.strip().replaceAll("^!|\\*\\*/|\\.java|\\.class", "").replace('/', '.').split("#", 2);
            for (String method : (parts.length > 1 ? parts[1] : "*").split("\\+"))
                add(pattern.strip().startsWith("!") ? "exclude" : "include", (parts[0].isEmpty() ? "*" : parts[0]) + "#" + method);
        }
    }

    private void addOptions(List<String> options, Properties run, Properties system) throws IOException {
        if (run.getProperty("enableAssertions", "true").equals("false")) add("java", "-da");
        for (int i = 0; i < options.size(); i++)
            if (options.get(i).equals("-classpath")) i++;
            else if (!options.get(i).equals("-jar")) add("java", options.get(i));
        system.load(new StringReader(run.getProperty("configurationParameters", "")));
        system.remove("jvm");
        for (String name : new TreeSet<>(system.stringPropertyNames())) add("java", "-D" + name + "=" + system.getProperty(name));
        List<String> path = numbered(run, "classPathUrl.");
        // Surefire brings the launcher, and the engine too if the project has only the API.
        for (String jar : numbered(run, "surefireClassPathUrl."))
            if (jar.matches(".*/(junit|opentest4j)[^/]*") && !path.contains(jar)) path.add(jar);
        add("java", "-cp");
        add("java", String.join(":", path));
    }
}
