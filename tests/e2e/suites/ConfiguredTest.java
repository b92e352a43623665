import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Runs only if junit-platform.properties gives a class one instance. */
class ConfiguredTest {
    @BeforeAll
    void setUp() {}

    @Test
    void runs() {}
}
