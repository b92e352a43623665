import org.junit.jupiter.api.*;

class OrderTest {
    static boolean isPrepared;

    @Test
    void bystander() {}

    @Test
    void prepares() {
        isPrepared = true;
    }

    @Test
    void relies() {
        Assertions.assertTrue(isPrepared);
    }

    @Test
    void victim() {
        Assertions.assertNull(System.getProperty("mode"));
    }

    public static class OtherTest {
        @org.junit.Test
        public void harmless() {}

        @org.junit.Test
        public void pollutes() {
            System.setProperty("mode", "left behind");
        }
    }

    /** An order that is declared is no accident. */
    @TestMethodOrder(MethodOrderer.MethodName.class)
    static class StepsTest {
        static int step;

        @Test
        void first() {
            Assertions.assertEquals(0, step++);
        }

        @Test
        void second() {
            Assertions.assertEquals(1, step++);
        }
    }
}
