// Prints each native method of java.base as NATIVE names it, but for those that need no definition.
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Set;

public class ListNatives {
    static final Set<String> SET_UP_ONLY = Set.of("registerNatives()V", "initIDs()V");

    /** The VM links these at each call site. */
    static boolean isSignaturePolymorphic(Method method) {
        Class<?> holder = method.getDeclaringClass();
        return (holder == MethodHandle.class || holder == VarHandle.class) && method.isVarArgs();
    }

    static void list(String name) throws ClassNotFoundException {
        for (Method method : Class.forName(name.replace('/', '.'), false, null).getDeclaredMethods()) {
            if (!Modifier.isNative(method.getModifiers()) || isSignaturePolymorphic(method))
                continue;
            MethodType type = MethodType.methodType(method.getReturnType(), method.getParameterTypes());
            String signature = method.getName() + type.toMethodDescriptorString();
            if (!SET_UP_ONLY.contains(signature))
                System.out.println(name + "." + signature);
        }
    }

    public static void main(String[] args) throws Exception {
        try (ModuleReader reader = ModuleFinder.ofSystem().find("java.base").orElseThrow().open()) {
            for (String file : reader.list().toList())
                if (file.endsWith(".class") && !file.equals("module-info.class"))
                    list(file.substring(0, file.length() - ".class".length()));
        }
    }
}
