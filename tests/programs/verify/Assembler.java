import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Turns words into a Code attribute. A word is an opcode's name, or one of:
 *
 * <pre>
 * 7  s:7  w:7           a byte, two bytes, four bytes        name:              a label
 * to:name  far:name     the distance to a label              pad                zeros up to a multiple of four
 * class:java/lang/Long  a class constant                     text:hello  long:7 a string or a long constant
 * field:T.f.I           also method: and imethod:            stack:2  locals:2  the limits, else 6 each
 * try:from,to,handler   and perhaps a class                  map:I,J|T          a full frame: locals, then stack
 * </pre>
 *
 * In a frame a type is one of the letters in ITEMS, new=label, or a class's name.
 */
final class Assembler {
    private static final String ITEMS = "-IFDJNU";
    private static final List<String> OPCODES = List.of("""
        nop aconst_null iconst_m1 iconst_0 iconst_1 iconst_2 iconst_3 iconst_4 iconst_5 lconst_0 lconst_1 fconst_0
        fconst_1 fconst_2 dconst_0 dconst_1 bipush sipush ldc ldc_w ldc2_w iload lload fload dload aload iload_0
        iload_1 iload_2 iload_3 lload_0 lload_1 lload_2 lload_3 fload_0 fload_1 fload_2 fload_3 dload_0 dload_1
        dload_2 dload_3 aload_0 aload_1 aload_2 aload_3 iaload laload faload daload aaload baload caload saload istore
        lstore fstore dstore astore istore_0 istore_1 istore_2 istore_3 lstore_0 lstore_1 lstore_2 lstore_3 fstore_0
        fstore_1 fstore_2 fstore_3 dstore_0 dstore_1 dstore_2 dstore_3 astore_0 astore_1 astore_2 astore_3 iastore
        lastore fastore dastore aastore bastore castore sastore pop pop2 dup dup_x1 dup_x2 dup2 dup2_x1 dup2_x2 swap
        iadd ladd fadd dadd isub lsub fsub dsub imul lmul fmul dmul idiv ldiv fdiv ddiv irem lrem frem drem ineg lneg
        fneg dneg ishl lshl ishr lshr iushr lushr iand land ior lor ixor lxor iinc i2l i2f i2d l2i l2f l2d f2i f2l f2d
        d2i d2l d2f i2b i2c i2s lcmp fcmpl fcmpg dcmpl dcmpg ifeq ifne iflt ifge ifgt ifle if_icmpeq if_icmpne
        if_icmplt if_icmpge if_icmpgt if_icmple if_acmpeq if_acmpne goto jsr ret tableswitch lookupswitch ireturn
        lreturn freturn dreturn areturn return getstatic putstatic getfield putfield invokevirtual invokespecial
        invokestatic invokeinterface invokedynamic new newarray anewarray arraylength athrow checkcast instanceof
        monitorenter monitorexit wide multianewarray ifnull ifnonnull goto_w jsr_w
        """.replace('\n', ' ').split(" "));

    private final ClassBuilder builder;
    private final ByteArrayOutputStream code = new ByteArrayOutputStream();
    private final Map<String, Integer> labels = new HashMap<>();
    private final List<byte[]> handlers = new ArrayList<>(), frames = new ArrayList<>();
    private int maxStack = 6, maxLocals = 6, instruction, lastFrame;

    Assembler(ClassBuilder builder) {
        this.builder = builder;
    }

    byte[] assemble(String source, byte[]... extra) {
        String[] words = source.split(" ");
        for (int pass = 0; pass < 2; pass++) {
            code.reset();
            handlers.clear();
            frames.clear();
            lastFrame = -1;
            for (String word : words)
                take(word);
        }
        List<byte[]> attributes = new ArrayList<>(List.of(extra));
        if (!frames.isEmpty())
            attributes.add(builder.attribute("StackMapTable", frames));
        return builder.attribute("Code", maxStack, maxLocals, (long) code.size(), code.toByteArray(), handlers, attributes);
    }

    private void take(String word) {
        int colon = word.indexOf(':');
        if (colon == word.length() - 1) {
            labels.put(word.substring(0, Math.max(colon, 0)), code.size());
        } else if (colon >= 0) {
            takeDirective(word.substring(0, colon), word.substring(colon + 1));
        } else if (word.equals("pad")) {
            emit(new byte[-code.size() & 3]);
        } else if (OPCODES.contains(word)) {
            instruction = code.size();
            code.write(OPCODES.indexOf(word));
        } else {
            code.write(Integer.parseInt(word));
        }
    }

    private void takeDirective(String kind, String value) {
        switch (kind) {
            case "s" -> emit(Integer.parseInt(value));
            case "w" -> emit(Long.parseLong(value));
            case "to" -> emit(label(value) - instruction);
            case "far" -> emit((long) label(value) - instruction);
            case "class" -> emit(builder.type(value));
            case "text" -> emit(builder.constant(8, builder.text(value)));
            case "long" -> emit(builder.constant(5, 0L, Long.parseLong(value)));
            case "field", "method", "imethod" -> {
                String[] parts = value.split("\\.");
                emit(builder.member(kind.equals("field") ? 9 : kind.equals("method") ? 10 : 11, parts[0], parts[1], parts[2]));
            }
            case "stack" -> maxStack = Integer.parseInt(value);
            case "locals" -> maxLocals = Integer.parseInt(value);
            case "try" -> {
                String[] parts = value.split(",");
                int caught = parts.length > 3 ? builder.type(parts[3]) : 0;
                handlers.add(ClassBuilder.pack(label(parts[0]), label(parts[1]), label(parts[2]), caught));
            }
            case "map" -> {
                String[] parts = value.split("\\|", -1);
                frames.add(ClassBuilder.pack((byte) 255, code.size() - lastFrame - 1, types(parts[0]), types(parts[1])));
                lastFrame = code.size();
            }
            default -> throw new IllegalArgumentException(kind);
        }
    }

    private List<byte[]> types(String names) {
        List<byte[]> types = new ArrayList<>();
        for (String name : names.isEmpty() ? new String[0] : names.split(",")) {
            if (name.length() == 1 && ITEMS.contains(name))
                types.add(ClassBuilder.pack((byte) ITEMS.indexOf(name)));
            else if (name.startsWith("new="))
                types.add(ClassBuilder.pack((byte) 8, label(name.substring(4))));
            else
                types.add(ClassBuilder.pack((byte) 7, builder.type(name)));
        }
        return types;
    }

    private int label(String name) {
        return labels.getOrDefault(name, 0);
    }

    private void emit(Object value) {
        code.writeBytes(ClassBuilder.pack(value));
    }
}
