// Starting children: streams, redirection, directory, environment, the search of PATH, and failures.
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

public class Children {
    static ProcessBuilder shell(String script, String... words) {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", script, "sh");
        builder.command().addAll(List.of(words));
        return builder;
    }

    static void show(String label, Process child) throws Exception {
        child.getOutputStream().close();
        String output = new String(child.getInputStream().readAllBytes());
        String errors = new String(child.getErrorStream().readAllBytes());
        System.out.println(label + ": " + List.of(output.strip(), errors.strip(), child.waitFor()));
    }

    static void show(String label, ProcessBuilder builder) throws Exception {
        try {
            show(label, builder.start());
        } catch (IOException e) {
            System.out.println(label + ": " + e);
        }
    }

    /** More than the pipes hold, so that the writer and the reader must take turns. */
    static void bulk() throws Exception {
        Process copier = new ProcessBuilder("cat").start();
        new Thread(() -> {
            try (OutputStream input = copier.getOutputStream()) {
                input.write(new byte[400_000]);
            } catch (IOException e) {
                System.out.println(e);
            }
        }).start();
        System.out.println("copied " + copier.getInputStream().readAllBytes().length + " " + copier.waitFor());
    }

    public static void main(String[] args) throws Exception {
        show("streams", shell("echo out; echo err >&2; exit 3"));
        show("merged", shell("echo out; echo err >&2").redirectErrorStream(true));
        show("words", shell("printf '<%s>' \"$@\"", "", "two words", "\u00e9"));
        show("signalled", shell("kill -9 $$"));
        show("a broken pipe kills", shell("kill -PIPE $$; echo survived"));
        try (ServerSocket open = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            show("descriptors", shell("ls /proc/$$/fd; :"));
        }
        ProcessBuilder bare = new ProcessBuilder("env");
        bare.environment().clear();
        show("no environment", bare);
        bare.environment().put("PATH", "/nowhere");
        show("own environment", bare);
        show("inherited environment", shell("echo $LANG"));
        bulk();

        File folder = Files.createDirectory(Path.of("folder")).toFile(), script = new File(folder, "script");
        show("to a file", shell("echo 'echo script $1 in ${PWD##*/}'").redirectOutput(script));
        show("appended", shell("echo 'exit 5'").redirectOutput(Redirect.appendTo(script)));
        show("from a file", new ProcessBuilder("cat").redirectInput(script));
        show("not executable", new ProcessBuilder("folder/script"));
        script.setExecutable(true);
        show("without #!", new ProcessBuilder("./script", "runs").directory(folder));
        show("no program", new ProcessBuilder("no-such-program"));
        show("no directory", shell(":").directory(new File("absent")));
        script.delete();
        folder.delete();

        // The second child reads before there is anything, so its end of the pipe has to block.
        List<Process> pipeline = ProcessBuilder.startPipeline(
            List.of(shell("sleep 0.05; echo piped"), new ProcessBuilder("tr", "a-z", "A-Z")));
        show("pipeline", pipeline.get(1));
    }
}
