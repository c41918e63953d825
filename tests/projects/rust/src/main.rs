fn main() {
    println!("{}", my_shapes::volume(3));
}
