//! What the author of an op meets: compile errors, failures at run time, and the tutorial.
//!
//! `docs/mistakes.md` maps each numbered mistake to its case. After a change to a message, refresh the
//! `.stderr` files with `TRYBUILD=overwrite cargo test --test ui`.

mod builders;
mod running;
#[allow(dead_code)]
mod tutorial;

#[test]
fn mistakes_do_not_compile_and_ordinary_rust_does() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/fail/*.rs");
    cases.pass("tests/ui/pass/*.rs");
}

#[test]
fn the_tutorial_shows_the_code_that_is_compiled() {
    let page = include_str!("../../docs/tutorial.md");
    let blocks = page.split("```rust").skip(1).filter_map(|rest| rest.split("\n```").next());
    let is_code = |line: &&str| !line.trim().is_empty();
    let shown: Vec<_> = blocks.flat_map(str::lines).filter(is_code).collect();
    assert_eq!(shown, include_str!("tutorial.rs").lines().filter(is_code).collect::<Vec<_>>());
}

#[test]
fn the_tutorials_kernel_gets_its_mark() {
    let page = include_str!("../../docs/tutorial.md");
    let (kernel, _) = page.split_once("\n```mlir").unwrap().1.split_once("```").unwrap();
    let flags = ["--transform-interpreter", "--erase-schedule"];
    let output = transform_runtime::driver::run(flags, kernel);
    assert!(output.stdout.contains("} {short}"), "{output:?}");
}
