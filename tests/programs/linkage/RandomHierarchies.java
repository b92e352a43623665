// Seeded hierarchies over two packages, with one method in every access, and each call that can be made on them.
// jars: asm
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.objectweb.asm.ClassWriter;

public class RandomHierarchies extends Sandbox {
    static final int[] OF_INTERFACES = {ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT, ACC_PUBLIC | ACC_STATIC};
    static final int[] OF_CLASSES = {ACC_PUBLIC, ACC_PUBLIC, ACC_PROTECTED, 0, 0, ACC_PRIVATE, ACC_PUBLIC | ACC_ABSTRACT};

    final Random random;
    final List<String> interfaces = new ArrayList<>(), classes = new ArrayList<>();
    int firstPrivate = Integer.MAX_VALUE;

    RandomHierarchies(int seed) {
        random = new Random(seed * 7919L);
    }

    ClassWriter add(List<String> group, String letter, int access, String superclass, int[] methodKinds) {
        String name = (random.nextBoolean() ? "p/" : "q/") + letter + group.size();
        List<String> chosen = new ArrayList<>(interfaces);
        chosen.removeIf(each -> random.nextInt(3) > 0);
        ClassWriter writer = type(access, name, superclass, chosen.toArray(new String[0]));
        if (random.nextBoolean()) {
            int kind = methodKinds[random.nextInt(methodKinds.length)];
            answer(writer, kind, name);
            if (kind == ACC_PRIVATE) {
                firstPrivate = Math.min(firstPrivate, classes.size());
            }
        }
        group.add(name);
        boolean isInterface = group == interfaces;
        method(writer, ACC_PUBLIC | ACC_STATIC, "call", "(Ljava/lang/Object;)Ljava/lang/String;", code -> {
            code.visitVarInsn(ALOAD, 0);
            code.visitTypeInsn(CHECKCAST, name);
            code.visitMethodInsn(isInterface ? INVOKEINTERFACE : INVOKEVIRTUAL, name, "m", TO_STRING, isInterface);
        });
        return writer;
    }

    void build() {
        for (int i = 0; i < 4; i++) {
            add(interfaces, "I", INTERFACE, OBJECT, OF_INTERFACES);
        }
        for (int i = 0; i < 5; i++) {
            String superclass = i == 0 ? OBJECT : classes.get(i - 1);
            method(add(classes, "C", ACC_PUBLIC, superclass, OF_CLASSES), ACC_PUBLIC, "up" + i, TO_STRING, code -> {
                code.visitVarInsn(ALOAD, 0);
                code.visitMethodInsn(INVOKESPECIAL, superclass, "m", TO_STRING, false);
            });
        }
    }

    Class<?> find(String name) throws ClassNotFoundException {
        return loadClass(name.replace('/', '.'));
    }

    static Object brief(Action action) {
        Object outcome = outcome(action);
        return outcome instanceof Throwable ? outcome.getClass().getSimpleName() : outcome;
    }

    void callEverything(int seed) throws Exception {
        List<String> all = new ArrayList<>(interfaces);
        all.addAll(classes);
        for (String name : classes) {
            Object receiver = find(name).getConstructor().newInstance();
            StringBuilder line = new StringBuilder().append(seed).append(' ').append(name).append(" super=");
            line.append(brief(() -> find(name).getDeclaredMethod("up" + classes.indexOf(name)).invoke(receiver)));
            for (String through : all) {
                // Against the specification, HotSpot may lose a default method behind a private one.
                boolean isObscured = interfaces.contains(through) && classes.indexOf(name) >= firstPrivate;
                if (find(through).isInstance(receiver) && !isObscured) {
                    line.append(' ').append(through).append('=');
                    line.append(brief(() -> find(through).getDeclaredMethod("call", Object.class).invoke(null, receiver)));
                }
            }
            System.out.println(line);
        }
    }

    public static void main(String[] arguments) throws Exception {
        for (int seed = 0; seed < Integer.getInteger("seeds", 60); seed++) {
            RandomHierarchies hierarchy = new RandomHierarchies(seed);
            hierarchy.build();
            hierarchy.callEverything(seed);
        }
    }
}
