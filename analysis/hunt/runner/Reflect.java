package reprise;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.Constructor;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;

/** Calls by name into the classes of the class path. */
final class Reflect {
    static final ClassLoader LOADER = ClassLoader.getSystemClassLoader();

    private Reflect() {}

    static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, LOADER);
    }

    /** Null if there is none. */
    static Class<?> find(String name) {
        try {
            return load(name);
        } catch (ClassNotFoundException absent) {
            return null;
        }
    }

    static boolean isAbstract(Class<?> type) {
        return Modifier.isAbstract(type.getModifiers());
    }

    static boolean isInner(Class<?> type) {
        return type.getEnclosingClass() != null && !Modifier.isStatic(type.getModifiers());
    }

    private static boolean accepts(Class<?>[] parameters, Object[] arguments) {
        for (int i = 0; i < parameters.length && i < arguments.length; i++) {
            Class<?> type = parameters[i] == int.class ? Integer.class : parameters[i] == boolean.class ? Boolean.class : parameters[i];
            if (!type.isInstance(arguments[i])) return false;
        }
        return parameters.length == arguments.length;
    }

    /** A target that is a class stands for its static methods. */
    static Object call(Object target, String name, Object... arguments) throws ReflectiveOperationException {
        Class<?> type = target instanceof Class<?> given ? given : target.getClass();
        for (Method method : type.getMethods())
            if (method.getName().equals(name) && accepts(method.getParameterTypes(), arguments)) {
                method.setAccessible(true);
                return method.invoke(target, arguments);
            }
        throw new NoSuchMethodException(type.getName() + "." + name);
    }

    static Object create(String name, Object... arguments) throws ReflectiveOperationException {
        for (Constructor<?> constructor : load(name).getConstructors())
            if (accepts(constructor.getParameterTypes(), arguments)) return constructor.newInstance(arguments);
        throw new NoSuchMethodException(name + ".<init>");
    }

    static Object proxy(InvocationHandler handler, String... interfaces) throws ClassNotFoundException {
        Class<?>[] types = new Class<?>[interfaces.length];
        for (int i = 0; i < types.length; i++) types[i] = load(interfaces[i]);
        return Proxy.newProxyInstance(LOADER, types, handler);
    }

    /** For a proxy's method that its handler has no use for. */
    static Object answerPlainly(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (method.isDefault()) return InvocationHandler.invokeDefault(proxy, method, arguments);
        return switch (method.getName()) {
            case "equals" -> proxy == arguments[0];
            case "hashCode" -> 1;
            case "toString" -> "reprise";
            default -> null;
        };
    }

    /** Null if it has none of that name. */
    static Annotation annotation(AnnotatedElement element, String name) {
        for (Annotation annotation : element.getAnnotations())
            if (annotation.annotationType().getName().equals(name)) return annotation;
        return null;
    }
}
