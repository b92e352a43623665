import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** The library's methods that C stands in for, on seeded operands of the lengths around each step, and often enough to be optimised. */
public class Shortcuts {
    static final Random RANDOM = new Random(5);
    static long sum;

    static void note(long value) { sum = sum * 1_000_003 + value; }

    static void note(byte[] bytes) { for (byte each : bytes) note(each); }

    static void note(String text) { for (int i = 0; i < text.length(); i++) note(text.charAt(i)); }

    static void print(String subject) { System.out.println(subject + " " + sum); }

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static char[] letters() {
        char[] chars = new char[RANDOM.nextInt(RANDOM.nextBoolean() ? 20 : 150)];
        for (int i = 0; i < chars.length; i++) chars[i] = (char) ('a' + RANDOM.nextInt(3));
        while (chars.length > 0 && RANDOM.nextBoolean())
            chars[RANDOM.nextInt(chars.length)] = "\u007f\u0080\u00ff\u0100\u8061".charAt(RANDOM.nextInt(5));
        return chars;
    }

    static void strings() {
        char[] chars = letters();
        String text = new String(chars), tail = text.substring(RANDOM.nextInt(chars.length + 1));
        String part = tail.substring(0, Math.min(tail.length(), RANDOM.nextInt(9)));
        note(text + tail + '\u0101');
        note(new String(text.toCharArray(), chars.length / 3, chars.length / 2));
        for (var charset : List.of(StandardCharsets.UTF_8, StandardCharsets.ISO_8859_1, StandardCharsets.US_ASCII)) {
            note(new String(text.getBytes(charset), charset));
            note(charset.decode(charset.encode(CharBuffer.wrap(chars))).toString());
        }
        int from = RANDOM.nextInt(chars.length + 4) - 2;
        for (String wanted : List.of(part, part + 'c', tail, text + 'a')) note(text.indexOf(wanted, from));
        for (int wanted : new int[] {'c', 0x80, 0xff, 0x100, 0x161, 0x8061, 0x10061, -159}) note(text.indexOf(wanted, from));
        if (chars.length > 0) chars[RANDOM.nextInt(chars.length)] = RANDOM.nextBoolean() ? 'b' : '\u00e9';
        for (String other : List.of(new String(chars), part, text + 'a')) {
            note(text.compareTo(other));
            note(new StringBuilder(other).compareTo(new StringBuilder(text)));
            note(text.equals(other) ? other.hashCode() : 1);
        }
    }

    static void arrays() {
        byte[] bytes = noise(RANDOM.nextInt(80) + 1), other = bytes.clone();
        int[] ints = RANDOM.ints(bytes.length).toArray(), otherInts = ints.clone();
        double[] doubles = RANDOM.doubles(bytes.length).toArray(), otherDoubles = doubles.clone();
        int changed = RANDOM.nextInt(bytes.length), start = RANDOM.nextInt(bytes.length), by = RANDOM.nextInt(2);
        other[changed] += by;
        otherInts[changed] += by << RANDOM.nextInt(32);
        doubles[start] = Double.NaN;
        otherDoubles[start] = Double.longBitsToDouble(-1);
        otherDoubles[changed] += by;
        note(Arrays.mismatch(bytes, start, bytes.length, other, start, other.length));
        note(Arrays.mismatch(ints, otherInts) + 100 * Arrays.mismatch(doubles, otherDoubles));
        note(ByteBuffer.allocateDirect(bytes.length).put(0, bytes).mismatch(ByteBuffer.wrap(other)));
        note(ByteBuffer.wrap(bytes).position(start).slice().order(java.nio.ByteOrder.nativeOrder()).asIntBuffer()
                .mismatch(ByteBuffer.wrap(other).position(start).slice().order(java.nio.ByteOrder.nativeOrder()).asIntBuffer()));
        note(Arrays.hashCode(bytes) + Arrays.hashCode(ints) + Arrays.hashCode(letters()) + Arrays.hashCode((int[]) null));
    }

    static void digests() throws Exception {
        byte[] bytes = noise(RANDOM.nextInt(700));
        int cut = RANDOM.nextInt(bytes.length + 1);
        for (Checksum checksum : List.of(new CRC32C(), new CRC32(), new Adler32())) {
            checksum.update(bytes, cut, bytes.length - cut);
            checksum.update(cut);
            checksum.update(bytes);
            note(checksum.getValue());
        }
        for (String name : "MD5 SHA-1 SHA-224 SHA-256 SHA-384 SHA-512 SHA3-256".split(" ")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            digest.update(bytes, cut, bytes.length - cut);
            note(((MessageDigest) digest.clone()).digest(bytes));
            note(digest.digest());
        }
    }

