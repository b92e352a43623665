/** Would pollute AppTest, if the build did not give each class a JVM. */
public class UntidyTest {
    @org.junit.Test
    public void changesMode() {
        System.setProperty("mode", "left behind");
    }
}
