// jdk: 17 21
// options: -Djava.security.manager=allow
import com.sun.security.auth.module.UnixSystem;
import java.net.SocketPermission;
import java.security.AccessControlContext;
import java.security.AccessController;
import java.security.PrivilegedAction;
import java.security.ProtectionDomain;
import java.util.Arrays;

/** Who the process is, and what a security manager sees of the stack. */
@SuppressWarnings("removal")
public class Permissions extends SecurityManager {
    static Object privileged(AccessControlContext context, String property) {
        return AccessController.doPrivileged((PrivilegedAction<String>) () -> System.getProperty(property), context);
    }

    public static void main(String[] args) throws Exception {
        UnixSystem system = new UnixSystem();
        System.out.println(system.getUsername() + " " + system.getUid() + " " + system.getGid());
        System.out.println(system.getGroups() == null ? "[]" : Arrays.toString(system.getGroups()));
        SocketPermission ephemeral = new SocketPermission("*:0", "listen");
        for (int port = 1000; port < 65536; port += 1000)
            System.out.print(ephemeral.implies(new SocketPermission("127.0.0.1:" + port, "listen")) ? "+" : "-");
        System.out.println();

        Permissions manager = new Permissions();
        System.out.println(Arrays.toString(manager.getClassContext()));
        System.setSecurityManager(manager);
        AccessControlContext nothing = new AccessControlContext(new ProtectionDomain[] {new ProtectionDomain(null, null)});
        Show.value("granted", () -> System.getProperty("file.separator"));
        Show.value("denied", () -> System.getProperty("user.home"));
        Show.value("privileged", () -> privileged(null, "file.separator"));
        Show.value("restricted", () -> privileged(nothing, "file.separator"));
        Show.value("package", () -> Class.forName("sun.misc.Unsafe"));
        Show.value("own package", () -> java.security.Security.getProvider("XMLDSig"));
        Show.start("heir", () -> System.getProperty("user.home")).join();
        Show.action("replace", () -> System.setSecurityManager(null));
    }
}
