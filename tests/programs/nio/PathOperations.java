import java.nio.ByteBuffer;
import java.nio.file.*;
import java.nio.file.attribute.*;
import java.time.Instant;
import java.util.TreeSet;

/** java.nio.file: names, attributes, copies and their failures. */
public class PathOperations extends Outcome {
    public static void main(String[] arguments) throws Exception {
        Path folder = Files.createDirectories(Path.of("a/b")), file = Files.writeString(folder.resolve("f"), "text");
        Path link = Files.createSymbolicLink(Path.of("link"), file);
        show("exists already", () -> Files.createFile(file));
        show("missing", () -> Files.size(Path.of("no")));
        show("not a folder", () -> Files.list(file));
        show("through a file", () -> Files.createFile(file.resolve("x")));
        show("not a link", () -> Files.readSymbolicLink(file));
        attempt("not empty", () -> Files.delete(folder));
        show("read a folder", () -> Files.readAllBytes(folder));
        show("link", () -> Files.readSymbolicLink(link) + " " + link.toRealPath() + " " + Files.isSameFile(link, file));
        show("hard link", () -> Files.getAttribute(Files.createLink(Path.of("hard"), file), "unix:nlink"));

        FileTime time = FileTime.from(Instant.ofEpochSecond(1_000_000_000, 123_456_789));
        show("time", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(file, time)));
        show("before 1970", () -> Files.getLastModifiedTime(Files.setLastModifiedTime(folder, FileTime.fromMillis(-1500))));
        Files.getFileAttributeView(link, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS).setTimes(time, time, null);
        show("time of the link", () -> Files.getLastModifiedTime(link, LinkOption.NOFOLLOW_LINKS));
        Files.setPosixFilePermissions(file, PosixFilePermissions.fromString("rw-r-----"));
        Path copy = Files.copy(file, Path.of("copy"), StandardCopyOption.COPY_ATTRIBUTES);
        PosixFileAttributes attributes = Files.readAttributes(copy, PosixFileAttributes.class);
        show("copy", () -> Files.readString(copy) + new TreeSet<>(attributes.permissions()) + attributes.lastModifiedTime());
        show("owner", () -> attributes.owner() + " " + attributes.group());
        show("copy of /proc", () -> Files.readString(Files.copy(Path.of("/proc/sys/kernel/ostype"), Path.of("os"))));
        UserPrincipalLookupService accounts = FileSystems.getDefault().getUserPrincipalLookupService();
        show("known user", () -> accounts.lookupPrincipalByName("root").hashCode());
        show("unknown group", () -> accounts.lookupPrincipalByGroupName("no such group"));
        show("move", () -> Files.move(copy, folder.resolve("moved"), StandardCopyOption.ATOMIC_MOVE));
        show("store", () -> Files.getFileStore(file).type() + " " + Files.getFileStore(file).getBlockSize());

        show("extended attributes", () -> {
            UserDefinedFileAttributeView view = Files.getFileAttributeView(file, UserDefinedFileAttributeView.class);
            view.write("colour", ByteBuffer.wrap("blue".getBytes()));
            ByteBuffer value = ByteBuffer.allocate(view.size("colour"));
            String seen = view.list() + " " + view.read("colour", value) + " " + new String(value.array());
            view.delete("colour");
            return seen + " " + view.list();
        });
        try (SecureDirectoryStream<Path> secure = (SecureDirectoryStream<Path>) Files.newDirectoryStream(folder)) {
            secure.move(Path.of("moved"), secure, Path.of("again"));
            show("relative", () -> secure.getFileAttributeView(Path.of("again"), BasicFileAttributeView.class)
                    .readAttributes().size());
            secure.deleteFile(Path.of("again"));
        }
        show("walk", () -> Files.walk(Path.of("")).sorted().toList());
    }
}
