package reprise;

import java.lang.annotation.Annotation;
import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The main class of `hunt --junit`: runs CLASS or CLASS#METHOD, and throws the first failure.
 *
 * <p>The boot loader defines it, so it reaches the user's JUnit by reflection alone. It must stay one class file.
 */
public final class JUnitRunner implements InvocationHandler {
    /** As analysis/hunt/junit.h has it: the test could not be run, which is no failure of the test. */
    private static final int REFUSED = 125;
    private static final String ENGINE = "org.junit.platform.engine.", LAUNCHER = "org.junit.platform.launcher.";
    private static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();

    private final Class<?> subject;
    private final String methodName;
    private final List<Object> selectors = new ArrayList<>();
    private Throwable failure;
    private int finished;

    private JUnitRunner(Class<?> subject, String methodName) {
        this.subject = subject;
        this.methodName = methodName;
    }

    public static void main(String[] arguments) throws Throwable {
        String[] names = arguments[0].split("#", 2);
        Class<?> subject = find(names[0]);
        if (subject == null) refuse("the class path has no class " + names[0]);
        JUnitRunner runner = new JUnitRunner(subject, names.length > 1 ? names[1] : null);
        try {
            if (runner.isForJUnit4()) runner.runJUnit4();
            else runner.runPlatform();
        } catch (InvocationTargetException thrown) {
            refuse("JUnit failed: " + thrown.getCause());
        } catch (ReflectiveOperationException | LinkageError missing) {
            refuse("a part of JUnit or of the test is missing: " + missing);
        }
        if (runner.failure != null) throw firstOf(runner.failure);
        if (runner.finished <= 0) refuse("JUnit ran no test for " + arguments[0] + ", or skipped all");
        // As build tools do, since tests often leave threads behind.
        System.exit(0);
    }

    /** What assertAll throws has neither a message of its own nor the line of an assertion. */
    private static Throwable firstOf(Throwable failure) throws ReflectiveOperationException {
        if (!failure.getClass().getName().equals("org.opentest4j.MultipleFailuresError")) return failure;
        List<?> parts = (List<?>) call(failure, "getFailures");
        return parts.isEmpty() ? failure : firstOf((Throwable) parts.get(0));
    }

    private static void refuse(String reason) {
        System.err.println(reason);
        Runtime.getRuntime().halt(REFUSED);
    }

    private static Class<?> find(String name) {
        try {
            return Class.forName(name, false, LOADER);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, LOADER);
    }

    private static boolean accepts(Class<?>[] parameters, Object[] arguments) {
        for (int i = 0; i < parameters.length && i < arguments.length; i++)
            if (!parameters[i].isInstance(arguments[i])) return false;
        return parameters.length == arguments.length;
    }

