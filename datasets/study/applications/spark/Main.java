import java.util.*;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.*;
import scala.Tuple2;

/** Spark caches points as objects, and clusters them by k-means. What is alive grows, and then stays level. */
public class Main {
    static final int DIMENSIONS = 32, CLUSTERS = 2, PARTITIONS = 8, POINTS_EACH = 220_000;

    static double[] point(Random random) {
        double[] point = new double[DIMENSIONS];
        double start = random.nextDouble();
        Arrays.setAll(point, i -> start * (i + 1) % 1);
        return point;
    }

    static int nearest(double[] point, double[][] centres) {
        int nearest = 0;
        double least = Double.MAX_VALUE;
        for (int each = 0; each < centres.length; each++) {
            double distance = 0;
            for (int i = 0; i < DIMENSIONS; i++)
                distance += (point[i] - centres[each][i]) * (point[i] - centres[each][i]);
            if (distance < least) {
                least = distance;
                nearest = each;
            }
        }
        return nearest;
    }

    static Tuple2<double[], Integer> add(Tuple2<double[], Integer> some, Tuple2<double[], Integer> others) {
        double[] sum = some._1().clone();
        for (int i = 0; i < DIMENSIONS; i++)
            sum[i] += others._1()[i];
        return new Tuple2<>(sum, some._2() + others._2());
    }

    public static void main(String[] args) {
        SparkConf settings = new SparkConf().setMaster("local[2]").setAppName("k-means").set("spark.log.level", "ERROR")
                .set("spark.driver.host", "127.0.0.1").set("spark.ui.enabled", "false").set("spark.memory.fraction", "0.95");
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            List<Integer> seeds = java.util.stream.IntStream.range(0, PARTITIONS).boxed().toList();
            JavaRDD<double[]> points = spark.parallelize(seeds, PARTITIONS).flatMap(seed -> {
                Random random = new Random(seed);
                return java.util.stream.Stream.generate(() -> point(random)).limit(POINTS_EACH).iterator();
            }).cache();
            double[][] centres = points.take(CLUSTERS).toArray(double[][]::new);
            for (int pass = 0; pass < 2; pass++) {
                var sums = points.mapToPair(point -> new Tuple2<>(nearest(point, centres), new Tuple2<>(point, 1)))
                        .reduceByKey(Main::add, 1).collectAsMap();
                sums.forEach((cluster, sum) -> Arrays.setAll(centres[cluster], i -> sum._1()[i] / sum._2()));
                System.out.println(new TreeMap<>(sums).values().stream().map(Tuple2::_2).toList());
            }
        }
    }
}
