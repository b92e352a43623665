/** OrderTest pollutes it, if they share a JVM. */
public class TidyTest {
    @org.junit.Test
    public void victim() {
        org.junit.Assert.assertNull(System.getProperty("mode"));
    }
}
