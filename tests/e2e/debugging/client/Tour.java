import com.sun.jdi.AbsentInformationException;
import com.sun.jdi.ArrayReference;
import com.sun.jdi.ArrayType;
import com.sun.jdi.Bootstrap;
import com.sun.jdi.ClassType;
import com.sun.jdi.Field;
import com.sun.jdi.InvocationException;
import com.sun.jdi.Location;
import com.sun.jdi.Method;
import com.sun.jdi.MonitorInfo;
import com.sun.jdi.ObjectReference;
import com.sun.jdi.ReferenceType;
import com.sun.jdi.StackFrame;
import com.sun.jdi.StringReference;
import com.sun.jdi.ThreadReference;
import com.sun.jdi.Value;
import com.sun.jdi.VirtualMachine;
import com.sun.jdi.connect.AttachingConnector;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.event.Event;
import com.sun.jdi.event.EventSet;
import com.sun.jdi.event.ExceptionEvent;
import com.sun.jdi.event.LocatableEvent;
import com.sun.jdi.event.MethodExitEvent;
import com.sun.jdi.event.ModificationWatchpointEvent;
import com.sun.jdi.event.VMDeathEvent;
import com.sun.jdi.event.WatchpointEvent;
import com.sun.jdi.request.ClassPrepareRequest;
import com.sun.jdi.request.EventRequest;
import com.sun.jdi.request.EventRequestManager;
import com.sun.jdi.request.ExceptionRequest;
import com.sun.jdi.request.MethodEntryRequest;
import com.sun.jdi.request.MethodExitRequest;
import com.sun.jdi.request.StepRequest;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;

/**
 * A JDI client that debugs Shop and prints what it sees, in words that do not depend on the JVM.
 * Each argument is TOUR:PORT; a tour is one of the methods below, or a number that seeds random steps.
 */
public class Tour {
    private final VirtualMachine vm;
    private final EventRequestManager requests;
    private final Map<Long, Integer> numbers = new HashMap<>();
    private final Map<Value, String> shown = new HashMap<>();
    private ThreadReference thread;
    private ClassType shop;
    private EventSet last;

