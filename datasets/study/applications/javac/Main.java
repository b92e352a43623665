import com.sun.source.util.JavacTask;
import java.net.URI;
import java.util.*;
import javax.tools.*;

/** javac parses one project after another for an editor, which keeps the trees of the last two. */
public class Main {
    static final String METHOD = "int f(int a,int b){if(a<b)return g(a+1,b*2)-h(a,b);x[a]=y.z+b;return a*b+c;}";

    static JavaFileObject source(int number) {
        return new SimpleJavaFileObject(URI.create("mem:/Unit" + number + ".java"), JavaFileObject.Kind.SOURCE) {
            @Override public CharSequence getCharContent(boolean lenient) {
                return "class Unit" + number + " {" + METHOD.repeat(100) + "}";
            }
        };
    }

    public static void main(String[] args) throws Exception {
        JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        Deque<Iterable<?>> open = new ArrayDeque<>();
        for (int project = 0; project < 4; project++) {
            List<JavaFileObject> sources = new ArrayList<>();
            for (int i = 0; i < 130; i++) sources.add(source(i));
            open.add(((JavacTask) javac.getTask(null, null, null, List.of("-proc:none"), null, sources)).parse());
            if (open.size() > 2) open.remove();
        }
        System.out.println(open.size() + " projects");
    }
}
