//! Links `transform-opt` at a fixed address on Linux.
//!
//! The tables of the ops hold 50,000 pointers. In a position-independent program the loader rewrites
//! them all at each start, which is a fifth of a short run.

fn main() {
    let target = |key| std::env::var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") == "linux" && target("ENV") == "gnu" && !is_static {
        println!("cargo::rustc-link-arg-bins=-no-pie");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
