import java.lang.reflect.InvocationTargetException;
import java.util.Random;

/**
 * Old-style methods made of random statements, with subroutines and handlers. Those that verify are run as well: they
 * jump only forwards, so they end. Arguments: how many, and the seed.
 */
public class RandomCode {
    /* # is any local, % the one that holds a subroutine's return address, and @ a later label. */
    static final String[] STATEMENTS = {
        "iinc 0 1", "iinc 0 7", "iload_0 iconst_3 imul istore_0", "iload_0 istore #", "iload # iload_0 iadd istore_0",
        "aload_1 astore #", "aconst_null astore #", "aload # ifnull to:@", "iload_0 i2l lstore #",
        "lload # l2i istore_0", "iload_0 iconst_1 iand ifeq to:@", "iload_0 iconst_2 iand ifne to:@", "goto to:@",
        "jsr to:@", "jsr to:@", "jsr to:@ iinc 0 1", "ret %", "iload_0 ireturn", "iload_0 iload_0 idiv pop",
        "aload # invokevirtual method:java/lang/Object.toString.()Ljava/lang/String; pop",
        "iconst_2 newarray 10 astore #", "aload # iload_0 iconst_3 iand iaload istore_0",
        "new class:java/lang/StringBuilder astore #", "aload # invokespecial method:java/lang/StringBuilder.<init>.()V",
        "aload_1 iload_0 ifeq s:4 nop pop", "iload_0 lconst_1 dup2_x1 pop2 istore_0 pop2", "aload_1", "pop", "dup",
        "iload_0 iconst_1 iand tableswitch pad far:@ w:0 w:0 far:@", "aconst_null athrow",
    };

    static String statements(Random random, int block, int blocks) {
        StringBuilder source = new StringBuilder();
        for (int i = random.nextInt(4); i > 0; i--) {
            String statement = STATEMENTS[random.nextInt(STATEMENTS.length)];
            /* Odd blocks are subroutines. */
            int later = block + 1 + random.nextInt(blocks - block), parity = statement.startsWith("jsr") ? 1 : 0;
            if (later % 2 != parity && later++ == blocks)
                continue;
            source.append(statement.replace("#", String.valueOf(1 + random.nextInt(4)))
                              .replace("%", String.valueOf(6 + random.nextInt(blocks / 2)))
                              .replace("@", "b" + later)).append(' ');
        }
        return source.toString();
    }

    static String method(Random random) {
        int blocks = 2 + 2 * random.nextInt(3);
        StringBuilder source = new StringBuilder("locals:9 ");
        for (int block = 0; block < blocks; block++) {
            String body = statements(random, block, blocks);
            int address = 6 + block / 2;
            source.append("b" + block + ": ");
            source.append(block % 2 == 0 ? "jsr to:b" + (block + 1) + " " + body + "goto to:b" + (block + 2) + " "
                                         : "astore " + address + " " + body + "ret " + address + " ");
        }
        source.append("b" + blocks + ": iload_0 ireturn h: pop iload_0 ineg ireturn");
        if (random.nextBoolean())
            source.append(" try:b" + random.nextInt(blocks) + ",b" + blocks + ",h");
        return source.toString();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int count = args.length > 0 ? Integer.parseInt(args[0]) : 300;
        Random random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        for (int i = 0; i < count; i++) {
            String source = method(random);
            ClassBuilder builder = new ClassBuilder(49);
            builder.method(ClassBuilder.PUBLIC | ClassBuilder.STATIC, "m", "(ILjava/lang/Object;[IJ)I", builder.code(source));
            System.out.print(source + "\n   ");
            try {
                var method = ClassBuilder.link("T", builder.bytes()).getDeclaredMethods()[0];
                for (int argument = 0; argument < 4; argument++)
                    System.out.print(" " + method.invoke(null, argument, "text", new int[] {5, 6, 7}, 8L));
                System.out.println();
            } catch (LinkageError refusal) {
                System.out.println(refusal.getMessage());
            } catch (InvocationTargetException thrown) {
                System.out.println(thrown.getCause());
            }
        }
    }
}
