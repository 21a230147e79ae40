//! Mistakes 23 and 24. They need a program of their own, since they spoil its whole registry.

use transform_ops_std as _;
use transform_runtime::prelude::*;

#[transform_op(name = "ui.twice", payload = reads, upstream_only)]
struct First {}

#[transform_op(name = "ui.twice", payload = reads, upstream_only)]
struct Second {}

#[transform_op(name = "print", payload = reads, upstream_only)]
struct MyPrint {}

#[type_def(name = "transform.any_op")]
struct MyAnyOp;

#[pass(name = "cse", patterns = transform_ir::AllCanonicalizations)]
struct MyCse;

fn main() {
    let report = PassDef::check_registry().unwrap_err();
    for part in ["pass 'cse'", "`MyCse` in", "`CSE` in `transform_ir::"] {
        assert!(report.contains(part), "{report}");
    }

    let report = OpName::check_registry().unwrap_err();
    let [print, twice, any_op] = report.lines().collect::<Vec<_>>()[..] else { panic!("{report}") };
    for part in ["'transform.print'", "::MyPrint` at ", "duplicate_names.rs:13", "`transform_ops_std::"] {
        assert!(print.contains(part), "{print}");
    }
    for part in ["'transform.ui.twice'", "::First` at ", ".rs:7", "::Second` at ", ".rs:10"] {
        assert!(twice.contains(part), "{twice}");
    }
    for part in ["type 'transform.any_op'", "duplicate_names.rs:16", "standard.rs:"] {
        assert!(any_op.contains(part), "{any_op}");
    }

    let error = parse_source(&mut Rewriter::new(), "", "empty.mlir", Default::default());
    assert_eq!(error.unwrap_err().message(), report);
}
