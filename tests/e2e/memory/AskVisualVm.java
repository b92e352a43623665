import java.io.File;
import org.graalvm.visualvm.lib.jfluid.heap.*;

/**
 * Reads a dump with VisualVM's heap library: AskVisualVm FILE PREFIX. Prints "class NAME INSTANCES" for every class, and
 * "object ID RETAINED" for the instances of those whose names start with the prefix.
 */
public class AskVisualVm {
    public static void main(String[] args) throws Exception {
        Heap heap = HeapFactory.createHeap(new File(args[0]));
        heap.getBiggestObjectsByRetainedSize(1);
        StringBuilder lines = new StringBuilder();
        for (JavaClass type : heap.getAllClasses()) {
            lines.append("class ").append(type.getName()).append(' ').append(type.getInstancesCount()).append('\n');
            if (type.getName().startsWith(args[1]))
                for (Instance object : type.getInstances())
                    lines.append("object 0x").append(Long.toHexString(object.getInstanceId())).append(' ').append(object.getRetainedSize()).append('\n');
        }
        System.out.print(lines);
    }
}
