import java.util.*;

/** A batch job gathers one result for each input, and sums them up at the very end. */
public class CollectThenWrite {
    record Result(int input, long[] figures) {}

    static final List<Result> RESULTS = new ArrayList<>();

    public static void main(String[] args) {
        for (int input = 0; input < 5000; input++) {
            long[] figures = new long[50];
            for (int i = 0; i < 200; i++) figures[i % 50] += input ^ i;
            RESULTS.add(new Result(input, figures));
        }
        long sum = 0;
        for (Result result : RESULTS) sum += result.figures()[0];
        System.out.println(sum);
    }
}
