import com.sun.jdi.*;
import com.sun.jdi.connect.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;

/** Attaches to Virtuals on each port, and prints what JDI shows of its virtual threads at a line, and a step later. */
public class VirtualTour {
    static VirtualMachine attach(String port) throws Exception {
        AttachingConnector connector = Bootstrap.virtualMachineManager().attachingConnectors().stream()
            .filter(each -> each.transport().name().equals("dt_socket")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("hostname").setValue("127.0.0.1");
        arguments.get("port").setValue(port);
        return connector.attach(arguments);
    }

    static String describe(ThreadReference thread) throws Exception {
        StringBuilder text = new StringBuilder("'" + thread.name() + "' in " + thread.threadGroup().name());
        text.append(" owns ").append(thread.ownedMonitors().size());
        for (StackFrame frame : thread.frames()) {
            if (!frame.location().declaringType().name().equals("Virtuals")) continue;
            text.append(" ").append(frame.location());
            if (frame.location().method().isSynthetic()) continue;
            for (LocalVariable variable : frame.visibleVariables())
                if (frame.getValue(variable) instanceof IntegerValue value)
                    text.append(" ").append(variable.name()).append("=").append(value);
        }
        return text.toString();
    }

    static void tour(VirtualMachine machine, int line) throws Exception {
        EventRequestManager requests = machine.eventRequestManager();
        ClassPrepareRequest preparation = requests.createClassPrepareRequest();
        preparation.addClassFilter("Virtuals");
        preparation.enable();
        ThreadStartRequest all = requests.createThreadStartRequest(), platform = requests.createThreadStartRequest();
        platform.addPlatformThreadsOnlyFilter();
        all.enable();
        platform.enable();
        int virtualStarts = 0, unwantedStarts = 0;
        for (;;) {
            EventSet events = machine.eventQueue().remove();
            for (Event event : events) {
                if (event instanceof ClassPrepareEvent prepared)
                    requests.createBreakpointRequest(prepared.referenceType().locationsOfLine(line).get(0)).enable();
                if (event instanceof ThreadStartEvent started && started.thread().isVirtual()) {
                    virtualStarts += event.request() == all ? 1 : 0;
                    unwantedStarts += event.request() == platform ? 1 : 0;
                }
                if (!(event instanceof LocatableEvent stop)) continue;
                List<String> threads = new ArrayList<>();
                for (ThreadReference thread : machine.allThreads())
                    if (thread.isVirtual()) threads.add(describe(thread));
                System.out.println("at " + stop.location() + ", started " + virtualStarts + ", unwanted " + unwantedStarts);
                threads.stream().sorted().forEach(System.out::println);
                if (event instanceof StepEvent || !stop.thread().isVirtual()) {
                    machine.dispose();
                    return;
                }
                requests.createStepRequest(stop.thread(), StepRequest.STEP_LINE, StepRequest.STEP_OVER).enable();
            }
            events.resume();
        }
    }

    public static void main(String[] args) throws Exception {
        for (String each : args) {
            System.out.println("==");
            tour(attach(each.split(":")[0]), Integer.parseInt(each.split(":")[1]));
        }
    }
}
