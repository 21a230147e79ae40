//! Steps that simplify whole functions.

use super::Step;

pub const CANONICALIZE: Step =
    Step::new("canonicalization", |t| t.patterns(&["canonicalization"])).cleanup();

pub const CANONICALIZE_TILING: Step =
    Step::new("tiling_canonicalization", |t| t.patterns(&["linalg.tiling_canonicalization"]))
        .cleanup();

pub const CANONICALIZE_LOOPS: Step =
    Step::new("for_loop_canonicalization", |t| t.patterns(&["scf.for_loop_canonicalization"]))
        .cleanup();

pub const CSE: Step = Step::new("cse", |t| t.pass("cse", "")).cleanup();

pub const DCE: Step = Step::new("dce", |t| {
    t.all_functions();
    Some("transform.apply_dce to %functions : !op".into())
})
.cleanup();
