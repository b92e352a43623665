package reprise;

import static reprise.Reflect.annotation;
import static reprise.Reflect.call;
import static reprise.Reflect.create;

import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** TestNG. The rows of a data provider count from 0, as TestNG counts them. */
final class TestNG implements Framework, InvocationHandler {
    private static final String PACKAGE = "org.testng.", TEST = PACKAGE + "annotations.Test";

    private final boolean isThere = Reflect.find(PACKAGE + "TestNG") != null;
    /** By test: the rows that were asked for, and how many have begun. */
    private final Map<String, List<Integer>> rows = new HashMap<>();
    private final Map<String, Integer> begun = new HashMap<>();
    private Outcomes outcomes;

    private static boolean isSetUp(Method method) {
        for (Annotation annotation : method.getAnnotations())
            if (annotation.annotationType().getName().startsWith(PACKAGE)) return true;
        return false;
    }

    /** Each method's name with its annotation. One on the class makes tests of the public methods. */
    private static Map<String, Annotation> testsOf(Class<?> type) throws ReflectiveOperationException {
        Map<String, Annotation> tests = new TreeMap<>();
        for (Class<?> holder = type; holder != null && holder != Object.class; holder = holder.getSuperclass())
            for (Method method : holder.getDeclaredMethods()) {
                Annotation test = annotation(method, TEST);
                boolean mayBeOne = method.getModifiers() == Modifier.PUBLIC && method.getReturnType() == void.class && !isSetUp(method);
                if (test == null && mayBeOne) test = annotation(holder, TEST);
                if (test != null && (Boolean) call(test, "enabled")) tests.putIfAbsent(method.getName(), test);
            }
        return tests;
    }

    private static List<String> texts(Annotation test, String name) throws ReflectiveOperationException {
        return test == null ? List.of() : List.of((String[]) call(test, name));
    }

    @Override
    public void list(Class<?> type) throws ReflectiveOperationException {
        if (!isThere || !Framework.standsAlone(type)) return;
        Map<String, Annotation> tests = testsOf(type);
        boolean fixesOrder = false;
        for (Annotation test : tests.values())
            fixesOrder |= !texts(test, "dependsOnMethods").isEmpty() || !texts(test, "dependsOnGroups").isEmpty() || (Integer) call(test, "priority") != 0;
        for (Map.Entry<String, Annotation> test : tests.entrySet()) {
            List<String> groups = new ArrayList<>(texts(test.getValue(), "groups"));
            groups.addAll(texts(annotation(type, TEST), "groups"));
            Framework.found(fixesOrder ? type.getName() : type.getName() + "#" + test.getKey(), groups);
        }
    }

    private List<Object> includesFor(List<Selection> group) throws ReflectiveOperationException {
        Class<?> root = group.get(0).root();
        List<Object> includes = new ArrayList<>();
        Map<String, Annotation> tests = testsOf(root);
        for (Selection selection : group)
            for (String method : tests.keySet()) {
                String name = root.getName() + "#" + method;
                String[] row = selection.invocationOf(name);
                if (row == null && !selection.covers(name)) continue;
                if (rows.putIfAbsent(name, new ArrayList<>()) == null)
                    includes.add(create(PACKAGE + "xml.XmlInclude", method, rows.get(name), includes.size()));
                if (row != null) rows.get(name).add(Integer.valueOf(row[0]));
                rows.get(name).sort(null);
            }
        return includes;
    }

    @Override
    public boolean mayKnow(Class<?> root) throws ReflectiveOperationException {
        return isThere && !testsOf(root).isEmpty();
    }

    @Override
    public void run(List<Selection> group, Outcomes outcomes) throws ReflectiveOperationException {
        rows.clear();
        begun.clear();
        List<Object> includes = includesFor(group);
        if (includes.isEmpty()) return;
        this.outcomes = outcomes;
        Object suite = create(PACKAGE + "xml.XmlSuite"), test = create(PACKAGE + "xml.XmlTest", suite);
        Object type = create(PACKAGE + "xml.XmlClass", group.get(0).root()), engine = create(PACKAGE + "TestNG", false);
        call(type, "setIncludedMethods", includes);
        call(test, "setXmlClasses", new ArrayList<>(List.of(type)));
        call(engine, "setXmlSuites", new ArrayList<>(List.of(suite)));
        call(engine, "setVerbose", 0);
        engine.getClass().getMethod("addListener", Reflect.load(PACKAGE + "ITestNGListener"))
                .invoke(engine, Reflect.proxy(this, PACKAGE + "ITestListener", PACKAGE + "IConfigurationListener"));
        call(engine, "run");
    }

    private synchronized String nameOf(Object result, boolean begins) throws ReflectiveOperationException {
        if (!outcomes.reports()) return "";
        String name = call(call(result, "getTestClass"), "getName") + "#" + call(call(result, "getMethod"), "getMethodName");
        if (((Object[]) call(result, "getParameters")).length == 0 || !rows.containsKey(name)) return name;
        if (begins) begun.put(name, begun.getOrDefault(name, -1) + 1);
        int place = begun.getOrDefault(name, 0);
        return name + "[" + (rows.get(name).isEmpty() ? place : rows.get(name).get(place % rows.get(name).size())) + "]";
    }

    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "onTestStart" -> outcomes.started(nameOf(arguments[0], true));
            case "onTestSuccess" -> outcomes.passed(nameOf(arguments[0], false));
            case "onTestFailure" -> outcomes.failed(nameOf(arguments[0], false), (Throwable) call(arguments[0], "getThrowable"));
            case "onConfigurationFailure" -> outcomes.failed("", (Throwable) call(arguments[0], "getThrowable"));
            default -> {
                return Reflect.answerPlainly(proxy, method, arguments);
            }
        }
        return null;
    }
}
