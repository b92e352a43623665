import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class VintageTest {
    public interface Slow {}

    @Parameterized.Parameter
    public int others;

    @Parameterized.Parameters(name = "with {0}")
    public static Object[] counts() {
        return new Object[] {0, 1};
    }

    @Test
    @Category(Slow.class)
    public void each() throws Exception {
        Work.add(others);
    }

    public static class OldestTest extends junit.framework.TestCase {
        public void testLoses() throws Exception {
            Work.add(1);
        }
    }
}
