package shapes;

import static org.junit.Assert.assertEquals;
import static org.junit.Assume.assumeTrue;

import org.junit.Ignore;
import org.junit.Test;
import org.junit.experimental.categories.Category;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class AreaTest {
    @Parameterized.Parameter
    public int side;

    @Parameterized.Parameters(name = "side {0}")
    public static Object[] sides() {
        return new Object[] {1, 2};
    }

    @Test
    public void größe() {
        assertEquals(side * side, Shapes.area(side));
    }

    @Test
    public void assumes() {
        assumeTrue(false);
    }

    @Ignore
    @Test
    public void ignored() {
    }

    @Category(java.io.Serializable.class)
    @Test
    public void inExcludedCategory() {
        throw new AssertionError();
    }
}
