package reprise;

import static reprise.Platform.ENGINE;
import static reprise.Reflect.call;
import static reprise.Reflect.load;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import java.util.ServiceLoader;

/** The Platform's engines without the launcher. Build tools bring that themselves, so a project often lacks it. */
final class BareEngines implements Platform.Engines, InvocationHandler {
    private final List<Object> engines = new ArrayList<>();
    private final Properties configured = new Properties();
    private final Object parameters = Reflect.proxy(this, ENGINE + "ConfigurationParameters");
    private List<Object> selectors;

    BareEngines() throws ReflectiveOperationException, IOException, Framework.Refusal {
        if (Reflect.find(ENGINE + "reporting.OutputDirectoryProvider") != null || Reflect.find(ENGINE + "OutputDirectoryCreator") != null)
            throw new Framework.Refusal("from JUnit 5.12 on, the class path needs junit-platform-launcher");
        for (Object engine : ServiceLoader.load(load(ENGINE + "TestEngine"), Reflect.LOADER))
            if (!Platform.ENGINES_LEFT_OUT.contains(call(engine, "getId"))) engines.add(engine);
        try (InputStream file = Reflect.LOADER.getResourceAsStream("junit-platform.properties")) {
            if (file != null) configured.load(file);
        }
    }

    @Override
    public List<?> discover(List<Object> selectors) throws ReflectiveOperationException {
        this.selectors = selectors;
        List<Object> roots = new ArrayList<>();
        for (Object engine : engines) {
            Object id = call(load(ENGINE + "UniqueId"), "forEngine", call(engine, "getId"));
            roots.add(call(engine, "discover", Reflect.proxy(this, ENGINE + "EngineDiscoveryRequest"), id));
        }
        return roots;
    }

    @Override
    public Collection<?> children(Object node) throws ReflectiveOperationException {
        return (Collection<?>) call(node, "getChildren");
    }

    @Override
    public void execute(List<Object> selectors, InvocationHandler listener) throws ReflectiveOperationException {
        List<?> roots = discover(selectors);
        Object told = Reflect.proxy(listener, ENGINE + "EngineExecutionListener");
        for (int i = 0; i < engines.size(); i++)
            call(engines.get(i), "execute", Reflect.create(ENGINE + "ExecutionRequest", roots.get(i), told, parameters));
    }

    private Optional<String> parameter(Object key) {
        return Optional.ofNullable(System.getProperty((String) key, configured.getProperty((String) key)));
    }

    private List<Object> selectorsOf(Class<?> type) {
        List<Object> chosen = new ArrayList<>();
        for (Object selector : selectors)
            if (type.isInstance(selector)) chosen.add(selector);
        return chosen;
    }

    /** As the request for discovery, and as its parameters. */
    @Override
    public Object invoke(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.isDefault() ? "" : method.getName()) {
            case "getSelectorsByType" -> selectorsOf((Class<?>) arguments[0]);
            case "getFiltersByType" -> List.of();
            case "getConfigurationParameters" -> parameters;
            case "get" -> parameter(arguments[0]);
            case "getBoolean" -> parameter(arguments[0]).map(Boolean::valueOf);
            case "keySet" -> configured.stringPropertyNames();
            case "size" -> configured.size();
            default -> Reflect.answerPlainly(proxy, method, arguments);
        };
    }
}
