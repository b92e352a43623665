package shop;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;

import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.junit.Test;

public class StockTest {
    private final Stock stock = new Stock();

    @Test
    public void sellsNothingThatItLacks() {
        assertFalse(stock.take("lamp"));
    }

    @Test
    public void sellsTheLastOneOnce() throws Exception {
        int buyers = Integer.getInteger("shop.buyers"), sold = 0;
        stock.add("lamp");
        ExecutorService pool = Executors.newFixedThreadPool(buyers);
        Callable<Boolean> buy = () -> stock.take("lamp");
        for (Future<Boolean> purchase : pool.invokeAll(Collections.nCopies(buyers, buy)))
            if (purchase.get()) sold++;
        pool.shutdown();
        assertEquals(1, sold);
    }
}
