import java.math.BigInteger;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.zip.CRC32C;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Hot loops of one kind each. The arguments are a kernel and a scale; at scale 1 each takes HotSpot about a second. */
public class Kernels {
    static final Random RANDOM = new Random(1);

    static byte[] noise(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static long crc32c(int scale) {
        byte[] bytes = noise(1 << 16);
        CRC32C checksum = new CRC32C();
        for (int round = 0; round < 300_000 * scale; round++) checksum.update(bytes);
        return checksum.getValue();
    }

    static long sha256(int scale) throws Exception {
        byte[] bytes = noise(1 << 14);
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        for (int round = 0; round < 50_000 * scale; round++) System.arraycopy(digest.digest(bytes), 0, bytes, 0, 32);
        return Arrays.hashCode(bytes);
    }

    static long aesgcm(int scale) throws Exception {
        byte[] bytes = noise(1 << 14), sealed = new byte[bytes.length + 16], nonce = new byte[12];
        SecretKeySpec key = new SecretKeySpec(noise(32), "AES");
        Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
        long sum = 0;
        for (int round = 0; round < 30_000 * scale; round++) {
            for (int i = 0; i < 4; i++) nonce[i] = (byte) (round >> 8 * i);
            cipher.init(Cipher.ENCRYPT_MODE, key, new GCMParameterSpec(128, nonce));
            sum += sealed[cipher.doFinal(bytes, 0, bytes.length, sealed) - 1];
        }
        return sum;
    }

    static long modpow(int scale) {
        BigInteger modulus = new BigInteger(2048, RANDOM).setBit(0).setBit(2047);
        BigInteger exponent = new BigInteger(2048, RANDOM), value = BigInteger.valueOf(3);
        for (int round = 0; round < 200 * scale; round++) value = value.add(BigInteger.ONE).modPow(exponent, modulus);
        return value.longValue();
    }

    static void multiply(double[][] a, double[][] b, double[][] product) {
        for (int i = 0; i < a.length; i++) {
            double[] row = product[i];
            Arrays.fill(row, 0);
            for (int k = 0; k < b.length; k++) {
                double factor = a[i][k];
                double[] other = b[k];
                for (int j = 0; j < row.length; j++) row[j] += factor * other[j];
            }
        }
    }

    static long matrix(int scale) {
        int size = 256;
        double[][] a = new double[size][], b = new double[size][], product = new double[size][size];
        Arrays.setAll(a, i -> RANDOM.doubles(size).toArray());
        Arrays.setAll(b, i -> RANDOM.doubles(size).toArray());
        double sum = 0;
        for (int round = 0; round < 300 * scale; round++) {
            multiply(a, b, product);
            sum += a[round % size][0] = product[round % size][round % 7] / size;
        }
        return Double.doubleToLongBits(sum);
    }

    static long strings(int scale) {
        StringBuilder words = new StringBuilder();
        while (words.length() < 4000) words.append(Integer.toString(RANDOM.nextInt(1 << 24), 36)).append(' ');
        String text = words + "needle!";
        long sum = 0;
        for (int round = 0; round < 200_000 * scale; round++) {
            String copy = new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.UTF_8);
            sum += copy.indexOf("needle") + copy.indexOf('!') + copy.compareTo(text) + (copy.equals(text) ? 1 : 0);
            sum += new String(copy.toCharArray()).length();
        }
        return sum;
    }

    record Order(int customer, String item, long cents) {}

    static long streams(int scale) {
        List<Order> orders = new ArrayList<>();
        for (int i = 0; i < 10_000; i++)
            orders.add(new Order(RANDOM.nextInt(500), "item " + RANDOM.nextInt(50), RANDOM.nextInt(10_000)));
        long sum = 0;
        for (int round = 0; round < 2_000 * scale; round++) {
            long least = round % 1000;
            Map<String, Long> totals = orders.stream().filter(order -> order.cents() > least)
                    .collect(Collectors.groupingBy(Order::item, Collectors.summingLong(Order::cents)));
            sum += totals.get("item 7")
                    + orders.stream().map(Order::customer).filter(customer -> customer % 3 == 0).toList().size();
        }
        return sum;
    }

    record Point(double x, double y) {
        Point plus(Point other) { return new Point(x + other.x, y + other.y); }

        Point times(double factor) { return new Point(x * factor, y * factor); }
    }

    static long records(int scale) {
        Point place = new Point(0, 0);
        for (int round = 0; round < 1_000 * scale; round++)
            for (int i = 0; i < 100_000; i++) place = place.times(0.5).plus(new Point(i, round));
        return Double.doubleToLongBits(place.x() + place.y());
    }

    static long hashmap(int scale) {
        Map<Integer, Integer> counts = new HashMap<>();
        int state = 1;
        long sum = 0;
        for (int round = 0; round < 10_000_000 * scale; round++) {
            state = state * 1664525 + 1013904223;
            Integer key = state >>> 16, count = counts.get(key);
            if (count != null && count > 5) sum += counts.remove(key);
            else counts.put(key, count == null ? 1 : count + 1);
        }
        return sum;
    }

    static long sorting(int scale) {
        long sum = 0;
        for (int round = 0; round < 8 * scale; round++) {
            int[] numbers = RANDOM.ints(200_000).toArray();
            Integer[] boxes = Arrays.stream(numbers, 0, 100_000).boxed().toArray(Integer[]::new);
            Arrays.sort(numbers);
            Arrays.sort(boxes, (a, b) -> Integer.compare(b, a));
            sum += numbers[round] + boxes[round];
        }
        return sum;
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(Kernels.class.getDeclaredMethod(arguments[0], int.class)
                .invoke(null, Integer.parseInt(arguments[1])));
    }
}
