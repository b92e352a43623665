import static java.nio.file.StandardWatchEventKinds.*;

import java.nio.file.*;

/** A watch service reports changes, and ends when it is closed. */
public class WatchedFolder extends Outcome {
    static void showNext(WatchService service) throws Exception {
        WatchKey key = service.take();
        for (WatchEvent<?> event : key.pollEvents())
            System.out.println(event.kind() + " " + event.context());
        key.reset();
    }

    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createDirectory(Path.of("folder"));
        WatchService service = FileSystems.getDefault().newWatchService();
        show("missing", () -> Path.of("no").register(service, ENTRY_CREATE));
        WatchKey key = folder.register(service, ENTRY_CREATE, ENTRY_DELETE);
        Path file = Files.createFile(folder.resolve("new"));
        showNext(service);
        Files.delete(file);
        showNext(service);
        key.cancel();
        service.close();
        show("closed", service::take);
    }
}
