import org.apache.spark.sql.SparkSession;

/** Writes a Parquet file, reads it again, and sums its rows by group. */
public class Totals {
    public static void main(String[] arguments) {
        SparkSession spark = SparkSession.builder().getOrCreate();
        spark.range(10_000).selectExpr("id % 3 as shop", "id as amount").write().parquet("sales");
        spark.read().parquet("sales").groupBy("shop").sum("amount").orderBy("shop").collectAsList()
            .forEach(System.out::println);
        spark.stop();
    }
}
