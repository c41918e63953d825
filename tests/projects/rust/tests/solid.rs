#[test]
fn same() {}

#[test]
#[ignore]
fn ignored() {}

#[test]
#[should_panic(expected = "overflow")]
fn r#panics() {
    my_shapes::area(u32::MAX);
}

#[test]
#[cfg(feature = "extra")]
fn größe() {}

#[test]
fn volume() {
    let program = env!("CARGO_BIN_EXE_my-shapes");
    let output = std::process::Command::new(program).output().unwrap();
    assert_eq!(output.stdout, b"27\n");
}
