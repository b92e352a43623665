import static org.junit.Assert.assertEquals;

import java.util.stream.IntStream;
import org.junit.Test;

public class SumTest {
    @Test
    public void sums() {
        assertEquals(5050, IntStream.rangeClosed(1, 100).sum());
    }
}
