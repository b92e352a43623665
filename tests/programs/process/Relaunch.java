import java.util.ArrayList;
import java.util.List;

/** Starts itself again with the command line that it is told it has. */
public class Relaunch {
    public static void main(String[] arguments) throws Exception {
        if (arguments.length > 0) {
            System.out.println("again");
            return;
        }
        ProcessHandle.Info info = ProcessHandle.current().info();
        List<String> command = new ArrayList<>(List.of(info.command().get()));
        command.addAll(List.of(info.arguments().get()));
        System.out.println(command.get(0).endsWith("/bin/java") + " " + command.get(command.size() - 1));
        if (!command.get(0).endsWith("/bin/java"))
            return;
        command.add("again");
        Process child = new ProcessBuilder(command).start();
        System.out.println(new String(child.getInputStream().readAllBytes()) + child.waitFor());
    }
}
