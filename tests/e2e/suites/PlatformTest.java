import java.util.List;
import org.junit.jupiter.api.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PlatformTest {
    @Test
    void sums() {
        // Linking this asks for identity hashes.
        new java.util.concurrent.atomic.AtomicReference<>().getAndSet("");
        Assertions.assertEquals(2, 1 + 1);
    }

    @Test
    @Tag("slow")
    void loses() throws Exception {
        Work.add(1);
    }

    @Test
    @Disabled
    void rests() {}

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void each(int others) throws Exception {
        Work.add(others);
    }

    @TestFactory
    List<DynamicNode> made() {
        return List.of(DynamicTest.dynamicTest("safe", () -> Work.add(0)),
                DynamicContainer.dynamicContainer("more", List.of(DynamicTest.dynamicTest("racy", () -> Work.add(1)))));
    }

    @Nested
    class Inner {
        @Test
        void loses() throws Exception {
            Work.add(1);
        }
    }
}