    /** A target that is a class stands for its static methods. */
    private static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        Class<?> type = target instanceof Class<?> given ? given : target.getClass();
        for (Method method : type.getMethods())
            if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments)) {
                method.setAccessible(true);
                return method.invoke(target, arguments);
            }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    private static Object create(String name) throws ReflectiveOperationException {
        return load(name).getConstructor().newInstance();
    }

    private static boolean has(Annotation[] annotations, String name) {
        for (Annotation annotation : annotations)
            if (annotation.annotationType().getName().equals(name)) return true;
        return false;
    }

    private boolean isForJUnit4() {
        for (Method method : subject.getMethods())
            if (has(method.getAnnotations(), "org.junit.Test")) return true;
        Class<?> oldStyle = find("junit.framework.TestCase");
        return has(subject.getAnnotations(), "org.junit.runner.RunWith") || oldStyle != null && oldStyle.isAssignableFrom(subject);
    }

    private void runJUnit4() throws ReflectiveOperationException {
        Object request = call(load("org.junit.runner.Request"), "aClass", subject);
        runMatches(request, call(call(request, "getRunner"), "getDescription"));
    }

    private void runMatches(Object request, Object description) throws ReflectiveOperationException {
        String name = (String) call(description, "getMethodName");
        if (methodName == null || "initializationError".equals(name)) {
            runRequest(request);
        } else if (name != null && (name.equals(methodName) || name.startsWith(methodName + "["))) {
            runRequest(call(request, "filterWith", description));
        } else {
            for (Object child : (Collection<?>) call(description, "getChildren"))
                if (failure == null) runMatches(request, child);
        }
    }

    private static int skippedIn(Object result) throws ReflectiveOperationException {
        try {
            return (Integer) call(result, "getAssumptionFailureCount");
        } catch (NoSuchMethodException beforeJUnit413) {
            return 0;
        }
    }

    private void runRequest(Object request) throws ReflectiveOperationException {
        Object result = call(create("org.junit.runner.JUnitCore"), "run", request);
        finished += (Integer) call(result, "getRunCount") - skippedIn(result);
        List<?> failures = (List<?>) call(result, "getFailures");
        if (failures.isEmpty()) return;
        failure = (Throwable) call(failures.get(0), "getException");
        if ("initializationError".equals(call(call(failures.get(0), "getDescription"), "getMethodName")))
            refuse("JUnit cannot run " + subject.getName() + ": " + failure);
    }

    private void select() throws ReflectiveOperationException {
        Class<?> factory = load(ENGINE + "discovery.DiscoverySelectors");
        if (methodName == null) selectors.add(call(factory, "selectClass", subject));
        List<Method> methods = new ArrayList<>(List.of(subject.getMethods()));
        for (Class<?> type = subject; type != null; type = type.getSuperclass())
            methods.addAll(List.of(type.getDeclaredMethods()));
        for (Method method : methods)
            if (method.getName().equals(methodName)) selectors.add(call(factory, "selectMethod", subject, method));
    }

    private Object proxy(String name) throws ClassNotFoundException {
        return Proxy.newProxyInstance(LOADER, new Class<?>[] {load(name)}, this);
    }

    private void runPlatform() throws ReflectiveOperationException {
        if (find(ENGINE + "TestEngine") == null)
            refuse(subject.getName() + " has no JUnit 4 test, and the class path lacks junit-jupiter-engine or junit-platform-engine");
        select();
        if (find(LAUNCHER + "Launcher") != null) runLauncher();
        else runEngine();
    }

    private void runLauncher() throws ReflectiveOperationException {
        Object builder = call(load(LAUNCHER + "core.LauncherDiscoveryRequestBuilder"), "request");
        Object listeners = Array.newInstance(load(LAUNCHER + "TestExecutionListener"), 1);
        Array.set(listeners, 0, proxy(LAUNCHER + "TestExecutionListener"));
        Object request = call(call(builder, "selectors", selectors), "build");
        call(call(load(LAUNCHER + "core.LauncherFactory"), "create"), "execute", request, listeners);
    }

    /** Build tools bring the launcher themselves, so a project's own class path often lacks it. */
    private void runEngine() throws ReflectiveOperationException {
        Object engine = create("org.junit.jupiter.engine.JupiterTestEngine");
        Object id = call(load(ENGINE + "UniqueId"), "forEngine", call(engine, "getId"));
        Object root = call(engine, "discover", proxy(ENGINE + "EngineDiscoveryRequest"), id);
        String listener = ENGINE + "EngineExecutionListener", parameters = ENGINE + "ConfigurationParameters";
        call(engine, "execute", load(ENGINE + "ExecutionRequest")
                .getConstructor(load(ENGINE + "TestDescriptor"), load(listener), load(parameters))
                .newInstance(root, proxy(listener), proxy(parameters)));
    }

    private synchronized void noteFinished(Object test, Object result) throws ReflectiveOperationException {
        String status = call(result, "getStatus").toString();
        if ((Boolean) call(test, "isTest") && !status.equals("ABORTED")) finished++;
        if (failure == null && status.equals("FAILED"))
            failure = (Throwable) ((Optional<?>) call(result, "getThrowable")).orElse(null);
    }

    /** Serves as both kinds of listener, as the request for discovery, and as its parameters. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        switch (method.getName()) {
            case "executionFinished" -> noteFinished(arguments[0], arguments[1]);
            case "getSelectorsByType" -> {
                List<Object> chosen = new ArrayList<>();
                for (Object selector : selectors)
                    if (((Class<?>) arguments[0]).isInstance(selector)) chosen.add(selector);
                return chosen;
            }
            case "getConfigurationParameters" -> {
                return proxy(ENGINE + "ConfigurationParameters");
            }
            default -> {
                if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, arguments);
                if (method.getDeclaringClass() == Object.class) return method.invoke(this, arguments);
            }
        }
        return answerPlainly(method, arguments);
    }

    private static Object answerPlainly(Method method, Object[] arguments) {
        if (method.getName().equals("get")) return Optional.ofNullable(System.getProperty((String) arguments[0]));
        if (method.getName().equals("getBoolean"))
            return Optional.ofNullable(System.getProperty((String) arguments[0])).map(Boolean::valueOf);
        Class<?> type = method.getReturnType();
        return type == List.class ? List.of() : type == Set.class ? Set.of() : type == int.class ? 0 : null;
    }
}
