// jdk: 21+
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.nio.channels.Channels;
import java.nio.channels.DatagramChannel;
import java.nio.channels.FileChannel;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.SecureDirectoryStream;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributeView;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import jdk.net.ExtendedSocketOptions;

/** What reaches the natives for files and sockets that came after JDK 17. */
public class LaterCalls {
    public static void main(String[] args) throws Exception {
        Path file = Files.writeString(Path.of("file"), "0123456789"), link = Path.of("link"), copy = Path.of("copy");
        Files.createSymbolicLink(link, file);
        Files.getFileAttributeView(link, BasicFileAttributeView.class, LinkOption.NOFOLLOW_LINKS)
                .setTimes(FileTime.from(Instant.ofEpochSecond(1000, 123456789)), null, null);
        Files.setLastModifiedTime(link, FileTime.from(Instant.ofEpochSecond(2000, 987654321)));
        System.out.println(Files.getLastModifiedTime(link, LinkOption.NOFOLLOW_LINKS) + " "
                + Files.getLastModifiedTime(file));
        try (DirectoryStream<Path> folder = Files.newDirectoryStream(Path.of("."))) {
            ((SecureDirectoryStream<Path>) folder).getFileAttributeView(file, PosixFileAttributeView.class)
                    .setPermissions(PosixFilePermissions.fromString("rwxr-----"));
        }
        System.out.println(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)));

        Files.copy(file, copy);
        try (FileChannel from = FileChannel.open(file); FileChannel to = FileChannel.open(copy, StandardOpenOption.WRITE);
                FileInputStream in = new FileInputStream("file"); FileOutputStream out = new FileOutputStream("copy", true)) {
            System.out.println(to.transferFrom(from.position(6), 1, 3) + " " + in.skip(8) + " " + in.transferTo(out));
        }
        System.out.println(Files.readString(copy));
        for (String name : new String[] {"file", "/dev/null", "/dev/zero"}) {
            try (InputStream in = Channels.newInputStream(FileChannel.open(Path.of(name)));
                    InputStream plain = new FileInputStream(name)) {
                System.out.println(in.available() + " " + in.skip(3) + " " + plain.readNBytes(4).length);
            }
        }

        for (StandardProtocolFamily family : new StandardProtocolFamily[] {StandardProtocolFamily.INET, null}) {
            try (DatagramChannel channel = family == null ? DatagramChannel.open() : DatagramChannel.open(family)) {
                for (boolean value : new boolean[] {true, false}) {
                    channel.setOption(ExtendedSocketOptions.IP_DONTFRAGMENT, value);
                    System.out.println(channel.getOption(ExtendedSocketOptions.IP_DONTFRAGMENT));
                }
            }
        }
        System.out.println(InetAddress.getByName("localhost"));
    }
}
