//! Every payload op that we declare has a meaning here.

use transform_dialects::linalg::StructuredOp;
use transform_evaluator::Evaluate;
use transform_ir::prelude::*;

/// The beginnings of the names of the ops that do not run, each with its reason.
const EXEMPT: &[(&str, &str)] = &[
    ("pdl.", "patterns describe IR, and compute nothing"),
    ("ml_program.func", "only a `func.func` can be called"),
    ("ml_program.return", "it stands only in an `ml_program.func`"),
    ("ml_program.subgraph", "its ops have no order to run in"),
    ("ml_program.output", "it stands only in a subgraph"),
    ("ml_program.token", "tokens order the ops of a subgraph"),
    ("ml_program.global_load_graph", "it is for subgraphs"),
    ("ml_program.global_store_graph", "it is for subgraphs"),
    ("downstream.opaque", "the tests need an op without a meaning"),
];

#[test]
fn every_op_evaluates_or_says_why_not() {
    let runs =
        |name: &OpName| name.implements::<dyn Evaluate>() || name.implements::<dyn StructuredOp>();
    let (running, mut others): (Vec<OpName>, Vec<OpName>) = OpName::registered().partition(runs);
    assert!(running.len() > 300, "only {} ops are linked", running.len());
    for (prefix, _) in EXEMPT {
        let count = others.len();
        others.retain(|name| !name.as_str().starts_with(prefix));
        assert!(others.len() < count, "no op needs the exemption '{prefix}'");
    }
    let names: Vec<&str> = others.iter().map(|name| name.as_str()).collect();
    assert!(names.is_empty(), "these ops need `impl Evaluate`: {names:?}");
}
