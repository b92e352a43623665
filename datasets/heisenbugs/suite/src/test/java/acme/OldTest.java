package acme;

import org.junit.Assert;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

/** JUnit 4. Flaky with two threads. */
@RunWith(Parameterized.class)
public class OldTest {
    @Parameterized.Parameter
    public int threads;

    @Parameterized.Parameters
    public static Object[] threadCounts() {
        return new Object[] {1, 2};
    }

    @Test(timeout = 5000)
    public void once() throws Exception {
        Assert.assertEquals(1, Helpers.distinct(threads));
    }
}
