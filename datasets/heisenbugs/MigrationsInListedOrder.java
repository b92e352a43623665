import java.io.File;
import java.nio.file.*;
import java.util.*;

/** Scripts are applied in the order in which their folder lists them. fixed: they are sorted. */
public class MigrationsInListedOrder {
    public static void main(String[] args) throws Exception {
        File folder = Files.createTempDirectory("migrations").toFile();
        for (String name : List.of("1-create", "2-alter")) new File(folder, name).createNewFile();
        File[] scripts = folder.listFiles();
        if (args[0].equals("fixed")) Arrays.sort(scripts);
        for (File script : scripts) script.delete();
        folder.delete();
        if (!scripts[0].getName().equals("1-create")) throw new IllegalStateException("there is no table to alter");
    }
}
