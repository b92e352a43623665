import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class JupiterTest {
    int count;

    @Test
    void addsAlone() {
        assertEquals(1, ++count);
    }

    @Test
    void addsTogether() throws InterruptedException {
        Thread other = new Thread(() -> count++);
        other.start();
        count++;
        other.join();
        assertEquals(2, count);
    }
}
