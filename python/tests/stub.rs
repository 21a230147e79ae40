//! The type stub is committed, so that `pip` can build the package without running it.

#[test]
fn the_committed_stub_is_current() {
    expect_test::expect_file!["../transform_opt.pyi"].assert_eq(&transform_python::type_stub());
}
