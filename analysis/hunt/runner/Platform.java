package reprise;

import static reprise.Reflect.call;
import static reprise.Reflect.load;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The JUnit Platform, of JUnit 5 and 6. It finds what a name stands for in a tree of tests, and runs that by its id. */
final class Platform implements Framework, InvocationHandler {
    static final String ENGINE = "org.junit.platform.engine.";
    /** The first two run what {@link JUnit4} and {@link TestNG} run, and the last runs other classes once more. */
    static final List<String> ENGINES_LEFT_OUT = List.of("junit-vintage", "testng", "junit-platform-suite");

    /** The launcher, or what stands in for it. A node is a TestIdentifier or a TestDescriptor, which are much alike. */
    interface Engines {
        List<?> discover(List<Object> selectors) throws Exception;

        /** Of a node of the latest discovery. */
        Collection<?> children(Object node) throws Exception;

        void execute(List<Object> selectors, InvocationHandler listener) throws Exception;
    }

    /** A method, or a class whose tests have none. */
    private record Test(String id, String name, List<String> tags, String orderedClass) {}

    private final Map<String, Test> tests = new LinkedHashMap<>(); // by id
    private final boolean isThere = Reflect.find(ENGINE + "TestEngine") != null;
    private Engines engines;
    private Outcomes outcomes;

    static String advice() {
        boolean lacksEngine = Reflect.find("org.junit.jupiter.api.Test") != null && Reflect.find("org.junit.jupiter.engine.JupiterTestEngine") == null;
        return lacksEngine ? "; the class path lacks junit-jupiter-engine" : "";
    }

    private static Object select(String how, Object... what) throws ReflectiveOperationException {
        return call(load(ENGINE + "discovery.DiscoverySelectors"), how, what);
    }

    private static boolean fixesOrder(Class<?> type) throws ReflectiveOperationException {
        Annotation order = Reflect.annotation(type, "org.junit.jupiter.api.TestMethodOrder");
        return order != null && !((Class<?>) call(order, "value")).getSimpleName().equals("Random");
    }

    private void visit(Object node, String className, String orderedClass) throws Exception {
        Object source = ((Optional<?>) call(node, "getSource")).orElse(null);
        String kind = source == null ? "" : source.getClass().getSimpleName();
        if (kind.equals("ClassSource")) {
            Class<?> type = (Class<?>) call(source, "getJavaClass");
            className = className != null && Reflect.isInner(type) ? className + "$" + type.getSimpleName() : type.getName();
            if (orderedClass == null && fixesOrder(type)) orderedClass = className;
        }
        boolean isMethod = kind.equals("MethodSource");
        if (className != null && (isMethod || (Boolean) call(node, "isTest"))) {
            List<String> tags = new ArrayList<>();
            for (Object tag : (Collection<?>) call(node, "getTags")) tags.add((String) call(tag, "getName"));
            String id = call(node, "getUniqueId").toString();
            tests.put(id, new Test(id, isMethod ? className + "#" + call(source, "getMethodName") : className, tags, orderedClass));
        } else {
            for (Object child : engines.children(node)) visit(child, className, orderedClass);
        }
    }

    private void discover(List<Object> selectors) throws Exception {
        if (engines == null) engines = Reflect.find(Launcher.PACKAGE + "Launcher") != null ? new Launcher() : new BareEngines();
        tests.clear();
        if (!selectors.isEmpty())
            for (Object root : engines.discover(selectors)) visit(root, null, null);
    }

    @Override
    public void list(Class<?> type) throws Exception {
        if (!isThere || Reflect.isAbstract(type) || Reflect.isInner(type)) return;
        discover(List.of(select("selectClass", type)));
        for (Test test : tests.values()) Framework.found(test.orderedClass != null ? test.orderedClass : test.name, test.tags);
    }

    /** Discovering one method is much quicker than discovering its class. */
    private static void addWide(Selection selection, List<Object> selectors) throws ReflectiveOperationException {
        if (selection.type() == null || selection.method() == null) {
            selectors.add(select("selectClass", selection.root()));
            return;
        }
        List<Method> methods = new ArrayList<>(List.of(selection.type().getMethods()));
        for (Class<?> type = selection.type(); type != null; type = type.getSuperclass())
            methods.addAll(List.of(type.getDeclaredMethods()));
        for (Method method : methods)
            if (method.getName().equals(selection.method())) selectors.add(select("selectMethod", selection.type(), method));
    }

    private static String idOfInvocation(String id, String[] numbers) {
        StringBuilder whole = new StringBuilder(id);
        boolean isTemplate = id.startsWith("/[test-template:", id.lastIndexOf("/["));
        for (int i = 0; i < numbers.length; i++)
            whole.append("/[").append(isTemplate ? "test-template-invocation" : i + 1 < numbers.length ? "dynamic-container" : "dynamic-test")
                    .append(":#").append(numbers[i]).append(']');
        return whole.toString();
    }

    @Override
    public boolean mayKnow(Class<?> root) {
        return isThere;
    }

    @Override
    public void run(List<Selection> group, Outcomes outcomes) throws Exception {
        List<Object> wide = new ArrayList<>(), exact = new ArrayList<>();
        for (Selection selection : group) addWide(selection, wide);
        discover(wide);
        for (Selection selection : group)
            for (Test test : tests.values()) {
                String[] invocation = selection.invocationOf(test.name);
                if (invocation != null || selection.covers(test.name))
                    exact.add(select("selectUniqueId", invocation == null ? test.id : idOfInvocation(test.id, invocation)));
            }
        this.outcomes = outcomes;
        if (!exact.isEmpty()) engines.execute(exact, this);
    }

    /** What is registered while a method runs has that method's id, and then a number for each level. */
    private String nameOf(Object node) throws ReflectiveOperationException {
        if (!outcomes.reports()) return "";
        String id = call(node, "getUniqueId").toString(), numbers = "";
        for (int last; !tests.containsKey(id); id = id.substring(0, last)) {
            if ((last = id.lastIndexOf("/[")) < 0) return "";
            int hash = id.indexOf(":#", last);
            if (hash > 0) numbers = "[" + id.substring(hash + 2) + numbers;
        }
        return tests.get(id).name + numbers;
    }

    private void noteFinished(Object node, Object result) throws ReflectiveOperationException {
        String status = call(result, "getStatus").toString();
        if (status.equals("FAILED")) outcomes.failed(nameOf(node), (Throwable) ((Optional<?>) call(result, "getThrowable")).orElse(null));
        else if (status.equals("SUCCESSFUL") && (Boolean) call(node, "isTest")) outcomes.passed(nameOf(node));
    }

    /** As the listener of a launcher or of an engine. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "executionStarted" -> {
                if (outcomes.reports() && (Boolean) call(arguments[0], "isTest")) outcomes.started(nameOf(arguments[0]));
            }
            case "executionFinished" -> noteFinished(arguments[0], arguments[1]);
            default -> {
                return Reflect.answerPlainly(proxy, method, arguments);
            }
        }
        return null;
    }
}
