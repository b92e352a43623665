package reprise;

import static reprise.Reflect.call;
import static reprise.Reflect.load;

import java.lang.reflect.Array;
import java.lang.reflect.InvocationHandler;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** The Platform's engines, through junit-platform-launcher. */
final class Launcher implements Platform.Engines {
    static final String PACKAGE = "org.junit.platform.launcher.";

    private final Object launcher = call(load(PACKAGE + "core.LauncherFactory"), "create");
    private Object plan;

    Launcher() throws ReflectiveOperationException {}

    private static Object arrayOf(String type, Object element) throws ClassNotFoundException {
        Object array = Array.newInstance(load(type), 1);
        Array.set(array, 0, element);
        return array;
    }

    private static Object request(List<Object> selectors) throws ReflectiveOperationException {
        Object builder = call(call(load(PACKAGE + "core.LauncherDiscoveryRequestBuilder"), "request"), "selectors", selectors);
        Object filter = call(load(PACKAGE + "EngineFilter"), "excludeEngines", Platform.ENGINES_LEFT_OUT);
        return call(call(builder, "filters", arrayOf(Platform.ENGINE + "Filter", filter)), "build");
    }

    @Override
    public List<?> discover(List<Object> selectors) throws ReflectiveOperationException {
        plan = call(launcher, "discover", request(selectors));
        return new ArrayList<>((Collection<?>) call(plan, "getRoots"));
    }

    @Override
    public Collection<?> children(Object node) throws ReflectiveOperationException {
        return (Collection<?>) call(plan, "getChildren", node);
    }

    @Override
    public void execute(List<Object> selectors, InvocationHandler listener) throws ReflectiveOperationException {
        String type = PACKAGE + "TestExecutionListener";
        call(launcher, "execute", request(selectors), arrayOf(type, Reflect.proxy(listener, type)));
    }
}
