package shapes;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;

class ShapesTest {
    @RepeatedTest(2)
    void area() {
        assertEquals(9, Shapes.area(3));
    }

    @Disabled
    @Test
    void skipped() {
    }

    @Test
    void volume() {
        assertEquals(27, Shapes.volume(3));
    }
}
