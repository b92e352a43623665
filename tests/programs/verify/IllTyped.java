/** Methods that break one rule of verification each, or just keep it, under both verifiers and the fail-over. */
public class IllTyped {
    /* A line is a method's name, its descriptor and its code. T extends FilterInputStream, and has `int f`. */
    static final String METHODS = """
        m ()V nop
        m ()V 250 return
        m ()D aload_0 dreturn
        m ()V aload_0 dneg
        m ()V aload_0 iconst_0 lstore_1
        m ()V return sipush 0
        m ()V wide nop s:0 return
        m ()V pop return
        m ()V stack:1 lconst_0 return
        m ()V iconst_0 fconst_0 iadd return
        m ()V lconst_0 pop return
        m ()V lconst_0 iconst_0 pop2 return
        m ()V iconst_0 lconst_0 dup2_x1 pop2 pop pop2 return
        m ()V lconst_0 iconst_0 swap return
        m ()V lconst_0 dconst_0 dup2_x2 dneg pop2 lneg return
        m ()V iload_3 return
        m ()V lload_3 return
        m ()V iconst_0 istore 6 return
        m ()V lconst_0 lstore 5 return
        m (J)V iconst_0 istore_2 lload_1 return
        m (F)V iinc 1 1 return
        m ()V wide iload s:300 return
        m ()I return
        m ()V iconst_0 ireturn
        m ()Z fconst_0 freturn
        m ()Ljava/lang/String; aload_0 areturn
        m ()Ljava/lang/Runnable; aload_0 areturn
        m ([I)Ljava/lang/Runnable; aload_1 areturn
        m ([[I)[Ljava/io/Serializable; aload_1 areturn
        m ([B)[Z aload_1 areturn
        m ([I)[Ljava/lang/Object; aload_1 areturn
        m ()LMissing; aload_0 areturn
        m (LMissing;)Ljava/lang/Runnable; aload_1 areturn
        m (LMissing;)Ljava/lang/Number; aload_1 areturn
        m ([F)V aload_1 iconst_0 iaload return
        m ([I)V aload_1 iconst_0 baload return
        m ([I)V aload_1 iconst_0 aconst_null aastore return
        m ([Z)V aload_1 iconst_0 iconst_0 bastore return
        m ()V aload_0 arraylength return
        m ()V iconst_0 newarray 3 return
        m ()V iconst_0 multianewarray class:[I 2 return
        m ()V iconst_0 multianewarray class:T 1 return
        m ()V new class:[I return
        m ()V aload_0 athrow
        m ()V ldc 0 return
        m ()V ldc_w long:1 return
        m ()V ldc2_w text:x return
        m ()V ldc_w class:T return
        m ()V goto s:1 return
        m ()V goto_w w:100000 return
        m ()V goto to:a a: return
        m ()V return nop return
        m (I)V iload_1 ifeq to:a iconst_0 a: map:T,I| return
        m (I)V iload_1 ifeq to:a fconst_0 fstore_1 a: map:T,I| iload_1 return
        m (I)V iconst_0 iload_1 ifeq to:a pop aconst_null a: map:T,I|I return
        m (I)V iload_1 lookupswitch pad far:a w:2 w:2 far:a w:1 far:a a: map:| return
        m (I)V iload_1 tableswitch 1 1 far:a w:0 w:0 far:a a: map:| return
        m (I)V iload_1 tableswitch pad far:a w:1 w:0 a: map:| return
        m (I)V iload_1 tableswitch pad far:a w:0 w:0 w:1 a: map:| return
        m ()V a: nop b: return c: map:T|java/lang/String athrow try:a,b,c,java/lang/String
        m ()V a: nop b: return c: map:T|java/lang/Error athrow try:a,b,c
        m ()V a: sipush b: s:0 return c: map:T|java/lang/Throwable athrow try:a,b,c
        m ()V stack:0 a: nop b: return c: map:| return try:a,b,c
        m (I)V a: fconst_0 fstore_1 b: return c: map:T,I|java/lang/Throwable iload_1 return try:a,b,c
        m (I)V a: fconst_0 fstore_1 nop b: return c: map:T,I|java/lang/Throwable iload_1 return try:a,b,c
        m ()V new class:T invokevirtual method:T.m.()V return
        m ()V new class:T invokespecial method:java/lang/Object.<init>.()V return
        m ()V aload_0 invokespecial method:T.<init>.()V return
        m ()V new class:T invokevirtual method:T.<init>.()V return
        m ()V new class:T dup if_acmpeq to:a a: map:| return
        m ()V new class:T monitorenter return
        m ()V a: map:| new class:T astore_1 goto to:a
        m ()V a: nop goto to:b b: map:new=a| return
        m ()V new class:java/io/FilterInputStream aconst_null invokespecial method:java/io/FilterInputStream.<init>.(Ljava/io/InputStream;)V return
        m (Ljava/io/FilterInputStream;)V aload_1 getfield field:java/io/FilterInputStream.in.Ljava/io/InputStream; return
        m (LT;)V aload_1 getfield field:java/io/FilterInputStream.in.Ljava/io/InputStream; return
        m (Ljava/lang/String;)V aload_1 invokevirtual method:java/lang/Object.clone.()Ljava/lang/Object; return
        m ([I)V aload_1 invokevirtual method:java/lang/Object.clone.()Ljava/lang/Object; return
        m ([I)V aload_1 getfield field:[I.length.I return
        m (Ljava/lang/String;)V aload_1 iconst_0 putfield field:T.f.I return
        m ()V aload_0 putstatic field:T.s.Ljava/lang/String; return
        m ()V aload_0 invokespecial method:java/lang/String.length.()I return
        m ()V aload_0 invokespecial imethod:java/io/Closeable.close.()V return
        m (Ljava/io/InputStream;)V aload_1 invokespecial method:java/io/InputStream.close.()V return
        m ()V aload_0 invokeinterface imethod:java/lang/Runnable.run.()V 2 0 return
        m ()V aload_0 invokeinterface imethod:java/lang/Runnable.run.()V 1 1 return
        m ()V invokestatic imethod:java/util/List.of.()Ljava/util/List; return
        m ()V aload_0 invokestatic method:T.n.(Ljava/lang/String;)V return
        m ()V invokedynamic class:T 0 0 return
        <init> ()V return
        <init> ()V aload_0 invokespecial method:java/lang/Object.<init>.()V return
        <init> ()V aload_0 iconst_0 putfield field:T.f.I aload_0 invokespecial method:T.<init>.()V return
        <init> ()V aload_0 iconst_0 putfield field:T.g.I aconst_null athrow
        <init> ()V goto to:a a: map:| return
        <init> ()V a: aload_0 invokespecial method:T.<init>.()V b: return c: map:|java/lang/Throwable return try:a,b,c
        m ()V jsr to:a return a: astore_1 ret 1
        m ()V jsr to:a return a: astore_1 aload_1 ret 1
        m ()V jsr to:a return a: astore_1 jsr to:a ret 1
        m (I)V jsr to:a return a: astore_2 iload_1 ifeq to:b ret 2 b: ret 2
        m ()V jsr to:a ret 1 a: astore_1 ret 1
        m ()V goto to:b a: astore_1 ret 1 b: jsr to:a
        m (I)V ret 1
        m (I)V jsr to:a iload_1 fstore_1 jsr to:a return a: astore_2 ret 2
        m (I)V jsr to:a iload_1 i2f fstore_1 jsr to:a fload_1 return a: astore_2 ret 2
        m ()V new class:T jsr to:a invokespecial method:T.<init>.()V return a: astore_1 ret 1
        m ()V jsr to:a return a: astore_1 jsr to:b return b: astore_2 ret 1
        m (ILjava/lang/Long;Ljava/lang/Byte;)I aload_2 iload_1 ifeq to:a pop aload_3 a: invokevirtual method:java/lang/Number.intValue.()I ireturn
        m (I[Ljava/lang/Long;[[I)V aload_2 iload_1 ifeq to:a pop aload_3 a: iconst_0 aaload athrow
        """;

    public static void main(String[] args) {
        for (String line : METHODS.split("\n")) {
            String[] parts = line.split(" ", 3);
            System.out.println(line);
            for (int version : new int[] {48, 50, 61}) {
                ClassBuilder builder = new ClassBuilder(version, "java/io/FilterInputStream");
                builder.field(0, "f", "I");
                builder.method(0, parts[0], parts[1], builder.code(parts[2]));
                System.out.println(ClassBuilder.verdict("T", builder.bytes()));
            }
        }
    }
}
