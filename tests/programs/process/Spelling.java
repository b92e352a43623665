// options: -Dfile.encoding=ISO-8859-1
import java.util.Arrays;

/** JDK 17 spells environment variables in the default charset, and later ones in the host's. */
public class Spelling {
    public static void main(String[] args) throws Exception {
        ProcessBuilder child = new ProcessBuilder("printenv", "WORD");
        child.environment().put("WORD", "é");
        System.out.println(Arrays.toString(child.start().getInputStream().readAllBytes()));
    }
}
