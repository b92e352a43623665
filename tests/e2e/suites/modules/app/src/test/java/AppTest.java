import static org.junit.Assert.*;

public class AppTest {
    @org.junit.Test
    public void isConfigured() {
        assertEquals("two words", System.getProperty("mode"));
        assertEquals("trial", System.getenv("STAGE"));
        assertTrue(new java.io.File("src/test/java/AppTest.java").exists());
        assertEquals("Registry", acme.Registry.class.getSimpleName());
    }
}
