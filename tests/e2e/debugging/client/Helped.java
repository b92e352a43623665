import com.sun.jdi.*;
import com.sun.jdi.event.*;
import java.util.*;

/** Helped PORT LINE LINE: at the second breakpoint, turns backwards through a helper class that it defines, as IntelliJ IDEA does. */
public class Helped {
    public static class Helper {
        public static Object call(Class<?> holder, String name, String a, String b) throws Exception {
            return holder.getMethod(name, String.class, String.class).invoke(null, a, b);
        }
    }

    static VirtualMachine vm;
    static ThreadReference thread;

    static ClassType type(String name) {
        return (ClassType) vm.classesByName(name).get(0);
    }

    static void resume(String... lines) throws Exception {
        for (vm.resume();;) {
            EventSet events = vm.eventQueue().remove();
            for (Event event : events)
                if (event instanceof ClassUnloadEvent unloaded) {
                    System.out.println("unloaded " + unloaded.className());
                } else if (event instanceof ClassPrepareEvent prepared) {
                    for (String line : lines)
                        vm.eventRequestManager().createBreakpointRequest(prepared.referenceType().locationsOfLine(Integer.parseInt(line)).get(0)).enable();
                } else if (event instanceof BreakpointEvent stop) {
                    thread = stop.thread();
                    System.out.println("line " + stop.location().lineNumber());
                    return;
                }
            events.resume();
        }
    }

    static Value call(ObjectReference object, String name, String descriptor, Value... arguments) throws Exception {
        return object.invokeMethod(thread, ((ClassType) object.type()).concreteMethodByName(name, descriptor), List.of(arguments), 1);
    }

    static ClassType find(ObjectReference loader) throws Exception {
        ClassType all = type("java.lang.Class");
        try {
            return (ClassType) ((ClassObjectReference) all.invokeMethod(thread,
                all.concreteMethodByName("forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;"),
                List.of(vm.mirrorOf("Helped$Helper"), vm.mirrorOf(true), loader), 1)).reflectedType();
        } catch (InvocationException e) {
            System.out.println(e.exception().type().name());
            return null;
        }
    }

    public static void main(String[] args) throws Exception {
        var connector = Bootstrap.virtualMachineManager().attachingConnectors().stream().filter(each -> each.name().endsWith("SocketAttach")).findAny().get();
        var settings = connector.defaultArguments();
        settings.get("hostname").setValue("127.0.0.1");
        settings.get("port").setValue(args[0]);
        vm = connector.attach(settings);
        vm.eventQueue().remove();
        var preparing = vm.eventRequestManager().createClassPrepareRequest();
        preparing.addClassFilter("Lines");
        preparing.enable();
        resume(args[1], args[2]);
        resume();

        StringReference key = vm.mirrorOf("reprise.direction"), value = vm.mirrorOf("backward");
        System.out.println(call(vm.mirrorOf("a\0b"), "length", "()I"));
        ObjectReference loader = type("Lines").classLoader();
        find(loader);
        byte[] code = Helped.class.getResourceAsStream("Helped$Helper.class").readAllBytes();
        ArrayReference bytes = ((ArrayType) vm.classesByName("byte[]").get(0)).newInstance(code.length);
        for (int i = 0; i < code.length; i++)
            bytes.setValue(i, vm.mirrorOf(code[i]));
        call(loader, "defineClass", "(Ljava/lang/String;[BII)Ljava/lang/Class;", vm.mirrorOf("Helped$Helper"), bytes, vm.mirrorOf(0), vm.mirrorOf(code.length));
        var helperPreparing = vm.eventRequestManager().createClassPrepareRequest();
        var helperUnloading = vm.eventRequestManager().createClassUnloadRequest();
        helperPreparing.addClassFilter("Helped*");
        helperUnloading.addClassFilter("Helped*");
        helperPreparing.enable();
        helperUnloading.enable();
        ClassType helper = find(loader);
        for (Event event : vm.eventQueue().remove())
            System.out.println("prepared " + ((ClassPrepareEvent) event).referenceType().name());
        helper.invokeMethod(thread, helper.methodsByName("call").get(0), List.of(type("java.lang.System").classObject(), vm.mirrorOf("setProperty"), key, value), 1);
        resume();
        vm.dispose();
    }
}
