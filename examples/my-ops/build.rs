//! Makes the link of a debug build quicker on Linux, where it is the largest part of a rebuild. The crate works without this file.

fn main() {
    let is = |key, value| std::env::var(key).is_ok_and(|actual| actual == value);
    if is("PROFILE", "debug")
        && is("CARGO_CFG_TARGET_OS", "linux")
        && is("CARGO_CFG_TARGET_ENV", "gnu")
    {
        // The linker need not look for unused code, merge strings or hash its output.
        println!("cargo::rustc-link-arg=-Wl,--no-gc-sections,-O0,--build-id=none");
        // At a fixed address there is no table of pointers for the loader to rewrite.
        if !std::env::var("CARGO_CFG_TARGET_FEATURE")
            .is_ok_and(|features| features.contains("crt-static"))
        {
            println!("cargo::rustc-link-arg-bins=-no-pie");
        }
    }
    println!("cargo::rerun-if-changed=build.rs");
}
