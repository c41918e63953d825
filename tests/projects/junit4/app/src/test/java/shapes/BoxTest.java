package shapes;

import static org.junit.Assert.assertEquals;

import org.junit.Test;

public class BoxTest {
    @Test
    public void holds() {
        assertEquals((int) Integer.getInteger("volume"), Shapes.volume(Integer.getInteger("side")));
    }
}
