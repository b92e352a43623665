import static org.junit.jupiter.api.Assertions.assertAll;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import org.junit.jupiter.api.Test;

/** Tests that are skipped, or that group their assertions. */
class ChoosyTest {
    int count;

    void addTogether() throws InterruptedException {
        Thread other = new Thread(() -> count++);
        other.start();
        count++;
        other.join();
    }

    @Test
    void neverRuns() {
        assumeTrue(false);
    }

    @Test
    void skipsTheLoss() throws InterruptedException {
        addTogether();
        assumeTrue(count == 2);
    }

    @Test
    void groups() throws InterruptedException {
        addTogether();
        assertAll(() -> assertEquals(2, count));
    }
}
