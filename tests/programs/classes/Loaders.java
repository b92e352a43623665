// What the VM asks of a user's loader, under which lock, and what it makes of wrong answers.
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.nio.ByteBuffer;
import java.nio.file.spi.FileSystemProvider;
import java.util.ServiceLoader;
import java.util.function.Supplier;

public class Loaders {
    static class Base {}

    public static class Guest extends Base implements Supplier<Object> {
        public Object get() {
            return Loaders.class.getName();
        }
    }

    static byte[] bytes(String name) {
        try (InputStream input = Loaders.class.getResourceAsStream(name + ".class")) {
            return input.readAllBytes();
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    static class ChildFirst extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            System.out.println("  asked for " + name + ", locked " + Thread.holdsLock(this));
            if (!name.startsWith("Loaders$")) {
                return super.loadClass(name);
            }
            byte[] bytes = bytes(name);
            return defineClass(name, ByteBuffer.allocateDirect(bytes.length + 3).position(3).put(bytes).position(3), null);
        }

        Class<?> known(String name) {
            return findLoadedClass(name);
        }
    }

    static class Parallel extends ChildFirst {
        static {
            registerAsParallelCapable();
        }
    }

    static void tryAnswer(Supplier<Class<?>> answer) {
        try {
            System.out.println(Class.forName("a.Wanted", false, new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) {
                    return answer.get();
                }
            }));
        } catch (ClassNotFoundException | RuntimeException e) {
            System.out.println(e);
        }
    }

    public static void main(String[] arguments) throws Throwable {
        for (ChildFirst loader : new ChildFirst[] {new ChildFirst(), new Parallel()}) {
            Class<?> guest = Class.forName("Loaders$Guest", true, loader);
            System.out.println((guest == Guest.class) + " " + ((Supplier<?>) guest.getConstructor().newInstance()).get());
            System.out.println(loader.known("java.lang.Object") + " " + loader.known("java.util.List"));
            System.out.println(guest.arrayType().getClassLoader() == loader && guest.getModule() == loader.getUnnamedModule());
        }
        tryAnswer(() -> null);
        tryAnswer(() -> String.class);
        tryAnswer(() -> { throw new IllegalStateException("broken"); });

        Class<?> hidden = MethodHandles.lookup()
            .defineHiddenClass(bytes("Loaders$Guest"), true, MethodHandles.Lookup.ClassOption.NESTMATE).lookupClass();
        System.out.println(hidden.arrayType().getName().replaceAll("0x\\p{XDigit}{16}", "N") + " " + hidden.getNestHost()
            + " " + hidden.isHidden() + " " + hidden.getCanonicalName());
        for (Class<?> type : new Class<?>[] {int[].class, java.sql.Date.class, java.util.logging.Level.class, Loaders.class}) {
            ClassLoader loader = type.getClassLoader();
            System.out.println(type + " " + (loader == null ? null : loader.getName()) + " " + type.getModule().getName()
                + " " + type.getPackage());
        }
        System.out.println(ServiceLoader.load(FileSystemProvider.class).stream().map(p -> p.type().getName()).sorted().toList());
    }
}
