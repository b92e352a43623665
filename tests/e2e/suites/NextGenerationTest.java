import org.testng.annotations.DataProvider;
import org.testng.annotations.Test;

public class NextGenerationTest {
    @DataProvider
    public Object[][] counts() {
        return new Object[][] {{0}, {1}};
    }

    @Test(dataProvider = "counts")
    public void each(int others) throws Exception {
        Work.add(others);
    }

    @Test(groups = "slow")
    public void loses() throws Exception {
        Work.add(1);
    }
}
