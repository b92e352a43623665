package acme;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Flaky wherever there are two threads or more. */
class ParamTest {
    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void once(int threads) throws Exception {
        assertEquals(1, Helpers.distinct(threads));
    }

    @Nested
    class Inner {
        @Test
        void nestedOnce() throws Exception {
            assertEquals(1, Helpers.distinct(2));
        }
    }

    @TestFactory
    List<DynamicTest> dyn() {
        return List.of(DynamicTest.dynamicTest("two", () -> assertEquals(1, Helpers.distinct(2))));
    }
}
