import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import javax.tools.JavaCompiler;
import javax.tools.StandardJavaFileManager;
import javax.tools.StandardLocation;
import javax.tools.ToolProvider;

/** Compiles each source alone, but in one JVM. The arguments are pairs: a source, and a new folder for its classes. */
public class CompileEach {
    public static void main(String[] args) throws IOException {
        JavaCompiler compiler = ToolProvider.getSystemJavaCompiler();
        try (StandardJavaFileManager files = compiler.getStandardFileManager(null, null, null)) {
            files.setLocationFromPaths(StandardLocation.CLASS_PATH, List.of());
            for (int i = 0; i < args.length; i += 2) {
                Path partial = Files.createDirectories(Path.of(args[i + 1] + ".partial"));
                files.setLocationFromPaths(StandardLocation.CLASS_OUTPUT, List.of(partial));
                List<String> options = List.of("-encoding", "UTF-8", "-proc:none");
                if (compiler.getTask(null, files, note -> {}, options, null, files.getJavaFileObjects(args[i]))
                        .call()) {
                    Files.move(partial, Path.of(args[i + 1]));
                }
            }
        }
    }
}
