import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import java.util.TreeSet;

/** The methods of java.io.File that reach the host. */
public class FileMethods extends Outcome {
    public static void main(String[] arguments) throws Exception {
        File folder = new File("a/b"), file = new File(folder, "gr\u00fc\u00df \ud83d\ude00");
        show("create too early", file::createNewFile);
        show("mkdirs", folder::mkdirs);
        show("create", () -> file.createNewFile() + " " + file.createNewFile());
        show("kinds", () -> file.isFile() + " " + file.isDirectory() + " " + folder.isDirectory());
        show("list", () -> Arrays.equals(folder.list(), new String[] {file.getName()}) + " " + file.list());
        show("time", () -> file.setLastModified(1234567890123L) + " " + file.lastModified());
        show("missing", () -> new File("no").length() + " " + new File("no").lastModified() + new File("no").delete());
        show("executable", () -> file.canExecute() + " " + file.setExecutable(true, false) + " " + file.canExecute());
        show("read only", () -> file.setReadOnly() + " " + new TreeSet<>(Files.getPosixFilePermissions(file.toPath())));
        show("space", () -> (folder.getTotalSpace() >= folder.getUsableSpace()) + " " + new File("no").getFreeSpace());
        show("delete full folder", folder::delete);
        show("rename", () -> file.renameTo(new File("a/f")) + " " + file.exists());

        // More names than one answer of the world's holds.
        for (int i = 0; i < 200; i++)
            new File(folder, i + "x".repeat(200)).createNewFile();
        show("many", () -> new TreeSet<>(Arrays.asList(folder.list())).hashCode());

        // Deep enough that no path leaves the working directory, whose surroundings differ between runs.
        Path deep = Files.createDirectories(Path.of("1/2/3/4"));
        Files.createSymbolicLink(deep.resolve("link"), Files.createDirectories(deep.resolve("a/b")).toAbsolutePath());
        Files.createSymbolicLink(deep.resolve("loop"), Path.of("loop"));
        Files.createFile(deep.resolve("f"));
        String[] names = {"a", "b", "f", "link", "loop", "no", ".", ".."};
        Random random = new Random(2);
        for (int i = 0; i < 150; i++) {
            StringBuilder path = new StringBuilder(i % 5 == 0 ? "/no" : deep.toString());
            for (int parts = 1 + random.nextInt(4); parts > 0; parts--)
                path.append('/').append(names[random.nextInt(names.length)]);
            show(path.toString(), () -> new File(path.toString()).getCanonicalPath());
        }
    }
}
