package reprise;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/** What jcstress's annotations say of a class. Reading them does not initialise it. */
final class StressTest {
    /** One id of an @Outcome. An empty id stands for all that no other fits. */
    record Case(String id, Pattern pattern, String expect, String description) {}

    /** A method, and for each parameter whether it takes the state, the result or the actor's thread. */
    record Part(Method method, Role[] roles) {}

    enum Role { STATE, RESULT, THREAD }

    private static final String PACKAGE = "org.openjdk.jcstress.annotations.";

    final Class<?> type;
    final List<Part> actors = new ArrayList<>();
    final List<Case> cases = new ArrayList<>();
    Part arbiter, signal;
    Class<?> state, result;

    static boolean isTest(Class<?> type) {
        return annotation(type, "JCStressTest") != null;
    }

    /** Throws IllegalArgumentException, with the reason, for a test that cannot be run. */
    StressTest(Class<?> type) throws ReflectiveOperationException {
        this.type = type;
        Annotation meta = annotation(type, "JCStressMeta");
        if (meta != null) addCases((Class<?>) value(meta, "value"));
        addCases(type);
        if (annotation(type, "State") != null) state = type;
        List<Method> methods = new ArrayList<>(List.of(type.getDeclaredMethods()));
        methods.sort(Comparator.comparing(Method::getName));
        for (Method method : methods) {
            if (annotation(method, "Actor") != null) actors.add(part(method));
            if (annotation(method, "Arbiter") != null) arbiter = part(method);
            if (annotation(method, "Signal") != null) signal = part(method);
        }
        if (!value(annotation(type, "JCStressTest"), "value").toString().equals("Termination")) {
            signal = null;
            require(!actors.isEmpty(), "it has no @Actor");
            require(result != null, "none of its methods takes a @Result");
        } else {
            require(actors.size() == 1 && signal != null, "a test of termination needs one @Actor and a @Signal");
        }
    }

    /** The index of the case that grades an outcome, or -1. An id that is the very text goes before any pattern. */
    int grade(String outcome) {
        int fitting = -1, rest = -1;
        for (int i = 0; i < cases.size(); i++)
            if (cases.get(i).id().equals(outcome)) return i;
        for (int i = 0; i < cases.size() && fitting < 0; i++) {
            if (cases.get(i).id().isEmpty()) rest = i;
            else if (cases.get(i).pattern().matcher(outcome).matches()) fitting = i;
        }
        return fitting < 0 ? rest : fitting;
    }

    private void addCases(Class<?> from) throws ReflectiveOperationException {
        Annotation many = annotation(from, "Outcome$Outcomes"), one = annotation(from, "Outcome");
        List<Annotation> outcomes = new ArrayList<>();
        if (many != null) outcomes.addAll(List.of((Annotation[]) value(many, "value")));
        if (one != null) outcomes.add(one);
        for (Annotation outcome : outcomes)
            for (String id : (String[]) value(outcome, "id"))
                cases.add(new Case(id, Pattern.compile(id), ((Enum<?>) value(outcome, "expect")).name(),
                                   (String) value(outcome, "desc")));
    }

    private Part part(Method method) {
        Class<?>[] types = method.getParameterTypes();
        Role[] roles = new Role[types.length];
        for (int i = 0; i < types.length; i++) {
            if (annotation(types[i], "State") != null) {
                require(state == null || state == types[i], "it has more than one @State");
                state = types[i];
                roles[i] = Role.STATE;
            } else if (annotation(types[i], "Result") != null) {
                require(result == null || result == types[i], "it has more than one @Result");
                result = types[i];
                roles[i] = Role.RESULT;
            } else {
                require(types[i] == Thread.class, method.getName() + " takes what is no @State and no @Result");
                roles[i] = Role.THREAD;
            }
        }
        method.setAccessible(true);
        return new Part(method, roles);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) throw new IllegalArgumentException(otherwise);
    }

    private static Annotation annotation(AnnotatedElement element, String name) {
        for (Annotation each : element.getAnnotations())
            if (each.annotationType().getName().equals(PACKAGE + name)) return each;
        return null;
    }

    private static Object value(Annotation annotation, String name) throws ReflectiveOperationException {
        return annotation.annotationType().getMethod(name).invoke(annotation);
    }
}
