import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/**
 * Compiles each source alone, but in one JVM. The arguments come in threes: a source, a new folder for its classes, and
 * whether it uses preview features.
 */
public class CompileEach {
    public static void main(String[] args) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());
            for (int i = 0; i < args.length; i += 3) {
                Path partial = Files.createDirectories(Path.of(args[i + 1] + ".partial"));
                files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(partial));
                List<String> options = new ArrayList<>(List.of("-encoding", "UTF-8", "-proc:none"));
                if (Boolean.parseBoolean(args[i + 2])) {
                    options.addAll(List.of("--enable-preview", "--source", "" + Runtime.version().feature()));
                }
                if (compiler.getTask(null, files, note -> {}, options, null, files.getJavaFileObjects(args[i]))
                        .call()) {
                    Files.move(partial, Path.of(args[i + 1]));
                }
            }
        }
    }
}
