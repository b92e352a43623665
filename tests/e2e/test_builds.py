"""A recording does not depend on the compiler, or on how far it optimised."""

import harness

MIXTURE = """
import java.lang.ref.WeakReference;
import java.util.*;
import java.util.stream.*;
import java.util.zip.*;

public class Mixture {
    static int count, depth;

    static void recurse() {
        depth++;
        recurse();
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = Stream.generate(() -> new Thread(() -> {
            for (int i = 0; i < 200_000; i++) count++;
        })).limit(4).toList();
        threads.forEach(Thread::start);
        for (Thread thread : threads) thread.join();
        try {
            recurse();
        } catch (StackOverflowError e) {
            System.out.println("depth " + depth);
        }
        Random random = new Random();
        double sum = 0, zero = random.nextInt(1), nan = Double.longBitsToDouble(0x7ff8000000000123L);
        for (int i = 0; i < 2000; i++) sum += Math.sin(random.nextGaussian()) * random.nextFloat() % 0.3;
        for (double each : new double[] {sum, zero / zero, nan + zero / zero, zero / zero * nan, (float) nan - 1f})
            System.out.println(Long.toHexString(Double.doubleToRawLongBits(each)));
        WeakReference<Object> weak = new WeakReference<>(new Object());
        System.gc();
        Deflater deflater = new Deflater();
        deflater.setInput(System.getProperties().toString().getBytes());
        deflater.finish();
        System.out.printf("%d %s %s %s %d %d%n", count, new Object(), Set.of(1, 2, 3, 4), weak.get(), System.nanoTime(),
                          deflater.deflate(new byte[9999]));
    }
}
"""


class OtherBuilds(harness.Case):
    slow = True

    def check(self, folder, *settings):
        other = harness.BUILD / folder / "reprise"
        built = harness.build(*settings, f"build/{folder}/reprise")
        self.assertEqual(built.returncode, 0, built.stderr)
        classes = harness.compile_java(Mixture=MIXTURE)
        for recorder, replayer in [(harness.REPRISE, other), (other, harness.REPRISE)]:
            recorded = self.execute(recorder, "record", "-cp", classes, "Mixture")
            self.assertIn("depth ", recorded.stdout)
            self.assertEqual(self.execute(replayer, "replay", "last").stdout, recorded.stdout)

    def test_clang_without_optimisation(self):
        self.check("clang-debug", "cc=clang", "variant=debug")
