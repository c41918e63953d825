package shapes;

public class ExcludedTest {
    @org.junit.Test
    public void fails() {
        throw new AssertionError();
    }
}