    Tour(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
                .filter(each -> each.name().endsWith("SocketAttach")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        vm = connector.attach(arguments);
        requests = vm.eventRequestManager();
        last = vm.eventQueue().remove();
        ClassPrepareRequest prepare = requests.createClassPrepareRequest();
        prepare.addClassFilter("Shop");
        prepare.enable();
        ClassPrepareEvent prepared = (ClassPrepareEvent) resume().eventIterator().nextEvent();
        shop = (ClassType) prepared.referenceType();
        thread = prepared.thread();
        prepare.disable();
    }

    EventSet resume() throws InterruptedException {
        shown.clear();
        last.resume();
        do {
            last = vm.eventQueue().remove();
        } while (last.isEmpty());
        return last;
    }

    static String plain(String name) {
        return name.replaceAll("Lambda\\$\\d+/0x\\p{XDigit}+", "Lambda");
    }

    /** Each object is read once at a stop. */
    String show(Value value) {
        if (!shown.containsKey(value)) {
            shown.put(value, read(value));
        }
        return shown.get(value);
    }

    String read(Value value) {
        if (!(value instanceof ObjectReference object) || value instanceof StringReference) {
            return String.valueOf(value);
        }
        numbers.putIfAbsent(object.uniqueID(), numbers.size());
        String text = plain(object.referenceType().name()) + "@" + numbers.get(object.uniqueID());
        if (object instanceof ArrayReference array) {
            return text + array.getValues().stream().map(this::show).toList();
        }
        if (!text.startsWith("Shop") || text.contains("Lambda")) {
            return text;
        }
        List<Field> fields = object.referenceType().fields().stream().filter(field -> !field.isStatic()).toList();
        Map<Field, Value> values = object.getValues(fields);
        return text + fields.stream().map(field -> field.name() + "=" + show(values.get(field))).toList();
    }

    static String show(Location at) {
        if (at == null) {
            return "nowhere";
        }
        // A step into a lambda whose call is not linked yet ends one bytecode late on HotSpot.
        String index = at.method().name().startsWith("lambda$") ? "" : "@" + at.codeIndex();
        return plain(at.declaringType().name()) + "." + at.method().name() + ":" + at.lineNumber() + index;
    }

    String stack() throws Exception {
        StringBuilder text = new StringBuilder();
        for (StackFrame frame : thread.frames()) {
            if (!frame.location().declaringType().name().matches("Shop(\\$\\w+)?")) {
                continue;
            }
            text.append("\n    ").append(show(frame.location())).append(" this=").append(show(frame.thisObject()));
            try {
                new TreeMap<>(frame.getValues(frame.visibleVariables())).forEach(
                        (variable, value) -> text.append(' ').append(variable.name()).append('=').append(show(value)));
            } catch (AbsentInformationException e) {
                text.append(" without names");
            }
        }
        return text.toString();
    }

    /** Runs to the next stop, and prints it. False at the end of the program. */
    boolean advance() throws Exception {
        for (Event event : resume()) {
            if (event instanceof VMDeathEvent) {
                System.out.println("death");
                return false;
            }
            String text = event.getClass().getSimpleName() + " " + show(((LocatableEvent) event).location());
            if (event instanceof WatchpointEvent watched) {
                text += " " + watched.field().name() + " of " + show(watched.object()) + " is " + show(watched.valueCurrent());
            }
            if (event instanceof ModificationWatchpointEvent modified) {
                text += " becomes " + show(modified.valueToBe());
            }
            if (event instanceof MethodExitEvent exit) {
                text += " returns " + show(exit.returnValue());
            }
            if (event instanceof ExceptionEvent thrown) {
                text += " " + show(thrown.exception()) + " caught at " + show(thrown.catchLocation());
            }
            System.out.println(text);
        }
        System.out.println("  stack" + stack());
        return true;
    }

    boolean step(int size, int depth) throws Exception {
        StepRequest step = requests.createStepRequest(thread, size, depth);
        for (String library : List.of("java.*", "jdk.*", "sun.*")) {
            step.addClassExclusionFilter(library);
        }
        step.addCountFilter(1);
        step.enable();
        boolean goesOn = advance();
        if (goesOn) {
            requests.deleteEventRequest(step);
        }
        return goesOn;
    }

    void runTo(Location location) throws Exception {
        EventRequest breakpoint = requests.createBreakpointRequest(location);
        breakpoint.enable();
        advance();
        requests.deleteEventRequest(breakpoint);
    }

    Location entry(String method) {
        return shop.methodsByName(method).get(0).location();
    }

    Value call(ObjectReference object, String name, String signature, Value... arguments) throws Exception {
        Method method = ((ClassType) object.referenceType()).concreteMethodByName(name, signature);
        return object.invokeMethod(thread, method, Arrays.asList(arguments), ClassType.INVOKE_SINGLE_THREADED);
    }

    Value call(ClassType type, String name, String signature, Value... arguments) throws Exception {
        Method method = type.concreteMethodByName(name, signature);
        return type.invokeMethod(thread, method, Arrays.asList(arguments), ClassType.INVOKE_SINGLE_THREADED);
    }

    ReferenceType type(String name) {
        return vm.classesByName(name).get(0);
    }

    void lines() throws Exception {
        runTo(entry("main"));
        while (step(StepRequest.STEP_LINE, StepRequest.STEP_INTO)) {
            continue;
        }
    }

    void random(long seed) throws Exception {
        Random random = new Random(seed);
        runTo(entry("main"));
        for (boolean goesOn = true; goesOn; ) {
            int choice = random.nextInt(10);
            boolean mayLeave = thread.frameCount() > 1;
            int depth = choice < 6 ? StepRequest.STEP_INTO : choice < 9 || !mayLeave ? StepRequest.STEP_OVER : StepRequest.STEP_OUT;
            System.out.println("step " + depth);
            goesOn = step(StepRequest.STEP_LINE, depth);
        }
    }

    void events() throws Exception {
        runTo(entry("main"));
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        entries.addClassFilter(shop);
        entries.enable();
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addClassFilter(shop);
        exits.enable();
        ExceptionRequest exceptions = requests.createExceptionRequest(null, true, true);
        exceptions.addClassFilter("Shop*");
        exceptions.enable();
        requests.createModificationWatchpointRequest(shop.fieldByName("total")).enable();
        requests.createModificationWatchpointRequest(shop.fieldByName("shown")).enable();
        requests.createAccessWatchpointRequest(shop.fieldByName("counts")).enable();
        EventRequest third = requests.createBreakpointRequest(entry("factorial"));
        third.addCountFilter(3);
        third.enable();
        for (Location location : shop.methodsByName("kind").get(0).allLineLocations()) {
            requests.createBreakpointRequest(location).enable();
        }
        while (advance()) {
            continue;
        }
    }

    void inspection() throws Exception {
        runTo(entry("sell"));
        for (ReferenceType type : List.of(shop, type("Shop$Item"), type("Shop$Size"), type("java.util.List"))) {
            System.out.println(type.signature() + " " + type.genericSignature() + " " + type.modifiers() + " "
                    + type.sourceName() + " " + type.isInitialized() + " " + type.majorVersion() + " " + type.module().name()
                    + " " + type.constantPoolCount() + " " + (type.classLoader() == null));
            type.fields().forEach(field -> System.out.println(field + " " + field.isFinal() + " " + field.isStatic() + " "
                    + field.isPrivate() + " " + field.isEnumConstant() + " " + field.genericSignature()));
        }
        for (Method method : shop.methods()) {
            System.out.println(method + " " + method.modifiers() + " " + method.isSynthetic() + " " + method.bytecodes().length
                    + " " + method.allLineLocations() + " " + method.variables());
        }
        System.out.println(shop.superclass().name() + " " + ((ClassType) type("java.util.ArrayList")).interfaces().size());
        System.out.println(thread.name() + " " + thread.status() + " " + thread.threadGroup().name() + " "
                + thread.threadGroup().parent().name() + " " + thread.suspendCount() + " " + thread.isAtBreakpoint() + " "
                + vm.topLevelThreadGroups().get(0).threadGroups().get(0).threads().size());
        for (MonitorInfo held : thread.ownedMonitorsAndFrames()) {
            System.out.println("holds " + show(held.monitor()) + " at " + held.stackDepth() + " "
                    + held.monitor().owningThread().name() + " " + held.monitor().entryCount());
        }
        ObjectReference self = thread.frame(0).thisObject();
        ObjectReference item = (ObjectReference) thread.frame(0).getArgumentValues().get(0);
        System.out.println(type("Shop$Item").instances(0).stream().map(this::show).toList() + " "
                + Arrays.toString(vm.instanceCounts(List.of(type("Shop$Size"), shop))) + " "
                + item.referringObjects(0).stream().map(each -> each.referenceType().name()).toList());

        ObjectReference items = (ObjectReference) self.getValue(shop.fieldByName("items"));
        ObjectReference iterator = (ObjectReference) call(items, "iterator", "()Ljava/util/Iterator;");
        System.out.println(show(call(items, "toArray", "()[Ljava/lang/Object;")) + " " + call(items, "size", "()I"));
        System.out.println(show(call(iterator, "next", "()Ljava/lang/Object;")) + " " + call(iterator, "hasNext", "()Z"));
        System.out.println(call(shop, "parse", "(Ljava/lang/String;)I", vm.mirrorOf("8")));
        try {
            call(shop, "check", "(I)I", vm.mirrorOf(10));
        } catch (InvocationException e) {
            System.out.println(call(e.exception(), "getMessage", "()Ljava/lang/String;"));
        }
        ClassType itemType = (ClassType) type("Shop$Item");
        System.out.println(show(itemType.newInstance(thread, itemType.methodsByName("<init>").get(0),
                List.of(vm.mirrorOf("café 😀"), vm.mirrorOf(-5L)), ClassType.INVOKE_SINGLE_THREADED)));
        ArrayReference made = ((ArrayType) type("int[]")).newInstance(2);
        made.setValue(1, vm.mirrorOf(7));
        System.out.println(call((ClassType) type("java.util.Arrays"), "toString", "([I)Ljava/lang/String;", made));
        runTo(entry("factorial"));
        System.out.println("after a collection " + show(item));
        advance();
    }

    void direct(String direction) throws Exception {
        call((ClassType) type("java.lang.System"), "setProperty", "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/String;",
                vm.mirrorOf("reprise.direction"), vm.mirrorOf(direction));
    }

    /** For reprise alone. It steps through the program, and back the same way. */
    void backward() throws Exception {
        runTo(entry("main"));
        int steps = 0;
        System.out.println("-- forward");
        for (; !thread.frame(0).location().method().name().equals("tax"); steps++) {
            step(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        }
        direct("backward");
        System.out.println("-- backward");
        for (; steps > 1; steps--) {
            step(StepRequest.STEP_LINE, StepRequest.STEP_INTO);
        }
        direct("forward");
        System.out.println("-- watched");
        runTo(entry("kind"));
        direct("backward");
        EventRequest writes = requests.createModificationWatchpointRequest(shop.fieldByName("total"));
        writes.enable();
        advance();
        advance();
        writes.disable();
        step(StepRequest.STEP_LINE, StepRequest.STEP_OUT);
        step(StepRequest.STEP_LINE, StepRequest.STEP_OVER);
        direct("forward");
        advance();
    }

    /** For reprise alone. */
    void changes() throws Exception {
        runTo(entry("sell"));
        ObjectReference item = (ObjectReference) thread.frame(0).getArgumentValues().get(0);
        ObjectReference self = thread.frame(0).thisObject();
        ObjectReference items = (ObjectReference) self.getValue(shop.fieldByName("items"));
        System.out.println("-- calls");
        System.out.println(call(item, "toString", "()Ljava/lang/String;") + " " + shop.getValue(shop.fieldByName("shown")));
        call(items, "clear", "()V");
        System.out.println(call(items, "size", "()I"));
        interface Change {
            void make() throws Exception;
        }
        List<Change> changes = List.of(
                () -> shop.setValue(shop.fieldByName("shown"), vm.mirrorOf(1)),
                () -> self.setValue(shop.fieldByName("total"), vm.mirrorOf(1L)),
                () -> ((ArrayReference) self.getValue(shop.fieldByName("counts"))).setValue(0, vm.mirrorOf(1)),
                () -> thread.frame(0).setValue(thread.frame(0).visibleVariableByName("count"), vm.mirrorOf(9)),
                () -> thread.interrupt(),
                () -> thread.popFrames(thread.frame(0)));
        for (Change change : changes) {
            try {
                change.make();
                System.out.println("changed");
            } catch (UnsupportedOperationException e) {
                System.out.println("refused");
            }
        }
        advance();
    }

    public static void main(String[] args) throws Exception {
        for (String argument : args) {
            String[] parts = argument.split(":");
            System.out.println("== " + parts[0]);
            Tour tour = new Tour(parts[1]);
            if (parts[0].matches("\\d+")) {
                tour.random(Long.parseLong(parts[0]));
            } else {
                Tour.class.getDeclaredMethod(parts[0]).invoke(tour);
            }
        }
    }
}
