import java.util.Properties;
import org.python.util.PythonInterpreter;

/** Jython runs a job that gathers records, and keeps a seventh of each batch. What is alive grows to the end. */
public class Main {
    static final String PROGRAM = """
        kept = []
        for batch in xrange(6):
            records = [{'id': i, 'readings': [batch] * 500, 'place': (i, batch)} for i in xrange(15000)]
            kept.extend(records[::7])
        print len(kept), 'records'
        """;

    public static void main(String[] args) {
        Properties options = new Properties();
        options.setProperty("python.home", "/usr/share/jython");
        options.setProperty("python.import.site", "false");
        options.setProperty("python.cachedir.skip", "true");
        options.setProperty("python.console.encoding", "UTF-8");
        PythonInterpreter.initialize(System.getProperties(), options, new String[0]);
        try (PythonInterpreter python = new PythonInterpreter()) {
            python.exec(PROGRAM);
        }
    }
}
