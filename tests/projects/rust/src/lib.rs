/// ```
/// assert_eq!(my_shapes::area(2), 4);
/// ```
pub fn area(side: u32) -> u32 {
    side * side
}

pub fn volume(side: u32) -> u32 {
    side * side * side
}

#[test]
fn same() {
    assert_eq!(area(3), 9);
}
