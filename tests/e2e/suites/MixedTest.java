/** A class of two frameworks. */
public class MixedTest {
    @org.junit.Test
    public void old() {}

    @org.junit.jupiter.api.Test
    void broken() {
        throw new AssertionError("always");
    }
}
