#[test]
fn same() {
    assert!(std::env::current_dir().unwrap().ends_with("inner"));
    assert_eq!(std::env::var("CARGO_PKG_VERSION").unwrap(), "0.1.0");
}
