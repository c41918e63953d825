package shapes;

class Shapes {
    static int area(int side) {
        return side * side;
    }

    static int volume(int side) {
        return side * side * side;
    }
}
