"""The interpreter and compiled code are one machine: same ticks, same stop points, same bits."""

import random

import harness

INTERPRETED, EAGER = ({"REPRISE_COMPILE_AFTER": runs, "REPRISE_CACHE_SIZE": "0"} for runs in ("0", "2"))

BUSY = """
import java.util.*;

public class Busy {
    static int depth;

    static int descend(int value) {
        depth++;
        return descend(value + 1) + Math.abs(value);
    }

    static long bits(double a, double b) {
        long sum = 0;
        for (double each : new double[] {a + b, a - b, a * b, a / b, a % b, -a, (float) a, Math.sqrt(a),
                                         (float) a + (float) b, (float) a * (float) b, (float) a % (float) b})
            sum = sum * 31 + Double.doubleToRawLongBits(each);
        return sum;
    }

    public static void main(String[] args) {
        double[] odd = {0, -1, 1 / 0.0, Double.longBitsToDouble(0x7ff8123400000000L),
                        Double.longBitsToDouble(0xfff4567800000000L)};
        TreeMap<String, Long> sums = new TreeMap<>();
        for (int i = 0; i < 20_000; i++) sums.merge("key " + i % 500, bits(odd[i % 5], odd[i / 5 % 5]), Long::sum);
        for (int i = 0; i < 3; i++) {
            try {
                descend(0);
            } catch (StackOverflowError e) {
                System.out.println(depth + " " + sums.hashCode());
            }
        }
    }
}
"""


class Tiers(harness.Case):
    def setUp(self):
        super().setUp()
        self.words = ["-cp", harness.compile_java(Busy=BUSY), "Busy"]

    def test_overflow_depths_and_the_bits_of_nans_agree(self):
        interpreted, compiled = (self.reprise("run", *self.words, env=tier).stdout for tier in (INTERPRETED, EAGER))
        self.assertEqual(len(interpreted.splitlines()), 3)
        self.assertEqual(compiled, interpreted)

    def test_both_stop_at_the_same_place_for_any_tick(self):
        self.reprise("record", *self.words)
        ticks = self.report("show", "last")["ticks"]
        places = set()
        for tick in random.Random(1).sample(range(ticks // 2, ticks), 10):
            interpreted, compiled = (self.reprise("stack", "last", "--at", str(tick), env=tier).stdout
                                     for tier in (INTERPRETED, EAGER))
            self.assertEqual(compiled, interpreted)
            places.add(next(line for line in compiled.splitlines() if line.startswith("\tat ")))
        self.assertGreater(len(places), 3)