    static void ciphers() throws Exception {
        byte[] bytes = noise(RANDOM.nextInt(300)), start = noise(16);
        int cut = RANDOM.nextInt(bytes.length + 1);
        SecretKeySpec key = new SecretKeySpec(noise(16 + 8 * RANDOM.nextInt(3)), "AES");
        Arrays.fill(start, RANDOM.nextInt(16), 16, (byte) -1);
        Cipher counter = Cipher.getInstance("AES/CTR/NoPadding"), sealing = Cipher.getInstance("AES/GCM/NoPadding");
        counter.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(start));
        counter.update(bytes, 0, cut, bytes, 0);
        note(counter.doFinal(bytes));
        Cipher chain = Cipher.getInstance("AES/CBC/PKCS5Padding");
        chain.init(Cipher.ENCRYPT_MODE, key, new IvParameterSpec(start));
        byte[] chained = Arrays.copyOf(bytes, chain.getOutputSize(bytes.length));
        int done = chain.update(bytes, 0, cut, chained, 0);
        chain.doFinal(bytes, cut, bytes.length - cut, chained, done);
        note(chained);
        chain.init(Cipher.DECRYPT_MODE, key, new IvParameterSpec(start));
        done = chain.update(chained, 0, cut, chained, 0);
        note(done + chain.doFinal(chained, cut, chained.length - cut, chained, done));
        note(Arrays.copyOf(chained, bytes.length));
        GCMParameterSpec nonce = new GCMParameterSpec(128, noise(RANDOM.nextBoolean() ? 12 : 20));
        sealing.init(Cipher.ENCRYPT_MODE, key, nonce);
        sealing.updateAAD(bytes, 0, cut);
        byte[] sealed = sealing.doFinal(bytes);
        note(sealed);
        sealing.init(Cipher.DECRYPT_MODE, key, nonce);
        sealing.updateAAD(bytes, 0, cut);
        note(sealing.doFinal(sealed));
    }

    static void numbers() {
        BigInteger modulus = new BigInteger(RANDOM.nextInt(RANDOM.nextInt(20) == 0 ? 18_000 : 1200) + 2, RANDOM).setBit(0);
        if (RANDOM.nextInt(4) == 0) modulus = BigInteger.ONE.shiftLeft(64 * (1 + RANDOM.nextInt(6))).subtract(BigInteger.ONE);
        BigInteger base = new BigInteger(RANDOM.nextInt(2500), RANDOM);
        note(base.modPow(new BigInteger(20, RANDOM), modulus).toByteArray());
        note(base.multiply(modulus).add(base.pow(2)).toByteArray());
    }

    static final double[] ODD = {0.0, -0.0, 0.5, -0.5, 2.5, 0x1p52 - 0.5, -0x1p63, Double.MIN_VALUE, 1 / 0.0, Double.NaN};

    static void functions() {
        long wide = RANDOM.nextLong() >> RANDOM.nextInt(64) << RANDOM.nextInt(64), other = RANDOM.nextLong();
        int narrow = (int) wide;
        for (long each : new long[] {
                Long.bitCount(wide), Long.numberOfLeadingZeros(wide), Long.numberOfTrailingZeros(wide), Long.reverseBytes(wide),
                Long.rotateLeft(wide, 13), Long.rotateRight(wide, 64), Integer.bitCount(narrow), Integer.numberOfLeadingZeros(narrow),
                Integer.numberOfTrailingZeros(narrow), Integer.reverseBytes(narrow), Integer.rotateRight(narrow, 7),
                narrow << 5 | narrow >>> 26, Math.multiplyHigh(wide, other)})
            note(each);
        double x = RANDOM.nextBoolean() ? ODD[RANDOM.nextInt(ODD.length)] : narrow / 4.0, y = RANDOM.nextGaussian();
        for (double each : new double[] {Math.floor(x), Math.ceil(x), Math.rint(x), Math.pow(x, 2), Math.fma(x, y, -x * y),
                                         Math.fma((float) x, (float) y, 1f), StrictMath.pow(y, RANDOM.nextInt(4))})
            note(Double.doubleToLongBits(each));
    }

    public static void main(String[] arguments) throws Exception {
        for (int round = 0; round < 1500; round++) strings();
        print("strings");
        for (int round = 0; round < 600; round++) arrays();
        print("arrays");
        for (int round = 0; round < 100; round++) digests();
        print("digests");
        for (int round = 0; round < 200; round++) ciphers();
        print("ciphers");
        for (int round = 0; round < 100; round++) numbers();
        print("numbers");
        for (int round = 0; round < 15_000; round++) functions();
        print("functions");
    }
}
