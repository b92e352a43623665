import org.junit.Test;

public class AwkwardTest {
    @Test
    public void spawns() throws Exception {
        new ProcessBuilder("true").start().waitFor();
    }

    @Test
    public void exits() {
        System.exit(0);
    }

    @Test
    public void loses() throws Exception {
        Work.add(1);
    }

    public static class InvalidTest {
        @Test
        public void takes(int argument) {}
    }
}
